!> Blows a puff east across a small grid, and checks that its mass is accounted for.
program puff
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_mod, only: hadvppm_backend, hadvppm_finalize, hadvppm_init, hadvppm_solver, &
    hadvppm_step
  implicit none

  integer, parameter :: nx = 40, ny = 20, nz = 1, species = 1, east = 2, out = 2
  real(real32), parameter :: cell = 1000, height = 50, dt = 60
  real(real32) :: conc(nx, ny, nz, species), u(nx, ny, nz), v(nx, ny, nz), depth(nx, ny, nz)
  real(real64) :: mass(2, 4, species), gone
  type(hadvppm_solver) :: solver
  integer :: step

  u = 10
  v = 0
  depth = height
  conc = 0
  conc(6, 11, 1, 1) = 1

  call hadvppm_init(solver, nx, ny, nz, dx=cell, dy=cell)
  gone = 0
  do step = 1, 60
    call hadvppm_step(solver, conc, dt, u, v, depth, boundary_mass=mass)
    gone = gone + mass(out, east, 1)/(cell*cell*height)
  end do
  print "(3a, f6.4, a, f6.4, a)", "on ", hadvppm_backend(solver), ": ", gone, &
    " of the puff has left to the east, and ", sum(conc), " remains"
  call hadvppm_finalize(solver)
  if (2*gone < 1 .or. abs(gone + sum(conc) - 1) > 1e-5_real64) error stop "mass was lost"
end program puff
