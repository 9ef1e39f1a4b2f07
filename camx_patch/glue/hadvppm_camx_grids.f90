!> One solver for each of CAMx's grids, on this rank.
module hadvppm_camx_grids
  use, intrinsic :: iso_c_binding, only: c_associated, c_float, c_int32_t, c_loc, c_null_ptr, c_ptr
  !$ use omp_lib, only: omp_get_max_threads
  use hadvppm_mod, only: hadvppm_backend, hadvppm_bad_argument, hadvppm_device_error, &
    hadvppm_device_name, hadvppm_finalize, hadvppm_init, hadvppm_no_backend, hadvppm_ok, &
    hadvppm_pin, hadvppm_solver, hadvppm_version
  use hadvppm_camx_records, only: say, stop_run, text_of
  implicit none
  private
  public :: grid_state, grid_numbered, has_solver, slot_of, pin_once, note_refusal, message_length

  !> CAMx steps two arrays on a grid. Any beyond this many share the last slot, and are not pinned.
  integer, parameter :: slots = 4, message_length = 600

  type :: grid_state
    integer :: number = 0, steps = 0, checks_passed(slots) = 0
    type(hadvppm_solver) :: solver
    logical :: usable = .false., refusal_logged = .false., pinned(slots) = .false.
    type(c_ptr) :: arrays(slots) = c_null_ptr
    integer(c_int32_t), allocatable :: geometry(:)
    type(grid_state), pointer :: next => null()
  end type grid_state

  type(grid_state), pointer :: grids => null()
  logical :: backend_logged = .false.

contains

  function grid_numbered(number) result(grid)
    integer, intent(in) :: number
    type(grid_state), pointer :: grid

    grid => grids
    do while (associated(grid))
      if (grid%number == number) return
      grid => grid%next
    end do
    allocate (grid)
    grid%number = number
    grid%next => grids
    grids => grid
  end function grid_numbered

  subroutine note_refusal(grid, status, cause)
    type(grid_state), intent(inout) :: grid
    integer, intent(in) :: status
    character(*), intent(in) :: cause

    if (status == hadvppm_no_backend .or. status == hadvppm_device_error) call stop_run(cause)
    if (grid%refusal_logged) return
    grid%refusal_logged = .true.
    call say("grid "//text_of(grid%number)//" step "//text_of(grid%steps)//": "//trim(cause)// &
             ". CAMx's own code does this step, and any other that is refused")
  end subroutine note_refusal

  !> A misspelt back end has the same status as a bad grid, but fails on a good grid too.
  subroutine stop_if_options_are_bad()
    real(c_float), parameter :: ones(4) = 1
    type(hadvppm_solver) :: solver
    character(message_length) :: message
    integer :: status

    call hadvppm_init(solver, 4, 4, 1, ones, ones(1), threads=1, stat=status, errmsg=message)
    call hadvppm_finalize(solver)
    if (status == hadvppm_bad_argument) call stop_run(message)
  end subroutine stop_if_options_are_bad

  !> Says whether the grid is new, or has changed since its solver copied it.
  logical function remembered_anew(grid, geometry)
    type(grid_state), intent(inout) :: grid
    integer(c_int32_t), intent(in) :: geometry(:)

    remembered_anew = .true.
    if (allocated(grid%geometry)) then
      if (size(geometry) == size(grid%geometry)) remembered_anew = any(geometry /= grid%geometry)
      if (.not. remembered_anew) return
      deallocate (grid%geometry)
    end if
    allocate (grid%geometry(size(geometry)))
    grid%geometry(:) = geometry
  end function remembered_anew

  logical function has_solver(grid, nz, halo, origin, dx, dy, map_scale, mass_map_power, mode)
    type(grid_state), intent(inout) :: grid
    integer, intent(in) :: nz, halo(4), origin(2), mass_map_power
    real(c_float), intent(in) :: dx(:), dy, map_scale(:, :)
    character(*), intent(in) :: mode
    character(message_length) :: message
    integer :: status, threads

    if (remembered_anew(grid, [int([shape(map_scale), nz, halo], c_int32_t), &
                               transfer([dy, dx, map_scale], [0_c_int32_t])])) then
      threads = 1
      !$ threads = omp_get_max_threads()
      call hadvppm_finalize(grid%solver)
      grid%pinned = .false.
      call hadvppm_init(grid%solver, size(map_scale, 1), size(map_scale, 2), nz, dx, dy, &
                        map_scale, halo, origin, threads=threads, mass_map_power=mass_map_power, &
                        stat=status, errmsg=message)
      grid%usable = status == hadvppm_ok
      if (status == hadvppm_bad_argument) call stop_if_options_are_bad()
      if (.not. grid%usable) call note_refusal(grid, status, message)
    end if
    has_solver = grid%usable
    if (backend_logged .or. .not. has_solver) return
    backend_logged = .true.
    call say("version "//hadvppm_version()//", back end "//hadvppm_backend(grid%solver)//" on "// &
             hadvppm_device_name(grid%solver)//", mode "//mode)
  end function has_solver

  !> CAMx's arrays keep their addresses for the whole run.
  integer function slot_of(grid, first_value)
    type(grid_state), intent(inout) :: grid
    real(c_float), intent(in), target :: first_value

    do slot_of = 1, slots - 1
      if (.not. c_associated(grid%arrays(slot_of))) grid%arrays(slot_of) = c_loc(first_value)
      if (c_associated(grid%arrays(slot_of), c_loc(first_value))) return
    end do
  end function slot_of

  subroutine pin_once(grid, slot, conc)
    type(grid_state), intent(inout) :: grid
    integer, intent(in) :: slot
    real(c_float), intent(in), target :: conc(:, :, :, :)
    character(message_length) :: message
    integer :: status

    if (grid%pinned(slot) .or. slot == slots) return
    grid%pinned(slot) = .true.
    call hadvppm_pin(grid%solver, conc, status, message)
    if (status /= hadvppm_ok) call say("conc is not pinned: "//message)
  end subroutine pin_once
end module hadvppm_camx_grids
