!> Gas chemistry. chemdriv goes through each layer twice:
!>
!>   first pass: store each cell, after its rate constants --> the library solves the layer -->
!>   second pass: CAMx's whole loop, in which ebisolv looks each step up before it iterates
!>
!> A step is taken from the library only if its inputs are bit for bit those that were stored.
module hadvppm_camx_chemistry
  use, intrinsic :: iso_c_binding, only: c_associated, c_double, c_float, c_int, c_int32_t, &
    c_loc, c_null_ptr, c_ptr, c_size_t
  !$ use omp_lib, only: omp_get_max_threads
  use hadvppm_raw, only: as_bytes, c_last_error, c_options, from_c, hadvppm_ok, hadvppm_timings
  use hadvppm_camx_arguments, only: given => hadvppm_call
  use hadvppm_camx_compare, only: difference, only_rounding, really_different, same_bits, tolerance
  use hadvppm_camx_dispatch, only: begin_stage, checking, end_camx_call, end_checked_call, &
    end_library_call, judge_call, note_backend, refuse
  use hadvppm_camx_ebi, only: c_cells, c_chemistry_backend, c_chemistry_init, c_chemistry_solve, &
    c_mechanism, same, step_lengths
  use hadvppm_camx_log, only: line_is_open, seconds, text_of
  implicit none
  private
  public :: hadvppm_camx_offer_mechanism, hadvppm_camx_begin_chemistry, hadvppm_camx_next_pass, &
    hadvppm_camx_stores, hadvppm_camx_recalls, hadvppm_camx_compares, hadvppm_camx_exchange_cell, &
    hadvppm_camx_look_up, hadvppm_camx_compare_step, hadvppm_camx_end_chemistry

  !> Rounding can change a step's count of iterations, and so its result by the solver's own
  !> tolerance. That is rare, while other chemistry shows in most steps.
  type(tolerance), parameter :: allowed = tolerance(2e-5_c_double, 0.02_c_double)
  real(c_double), parameter :: largest_outlier = 0.02_c_double
  !> A gap is relative to the concentration, or to this many ppm if that is more, as in the
  !> solver's own test.
  real(c_float), parameter :: negligible = 1e-8_c_float

  ! These say what the pass under way does.
  logical, save :: hadvppm_camx_stores = .false., hadvppm_camx_recalls = .false., &
    hadvppm_camx_compares = .false., looks_up = .false.
  integer, save :: pass = 0

  type(c_ptr), save :: chemistry = c_null_ptr
  character(200), save :: problem = ""
  real(c_float), save :: air(4)
  integer, save :: threads = 1

  ! These describe the call under way.
  logical, save :: for_library, keeps_guess, may_recall, shortcut_is_wrong
  integer, save :: gases, species, reactions, width, cells, steps
  real(c_float), target, save :: step_length(999)
  real(c_double), save :: began, pass_began, solving, camx_seconds, iterating
  type(difference), save :: found !< It counts steps of cells.

  ! The last index of these is the cell in its layer, or the step of a cell.
  real(c_float), allocatable, target, save :: parameters(:, :), start(:, :), others(:, :), &
    solved(:, :), last_guess(:, :)
  integer(c_int32_t), allocatable, target, save :: skip(:), iterations(:)
  !> A check marks a cell in skip with this, so that no two threads write one flag.
  integer(c_int32_t), parameter :: passes_differ = -1
  !> In a check, these hold each step's largest gap, or -1, and CAMx's time in each cell's loop.
  real(c_double), allocatable, save :: gaps(:), loop_seconds(:)

