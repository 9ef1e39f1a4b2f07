! hadvppm for Fortran. This file compiles on its own, with any Fortran 2008 compiler.

!> hadvppm.h as it is, and what the friendly modules share.
module hadvppm_raw
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_float, c_int, &
    c_int32_t, c_int64_t, c_loc, c_null_char, c_null_ptr, c_ptr, c_size_t, c_sizeof
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  public

  integer, parameter :: hadvppm_ok = 0, hadvppm_bad_argument = 1, hadvppm_bad_flow = 2, &
    hadvppm_no_memory = 3, hadvppm_no_backend = 4, hadvppm_device_error = 5

  type, bind(c) :: c_grid
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: nx = 0, ny = 0, nz = 0, halo(4) = 0
    real(c_float) :: dy = 0
    type(c_ptr) :: dx = c_null_ptr, map_scale = c_null_ptr
    integer(c_int32_t) :: origin(2) = 0
  end type c_grid

  type, bind(c) :: c_options
    integer(c_size_t) :: size = 0
    type(c_ptr) :: backend = c_null_ptr
    integer(c_int32_t) :: threads = 0, mass_map_power = 0
    integer(c_size_t) :: device_memory = 0
    integer(c_int32_t) :: node_rank = 0, flags = 0
  end type c_options

  type, bind(c) :: c_flow
    integer(c_size_t) :: size = 0
    real(c_float) :: dt = 0
    type(c_ptr) :: substeps = c_null_ptr, u = c_null_ptr, v = c_null_ptr, depth = c_null_ptr
  end type c_flow

  type, bind(c) :: hadvppm_timings
    integer(c_size_t) :: size = 0
    real(c_double) :: upload = 0, kernels = 0, download = 0, wall = 0
    integer(c_int64_t) :: bytes_uploaded = 0, bytes_downloaded = 0
  end type hadvppm_timings

  type, bind(c) :: c_step_file
    integer(c_size_t) :: size
    integer(c_int32_t) :: nx, ny, nz, species, halo(4), mass_map_power, flush_to_zero
    real(c_float) :: dt, dy
    type(c_ptr) :: substeps, dx, map_scale, depth, u, v, conc, result, boundary_mass
  end type c_step_file

  !> What C is given in place of array sections. The contiguous attribute cannot do this job:
  !> gfortran 12 passes an associate name of a section to such a dummy as it is.
  type :: array_copies
    logical :: of_fields = .false., of_mass = .false. ! are copies allowed?
    real(c_float), allocatable :: conc(:, :, :, :), u(:, :, :), v(:, :, :), depth(:, :, :)
    real(c_double), allocatable :: mass(:, :, :)
    integer(c_int32_t), allocatable :: substeps(:)
  end type array_copies

  character(*), parameter :: out_of_memory = "out of memory for a copy of an array"

  interface
    integer(c_int) function c_init(solver, grid, options) bind(c, name="hadvppm_init")
      import
      implicit none
      type(c_ptr), intent(out) :: solver
      type(c_grid), intent(in) :: grid
      type(c_options), intent(in) :: options
    end function c_init

    subroutine c_finalize(solver) bind(c, name="hadvppm_finalize")
      import
      implicit none
      type(c_ptr), value :: solver
    end subroutine c_finalize

    integer(c_int) function c_step(solver, flow, conc, species, mass) bind(c, name="hadvppm_step")
      import
      implicit none
      type(c_ptr), value :: solver, flow, conc, mass
      integer(c_int32_t), value :: species
    end function c_step

    integer(c_int) function c_start(solver, flow, conc, species, mass) bind(c, name="hadvppm_start")
      import
      implicit none
      type(c_ptr), value :: solver, flow, conc, mass
      integer(c_int32_t), value :: species
    end function c_start

    integer(c_int) function c_step_device(solver, flow, conc, species, mass, stream) &
      bind(c, name="hadvppm_step_device")
      import
      implicit none
      type(c_ptr), value :: solver, flow, conc, mass, stream
      integer(c_int32_t), value :: species
    end function c_step_device

    integer(c_int) function c_wait(solver) bind(c, name="hadvppm_wait")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_wait

    integer(c_int) function c_prepare(solver, flow, used) bind(c, name="hadvppm_prepare")
      import
      implicit none
      type(c_ptr), value :: solver
      type(c_flow), intent(in) :: flow
      integer(c_int32_t), intent(inout) :: used(*)
    end function c_prepare

    integer(c_int) function c_prepare_device(solver, flow, used, stream) &
      bind(c, name="hadvppm_prepare_device")
      import
      implicit none
      type(c_ptr), value :: solver, stream
      type(c_flow), intent(in) :: flow
      integer(c_int32_t), intent(inout) :: used(*)
    end function c_prepare_device

    integer(c_int) function c_line(n, dt, size, conc, wind, inv_area, face_area, flux) &
      bind(c, name="hadvppm_line")
      import
      implicit none
      integer(c_int32_t), value :: n
      real(c_float), value :: dt, size
      real(c_float), intent(inout) :: conc(*), flux(*)
      real(c_float), intent(in) :: wind(*), inv_area(*), face_area(*)
    end function c_line

    integer(c_int) function c_pin(solver, array, bytes) bind(c, name="hadvppm_pin")
      import
      implicit none
      type(c_ptr), value :: solver, array
      integer(c_size_t), value :: bytes
    end function c_pin

    integer(c_int) function c_unpin(solver, array) bind(c, name="hadvppm_unpin")
      import
      implicit none
      type(c_ptr), value :: solver, array
    end function c_unpin

    integer(c_int) function c_last_timings(solver, timings) bind(c, name="hadvppm_last_timings")
      import
      implicit none
      type(c_ptr), value :: solver
      type(hadvppm_timings), intent(inout) :: timings
    end function c_last_timings

    integer(c_int) function c_step_file_write(path, file) bind(c, name="hadvppm_step_file_write")
      import
      implicit none
      character(kind=c_char), intent(in) :: path(*)
      type(c_step_file), intent(in) :: file
    end function c_step_file_write

    type(c_ptr) function c_backend(solver) bind(c, name="hadvppm_backend")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_backend

    type(c_ptr) function c_device_name(solver) bind(c, name="hadvppm_device_name")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_device_name

    integer(c_int32_t) function c_on_gpu(solver) bind(c, name="hadvppm_on_gpu")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_on_gpu

    integer(c_int32_t) function c_flushes_subnormals() bind(c, name="hadvppm_flushes_subnormals")
      import
      implicit none
    end function c_flushes_subnormals

    type(c_ptr) function c_version() bind(c, name="hadvppm_version")
      import
      implicit none
    end function c_version

    type(c_ptr) function c_last_error() bind(c, name="hadvppm_last_error")
      import
      implicit none
    end function c_last_error

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      implicit none
      type(c_ptr), value :: text
    end function c_length
  end interface

