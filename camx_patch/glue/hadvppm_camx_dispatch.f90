!> The one way in which any stage's call goes to the library or to CAMx, and is timed and counted.
!>
!>   begin_stage --true--> the library works --not checking--> end_library_call
!>        |                     |          `----checking--> CAMx works too --> judge_call,
!>      false                 refuse                                           end_checked_call
!>        `---------------------`--> CAMx works --> end_camx_call
module hadvppm_camx_dispatch
  use, intrinsic :: iso_c_binding, only: c_double
  use hadvppm_raw, only: c_version, from_c, hadvppm_timings
  use hadvppm_camx_arguments, only: given => hadvppm_call, transported_fields
  use hadvppm_camx_compare, only: tolerance
  use hadvppm_camx_log, only: announce, log_unit, rank, say, seconds, text_of
  use hadvppm_camx_records, only: begin_records, record_timings
  use hadvppm_camx_stages, only: add_once, call_series, checks_needed, in_use, needs_check, &
    note_unchecked_call, read_stages, record_check, series_of, stage_named, stage_record, stages
  implicit none
  private
  public :: stage, series, step, checking, allowed, which_step, begin_stage, refuse, &
    note_backend, end_library_call, judge_call, end_checked_call, end_camx_call, unset_arrays

  ! These describe the call under way. Between calls, stage is null.
  type(stage_record), pointer, save :: stage => null()
  type(call_series), pointer, save :: series => null()
  !> It counts the stage's calls on this grid.
  integer, save :: step
  logical, save :: checking = .false.
  type(tolerance), save :: allowed
  real(c_double), save :: began, camx_began
  character(40), save :: backend

  logical, save :: run_has_begun = .false., backend_logged = .false.
  character(60), save :: unset_arrays = ""

contains

  subroutine begin_run()
    run_has_begun = .true.
    log_unit = given%log_unit
    rank = given%rank
    call read_stages()
    call begin_records()
  end subroutine begin_run

  !> No check can see these faults of CAMx's own, since both sides read the same values.
  subroutine warn_of_unset_memory()
    character(*), parameter :: unset_stack = "zadvec reads unset stack for sensitivities, so "// &
      "results can change from run to run and with any patch; hadvppm-patch-camx gives the repair"

    if (given%reads_unset_stack .and. any(stages%why_not /= unset_stack)) then
      stages%why_not = unset_stack
      if (rank <= 1) call announce("WARNING: "//unset_stack)
    end if
    if (given%unset_memory == "" .or. index(unset_arrays, trim(given%unset_memory)) > 0) return
    call add_once(unset_arrays, given%unset_memory)
    call say("WARNING: with these options, CAMx itself can read parts of "// &
             trim(given%unset_memory)//" that it never set, so stock and patched files can "// &
             "differ; the manual's CAMx reference has the repair", on_screen=rank <= 1)
  end subroutine warn_of_unset_memory

  function which_step() result(text)
    character(60) :: text

    text = trim(stage%name)//": grid "//text_of(series%grid)//" step "//text_of(step)//":"
  end function which_step

  integer function calls_on_grid()
    type(call_series), pointer :: other

    calls_on_grid = 0
    other => stage%series
    do while (associated(other))
      if (other%grid == series%grid) calls_on_grid = calls_on_grid + other%calls
      other => other%next
    end do
  end function calls_on_grid

  !> Says whether the library is to work on the call that hadvppm_call describes.
  logical function begin_stage(name, tolerance_of_close) result(for_library)
    character(*), intent(in) :: name
    type(tolerance), intent(in) :: tolerance_of_close

    if (.not. run_has_begun) call begin_run()
    call warn_of_unset_memory()
    began = seconds()
    stage => stage_named(name)
    series => series_of(stage, given%grid, given%conc)
    series%calls = series%calls + 1
    step = calls_on_grid()
    allowed = tolerance_of_close
    checking = needs_check(stage, series)
    for_library = in_use(stage) .and. given%fallback_reason == ""
    if (for_library) return
    series%fallbacks = series%fallbacks + 1
    if (in_use(stage)) call fall_back(given%fallback_reason)
    if (.not. in_use(stage)) call fall_back(stage%why_not)
  end function begin_stage

  subroutine fall_back(reason)
    character(*), intent(in) :: reason

    checking = .false.
    call add_once(stage%fallback_reasons, reason)
    camx_began = seconds()
  end subroutine fall_back

  !> Hands back to CAMx a call that the library has begun, and in which it has changed nothing.
  subroutine refuse(cause)
    character(*), intent(in) :: cause

    if (.not. series%refusal_logged) then
      call say(trim(which_step())//" "//trim(cause)// &
               ". CAMx's own code does this step, and any other that is refused")
    end if
    series%refusal_logged = .true.
    call fall_back("the library refused them, as the log says")
  end subroutine refuse

  subroutine note_backend(name, device)
    character(*), intent(in) :: name, device

    backend = name
    call add_once(stage%back_ends, trim(name)//" on "//trim(device))
    if (backend_logged) return
    backend_logged = .true.
    call say("version "//from_c(c_version())//", back end "//trim(name)//" on "//trim(device)// &
             ", mode "//stage%mode)
  end subroutine note_backend

  subroutine end_library_call(timings)
    type(hadvppm_timings), intent(in) :: timings

    stage%by_library = stage%by_library + 1
    call note_unchecked_call(series)
    call record(backend, timings)
    call end_call()
  end subroutine end_library_call

  !> Logs and records a check, and says whether it has passed.
  logical function judge_call(timings, camx_seconds, outcome, largest_gap, findings) result(passed)
    type(hadvppm_timings), intent(in) :: timings
    real(c_double), intent(in) :: camx_seconds, largest_gap
    integer, intent(in) :: outcome
    character(*), intent(in) :: findings

    call count_as_stock(camx_seconds)
    call record(backend, timings, camx_seconds)
    call say(trim(which_step())//trim(findings)//" CAMx "//text_of(camx_seconds, "es9.2")// &
             " s, library "//text_of(timings%wall, "es9.2")//" s")
    passed = record_check(stage, series, outcome, largest_gap)
    if (passed .and. series%checks_passed == checks_needed .and. stage%mode /= "verify") then
      call say(trim(stage%name)//": grid "//text_of(series%grid)//" has passed the check")
    end if
  end function judge_call

  subroutine end_checked_call()
    call end_call()
  end subroutine end_checked_call

  !> besides names anything that ran within CAMx's code, so that its time was not stock's.
  subroutine end_camx_call(besides)
    character(*), intent(in), optional :: besides
    real(c_double) :: camx_seconds

    camx_seconds = seconds() - camx_began
    backend = "camx"
    if (present(besides)) backend = "camx"//besides
    if (backend == "camx") call count_as_stock(camx_seconds)
    call record(backend, hadvppm_timings(wall=camx_seconds))
    call end_call()
  end subroutine end_camx_call

  subroutine count_as_stock(camx_seconds)
    real(c_double), intent(in) :: camx_seconds

    series%stock_calls = series%stock_calls + 1
    series%stock_seconds = series%stock_seconds + camx_seconds
  end subroutine count_as_stock

  subroutine record(done_by, timings, camx_seconds)
    character(*), intent(in) :: done_by
    type(hadvppm_timings), intent(in) :: timings
    real(c_double), intent(in), optional :: camx_seconds

    call record_timings(trim(stage%name), series%grid, step, transported_fields(), trim(done_by), &
                        timings, camx_seconds)
  end subroutine record

  subroutine end_call()
    series%clock = series%clock + given%dt
    series%seconds = series%seconds + (seconds() - began)
    checking = .false.
    nullify (stage)
  end subroutine end_call
end module hadvppm_camx_dispatch
