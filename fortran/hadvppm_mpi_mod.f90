!> hadvppm over MPI. Arrays are as in hadvppm_mod, and hold only this rank's block. Compile
!> hadvppm_mod.f90 first.
module hadvppm_mpi_mod
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_float, c_int, &
    c_int32_t, c_int64_t, c_loc, c_null_ptr, c_ptr, c_size_t, c_sizeof
  use mpi_f08, only: MPI_Comm
  use hadvppm_raw, only: array_copies, c_flow, c_options, copy_results_back, flow_from, from_c, &
    hadvppm_bad_argument, hadvppm_ok, locate_results, options_from, report, require, &
    require_shape, to_int32
  implicit none
  private

  public :: hadvppm_mpi_solver, hadvppm_mpi_timings, hadvppm_mpi_split, hadvppm_mpi_init, &
    hadvppm_mpi_step, hadvppm_mpi_finalize, hadvppm_mpi_backend, hadvppm_mpi_last_timings

  type :: hadvppm_mpi_solver
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: cells(3) = 0
  end type hadvppm_mpi_solver

  type, bind(c) :: hadvppm_mpi_timings
    integer(c_size_t) :: size = 0
    real(c_double) :: computation = 0, packing = 0, waiting = 0
    integer(c_int64_t) :: bytes_sent = 0, messages_sent = 0
  end type hadvppm_mpi_timings

  type, bind(c) :: c_block
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: domain(2) = 0, origin(2) = 0, cells(3) = 0
    integer(c_int32_t) :: max_substeps = 0, batch_species = 0
    real(c_float) :: dy = 0
    type(c_ptr) :: dx = c_null_ptr, map_scale = c_null_ptr
  end type c_block

  interface hadvppm_mpi_init
    module procedure init_with_integer, init_with_type
  end interface hadvppm_mpi_init

  integer, parameter :: fault_length = 200

  interface
    integer(c_int) function c_split(block, ranks, rank) bind(c, name="hadvppm_mpi_split")
      import
      implicit none
      type(c_block), intent(inout) :: block
      integer(c_int32_t), value :: ranks, rank
    end function c_split

    integer(c_int) function c_init(solver, comm, block, options, fault) &
      bind(c, name="hadvppm_mpi_init_for_fortran")
      import
      implicit none
      type(c_ptr), intent(out) :: solver
      integer(c_int), value :: comm
      type(c_block), intent(in) :: block
      type(c_options), intent(in) :: options
      character(kind=c_char), intent(in) :: fault(*)
    end function c_init

    integer(c_int) function c_step(solver, flow, conc, species, mass, fault) &
      bind(c, name="hadvppm_mpi_step_for_fortran")
      import
      implicit none
      type(c_ptr), value :: solver, conc, mass
      type(c_flow), intent(in) :: flow
      integer(c_int32_t), value :: species
      character(kind=c_char), intent(in) :: fault(*)
    end function c_step

    subroutine c_finalize(solver) bind(c, name="hadvppm_mpi_finalize")
      import
      implicit none
      type(c_ptr), value :: solver
    end subroutine c_finalize

    integer(c_int) function c_last_timings(solver, timings) bind(c, name="hadvppm_mpi_last_timings")
      import
      implicit none
      type(c_ptr), value :: solver
      type(hadvppm_mpi_timings), intent(inout) :: timings
    end function c_last_timings

    type(c_ptr) function c_backend(solver) bind(c, name="hadvppm_mpi_backend")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_backend

    type(c_ptr) function c_last_error() bind(c, name="hadvppm_mpi_last_error")
      import
      implicit none
    end function c_last_error
  end interface