contains

  !> The translated mechanism of the run calls this. numbers are those of the list's species.
  subroutine hadvppm_camx_offer_mechanism(list, constants, numbers, test, most_iterations, limits, &
                                          air_values, ngas, nreact)
    integer(c_int32_t), intent(in) :: list(:), numbers(:), test, most_iterations, ngas, nreact
    real(c_float), intent(in) :: constants(:), limits(4), air_values(4)
    integer(c_int32_t), target :: words(size(list)), places(size(numbers))
    real(c_float), target :: values(size(constants))
    type(c_mechanism) :: mechanism
    type(c_options) :: options

    if (c_associated(chemistry) .or. problem /= "") return
    words = list
    values = constants
    places = merge(-1, numbers - 1, numbers == ngas + 1)
    air = air_values
    mechanism = c_mechanism(0, c_loc(words), c_loc(values), c_loc(places), size(words), &
                            size(values), size(places), ngas, 1 + nreact, test, most_iterations, &
                            0, limits)
    mechanism%size = size(transfer(mechanism, as_bytes))
    !$ threads = omp_get_max_threads()
    options = c_options(size=size(transfer(options, as_bytes)), threads=threads)
    if (c_chemistry_init(chemistry, mechanism, options) /= hadvppm_ok) then
      problem = from_c(c_last_error())
    end if
  end subroutine hadvppm_camx_offer_mechanism

  !> The arrays grow to the largest layer, and stay. A layer is small beside CAMx's own arrays.
  subroutine make_room()
    integer :: held(2)

    held = 0
    if (allocated(gaps)) then
      held = [size(skip), size(gaps)]
      if (all(held >= [cells, cells*steps])) return
      deallocate (parameters, start, others, skip, iterations, loop_seconds)
      deallocate (solved, last_guess, gaps)
    end if
    held = max(held, [cells, cells*steps], 1)
    allocate (parameters(0:reactions, held(1)), start(gases, held(1)), &
              others(gases:species, held(1)), skip(held(1)), iterations(held(1)), &
              loop_seconds(held(1)), solved(gases, held(2)), &
              last_guess(gases, merge(held(2), 1, keeps_guess)), gaps(held(2)))
  end subroutine make_room

  !> rates_are_integrated holds for the whole run. The second pass may take a cell's rate constants
  !> from the first if they are all that their routines set.
  subroutine hadvppm_camx_begin_chemistry(ngas, nspec, nreact, hours, rates_are_integrated, &
                                          only_rates_are_set)
    integer, intent(in) :: ngas, nspec, nreact
    real(c_float), intent(in) :: hours
    logical, intent(in) :: rates_are_integrated, only_rates_are_set

    if (given%fallback_reason == "" .and. problem == "" .and. .not. c_associated(chemistry)) then
      given%fallback_reason = "the patcher has not translated this mechanism"
    end if
    line_is_open = .true.
    began = seconds()
    for_library = begin_stage("chemistry", allowed)
    if (.not. for_library) return
    gases = ngas
    species = nspec
    reactions = nreact
    width = max(given%iz - given%ia + 1, 0)
    cells = width*max(given%jz - given%ja + 1, 0)
    steps = step_lengths(hours, step_length)
    keeps_guess = rates_are_integrated
    may_recall = only_rates_are_set
    solving = 0
    camx_seconds = 0
    iterating = 0
    found = difference()
    shortcut_is_wrong = .false.
    for_library = problem == ""
    if (for_library) call make_room()
    if (.not. for_library) call refuse(problem)
  end subroutine hadvppm_camx_begin_chemistry

  !> If the library refuses a layer, CAMx solves its cells.
  subroutine solve_layer()
    type(c_cells) :: layer

    layer = c_cells(0, cells, steps, c_loc(step_length), c_loc(skip), c_loc(parameters), &
                    c_loc(start), c_loc(solved), c_null_ptr, c_loc(iterations))
    layer%size = size(transfer(layer, as_bytes))
    if (keeps_guess) layer%last_guess = c_loc(last_guess)
    solving = solving - seconds()
    if (c_chemistry_solve(chemistry, layer) /= hadvppm_ok) iterations = 0
    solving = solving + seconds()
  end subroutine solve_layer

  !> Says whether chemdriv is to go through the layer, and does the work between the passes.
  logical function hadvppm_camx_next_pass() result(goes_through)
    pass = merge(mod(pass + 1, 3), 2 - pass, for_library)
    goes_through = pass > 0
    if (hadvppm_camx_compares) call count_gaps()
    hadvppm_camx_stores = pass == 1
    looks_up = pass == 2 .and. for_library
    hadvppm_camx_compares = looks_up .and. checking
    hadvppm_camx_recalls = looks_up .and. may_recall .and. .not. checking
    if (hadvppm_camx_stores) skip(:cells) = 1
    if (looks_up) call solve_layer()
    if (.not. hadvppm_camx_compares) return
    gaps = -1
    loop_seconds = 0
    pass_began = seconds()
  end function hadvppm_camx_next_pass

  integer function cell_at(i, j)
    integer, intent(in) :: i, j

    cell_at = 1 + (i - given%ia) + width*(j - given%ja)
  end function cell_at

  !> The first pass stores a cell, and the second may take it back. A check compares instead.
  subroutine hadvppm_camx_exchange_cell(i, j, water, zenith, rk, con)
    integer, intent(in) :: i, j
    real(c_float), intent(in) :: water
    real(c_float), intent(inout) :: zenith, rk(*), con(*)
    integer :: cell

    cell = cell_at(i, j)
    if (hadvppm_camx_stores) then
      skip(cell) = 0
      parameters(0, cell) = water
      parameters(1:, cell) = rk(:reactions)
      start(:, cell) = con(:gases)
      others(gases, cell) = zenith
      others(gases + 1:, cell) = con(gases + 1:species)
    else if (hadvppm_camx_recalls) then
      rk(:reactions) = parameters(1:, cell)
      con(:gases) = start(:, cell)
      zenith = others(gases, cell)
      con(gases + 1:species) = others(gases + 1:, cell)
    else if (hadvppm_camx_compares .and. may_recall) then
      if (same(rk, parameters(1, cell), reactions) .and. same(con, start(1, cell), gases) .and. &
          same([zenith, con(gases + 1:species)], others(gases, cell), 1 + species - gases)) return
      skip(cell) = passes_differ
    end if
  end subroutine hadvppm_camx_exchange_cell

  !> Says whether the step is done. In a check it never is, but it is marked for comparison.
  logical function hadvppm_camx_look_up(i, j, step, h, water, m, o2, ch4, h2, rk, y0, y1, yh, &
                                        needs_guess) result(hit)
    integer, intent(in) :: i, j, step
    real(c_float), intent(in) :: h, water, m, o2, ch4, h2, rk(*), y0(*)
    real(c_float), intent(inout) :: y1(*), yh(*)
    logical, intent(in) :: needs_guess
    integer :: cell, n

    hit = .false.
    if (.not. looks_up) return
    cell = cell_at(i, j)
    if (cell < 1 .or. cell > cells .or. step > steps) return
    if (iterations(cell) == 0 .or. (needs_guess .and. .not. keeps_guess)) return
    n = (cell - 1)*steps + step
    if (h /= step_length(step) .or. water /= parameters(0, cell)) return
    if (m /= air(1) .or. o2 /= air(2) .or. ch4 /= air(3) .or. h2 /= air(4)) return
    if (.not. (same(rk, parameters(1, cell), reactions) .and. same(y0, y1, gases))) return
    if (step == 1) then
      hit = same(y0, start(1, cell), gases)
    else
      ! A check goes on comparing after a step that was rounded otherwise.
      hit = same(y0, solved(1, n - 1), gases)
      if (hadvppm_camx_compares) hit = gaps(n - 1) >= 0
    end if
    if (hit .and. hadvppm_camx_compares) then
      gaps(n) = 0
      loop_seconds(cell) = loop_seconds(cell) - seconds()
      hit = .false.
    end if
    if (hit) y1(:gases) = solved(:, n)
    if (hit .and. keeps_guess) yh(:gases) = last_guess(:, n)
  end function hadvppm_camx_look_up

  !> It is above zero if any bit differs, and huge if CAMx's value is not finite.
  real(c_double) function gap_between(ours, camx) result(gap)
    real(c_float), intent(in) :: ours(gases), camx(gases)
    integer(c_int32_t), parameter :: exponent_bits = 255*2**23

    gap = 0
    if (same(ours, camx, gases)) return
    gap = huge(gap)
    if (any(iand(transfer(camx, [exponent_bits]), exponent_bits) == exponent_bits)) return
    gap = max(maxval(abs(real(ours, c_double) - camx)/max(abs(camx), negligible)), tiny(gap))
  end function gap_between

  subroutine hadvppm_camx_compare_step(i, j, step, y1, yh)
    integer, intent(in) :: i, j, step
    real(c_float), intent(in) :: y1(*), yh(*)
    integer :: cell, n

    cell = cell_at(i, j)
    if (cell < 1 .or. cell > cells .or. step > steps) return
    n = (cell - 1)*steps + step
    if (gaps(n) < 0) return
    loop_seconds(cell) = loop_seconds(cell) + seconds()
    gaps(n) = gap_between(solved(:, n), y1)
    if (keeps_guess) gaps(n) = max(gaps(n), gap_between(last_guess(:, n), yh))
  end subroutine hadvppm_camx_compare_step

  subroutine count_gaps()
    camx_seconds = camx_seconds + (seconds() - pass_began)
    iterating = iterating + sum(loop_seconds)/threads
    if (any(skip(:cells) == passes_differ)) shortcut_is_wrong = .true.
    found%values = found%values + count(gaps >= 0)
    found%different = found%different + count(gaps > 0)
    found%outliers = found%outliers + count(gaps > allowed%relative)
    found%largest = max(found%largest, maxval(gaps))
  end subroutine count_gaps

  !> The library's time in a check is that of the call, less CAMx's iterations.
  subroutine judge(timings)
    type(hadvppm_timings), intent(in) :: timings
    character(200) :: findings
    integer :: outcome
    logical :: passed

    outcome = merge(same_bits, only_rounding, found%different == 0)
    if (found%outliers > allowed%outliers*found%values .or. found%largest > largest_outlier .or. &
        shortcut_is_wrong) outcome = really_different
    findings = " "//text_of(found%different)//" of "//text_of(found%values)//" cell steps differ"
    if (found%different > 0) then
      findings = trim(findings)//", by at most a relative "//text_of(found%largest, "es9.2")// &
                 ", "//text_of(found%outliers)//" beyond the tolerance"
    end if
    if (shortcut_is_wrong) findings = trim(findings)//", and the two passes' inputs differ"
    passed = judge_call(timings, camx_seconds, outcome, found%largest, trim(findings)//";")
    call end_checked_call()
  end subroutine judge

  subroutine hadvppm_camx_end_chemistry()
    type(hadvppm_timings) :: timings

    if (for_library .and. checking .and. found%values == 0) then
      call refuse("no cell could be compared")
      for_library = .false.
    end if
    if (.not. for_library) then
      call end_camx_call()
    else
      call note_backend(from_c(c_chemistry_backend(chemistry)), "CPU, "//text_of(threads)// &
                        trim(merge(" thread ", " threads", threads == 1)))
      timings = hadvppm_timings(kernels=solving, wall=seconds() - began - iterating)
      if (checking) then
        call judge(timings)
      else
        call end_library_call(timings)
      end if
    end if
    line_is_open = .false.
  end subroutine hadvppm_camx_end_chemistry
end module hadvppm_camx_chemistry
