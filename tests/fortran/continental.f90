!> Sections of a continental grid. Any temporary of a field would overflow an 8 MB stack.
program continental
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_mod, only: hadvppm_advect_vertically, hadvppm_diffuse, hadvppm_finalize, &
    hadvppm_init, hadvppm_prepare, hadvppm_solver, hadvppm_step
  use stored_steps, only: check
  implicit none

  integer, parameter :: nx = 459, ny = 299, nz = 18
  real(real32), parameter :: cell = 12000, dt = 600
  real(real32), allocatable :: conc(:, :, :, :), wind(:, :, :), depth(:, :, :), map_scale(:, :)
  real(real64) :: mass(2, 4)
  type(hadvppm_solver) :: solver
  integer :: substeps(nz)

  allocate (conc(0:nx, ny, nz, 1), wind(0:nx, 0:ny, nz), depth(0:nx, ny, nz), map_scale(0:nx, ny))
  conc(:, :, :, :) = 0
  conc(10, 10, nz, 1) = 1
  wind(:, :, :) = cell/dt ! a cell in each step
  depth(:, :, :) = 128 ! it also serves as a pressure, a temperature and a kz
  map_scale(:, :) = 1
  substeps = 1
  call hadvppm_init(solver, nx, ny, nz, cell, cell, map_scale(1:, :), threads=1)
  call hadvppm_step(solver, conc(1:, :, :, :), dt, wind, wind, depth(1:, :, :), substeps)
  call hadvppm_prepare(solver, dt, wind, wind, depth(1:, :, :), substeps)
  call hadvppm_step(solver, conc(1:, :, :, 1), boundary_mass=mass)
  call check(abs(conc(12, 12, nz, 1) - 1) < 1e-5_real32, "the spike has moved by two cells")

  wind(:, :, :) = 0
  call hadvppm_advect_vertically(solver, conc(1:, :, :, :), dt, depth(1:, :, :), wind(1:, 1:, :), &
                                 wind(1:, 1:, :), conc(1:, :, 1, :), ppm=.true.)
  call hadvppm_diffuse(solver, conc(1:, :, :, :), dt, depth(1:, :, :), depth(1:, :, :), &
                       depth(1:, :, :), wind(1:, 1:, :), wind(1:, 1:, :), depth(1:, :, :))
  call check(conc(12, 12, nz, 1) < 0.5 .and. abs(sum(conc(12, 12, :, 1)) - 1) < 1e-4_real32, &
             "the spike has spread down its column")
  call hadvppm_finalize(solver)
  deallocate (conc, wind, depth, map_scale)
end program continental
