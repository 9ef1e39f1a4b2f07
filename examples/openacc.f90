!> Steps arrays that OpenACC keeps on the GPU, with no copy through the host.
program openacc_arrays
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_mod, only: hadvppm_finalize, hadvppm_init, hadvppm_solver, hadvppm_step_device
  implicit none

  integer, parameter :: nx = 40, ny = 20, nz = 1, species = 1, steps = 10
  real(real32), parameter :: cell = 1000, dt = 60
  real(real32), target :: conc(nx, ny, nz, species), u(nx, ny, nz), v(nx, ny, nz), depth(nx, ny, nz)
  real(real64) :: mass(2, 4, species)
  type(hadvppm_solver) :: solver
  integer :: step, j

  u = 10
  v = 0
  depth = 50
  conc = 0

  !$acc data copy(conc) copyin(u, v, depth)
  ! After OpenACC has started, so that the solver shares its context on the GPU.
  ! With several GPUs, name the one that OpenACC uses: backend="cuda:1".
  call hadvppm_init(solver, nx, ny, nz, dx=cell, dy=cell)
  do step = 1, steps
    ! The model's own kernel, an emission. It has finished before the step begins.
    !$acc parallel loop present(conc)
    do j = 2, ny - 1
      conc(6, j, 1, 1) = conc(6, j, 1, 1) + 1
    end do
    !$acc host_data use_device(conc, u, v, depth)
    call hadvppm_step_device(solver, conc, dt, u, v, depth, boundary_mass=mass)
    !$acc end host_data
  end do
  call hadvppm_finalize(solver)
  !$acc end data

  print "(a, f8.3)", "downwind of the source: ", sum(conc(7:, :, 1, 1))
  if (abs(sum(conc) - steps*(ny - 2)) > 0.01_real32) error stop "mass was lost"
  if (sum(conc(7:, :, 1, 1)) < sum(conc)/2) error stop "the plume did not move"
end program openacc_arrays
