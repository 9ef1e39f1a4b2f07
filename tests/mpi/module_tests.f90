!> hadvppm_mpi_mod on 2 ranks, with an integer communicator and sections of a stored step. It
!> reaches MPI through world.c, so any compiler can build it.
program mpi_module_tests
  use, intrinsic :: iso_c_binding, only: c_int
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_mod, only: hadvppm_bad_argument, hadvppm_finalize, hadvppm_init, &
    hadvppm_order_alternating, hadvppm_order_y, hadvppm_solver, hadvppm_step, hadvppm_transport
  use hadvppm_mpi_mod, only: hadvppm_mpi_backend, hadvppm_mpi_backend_reason, &
    hadvppm_mpi_finalize, hadvppm_mpi_init, hadvppm_mpi_last_timings, hadvppm_mpi_solver, &
    hadvppm_mpi_split, hadvppm_mpi_step, hadvppm_mpi_timings, hadvppm_mpi_transport
  use stored_steps, only: check, check_mass, read_step, stored_step
  implicit none

  interface
    subroutine join_world(comm, rank) bind(c)
      import
      implicit none
      integer(c_int), intent(out) :: comm, rank
    end subroutine join_world

    subroutine leave_world() bind(c)
      implicit none
    end subroutine leave_world
  end interface

  type(stored_step) :: s
  type(hadvppm_mpi_solver) :: solver
  type(hadvppm_mpi_timings) :: timings
  real(real64), allocatable :: mass(:, :, :)
  character(300) :: message
  integer(c_int) :: c_world, c_rank
  integer :: world, rank, stat, origin(2), nx, ny, i, j, last_i, last_j, most

  call join_world(c_world, c_rank)
  world = c_world
  rank = c_rank
  s = read_step("plumes")
  most = maxval(s%substeps)
  call hadvppm_mpi_split([s%nx, s%ny], most, 2, rank, origin, nx, ny)
  i = origin(1) + 1
  j = origin(2) + 1
  last_i = origin(1) + nx
  last_j = origin(2) + ny

  allocate (mass, mold=s%mass)
  call hadvppm_mpi_step(solver, s%conc, s%dt, s%u, s%v, s%depth, stat=stat, errmsg=message)
  call check(stat == hadvppm_bad_argument .and. index(message, "call hadvppm_mpi_init") > 0, &
             "a step before init says so")
  call hadvppm_mpi_init(solver, world, [s%nx, s%ny], origin, nx, ny, s%nz, most, &
                        s%dx(j:last_j - rank), s%dy, stat=stat, errmsg=message)
  call check(stat == hadvppm_bad_argument .and. index(message, "rank 1: dx has shape") == 1, &
             "one rank's wrong shape fails init on both")
  call hadvppm_mpi_init(solver, world, [s%nx, s%ny], origin, nx, ny, s%nz, most, &
                        s%dx(j:last_j), s%dy, s%map_scale(i:last_i, j:last_j), backend="scalar", &
                        mass_map_power=s%mass_map_power)
  call check(hadvppm_mpi_backend(solver) == "scalar", "the back end is the named one")
  call check(hadvppm_mpi_backend_reason(solver) == "", "a named back end needs no reason")

  associate (conc => s%conc(i:last_i, j:last_j, :, :), u => s%u(i:last_i, j:last_j, :), &
             v => s%v(i:last_i, j:last_j, :), depth => s%depth(i:last_i, j:last_j, :))
    call hadvppm_mpi_step(solver, conc, s%dt, u(1 + rank:, :, :), v, depth, s%substeps, &
                          stat=stat, errmsg=message)
    call check(stat == hadvppm_bad_argument .and. index(message, "rank 1: u has shape") == 1, &
               "one rank's wrong shape fails the step on both")
    call hadvppm_mpi_step(solver, conc, s%dt, u, v, depth, s%substeps, mass)
    call check(all(conc == s%result(i:last_i, j:last_j, :, :)), "the block has CAMx's bits")
  end associate
  call check_mass(mass, s%mass, "each rank has the domain's boundary mass")
  call hadvppm_mpi_last_timings(solver, timings)
  call check(timings%messages_sent == 2, "the flow and one batch are sent")
  call hadvppm_mpi_finalize(solver)
  deallocate (mass)
  call orders_on_a_periodic_domain_equal_one_solver()
  call leave_world()

contains

  subroutine orders_on_a_periodic_domain_equal_one_solver()
    logical, parameter :: periodic(2) = [.true., .false.]
    real(real32), allocatable :: part(:, :, :, :)
    type(hadvppm_solver) :: single
    real(real32) :: dt
    real(real64) :: top(2), expected_top(2)

    call hadvppm_mpi_split([61, 50], 2, 2, rank, origin, nx, ny, periodic=periodic)
    call check(nx == 61, "the split spares a periodic axis")
    call hadvppm_mpi_split([61, 50], 2, 2, rank, origin, nx, ny, stat, message, periodic(:1))
    call check(stat == hadvppm_bad_argument .and. index(message, "periodic has shape") == 1, &
               "periodic needs both axes")
    s = read_step("plumes")
    dt = s%dt/4
    i = 1 + rank*(s%nx/2)
    last_i = merge(s%nx/2, s%nx, rank == 0)
    allocate (part(i:last_i, s%ny, s%nz, s%species))
    part(:, :, :, :) = s%conc(i:last_i, :, :, :)
    call hadvppm_init(single, s%nx, s%ny, s%nz, s%dy, s%dy, periodic=periodic)
    call hadvppm_step(single, s%conc, dt, s%u, s%v, s%depth, order=hadvppm_order_alternating)
    call hadvppm_step(single, s%conc, dt, v=s%v, depth=s%depth, order=hadvppm_order_y)
    s%conc(:, :, :, 1) = abs(s%conc(:, :, :, 1))
    call hadvppm_transport(single, s%conc(:, :, :, 1), dt/8, s%u, s%v, s%depth, 1 + 0*s%depth, &
                           kz=s%depth, top=expected_top)
    call hadvppm_finalize(single)
    call hadvppm_mpi_init(solver, world, [s%nx, s%ny], [i - 1, 0], size(part, 1), s%ny, s%nz, &
                          most, s%dy, s%dy, periodic=periodic)
    associate (u => s%u(i:last_i, :, :), v => s%v(i:last_i, :, :), depth => s%depth(i:last_i, :, :))
      call hadvppm_mpi_step(solver, part, dt, u, v, depth, order=hadvppm_order_alternating)
      call hadvppm_mpi_step(solver, part, dt, v=v, depth=depth, order=hadvppm_order_y)
      part(:, :, :, 1) = abs(part(:, :, :, 1))
      call hadvppm_mpi_transport(solver, part, dt, u, v, depth, depth(1 + rank:, :, :), stat=stat, &
                                 errmsg=message)
      call check(index(message, "rank 1: density has shape") == 1, "both ranks refuse a shape")
      call hadvppm_mpi_transport(solver, part(:, :, :, 1), dt/8, u, v, depth, 1 + 0*depth, &
                                 kz=depth, top=top)
      call check(all(abs(top - expected_top) <= 1e-12_real64*top), "the budget is the domain's")
    end associate
    call hadvppm_mpi_finalize(solver)
    call check(all(part == s%conc(i:last_i, :, :, :)), "a periodic block has one solver's bits")
    deallocate (part)
  end subroutine orders_on_a_periodic_domain_equal_one_solver
end program mpi_module_tests
