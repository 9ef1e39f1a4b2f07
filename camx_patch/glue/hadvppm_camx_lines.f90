!> The line solver, which CAMx also calls outside xyadvec, and in sweeps that it keeps.
module hadvppm_camx_lines
  use, intrinsic :: iso_c_binding, only: c_float, c_int, c_int32_t
  use hadvppm_raw, only: c_line, hadvppm_ok
  use hadvppm_camx_compare, only: compare, described, difference, outcome_of
  use hadvppm_camx_log, only: say
  use hadvppm_camx_verdicts, only: checks_needed, in_use, lines, needs_check, parts, passes
  implicit none
  private
  public :: hadvppm_camx_line, hadvppm_camx_check_line, begin_sweeps, keep_sweeps, end_sweeps, &
    judge_lines, library_did_lines

  integer, parameter :: camx = 0, both = 1, library = 2

  !> Threads read this. It changes only between their parallel regions.
  integer, save :: solved_by = camx
  logical, save :: library_did_lines = .false., library_did_lines_now = .false.
  !> Since judge_lines.
  type(difference), save :: found
  integer, save :: passed_outside_sweeps = 0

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
      if (.not. library_did_lines_now) library_did_lines_now = .true.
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
    call compare([n, 2, 1, 1], kept(:, 1:2), kept(:, 3:4), [1, 1], [n, 2], parts(lines)%allowed, &
                 found)
    !$omp end critical (hadvppm_camx_found)
  end subroutine hadvppm_camx_check_line

  !> Gives the verdict on the lines that have been compared since the last one, if any.
  subroutine judge_lines(place, passed)
    character(*), intent(in) :: place
    logical, intent(out), optional :: passed
    logical :: fine

    fine = found%values > 0
    if (fine) then
      call say("single lines "//place//": "//described(found))
      fine = passes(parts(lines), outcome_of(found, parts(lines)%allowed), found%largest)
    end if
    if (present(passed)) passed = fine
    found = difference()
    library_did_lines = library_did_lines .or. library_did_lines_now
    library_did_lines_now = .false.
  end subroutine judge_lines

  integer function solver_after(checks_passed)
    integer, intent(in) :: checks_passed

    solver_after = merge(both, library, needs_check(parts(lines), checks_passed))
    if (.not. in_use(parts(lines))) solver_after = camx
  end function solver_after

  !> A check of the sweeps must meet CAMx's own solver.
  subroutine begin_sweeps()
    logical :: passed

    call judge_lines("outside xyadvec", passed)
    if (passed) passed_outside_sweeps = passed_outside_sweeps + 1
    solved_by = camx
  end subroutine begin_sweeps

  !> CAMx does these sweeps, and has done this many before on the same array. Comparing each line
  !> takes time, so the last of the first steps is left alone, as the measure of stock's time.
  subroutine keep_sweeps(steps_before)
    integer, intent(in) :: steps_before

    solved_by = solver_after(steps_before)
    if (steps_before == checks_needed - 1 .and. solver_after(checks_needed) == library .and. &
        solved_by == both) solved_by = camx
  end subroutine keep_sweeps

  !> Says what, besides CAMx's own code, ran in them: "", "+check" or "+lines".
  function end_sweeps() result(besides)
    character(6) :: besides

    besides = ""
    if (found%values > 0) besides = "+check"
    if (library_did_lines_now) besides = "+lines"
    call judge_lines("in xyadvec")
    solved_by = solver_after(passed_outside_sweeps)
  end function end_sweeps
end module hadvppm_camx_lines
