!> One record for each row of the patcher's table of stages: its mode, its checks and its calls.
module hadvppm_camx_stages
  use, intrinsic :: iso_c_binding, only: c_associated, c_double, c_null_ptr, c_ptr
  use hadvppm_camx_compare, only: only_rounding, same_bits
  use hadvppm_camx_log, only: announce, named_setting, stop_run, text_of
  use hadvppm_camx_table, only: stage_table
  implicit none
  private
  public :: stage_record, call_series, stages, checks_needed, read_stages, stage_named, &
    series_of, in_use, needs_check, note_unchecked_call, record_check, doubt_text, add_once

  integer, parameter :: checks_needed = 3
  real(c_double), parameter :: never = huge(0.0_c_double)

  !> The calls of one stage on one array of one grid. They are alike, so one speaks for the next.
  type :: call_series
    integer :: grid = 0
    type(c_ptr) :: conc = c_null_ptr
    integer :: calls = 0, fallbacks = 0, checks_passed = 0, hour_passed = 0
    logical :: refusal_logged = .false.
    !> These are simulated seconds since the run began: at the start of the present call, and of
    !> the first that the library has done alone since the last check.
    real(c_double) :: clock = 0, unchecked_from = never
    !> These count the calls in which CAMx's own code ran as in stock, and its time in them.
    integer :: stock_calls = 0
    real(c_double) :: stock_seconds = 0
    real(c_double) :: seconds = 0
    type(call_series), pointer :: next => null()
  end type call_series

  type :: stage_record
    character(12) :: name = ""
    character(7) :: mode = "checked"
    !> This is blank unless the stage's code is unknown, and the user has accepted it.
    character(40) :: accepted_digest = ""
    !> This is blank while the library is in use.
    character(300) :: why_not = ""
    integer :: checks = 0, failures = 0, worst = same_bits
    real(c_double) :: largest_gap = 0, in_doubt_from = never
    integer :: by_library = 0
    character(300) :: back_ends = ""
    character(900) :: fallback_reasons = ""
    type(call_series), pointer :: series => null()
  end type stage_record

  type(stage_record), target, save :: stages(size(stage_table)/4)
  logical, save :: remedies_given = .false.

