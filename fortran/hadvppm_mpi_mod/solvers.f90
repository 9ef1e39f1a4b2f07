!> An MPI solver's life, and what can be asked of it.
module hadvppm_mpi_solvers
  use, intrinsic :: iso_c_binding, only: c_associated, c_float, c_int, c_null_char, c_null_ptr, &
    c_ptr, c_size_t
  use hadvppm_raw, only: as_bytes, c_options, copy_from_c
  use hadvppm_views, only: view_2d
  use hadvppm_arguments, only: begin_call, c_call, end_call, pass_input, pass_options, &
    pass_periodic, pass_widths, ready, refuse, to_int32
  use hadvppm_mpi_raw, only: c_mpi_backend, c_mpi_backend_reason, c_mpi_block, c_mpi_finalize, &
    c_mpi_init, c_mpi_last_error, c_mpi_last_timings, c_mpi_split, hadvppm_mpi_timings
  implicit none
  private
  public :: hadvppm_mpi_solver, hadvppm_mpi_split, hadvppm_mpi_init, hadvppm_mpi_finalize, &
    hadvppm_mpi_backend, hadvppm_mpi_backend_reason, hadvppm_mpi_last_timings, begin_call_on

  type :: hadvppm_mpi_solver
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: cells(3) = 0
  end type hadvppm_mpi_solver

  !> As the MPI standard declares it. Being bind(c), it is the same type as mpi_f08's, which old
  !> installations lack, and which suits only the compiler that built it.
  type, bind(c) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type MPI_Comm

  interface hadvppm_mpi_init
    module procedure init, init_one_dx, init_f08, init_f08_one_dx
  end interface hadvppm_mpi_init

