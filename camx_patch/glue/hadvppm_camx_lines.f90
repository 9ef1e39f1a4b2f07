!> The line solver, which CAMx also calls outside xyadvec, and in sweeps that it keeps.
module hadvppm_camx_lines
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int, c_int32_t, c_null_ptr
  use hadvppm_raw, only: c_line, hadvppm_ok
  use hadvppm_camx_compare, only: compare, described, difference, outcome_of, tolerance
  use hadvppm_camx_log, only: say
  use hadvppm_camx_stages, only: call_series, checks_needed, in_use, needs_check, &
    note_unchecked_call, record_check, series_of, stage_named, stage_record
  implicit none
  private
  public :: hadvppm_camx_line, hadvppm_camx_check_line, begin_sweeps, keep_sweeps, end_sweeps, &
    judge_last_lines

  type(tolerance), parameter :: allowed = tolerance(3e-6_c_double, 0.0_c_double)
  integer, parameter :: camx = 0, both = 1, library = 2

  !> Threads read this. It changes only between their parallel regions.
  integer, save :: solved_by = camx
  ! These describe the lines that have been solved since the last verdict.
  logical, save :: library_did_lines = .false.
  type(difference), save :: found

  type(stage_record), pointer, save :: stage => null()
  !> A check covers all lines of one call of xyadvec, or all between two calls.
  type(call_series), pointer, save :: in_sweeps => null(), outside => null()

contains

  !> Says whether it has done the line. kept is the calling thread's room for a check.
  logical function hadvppm_camx_line(n, dt, cell_size, conc, wind, inv_area, face_area, flux, kept)
    integer(c_int32_t), intent(in) :: n
    real(c_float), intent(in) :: dt, cell_size, wind(*), inv_area(*), face_area(*)
    real(c_float), intent(inout) :: conc(n), flux(*), kept(n, 4)
    integer(c_int) :: status

    hadvppm_camx_line = .false.
    if (solved_by == library) then
      status = c_line(n, dt, cell_size, conc, wind, inv_area, face_area, flux)
      hadvppm_camx_line = status == hadvppm_ok
      if (.not. library_did_lines) library_did_lines = .true.
    else if (solved_by == both) then
      kept(:, 1) = conc
      kept(:, 2) = 0
      status = c_line(n, dt, cell_size, kept(:, 1), wind, inv_area, face_area, kept(:, 2))
      if (status /= hadvppm_ok) kept(:, 1) = huge(dt)
    end if
  end function hadvppm_camx_line

  !> Fluxes lie beside the concentrations, so that these set the scale of their rounding.
  subroutine hadvppm_camx_check_line(n, conc, flux, kept)
    integer(c_int32_t), intent(in) :: n
    real(c_float), intent(in) :: conc(n), flux(n - 1)
    real(c_float), intent(inout) :: kept(n, 4)

    if (solved_by /= both .or. n < 4) return
    kept(:, 3) = conc
    kept(:n - 1, 4) = flux
    kept(n, 4) = 0
    !$omp critical (hadvppm_camx_found)
    call compare([n, 2, 1, 1], kept(:, 1:2), kept(:, 3:4), [1, 1], [n, 2], allowed, found)
    !$omp end critical (hadvppm_camx_found)
  end subroutine hadvppm_camx_check_line

  !> Gives the verdict on the lines that have been solved since the last one.
  subroutine judge_lines(series, place)
    type(call_series), intent(inout) :: series
    character(*), intent(in) :: place
    logical :: passed

    if (found%values > 0) then
      call say("single lines "//place//": "//described(found))
      passed = record_check(stage, series, outcome_of(found, allowed), found%largest)
    end if
    if (library_did_lines) then
      stage%back_ends = "the library on CPU"
      call note_unchecked_call(series)
    end if
    found = difference()
    library_did_lines = .false.
  end subroutine judge_lines

  subroutine judge_last_lines()
    if (associated(stage)) call judge_lines(outside, "outside xyadvec")
  end subroutine judge_last_lines

  integer function solver_for(series)
    type(call_series), intent(in) :: series

    solver_for = merge(both, library, needs_check(stage, series))
    if (.not. in_use(stage)) solver_for = camx
  end function solver_for

  !> A check of the sweeps must meet CAMx's own solver. The lines keep the sweeps' time.
  subroutine begin_sweeps(sweeps)
    type(call_series), intent(in) :: sweeps

    if (.not. associated(stage)) then
      stage => stage_named("line solver")
      in_sweeps => series_of(stage, 0, c_null_ptr)
      outside => series_of(stage, 0, c_null_ptr)
    end if
    call judge_last_lines()
    in_sweeps%clock = sweeps%clock
    outside%clock = sweeps%clock
    solved_by = camx
  end subroutine begin_sweeps

  !> CAMx does these sweeps, and has done this many before on the same array. Comparing each line
  !> takes time, so the last of the first steps is left alone, as the measure of stock's time.
  subroutine keep_sweeps(steps_before)
    integer, intent(in) :: steps_before

    in_sweeps%checks_passed = steps_before
    solved_by = solver_for(in_sweeps)
    if (steps_before == checks_needed - 1 .and. solved_by == both .and. stage%mode /= "verify") then
      solved_by = camx
    end if
  end subroutine keep_sweeps

  !> Says what, besides CAMx's own code, ran in them: "", "+check" or "+lines".
  function end_sweeps() result(besides)
    character(6) :: besides

    besides = ""
    if (found%values > 0) besides = "+check"
    if (library_did_lines) besides = "+lines"
    call judge_lines(in_sweeps, "in xyadvec")
    solved_by = solver_for(outside)
  end function end_sweeps
end module hadvppm_camx_lines