contains

  function from_c(c_text) result(text)
    type(c_ptr), intent(in) :: c_text
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(c_text, letters, [c_length(c_text)])
    allocate (character(size(letters)) :: text)
    text(:) = transfer(letters, text)
  end function from_c

  !> A default integer may have 8 bytes. One that is out of range stays out of range.
  elemental integer(c_int32_t) function to_int32(number)
    integer, intent(in) :: number
    integer, parameter :: largest = huge(0_c_int32_t)

    to_int32 = int(max(-largest, min(number, largest)), c_int32_t)
  end function to_int32

  !> As allocate does: without stat a failure stops the program, and only a failure sets errmsg.
  subroutine report(status, message, stat, errmsg)
    integer, intent(in) :: status
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (present(stat)) stat = status
    if (status == hadvppm_ok) return
    if (present(errmsg)) errmsg = message
    if (present(stat)) return
    write (error_unit, "(2a)") "hadvppm: ", trim(message)
    flush (error_unit)
    error stop 1
  end subroutine report

  subroutine report_call(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (present(stat)) stat = hadvppm_ok
    if (status /= hadvppm_ok) call report(int(status), from_c(c_last_error()), stat, errmsg)
  end subroutine report_call

  !> The checks keep the first fault that they meet. It starts blank.
  subroutine require(condition, complaint, fault)
    logical, intent(in) :: condition
    character(*), intent(in) :: complaint
    character(*), intent(inout) :: fault

    if (fault == "" .and. .not. condition) fault = complaint
  end subroutine require

  subroutine require_shape(name, actual, expected, fault)
    character(*), intent(in) :: name
    integer, intent(in) :: actual(:), expected(:)
    character(*), intent(inout) :: fault
    character(100) :: has, needs

    if (all(actual == expected)) return
    write (has, '(*(i0, :, ", "))') actual
    write (needs, '(*(i0, :, ", "))') expected
    call require(.false., name//" has shape ("//trim(has)//"); it needs ("//trim(needs)//")", fault)
  end subroutine require_shape

  !> name receives the back end's name as C text, and must outlive the result.
  function options_from(name, backend, threads, mass_map_power, device_memory) result(options)
    character(kind=c_char), allocatable, target, intent(out) :: name(:)
    character(*), intent(in), optional :: backend
    integer, intent(in), optional :: threads, mass_map_power
    integer(c_size_t), intent(in), optional :: device_memory
    type(c_options) :: options

    options%size = c_sizeof(options)
    if (present(backend)) then
      allocate (name(len_trim(backend) + 1))
      name(:) = transfer(trim(backend)//c_null_char, c_null_char, size(name))
      options%backend = c_loc(name)
    end if
    if (present(threads)) options%threads = to_int32(threads)
    if (present(mass_map_power)) options%mass_map_power = to_int32(mass_map_power)
    if (present(device_memory)) options%device_memory = device_memory
  end function options_from

  !> Says whether an array needs a copy and may have one.
  logical function to_be_copied(name, in_one_piece, allowed, fault)
    character(*), intent(in) :: name
    logical, intent(in) :: in_one_piece, allowed
    character(*), intent(inout) :: fault

    call require(in_one_piece .or. allowed, name//" is not contiguous", fault)
    to_be_copied = fault == "" .and. .not. in_one_piece
  end function to_be_copied

  type(c_ptr) function field_address(name, field, copy_allowed, copy, fault)
    character(*), intent(in) :: name
    real(c_float), intent(in), target :: field(:, :, :)
    logical, intent(in) :: copy_allowed
    real(c_float), intent(out), allocatable, target :: copy(:, :, :)
    character(*), intent(inout) :: fault
    integer :: failed

    field_address = c_loc(field(1, 1, 1))
    if (.not. to_be_copied(name, is_contiguous(field), copy_allowed, fault)) return
    allocate (copy, source=field, stat=failed)
    call require(failed == 0, out_of_memory, fault)
    if (failed == 0) field_address = c_loc(copy)
  end function field_address

  subroutine require_flow_shapes(cells, u, v, depth, fault)
    integer, intent(in) :: cells(3)
    real(c_float), intent(in) :: u(:, :, :), v(:, :, :), depth(:, :, :)
    character(*), intent(inout) :: fault

    call require_shape("u", shape(u), cells, fault)
    call require_shape("v", shape(v), cells, fault)
    call require_shape("depth", shape(depth), cells, fault)
  end subroutine require_flow_shapes

  !> The result points at the arrays or their copies.
  function flow_from(cells, dt, u, v, depth, substeps, copies, fault) result(flow)
    integer, intent(in) :: cells(3)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    type(array_copies), intent(inout), target :: copies
    character(*), intent(inout) :: fault
    type(c_flow) :: flow

    flow%size = c_sizeof(flow)
    call require_flow_shapes(cells, u, v, depth, fault)
    if (present(substeps)) call require_shape("substeps", shape(substeps), cells(3:3), fault)
    if (fault /= "") return
    flow%dt = dt
    flow%u = field_address("u", u, copies%of_fields, copies%u, fault)
    flow%v = field_address("v", v, copies%of_fields, copies%v, fault)
    flow%depth = field_address("depth", depth, copies%of_fields, copies%depth, fault)
    if (present(substeps)) then
      copies%substeps = to_int32(substeps)
      flow%substeps = c_loc(copies%substeps)
    end if
  end function flow_from

  !> The addresses are null where there is nothing to point at.
  subroutine locate_results(cells, conc, boundary_mass, copies, conc_address, mass_address, fault)
    integer, intent(in) :: cells(3)
    real(c_float), intent(in), target :: conc(:, :, :, :)
    real(c_double), intent(in), target, optional :: boundary_mass(:, :, :)
    type(array_copies), intent(inout), target :: copies
    type(c_ptr), intent(out) :: conc_address, mass_address
    character(*), intent(inout) :: fault
    integer :: failed

    conc_address = c_null_ptr
    mass_address = c_null_ptr
    call require_shape("conc", shape(conc), [cells, size(conc, 4)], fault)
    if (present(boundary_mass)) then
      call require_shape("boundary_mass", shape(boundary_mass), [2, 4, size(conc, 4)], fault)
    end if
    if (fault /= "" .or. size(conc, 4) == 0) return
    conc_address = c_loc(conc(1, 1, 1, 1))
    if (to_be_copied("conc", is_contiguous(conc), copies%of_fields, fault)) then
      allocate (copies%conc, source=conc, stat=failed)
      call require(failed == 0, out_of_memory, fault)
      if (failed == 0) conc_address = c_loc(copies%conc)
    end if
    if (.not. present(boundary_mass)) return
    mass_address = c_loc(boundary_mass(1, 1, 1))
    if (to_be_copied("boundary_mass", is_contiguous(boundary_mass), copies%of_mass, fault)) then
      copies%mass = boundary_mass
      mass_address = c_loc(copies%mass)
    end if
  end subroutine locate_results

  subroutine copy_results_back(copies, conc, boundary_mass)
    type(array_copies), intent(in) :: copies
    real(c_float), intent(inout) :: conc(:, :, :, :)
    real(c_double), intent(inout), optional :: boundary_mass(:, :, :)

    if (allocated(copies%conc)) conc = copies%conc
    if (allocated(copies%mass)) boundary_mass = copies%mass
  end subroutine copy_results_back
end module hadvppm_raw

!> Arrays are conc(nx, ny, nz, species); u, v and depth(nx, ny, nz); substeps(nz); and
!> boundary_mass(2, 4, species): in and out, for west, east, south and north.
module hadvppm_mod
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_float, c_int, &
    c_int32_t, c_loc, c_null_ptr, c_ptr, c_size_t, c_sizeof
  use hadvppm_raw, only: array_copies, c_backend, c_device_name, c_finalize, c_flow, c_grid, &
    c_init, c_last_timings, c_line, c_on_gpu, c_pin, c_prepare, c_prepare_device, c_start, c_step, &
    c_step_device, c_unpin, c_version, c_wait, copy_results_back, flow_from, from_c, &
    hadvppm_bad_argument, hadvppm_bad_flow, hadvppm_device_error, hadvppm_no_backend, &
    hadvppm_no_memory, hadvppm_ok, hadvppm_timings, locate_results, options_from, out_of_memory, &
    report, report_call, require, require_flow_shapes, require_shape, to_int32
  implicit none
  private

  public :: hadvppm_solver, hadvppm_timings, hadvppm_ok, hadvppm_bad_argument, hadvppm_bad_flow, &
    hadvppm_no_memory, hadvppm_no_backend, hadvppm_device_error
  public :: hadvppm_init, hadvppm_finalize, hadvppm_step, hadvppm_prepare, hadvppm_line, &
    hadvppm_start, hadvppm_wait, hadvppm_step_device, hadvppm_prepare_device, hadvppm_pin, &
    hadvppm_unpin, hadvppm_last_timings, hadvppm_backend, hadvppm_device_name, hadvppm_on_gpu, &
    hadvppm_version

  type :: hadvppm_solver
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: cells(3) = 0
    ! A copy of the prepared u, v and depth: the caller's may have been temporaries.
    real(c_float), pointer :: prepared(:, :, :, :) => null()
  end type hadvppm_solver

  interface hadvppm_step
    module procedure step_species, step_one_species
  end interface hadvppm_step

  interface hadvppm_pin
    module procedure pin_4d, pin_3d
  end interface hadvppm_pin

  interface hadvppm_unpin
    module procedure unpin_4d, unpin_3d
  end interface hadvppm_unpin

  integer, parameter :: whole_step = 1, started_step = 2, device_step = 3
  integer, parameter :: fault_length = 200

contains

  !> origin is a subdomain's offset in columns and rows; messages add it to their indices.
  subroutine hadvppm_init(solver, nx, ny, nz, dx, dy, map_scale, halo, origin, backend, threads, &
                          mass_map_power, device_memory, stat, errmsg)
    type(hadvppm_solver), intent(inout) :: solver
    integer, intent(in) :: nx, ny, nz
    real(c_float), intent(in) :: dx(:), dy
    real(c_float), intent(in), optional :: map_scale(:, :)
    integer, intent(in), optional :: halo(:), origin(:), threads, mass_map_power
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: name(:)
    real(c_float), allocatable, target :: widths(:), scales(:, :)
    character(fault_length) :: fault
    type(c_grid) :: grid

    fault = ""
    call require(.not. c_associated(solver%handle), "the solver is in use; finalise it first", &
                 fault)
    call require_shape("dx", shape(dx), [ny], fault)
    if (present(map_scale)) call require_shape("map_scale", shape(map_scale), [nx, ny], fault)
    if (present(halo)) call require_shape("halo", shape(halo), [4], fault)
    if (present(origin)) call require_shape("origin", shape(origin), [2], fault)
    if (refused(fault, stat, errmsg)) return
    allocate (widths, source=dx)
    grid = c_grid(c_sizeof(grid), to_int32(nx), to_int32(ny), to_int32(nz), dy=dy, dx=c_loc(widths))
    if (present(map_scale)) then
      allocate (scales, source=map_scale)
      grid%map_scale = c_loc(scales)
    end if
    if (present(halo)) grid%halo = to_int32(halo)
    if (present(origin)) grid%origin = to_int32(origin)
    call report_call(c_init(solver%handle, grid, &
                            options_from(name, backend, threads, mass_map_power, device_memory)), &
                     stat, errmsg)
    if (c_associated(solver%handle)) solver%cells = [nx, ny, nz]
  end subroutine hadvppm_init

  subroutine hadvppm_finalize(solver)
    type(hadvppm_solver), intent(inout) :: solver

    call c_finalize(solver%handle)
    if (associated(solver%prepared)) deallocate (solver%prepared)
    solver = hadvppm_solver()
  end subroutine hadvppm_finalize

  logical function refused(fault, stat, errmsg)
    character(*), intent(in) :: fault
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status

    refused = fault /= ""
    status = merge(hadvppm_no_memory, hadvppm_bad_argument, fault == out_of_memory)
    call report(merge(status, hadvppm_ok, refused), fault, stat, errmsg)
  end function refused

  function fault_of(solver) result(fault)
    type(hadvppm_solver), intent(in) :: solver
    character(fault_length) :: fault

    fault = ""
    call require(c_associated(solver%handle), "the solver is not set up; call hadvppm_init", fault)
  end function fault_of

  !> Without dt, u, v and depth, a step uses the prepared flow.
  subroutine step_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call any_step(whole_step, solver, conc, dt, u, v, depth, substeps, boundary_mass, &
                  stat=stat, errmsg=errmsg)
  end subroutine step_species

  subroutine step_one_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout) :: conc(:, :, :)
    real(c_float), intent(in), optional :: dt, u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    real(c_double), intent(inout), optional :: boundary_mass(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), allocatable :: mass(:, :, :)

    ! Unallocated, mass counts as absent.
    if (present(boundary_mass)) mass = reshape(boundary_mass, [shape(boundary_mass), 1])
    call step_with_species_axis(conc, shape(conc))
    if (present(boundary_mass)) boundary_mass = mass(:, :, 1)
  contains
    subroutine step_with_species_axis(values, cells)
      integer, intent(in) :: cells(3)
      real(c_float), intent(inout) :: values(cells(1), cells(2), cells(3), 1)

      call step_species(solver, values, dt, u, v, depth, substeps, mass, stat, errmsg)
    end subroutine step_with_species_axis
  end subroutine step_one_species

  !> The arrays are borrowed until hadvppm_wait. Give them the target and asynchronous attributes.
  subroutine hadvppm_start(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target, asynchronous :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    real(c_double), intent(inout), target, asynchronous, optional :: boundary_mass(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call any_step(started_step, solver, conc, dt, u, v, depth, substeps, boundary_mass, &
                  stat=stat, errmsg=errmsg)
  end subroutine hadvppm_start

  subroutine hadvppm_wait(solver, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (refused(fault_of(solver), stat, errmsg)) return
    call report_call(c_wait(solver%handle), stat, errmsg)
  end subroutine hadvppm_wait

  !> conc, u, v and depth are on the device; substeps and boundary_mass are on the host.
  subroutine hadvppm_step_device(solver, conc, dt, u, v, depth, substeps, boundary_mass, stream, &
                                 stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call any_step(device_step, solver, conc, dt, u, v, depth, substeps, boundary_mass, stream, &
                  stat, errmsg)
  end subroutine hadvppm_step_device

  type(c_ptr) function stream_or_default(stream)
    type(c_ptr), intent(in), optional :: stream

    stream_or_default = c_null_ptr
    if (present(stream)) stream_or_default = stream
  end function stream_or_default

  subroutine any_step(how, solver, conc, dt, u, v, depth, substeps, boundary_mass, stream, &
                      stat, errmsg)
    integer, intent(in) :: how
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_copies), target :: copies
    type(c_flow), target :: flow
    type(c_ptr) :: flow_address, conc_address, mass_address
    character(fault_length) :: fault
    logical :: given(4)
    integer(c_int32_t) :: species
    integer(c_int) :: status

    fault = fault_of(solver)
    copies%of_fields = how == whole_step
    copies%of_mass = how /= started_step
    given = [present(dt), present(u), present(v), present(depth)]
    call require(all(given) .or. .not. (any(given) .or. present(substeps)), &
                 "pass dt, u, v and depth together, or none of them for the prepared flow", fault)
    flow_address = c_null_ptr
    if (all(given)) then
      flow = flow_from(solver%cells, dt, u, v, depth, substeps, copies, fault)
      flow_address = c_loc(flow)
    end if
    call locate_results(solver%cells, conc, boundary_mass, copies, conc_address, mass_address, &
                        fault)
    if (refused(fault, stat, errmsg)) return
    species = to_int32(size(conc, 4))
    select case (how)
    case (started_step)
      status = c_start(solver%handle, flow_address, conc_address, species, mass_address)
    case (device_step)
      status = c_step_device(solver%handle, flow_address, conc_address, species, mass_address, &
                             stream_or_default(stream))
    case default
      status = c_step(solver%handle, flow_address, conc_address, species, mass_address)
    end select
    if (status == hadvppm_ok .and. how /= started_step) then
      call copy_results_back(copies, conc, boundary_mass)
    end if
    call report_call(status, stat, errmsg)
  end subroutine any_step

  !> Keeps a copy of the flow.
  subroutine hadvppm_prepare(solver, dt, u, v, depth, substeps, substeps_used, stat, errmsg)
    type(hadvppm_solver), intent(inout) :: solver
    real(c_float), intent(in) :: dt, u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    integer, intent(inout), optional :: substeps_used(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_copies), target :: copies
    integer(c_int32_t) :: used(solver%cells(3))
    real(c_float), pointer :: copy(:, :, :, :)
    character(fault_length) :: fault
    type(c_flow) :: flow
    integer(c_int) :: status
    integer :: failed

    fault = fault_of_preparing(solver, substeps_used)
    call require_flow_shapes(solver%cells, u, v, depth, fault)
    if (present(substeps)) call require_shape("substeps", shape(substeps), solver%cells(3:3), fault)
    if (refused(fault, stat, errmsg)) return
    allocate (copy(size(u, 1), size(u, 2), size(u, 3), 3), stat=failed)
    if (failed /= 0) then
      call report(hadvppm_no_memory, out_of_memory, stat, errmsg)
      return
    end if
    call copy_field(u, copy(:, :, :, 1))
    call copy_field(v, copy(:, :, :, 2))
    call copy_field(depth, copy(:, :, :, 3))
    flow = flow_from(solver%cells, dt, copy(:, :, :, 1), copy(:, :, :, 2), copy(:, :, :, 3), &
                     substeps, copies, fault)
    status = c_prepare(solver%handle, flow, used)
    if (status == hadvppm_ok) then
      if (present(substeps_used)) substeps_used = used
      if (associated(solver%prepared)) deallocate (solver%prepared)
      solver%prepared => copy
    else
      deallocate (copy)
    end if
    call report_call(status, stat, errmsg)
  end subroutine hadvppm_prepare

  !> Between a pointer and a target, an assignment would make a temporary on the stack.
  subroutine copy_field(from, to)
    real(c_float), intent(in) :: from(:, :, :)
    real(c_float), intent(out) :: to(:, :, :)

    to = from
  end subroutine copy_field

  function fault_of_preparing(solver, substeps_used) result(fault)
    type(hadvppm_solver), intent(in) :: solver
    integer, intent(in), optional :: substeps_used(:)
    character(fault_length) :: fault

    fault = fault_of(solver)
    if (present(substeps_used)) then
      call require_shape("substeps_used", shape(substeps_used), solver%cells(3:3), fault)
    end if
  end function fault_of_preparing

  !> The device arrays must stay unchanged while the flow is in use.
  subroutine hadvppm_prepare_device(solver, dt, u, v, depth, substeps, substeps_used, stream, &
                                    stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:)
    integer, intent(inout), optional :: substeps_used(:)
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_copies), target :: copies
    integer(c_int32_t) :: used(solver%cells(3))
    character(fault_length) :: fault
    type(c_flow) :: flow
    integer(c_int) :: status

    fault = fault_of_preparing(solver, substeps_used)
    flow = flow_from(solver%cells, dt, u, v, depth, substeps, copies, fault)
    if (refused(fault, stat, errmsg)) return
    status = c_prepare_device(solver%handle, flow, used, stream_or_default(stream))
    if (status == hadvppm_ok .and. present(substeps_used)) substeps_used = used
    call report_call(status, stat, errmsg)
  end subroutine hadvppm_prepare_device

  !> conc and inv_area hold n values; wind, face_area and flux hold n - 1.
  subroutine hadvppm_line(dt, cell_size, conc, wind, inv_area, face_area, flux, stat, errmsg)
    real(c_float), intent(in) :: dt, cell_size, wind(:), inv_area(:), face_area(:)
    real(c_float), intent(inout) :: conc(:), flux(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(fault_length) :: fault

    fault = ""
    call require_shape("wind", shape(wind), shape(conc) - 1, fault)
    call require_shape("inv_area", shape(inv_area), shape(conc), fault)
    call require_shape("face_area", shape(face_area), shape(conc) - 1, fault)
    call require_shape("flux", shape(flux), shape(conc) - 1, fault)
    if (refused(fault, stat, errmsg)) return
    call report_call(c_line(to_int32(size(conc)), dt, cell_size, conc, wind, inv_area, face_area, &
                            flux), stat, errmsg)
  end subroutine hadvppm_line

  !> Says whether there is anything to pin or unpin.
  logical function can_pin(solver, values, in_one_piece, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    integer(c_size_t), intent(in) :: values
    logical, intent(in) :: in_one_piece
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(fault_length) :: fault

    fault = fault_of(solver)
    call require(in_one_piece .or. values == 0, "the array is not contiguous", fault)
    can_pin = .not. refused(fault, stat, errmsg)
    can_pin = can_pin .and. values > 0
  end function can_pin

  subroutine pin_4d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: values

    values = size(array, kind=c_size_t)
    if (can_pin(solver, values, is_contiguous(array), stat, errmsg)) then
      call report_call(c_pin(solver%handle, c_loc(array(1, 1, 1, 1)), 4*values), stat, errmsg)
    end if
  end subroutine pin_4d

  subroutine pin_3d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_size_t) :: values

    values = size(array, kind=c_size_t)
    if (can_pin(solver, values, is_contiguous(array), stat, errmsg)) then
      call report_call(c_pin(solver%handle, c_loc(array(1, 1, 1)), 4*values), stat, errmsg)
    end if
  end subroutine pin_3d

  subroutine unpin_4d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (can_pin(solver, size(array, kind=c_size_t), is_contiguous(array), stat, errmsg)) then
      call report_call(c_unpin(solver%handle, c_loc(array(1, 1, 1, 1))), stat, errmsg)
    end if
  end subroutine unpin_4d

  subroutine unpin_3d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (can_pin(solver, size(array, kind=c_size_t), is_contiguous(array), stat, errmsg)) then
      call report_call(c_unpin(solver%handle, c_loc(array(1, 1, 1))), stat, errmsg)
    end if
  end subroutine unpin_3d

  subroutine hadvppm_last_timings(solver, timings, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    type(hadvppm_timings), intent(out) :: timings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (refused(fault_of(solver), stat, errmsg)) return
    timings%size = c_sizeof(timings)
    call report_call(c_last_timings(solver%handle, timings), stat, errmsg)
  end subroutine hadvppm_last_timings

  function hadvppm_backend(solver) result(name)
    type(hadvppm_solver), intent(in) :: solver
    character(:), allocatable :: name

    name = from_c(c_backend(solver%handle))
  end function hadvppm_backend

  function hadvppm_device_name(solver) result(name)
    type(hadvppm_solver), intent(in) :: solver
    character(:), allocatable :: name

    name = from_c(c_device_name(solver%handle))
  end function hadvppm_device_name

  logical function hadvppm_on_gpu(solver)
    type(hadvppm_solver), intent(in) :: solver

    hadvppm_on_gpu = c_on_gpu(solver%handle) /= 0
  end function hadvppm_on_gpu

  function hadvppm_version() result(version)
    character(:), allocatable :: version

    version = from_c(c_version())
  end function hadvppm_version
end module hadvppm_mod
