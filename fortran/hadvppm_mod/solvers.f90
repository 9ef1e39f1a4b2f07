!> A solver's life, what can be asked of it, and pinning.
module hadvppm_solvers
  use, intrinsic :: iso_c_binding, only: c_associated, c_float, c_null_ptr, c_ptr, c_size_t
  use hadvppm_raw, only: as_bytes, c_backend, c_backend_reason, c_device_name, c_finalize, &
    c_grid, c_init, c_last_timings, c_on_gpu, c_options, c_pin, c_unpin, c_version, copy_from_c, &
    hadvppm_timings
  use hadvppm_views, only: array_view, bytes_of, first_value, is_packed, view_2d, view_3d, view_4d
  use hadvppm_arguments, only: begin_call, c_call, end_call, free_copies, pass_input, &
    pass_options, pass_periodic, pass_widths, ready, refuse, require, require_shape, to_int32
  implicit none
  private
  public :: hadvppm_solver, hadvppm_init, hadvppm_finalize, hadvppm_pin, hadvppm_unpin, &
    hadvppm_last_timings, hadvppm_backend, hadvppm_backend_reason, hadvppm_device_name, &
    hadvppm_on_gpu, hadvppm_version, begin_call_on, keep_copies

  type :: hadvppm_solver
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: cells(3) = 0
    type(c_call) :: prepared ! holds the prepared flow's copies
  end type hadvppm_solver

  interface hadvppm_init
    module procedure init_with_widths, init_with_one_width
  end interface hadvppm_init

  interface hadvppm_pin
    module procedure pin_4d, pin_3d
  end interface hadvppm_pin

  interface hadvppm_unpin
    module procedure unpin_4d, unpin_3d
  end interface hadvppm_unpin