contains

  subroutine read_mode(variable, stage)
    character(*), intent(in) :: variable
    type(stage_record), intent(inout) :: stage
    character(4096) :: wanted

    wanted = named_setting(variable)
    select case (wanted)
    case ("")
    case ("checked", "close", "verify", "fast", "off")
      stage%mode = wanted(:len(stage%mode))
      stage%why_not = ""
      if (wanted == "off") stage%why_not = variable//" is off"
    case default
      call stop_run(variable//' is "'//trim(wanted)//'"; use checked, close, verify, fast or off')
    end select
  end subroutine read_mode

  subroutine read_stages()
    character(len(stage_table)) :: row(4)
    integer :: n

    do n = 1, size(stages)
      row = stage_table(4*n - 3:4*n)
      stages(n)%name = trim(row(1))
      stages(n)%accepted_digest = trim(row(3))
      call read_mode("HADVPPM_CAMX", stages(n))
      call read_mode("HADVPPM_CAMX_"//trim(row(2)), stages(n))
      if (row(4) /= "") stages(n)%why_not = row(4)
    end do
  end subroutine read_stages

  function stage_named(name) result(stage)
    character(*), intent(in) :: name
    type(stage_record), pointer :: stage
    integer :: n

    do n = 1, size(stages)
      stage => stages(n)
      if (stage%name == name) return
    end do
    call stop_run(name//" is not in the table of stages; patch CAMx again, and rebuild it")
  end function stage_named

  !> Without an array, the series is always a new one.
  function series_of(stage, grid, conc) result(series)
    type(stage_record), intent(inout) :: stage
    integer, intent(in) :: grid
    type(c_ptr), intent(in) :: conc
    type(call_series), pointer :: series

    series => stage%series
    do while (associated(series))
      if (series%grid == grid .and. c_associated(series%conc, conc)) return
      series => series%next
    end do
    allocate (series)
    series%grid = grid
    series%conc = conc
    series%next => stage%series
    stage%series => series
  end function series_of

  subroutine add_once(list, item)
    character(*), intent(inout) :: list
    character(*), intent(in) :: item

    if (list == "") list = item
    if (index(list, trim(item)) == 0) list = trim(list)//", and "//item
  end subroutine add_once

  logical function in_use(stage)
    type(stage_record), intent(in) :: stage

    in_use = stage%why_not == ""
  end function in_use

  !> The extra second allows for steps whose sum is rounded to just under the hour.
  integer function hour_of(series)
    type(call_series), intent(in) :: series

    hour_of = int((series%clock + 1)/3600)
  end function hour_of

  !> Unknown code may have a branch that only some weather takes, so it is checked every hour.
  logical function needs_check(stage, series)
    type(stage_record), intent(in) :: stage
    type(call_series), intent(in) :: series

    needs_check = series%checks_passed < checks_needed .or. stage%mode == "verify" .or. &
                  (stage%accepted_digest /= "" .and. hour_of(series) > series%hour_passed)
    if (stage%mode == "fast") needs_check = .false.
  end function needs_check

  subroutine note_unchecked_call(series)
    type(call_series), intent(inout) :: series

    series%unchecked_from = min(series%unchecked_from, series%clock)
  end subroutine note_unchecked_call

  !> Says whether the outcome passes. The first failure is announced, with what to do about it.
  logical function record_check(stage, series, outcome, largest_gap) result(passed)
    type(stage_record), intent(inout) :: stage
    type(call_series), intent(inout) :: series
    integer, intent(in) :: outcome
    real(c_double), intent(in) :: largest_gap
    logical :: is_news

    passed = outcome == same_bits .or. (outcome == only_rounding .and. stage%mode == "close")
    is_news = stage%failures == 0 .or. outcome > stage%worst
    stage%checks = stage%checks + 1
    stage%worst = max(stage%worst, outcome)
    stage%largest_gap = max(stage%largest_gap, largest_gap)
    if (passed) then
      series%checks_passed = series%checks_passed + 1
      series%hour_passed = hour_of(series)
      series%unchecked_from = never
      return
    end if
    stage%failures = stage%failures + 1
    if (stage%mode /= "verify") stage%why_not = "it failed a check"
    stage%in_doubt_from = first_unchecked(stage)
    if (is_news) call announce_failure(stage, outcome)
  end function record_check

  real(c_double) function first_unchecked(stage)
    type(stage_record), intent(in) :: stage
    type(call_series), pointer :: series

    first_unchecked = never
    series => stage%series
    do while (associated(series))
      first_unchecked = min(first_unchecked, series%unchecked_from)
      series => series%next
    end do
  end function first_unchecked

  !> This is blank unless the stage failed a check after the library had worked alone.
  function doubt_text(stage) result(text)
    type(stage_record), intent(in) :: stage
    character(300) :: text

    text = ""
    if (stage%in_doubt_from == never) return
    text = "WARNING: the output is in doubt from "//text_of(stage%in_doubt_from/3600, "f16.2")// &
           " hours into the run. From then, "//trim(stage%name)//" ran unchecked until it "// &
           "failed a check. Run again with that stage off."
  end function doubt_text

  subroutine announce_failure(stage, outcome)
    type(stage_record), intent(in) :: stage
    integer, intent(in) :: outcome

    if (outcome == only_rounding) then
      call announce(trim(stage%name)//" failed the check: the results differ, but only by "// &
                    "rounding. The run keeps CAMx's own code for it")
    else
      call announce(trim(stage%name)//" failed the check: the results differ by more than "// &
                    "rounding, so this version computes something else. The run keeps CAMx's "// &
                    "own code for it. To report it, run again with HADVPPM_CAPTURE=FOLDER")
    end if
    if (doubt_text(stage) /= "") call announce(doubt_text(stage))
    if (outcome /= only_rounding .or. remedies_given) return
    remedies_given = .true.
    call announce("Unless its code was edited, CAMx was compiled with fused multiply-adds or "// &
                  "fast math. For the speed, either set HADVPPM_CAMX=close, which accepts "// &
                  "other rounding, or rebuild CAMx with flags that give the library's bits:")
    call announce("  gfortran, flang: -ffp-contract=off, and no -ffast-math or -Ofast")
    call announce("  ifort, ifx: -fp-model source -no-fma, in place of -mieee-fp")
    call announce("  pgf90, nvfortran: -Kieee -Mnofma")
  end subroutine announce_failure
end module hadvppm_camx_stages