contains

  !> An even split of domain = [nx, ny]. The block's first cell is the domain's cell origin + 1.
  subroutine hadvppm_mpi_split(domain, max_substeps, ranks, rank, origin, nx, ny, stat, errmsg, &
                               periodic)
    integer, intent(in) :: domain(2), max_substeps, ranks, rank
    integer, intent(out) :: origin(2), nx, ny
    logical, intent(in), optional :: periodic(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(c_mpi_block) :: block

    call begin_call(args)
    block = block_in(domain, max_substeps)
    if (present(periodic)) call pass_periodic(args, periodic, block%periodic)
    if (.not. ready(args)) then
      call end_call(args, stat, errmsg)
      return
    end if
    args%status = c_mpi_split(block, to_int32(ranks), to_int32(rank))
    origin = block%origin
    nx = block%nx
    ny = block%ny
    call end_call(args, stat, errmsg, c_mpi_last_error())
  end subroutine hadvppm_mpi_split

  type(c_mpi_block) function block_in(domain, max_substeps) result(block)
    integer, intent(in) :: domain(2), max_substeps

    block = c_mpi_block(0, to_int32(domain(1)), to_int32(domain(2)))
    block%size = size(transfer(block, as_bytes))
    block%max_substeps = to_int32(max_substeps)
  end function block_in

  subroutine init(solver, comm, domain, origin, nx, ny, nz, max_substeps, dx, dy, &
                  map_scale, batch_species, backend, threads, mass_map_power, &
                  device_memory, stat, errmsg, periodic, flags, node_rank, camx_rules)
    type(hadvppm_mpi_solver), intent(inout) :: solver
    integer, intent(in) :: comm
    integer, intent(in) :: domain(2), origin(2), nx, ny, nz, max_substeps
    real(c_float), intent(in), target :: dx(:), dy
    real(c_float), intent(in), target, optional :: map_scale(:, :)
    integer, intent(in), optional :: batch_species, threads, mass_map_power, flags, node_rank
    logical, intent(in), optional :: periodic(:), camx_rules
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(c_options) :: options
    type(c_mpi_block) :: block

    call begin_call(args)
    if (c_associated(solver%handle)) call refuse(args, "the solver is in use; finalise it first")
    block = block_in(domain, max_substeps)
    block%origin = to_int32(origin)
    block%nx = to_int32(nx)
    block%ny = to_int32(ny)
    block%nz = to_int32(nz)
    block%dy = dy
    if (present(batch_species)) block%batch_species = to_int32(batch_species)
    call pass_widths(args, dx, ny, block%dx)
    call pass_input(args, "map_scale", view_2d(map_scale), [nx, ny], block%map_scale)
    if (present(periodic)) call pass_periodic(args, periodic, block%periodic)
    call pass_options(args, options, backend, threads, mass_map_power, device_memory, flags, &
                      node_rank, camx_rules)
    args%status = c_mpi_init(args%solver, int(comm, c_int), block, options, &
                             trim(args%fault)//c_null_char)
    if (ready(args)) solver = hadvppm_mpi_solver(args%solver, [nx, ny, nz])
    call end_call(args, stat, errmsg, c_mpi_last_error())
  end subroutine init

  subroutine init_one_dx(solver, comm, domain, origin, nx, ny, nz, max_substeps, dx, dy, &
                         map_scale, batch_species, backend, threads, mass_map_power, &
                         device_memory, stat, errmsg, periodic, flags, node_rank, camx_rules)
    type(hadvppm_mpi_solver), intent(inout) :: solver
    integer, intent(in) :: comm
    integer, intent(in) :: domain(2), origin(2), nx, ny, nz, max_substeps
    real(c_float), intent(in), target :: dx, dy
    real(c_float), intent(in), target, optional :: map_scale(:, :)
    integer, intent(in), optional :: batch_species, threads, mass_map_power, flags, node_rank
    logical, intent(in), optional :: periodic(:), camx_rules
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call init(solver, comm, domain, origin, nx, ny, nz, max_substeps, [dx], dy, &
              map_scale, batch_species, backend, threads, mass_map_power, device_memory, stat, &
              errmsg, periodic, flags, node_rank, camx_rules)
  end subroutine init_one_dx

  subroutine init_f08(solver, comm, domain, origin, nx, ny, nz, max_substeps, dx, dy, &
                      map_scale, batch_species, backend, threads, mass_map_power, &
                      device_memory, stat, errmsg, periodic, flags, node_rank, camx_rules)
    type(hadvppm_mpi_solver), intent(inout) :: solver
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in) :: domain(2), origin(2), nx, ny, nz, max_substeps
    real(c_float), intent(in), target :: dx(:), dy
    real(c_float), intent(in), target, optional :: map_scale(:, :)
    integer, intent(in), optional :: batch_species, threads, mass_map_power, flags, node_rank
    logical, intent(in), optional :: periodic(:), camx_rules
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call init(solver, int(comm%MPI_VAL), domain, origin, nx, ny, nz, max_substeps, dx, dy, &
              map_scale, batch_species, backend, threads, mass_map_power, device_memory, stat, &
              errmsg, periodic, flags, node_rank, camx_rules)
  end subroutine init_f08

  subroutine init_f08_one_dx(solver, comm, domain, origin, nx, ny, nz, max_substeps, dx, dy, &
                             map_scale, batch_species, backend, threads, mass_map_power, &
                             device_memory, stat, errmsg, periodic, flags, node_rank, camx_rules)
    type(hadvppm_mpi_solver), intent(inout) :: solver
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in) :: domain(2), origin(2), nx, ny, nz, max_substeps
    real(c_float), intent(in), target :: dx, dy
    real(c_float), intent(in), target, optional :: map_scale(:, :)
    integer, intent(in), optional :: batch_species, threads, mass_map_power, flags, node_rank
    logical, intent(in), optional :: periodic(:), camx_rules
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call init(solver, int(comm%MPI_VAL), domain, origin, nx, ny, nz, max_substeps, [dx], dy, &
              map_scale, batch_species, backend, threads, mass_map_power, device_memory, stat, &
              errmsg, periodic, flags, node_rank, camx_rules)
  end subroutine init_f08_one_dx

  subroutine begin_call_on(solver, args)
    type(hadvppm_mpi_solver), intent(in) :: solver
    type(c_call), intent(out) :: args

    call begin_call(args, solver%handle, solver%cells)
    if (.not. c_associated(solver%handle)) then
      call refuse(args, "the solver is not set up; call hadvppm_mpi_init")
    end if
  end subroutine begin_call_on

  subroutine hadvppm_mpi_finalize(solver)
    type(hadvppm_mpi_solver), intent(inout) :: solver

    call c_mpi_finalize(solver%handle)
    solver = hadvppm_mpi_solver(c_null_ptr, 0)
  end subroutine hadvppm_mpi_finalize

  subroutine hadvppm_mpi_last_timings(solver, timings, stat, errmsg)
    type(hadvppm_mpi_solver), intent(in) :: solver
    type(hadvppm_mpi_timings), intent(out) :: timings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args

    call begin_call(args)
    timings%size = size(transfer(timings, as_bytes))
    args%status = c_mpi_last_timings(solver%handle, timings)
    call end_call(args, stat, errmsg, c_mpi_last_error())
  end subroutine hadvppm_mpi_last_timings

  function hadvppm_mpi_backend(solver)
    type(hadvppm_mpi_solver), intent(in) :: solver
    character(:), allocatable :: hadvppm_mpi_backend

    call copy_from_c(c_mpi_backend(solver%handle), hadvppm_mpi_backend)
  end function hadvppm_mpi_backend

  function hadvppm_mpi_backend_reason(solver)
    type(hadvppm_mpi_solver), intent(in) :: solver
    character(:), allocatable :: hadvppm_mpi_backend_reason

    call copy_from_c(c_mpi_backend_reason(solver%handle), hadvppm_mpi_backend_reason)
  end function hadvppm_mpi_backend_reason
end module hadvppm_mpi_solvers
