!> The geometry and the solvers of each of CAMx's grids, on this rank.
module hadvppm_camx_grids
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_f_pointer, c_float, c_int, &
    c_loc, c_null_char, c_null_ptr, c_ptr, c_size_t
  !$ use omp_lib, only: omp_get_max_threads
  use hadvppm_raw, only: as_bytes, c_finalize, c_grid, c_init, c_last_error, c_options, c_pin, &
    from_c, hadvppm_bad_argument, hadvppm_camx_rules, hadvppm_ok, hadvppm_wide_tallies
  use hadvppm_camx_arguments, only: given => hadvppm_call
  use hadvppm_camx_log, only: named_setting, say, stop_run
  implicit none
  private
  public :: grid_state, grids, grid_numbered, remember_geometry, open_solver, pin_once

  type :: grid_state
    integer :: number = 0, cells(3) = 0, halo(4) = 0, origin(2) = 0, mass_map_power = 0
    !> A GPU takes only the sweeps, and none with apportionment.
    logical :: gpu_could_help = .false.
    real(c_float) :: dy = 0
    real(c_float), allocatable :: dx(:), map_scale(:)
    !> A solver's tallies have one width. The first has that which xyadvec's hook gives, and the
    !> second is opened only if a later stage needs the other.
    type(c_ptr) :: solvers(2) = c_null_ptr
    logical :: wide_tallies = .false.
    !> CAMx has at most five: u, v, depth, conc and a probing tool's array.
    type(c_ptr) :: pinned(5) = c_null_ptr
    type(grid_state), pointer :: next => null()
  end type grid_state

  type(grid_state), pointer, save :: grids => null()
  logical, save :: options_are_good = .false.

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

  !> Makes kept a copy of the array, and notes whether that changed it.
  subroutine remember(address, count, kept, changed)
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: count
    real(c_float), allocatable, intent(inout) :: kept(:)
    logical, intent(inout) :: changed
    real(c_float), pointer :: values(:)
    integer :: n

    if (changed .and. allocated(kept)) deallocate (kept)
    if (changed) allocate (kept(count))
    call c_f_pointer(address, values, [count])
    do n = 1, count
      ! Their bits are compared, since a halo outside the grid may hold NaN.
      if (.not. changed) changed = transfer(kept(n), 0) /= transfer(values(n), 0)
      kept(n) = values(n)
    end do
  end subroutine remember

  !> Keeps xyadvec's grid. A solver has a copy of it, so it is closed if the grid has changed.
  subroutine remember_geometry(grid)
    type(grid_state), intent(inout) :: grid
    integer :: cells(3), halo(4)
    logical :: changed

    cells = [given%nx, given%ny, given%nz]
    halo = merge(0, [given%ia - 1, given%nx - given%iz, given%ja - 1, given%ny - given%jz], &
                 btest(given%edges, [0, 1, 2, 3]))
    changed = any(cells /= grid%cells) .or. any(halo /= grid%halo) .or. given%dy /= grid%dy
    call remember(given%dx, given%ny, grid%dx, changed)
    call remember(given%map_scale, given%nx*given%ny, grid%map_scale, changed)
    if (.not. changed) return
    call c_finalize(grid%solvers(1))
    call c_finalize(grid%solvers(2))
    grid%solvers = c_null_ptr
    grid%pinned = c_null_ptr
    grid%cells = cells
    grid%halo = halo
    grid%dy = given%dy
    grid%origin = [given%i0, given%j0]
    grid%mass_map_power = given%mass_map_power
    grid%wide_tallies = given%wide_tallies
  end subroutine remember_geometry

  type(c_options) function options_for(grid, wide_tallies) result(options)
    type(grid_state), intent(in) :: grid
    logical, intent(in) :: wide_tallies
    character(kind=c_char), target, save :: default_backend(8)

    options = c_options(threads=1, mass_map_power=grid%mass_map_power, flags=hadvppm_camx_rules)
    options%size = size(transfer(options, as_bytes))
    !$ options%threads = omp_get_max_threads()
    if (wide_tallies) options%flags = ior(options%flags, hadvppm_wide_tallies)
    if (named_setting("HADVPPM_BACKEND") /= "") return
    default_backend(:4) = transfer("cpu"//c_null_char, default_backend)
    if (grid%gpu_could_help .and. (wide_tallies .eqv. grid%wide_tallies)) then
      default_backend = transfer("fastest"//c_null_char, default_backend)
    end if
    options%backend = c_loc(default_backend)
  end function options_for

  !> A misspelt back end has the same status as a bad grid, but fails on a good grid too.
  subroutine stop_if_bad(options)
    type(c_options), intent(in) :: options
    real(c_float), target, save :: ones(4) = 1
    type(c_grid) :: good
    type(c_ptr) :: solver

    good = c_grid(nx=4, ny=4, nz=1, dy=1, dx=c_loc(ones))
    good%size = size(transfer(good, as_bytes))
    if (c_init(solver, good, options) == hadvppm_bad_argument) call stop_run(from_c(c_last_error()))
    call c_finalize(solver)
    options_are_good = .true.
  end subroutine stop_if_bad

  !> Gives the grid's solver for tallies of that width, which the first call opens.
  integer(c_int) function open_solver(grid, wide_tallies, solver) result(status)
    type(grid_state), intent(inout), target :: grid
    logical, intent(in) :: wide_tallies
    type(c_ptr), intent(out) :: solver
    type(c_grid) :: described
    integer :: n

    n = merge(1, 2, wide_tallies .eqv. grid%wide_tallies)
    solver = grid%solvers(n)
    status = hadvppm_ok
    if (c_associated(solver)) return
    described = c_grid(nx=grid%cells(1), ny=grid%cells(2), nz=grid%cells(3), halo=grid%halo, &
                       dy=grid%dy, dx=c_loc(grid%dx), map_scale=c_loc(grid%map_scale), &
                       origin=grid%origin)
    described%size = size(transfer(described, as_bytes))
    status = c_init(solver, described, options_for(grid, wide_tallies))
    grid%solvers(n) = solver
    if (status == hadvppm_bad_argument .and. .not. options_are_good) then
      call stop_if_bad(options_for(grid, wide_tallies))
    end if
  end function open_solver

  !> CAMx's arrays keep their addresses for the whole run.
  subroutine pin_once(grid, name, address, values)
    type(grid_state), intent(inout) :: grid
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in) :: values
    integer :: n

    do n = 1, size(grid%pinned)
      if (c_associated(grid%pinned(n), address)) return
      if (c_associated(grid%pinned(n))) cycle
      grid%pinned(n) = address
      if (c_pin(grid%solvers(1), address, 4*values) == hadvppm_ok) return
      call say(name//" is not pinned: "//from_c(c_last_error()))
      return
    end do
  end subroutine pin_once
end module hadvppm_camx_grids