contains

  subroutine report_mpi_call(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (present(stat)) stat = hadvppm_ok
    if (status /= hadvppm_ok) call report(int(status), from_c(c_last_error()), stat, errmsg)
  end subroutine report_mpi_call

  !> An even split of domain = [nx, ny]. The block's first cell is the domain's cell origin + 1.
  subroutine hadvppm_mpi_split(domain, max_substeps, ranks, rank, origin, nx, ny, stat, errmsg)
    integer, intent(in) :: domain(2), max_substeps, ranks, rank
    integer, intent(out) :: origin(2), nx, ny
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_block) :: block

    block = c_block(c_sizeof(block), to_int32(domain), max_substeps=to_int32(max_substeps))
    call report_mpi_call(c_split(block, to_int32(ranks), to_int32(rank)), stat, errmsg)
    origin = block%origin
    nx = block%cells(1)
    ny = block%cells(2)
  end subroutine hadvppm_mpi_split

  subroutine init_with_integer(solver, comm, domain, origin, nx, ny, nz, max_substeps, dx, dy, &
                               map_scale, batch_species, backend, threads, mass_map_power, &
                               device_memory, stat, errmsg)
    type(hadvppm_mpi_solver), intent(inout) :: solver
    integer, intent(in) :: comm, domain(2), origin(2), nx, ny, nz, max_substeps
    real(c_float), intent(in) :: dx(:), dy
    real(c_float), intent(in), optional :: map_scale(:, :)
    integer, intent(in), optional :: batch_species, threads, mass_map_power
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: name(:)
    real(c_float), allocatable, target :: widths(:), scales(:, :)
    character(fault_length) :: fault
    type(c_options) :: options
    type(c_block) :: block
    type(c_ptr) :: handle

    fault = ""
    call require(.not. c_associated(solver%handle), "the solver is in use; finalise it first", &
                 fault)
    call require_shape("dx", shape(dx), [ny], fault)
    allocate (widths, source=dx)
    block = c_block(c_sizeof(block), to_int32(domain), to_int32(origin), to_int32([nx, ny, nz]), &
                    to_int32(max_substeps), dy=dy, dx=c_loc(widths))
    if (present(batch_species)) block%batch_species = to_int32(batch_species)
    if (present(map_scale)) then
      call require_shape("map_scale", shape(map_scale), [nx, ny], fault)
      allocate (scales, source=map_scale)
      block%map_scale = c_loc(scales)
    end if
    options = options_from(name, backend, threads, mass_map_power, device_memory)
    call report_mpi_call(c_init(handle, int(comm, c_int), block, options, trim(fault)//achar(0)), &
                         stat, errmsg)
    if (c_associated(handle)) solver = hadvppm_mpi_solver(handle, [nx, ny, nz])
  end subroutine init_with_integer

  subroutine init_with_type(solver, comm, domain, origin, nx, ny, nz, max_substeps, dx, dy, &
                            map_scale, batch_species, backend, threads, mass_map_power, &
                            device_memory, stat, errmsg)
    type(hadvppm_mpi_solver), intent(inout) :: solver
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in) :: domain(2), origin(2), nx, ny, nz, max_substeps
    real(c_float), intent(in) :: dx(:), dy
    real(c_float), intent(in), optional :: map_scale(:, :)
    integer, intent(in), optional :: batch_species, threads, mass_map_power
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call init_with_integer(solver, int(comm%MPI_VAL), domain, origin, nx, ny, nz, max_substeps, &
                           dx, dy, map_scale, batch_species, backend, threads, mass_map_power, &
                           device_memory, stat, errmsg)
  end subroutine init_with_type

  !> boundary_mass is the whole domain's. A wrong shape on one rank is a failure on all.
  subroutine hadvppm_mpi_step(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg)
    type(hadvppm_mpi_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_copies), target :: copies
    type(c_ptr) :: conc_address, mass_address
    character(fault_length) :: fault
    type(c_flow) :: flow
    integer(c_int) :: status

    if (.not. c_associated(solver%handle)) then
      call report(hadvppm_bad_argument, "the solver is not set up; call hadvppm_mpi_init", stat, &
                  errmsg)
      return
    end if
    fault = ""
    copies%of_fields = .true.
    copies%of_mass = .true.
    flow = flow_from(solver%cells, dt, u, v, depth, substeps, copies, fault)
    call locate_results(solver%cells, conc, boundary_mass, copies, conc_address, mass_address, &
                        fault)
    status = c_step(solver%handle, flow, conc_address, to_int32(size(conc, 4)), mass_address, &
                    trim(fault)//achar(0))
    if (status == hadvppm_ok) call copy_results_back(copies, conc, boundary_mass)
    call report_mpi_call(status, stat, errmsg)
  end subroutine hadvppm_mpi_step

  subroutine hadvppm_mpi_finalize(solver)
    type(hadvppm_mpi_solver), intent(inout) :: solver

    call c_finalize(solver%handle)
    solver = hadvppm_mpi_solver()
  end subroutine hadvppm_mpi_finalize

  subroutine hadvppm_mpi_last_timings(solver, timings, stat, errmsg)
    type(hadvppm_mpi_solver), intent(in) :: solver
    type(hadvppm_mpi_timings), intent(out) :: timings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    timings%size = c_sizeof(timings)
    call report_mpi_call(c_last_timings(solver%handle, timings), stat, errmsg)
  end subroutine hadvppm_mpi_last_timings

  function hadvppm_mpi_backend(solver) result(name)
    type(hadvppm_mpi_solver), intent(in) :: solver
    character(:), allocatable :: name

    name = from_c(c_backend(solver%handle))
  end function hadvppm_mpi_backend
end module hadvppm_mpi_mod
