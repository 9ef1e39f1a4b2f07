!> The variables that the manual's Fortran samples may use without declaring them.
module given
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_mod, only: hadvppm_solver
  implicit none
  public
  private :: real32, real64, hadvppm_solver ! a sample must import these itself

  integer, parameter :: nx = 8, ny = 6, nz = 4, species = 3
  integer :: i, j, k, s, status
  real(real32) :: dt, dx, dy, map_scale(nx, ny)
  real(real32), dimension(nx, ny, nz, species) :: conc, ratio
  real(real32), dimension(nx, ny, nz) :: u, v, depth, density, entrainment, dilution
  real(real32), dimension(nx, ny, nz) :: pressure, temperature, kx, ky, kz
  real(real32), dimension(nx, ny, species) :: above, vd, field
  real(real64) :: mass(2, 4, species)
  type(hadvppm_solver) :: solver
end module given