contains

  !> origin is a subdomain's offset in columns and rows; messages add it to their indices.
  !> periodic is for x and for y. node_rank counts from 0.
  subroutine init_with_widths(solver, nx, ny, nz, dx, dy, map_scale, halo, origin, backend, &
                              threads, mass_map_power, device_memory, stat, errmsg, flags, &
                              periodic, node_rank, camx_rules)
    type(hadvppm_solver), intent(inout) :: solver
    integer, intent(in) :: nx, ny, nz
    real(c_float), intent(in), target :: dx(:)
    real(c_float), intent(in) :: dy
    real(c_float), intent(in), target, optional :: map_scale(:, :)
    integer, intent(in), optional :: halo(:), origin(:), threads, mass_map_power, flags, node_rank
    logical, intent(in), optional :: periodic(:), camx_rules
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(c_grid) :: grid
    type(c_options) :: options

    call begin_call(args)
    if (c_associated(solver%handle)) call refuse(args, "the solver is in use; finalise it first")
    grid = c_grid(size(transfer(grid, as_bytes)), to_int32(nx), to_int32(ny), to_int32(nz), dy=dy)
    call pass_widths(args, dx, ny, grid%dx)
    call pass_input(args, "map_scale", view_2d(map_scale), [nx, ny], grid%map_scale)
    if (present(halo)) call require_shape(args, "halo", shape(halo), [4])
    if (present(halo) .and. ready(args)) grid%halo = to_int32(halo)
    if (present(origin)) call require_shape(args, "origin", shape(origin), [2])
    if (present(origin) .and. ready(args)) grid%origin = to_int32(origin)
    if (present(periodic)) call pass_periodic(args, periodic, grid%periodic)
    call pass_options(args, options, backend, threads, mass_map_power, device_memory, flags, &
                      node_rank, camx_rules)
    if (ready(args)) args%status = c_init(solver%handle, grid, options)
    if (ready(args)) solver%cells = [nx, ny, nz]
    call end_call(args, stat, errmsg)
  end subroutine init_with_widths

  subroutine init_with_one_width(solver, nx, ny, nz, dx, dy, map_scale, halo, origin, backend, &
                                 threads, mass_map_power, device_memory, stat, errmsg, flags, &
                                 periodic, node_rank, camx_rules)
    type(hadvppm_solver), intent(inout) :: solver
    integer, intent(in) :: nx, ny, nz
    real(c_float), intent(in) :: dx, dy
    real(c_float), intent(in), optional :: map_scale(:, :)
    integer, intent(in), optional :: halo(:), origin(:), threads, mass_map_power, flags, node_rank
    logical, intent(in), optional :: periodic(:), camx_rules
    character(*), intent(in), optional :: backend
    integer(c_size_t), intent(in), optional :: device_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call init_with_widths(solver, nx, ny, nz, [dx], dy, map_scale, halo, origin, backend, &
                          threads, mass_map_power, device_memory, stat, errmsg, flags, periodic, &
                          node_rank, camx_rules)
  end subroutine init_with_one_width

  subroutine hadvppm_finalize(solver)
    type(hadvppm_solver), intent(inout) :: solver

    call c_finalize(solver%handle)
    call free_copies(solver%prepared)
    solver%handle = c_null_ptr
    solver%cells = 0
  end subroutine hadvppm_finalize

  subroutine begin_call_on(solver, args)
    type(hadvppm_solver), intent(in) :: solver
    type(c_call), intent(out) :: args

    call begin_call(args, solver%handle, solver%cells)
    if (.not. c_associated(solver%handle)) then
      call refuse(args, "the solver is not set up; call hadvppm_init")
    end if
  end subroutine begin_call_on

  !> The call's copies take the place of those that the solver kept before.
  subroutine keep_copies(solver, args)
    type(hadvppm_solver), intent(inout) :: solver
    type(c_call), intent(inout) :: args

    call free_copies(solver%prepared)
    solver%prepared = args
    args%copies_made = 0
  end subroutine keep_copies

  subroutine set_pinned(pinned, solver, array, stat, errmsg)
    logical, intent(in) :: pinned
    type(hadvppm_solver), intent(in) :: solver
    type(array_view), intent(in) :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    integer(c_size_t) :: bytes

    call begin_call_on(solver, args)
    call require(args, is_packed(array), "the array is not contiguous")
    bytes = bytes_of(array)
    if (ready(args) .and. bytes > 0) then
      if (pinned) args%status = c_pin(args%solver, first_value(array), bytes)
      if (.not. pinned) args%status = c_unpin(args%solver, first_value(array))
    end if
    call end_call(args, stat, errmsg)
  end subroutine set_pinned

  subroutine pin_4d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call set_pinned(.true., solver, view_4d(array), stat, errmsg)
  end subroutine pin_4d

  subroutine pin_3d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call set_pinned(.true., solver, view_3d(array), stat, errmsg)
  end subroutine pin_3d

  subroutine unpin_4d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call set_pinned(.false., solver, view_4d(array), stat, errmsg)
  end subroutine unpin_4d

  subroutine unpin_3d(solver, array, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in), target :: array(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call set_pinned(.false., solver, view_3d(array), stat, errmsg)
  end subroutine unpin_3d

  subroutine hadvppm_last_timings(solver, timings, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    type(hadvppm_timings), intent(out) :: timings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args

    call begin_call_on(solver, args)
    timings%size = size(transfer(timings, as_bytes))
    if (ready(args)) args%status = c_last_timings(args%solver, timings)
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_last_timings

  function hadvppm_backend(solver)
    type(hadvppm_solver), intent(in) :: solver
    character(:), allocatable :: hadvppm_backend

    call copy_from_c(c_backend(solver%handle), hadvppm_backend)
  end function hadvppm_backend

  function hadvppm_backend_reason(solver)
    type(hadvppm_solver), intent(in) :: solver
    character(:), allocatable :: hadvppm_backend_reason

    call copy_from_c(c_backend_reason(solver%handle), hadvppm_backend_reason)
  end function hadvppm_backend_reason

  function hadvppm_device_name(solver)
    type(hadvppm_solver), intent(in) :: solver
    character(:), allocatable :: hadvppm_device_name

    call copy_from_c(c_device_name(solver%handle), hadvppm_device_name)
  end function hadvppm_device_name

  logical function hadvppm_on_gpu(solver)
    type(hadvppm_solver), intent(in) :: solver

    hadvppm_on_gpu = c_on_gpu(solver%handle) /= 0
  end function hadvppm_on_gpu

  function hadvppm_version()
    character(:), allocatable :: hadvppm_version

    call copy_from_c(c_version(), hadvppm_version)
  end function hadvppm_version
end module hadvppm_solvers
