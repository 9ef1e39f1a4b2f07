!> Blows a puff across a domain that is split over the ranks, and checks its mass.
program puff_mpi
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi_f08, only: MPI_Allreduce, MPI_Comm_rank, MPI_Comm_size, MPI_COMM_WORLD, MPI_Finalize, &
    MPI_IN_PLACE, MPI_Init_thread, MPI_REAL8, MPI_SUM, MPI_THREAD_FUNNELED
  use hadvppm_mpi_mod, only: hadvppm_mpi_finalize, hadvppm_mpi_init, hadvppm_mpi_solver, &
    hadvppm_mpi_split, hadvppm_mpi_step
  implicit none

  integer, parameter :: domain(2) = [40, 40], nz = 1, species = 1, max_substeps = 2, out = 2
  real(real32), parameter :: cell = 1000, height = 50, dt = 60
  real(real32), allocatable :: conc(:, :, :, :), wind(:, :, :), depth(:, :, :)
  real(real64) :: mass(2, 4, species), gone, left
  type(hadvppm_mpi_solver) :: solver
  integer :: thread_level, ranks, rank, origin(2), nx, ny, step

  call MPI_Init_thread(MPI_THREAD_FUNNELED, thread_level)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call hadvppm_mpi_split(domain, max_substeps, ranks, rank, origin, nx, ny)
  allocate (conc(nx, ny, nz, species), wind(nx, ny, nz), depth(nx, ny, nz))
  wind(:, :, :) = 10
  depth(:, :, :) = height
  conc(:, :, :, :) = 0
  if (all(origin == 0)) conc(5, 5, 1, 1) = 1

  call hadvppm_mpi_init(solver, MPI_COMM_WORLD, domain, origin, nx, ny, nz, max_substeps, &
                        dx=cell, dy=cell)
  gone = 0
  do step = 1, 60
    call hadvppm_mpi_step(solver, conc, dt, wind, wind, depth, boundary_mass=mass)
    gone = gone + sum(mass(out, :, 1))/(cell*cell*height)
  end do
  call hadvppm_mpi_finalize(solver)

  left = sum(conc)
  call MPI_Allreduce(MPI_IN_PLACE, left, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print "(f6.4, a, f6.4, a)", gone, " of the puff has left, and ", left, " remains"
  deallocate (conc, wind, depth)
  call MPI_Finalize()
  if (2*gone < 1 .or. abs(gone + left - 1) > 1e-5_real64) error stop "mass was lost"
end program puff_mpi
