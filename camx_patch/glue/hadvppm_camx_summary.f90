!> The table that ends a run: who did each stage, what its checks found, and what was gained.
module hadvppm_camx_summary
  use, intrinsic :: iso_c_binding, only: c_associated, c_double
  use hadvppm_raw, only: c_backend_reason, c_version, from_c
  use hadvppm_camx_compare, only: only_rounding, same_bits
  use hadvppm_camx_compiler, only: describe_compiler
  use hadvppm_camx_dispatch, only: unset_arrays
  use hadvppm_camx_grids, only: grid_state, grids
  use hadvppm_camx_lines, only: judge_last_lines
  use hadvppm_camx_log, only: log_unit, rank, say, seconds, text_of
  use hadvppm_camx_stages, only: call_series, doubt_text, stage_record, stages
  implicit none
  private
  public :: hadvppm_camx_start_clock, hadvppm_camx_summarise, hadvppm_camx_text, &
    hadvppm_camx_log_summary

  !> With "hadvppm: " before it, a line has at most 100 columns.
  integer, parameter :: width = 91
  character(*), parameter :: row_format = "(a12, a8, 2a9, 2a11, 2x, a)"

  !> The saving is what stock would have taken, less all time that was spent, checks included. It
  !> is known only if stock was timed in every series of calls.
  type :: totals
    integer :: calls = 0
    real(c_double) :: spent = 0, saved = 0
    logical :: saving_is_known = .true.
  end type totals

  real(c_double), save :: run_began
  !> These are the summary's lines, which MPI ranks send to rank 0.
  character(width), save :: hadvppm_camx_text(200) = ""
  integer, save :: line_count = 0

contains

  subroutine hadvppm_camx_start_clock()
    run_began = seconds()
  end subroutine hadvppm_camx_start_clock

  subroutine add_totals(stage, t)
    type(stage_record), intent(in) :: stage
    type(totals), intent(inout) :: t
    type(call_series), pointer :: s

    s => stage%series
    do while (associated(s))
      t%calls = t%calls + s%calls
      t%spent = t%spent + s%seconds
      t%saved = t%saved + s%stock_seconds/max(s%stock_calls, 1)*s%calls - s%seconds
      if (s%calls > 0 .and. s%stock_calls == 0) t%saving_is_known = .false.
      s => s%next
    end do
  end subroutine add_totals

  function verdict(stage) result(text)
    type(stage_record), intent(in) :: stage
    character(40) :: text

    if (stage%checks == 0) then
      text = "none"
    else if (stage%failures > 0) then
      text = text_of(stage%failures)//" of "//text_of(stage%checks)//" FAILED"
    else if (stage%worst == same_bits) then
      text = text_of(stage%checks)//" passed, same bits"
    else
      text = text_of(stage%checks)//" passed, to "//text_of(stage%largest_gap, "es8.1")
    end if
  end function verdict

  subroutine put_row(stage, t)
    type(stage_record), intent(in) :: stage
    type(totals), intent(in) :: t
    character(width + 20) :: row
    character(11) :: saved

    saved = "unknown"
    if (t%saving_is_known) saved = text_of(t%saved, "f11.3")
    if (saved == "-0.000") saved = "0.000"
    if (t%calls == 0) then
      write (row, row_format) stage%name, stage%mode//" ", "-", "-", "-", "-", trim(verdict(stage))
    else
      write (row, row_format) stage%name, stage%mode//" ", text_of(stage%by_library), &
        text_of(t%calls - stage%by_library), text_of(t%spent, "f11.3"), trim(saved), &
        trim(verdict(stage))
    end if
    call put(row)
  end subroutine put_row

  subroutine put_notes(stage)
    type(stage_record), intent(in) :: stage
    character(len_trim(stage%name)) :: name

    name = stage%name
    if (stage%back_ends /= "") call put(name//" ran with "//trim(stage%back_ends)//".")
    if (stage%accepted_digest /= "") then
      call put(name//" is unknown code, which was accepted by its digest, "// &
               trim(stage%accepted_digest)//".")
    end if
    if (stage%fallback_reasons /= "") then
      call put(name//" left calls to CAMx, because "//trim(stage%fallback_reasons)//".")
    else if (stage%why_not /= "") then
      call put(name//" stays with CAMx, because "//trim(stage%why_not)//".")
    end if
    if (stage%failures > 0 .and. stage%worst == only_rounding) then
      call put(name//" differed only by rounding, at most a relative "// &
               text_of(stage%largest_gap, "es8.1")//", which HADVPPM_CAMX=close accepts.")
    else if (stage%failures > 0) then
      call put(name//" differed by more than rounding.")
    end if
    if (doubt_text(stage) /= "") call put(doubt_text(stage))
  end subroutine put_notes

  subroutine put_choices_of_backend()
    type(grid_state), pointer :: grid
    character(600) :: reason

    grid => grids
    do while (associated(grid))
      reason = ""
      if (c_associated(grid%solvers(1))) reason = from_c(c_backend_reason(grid%solvers(1)))
      if (reason /= "") call put("On grid "//text_of(grid%number)//", "//trim(reason)//".")
      grid => grid%next
    end do
  end subroutine put_choices_of_backend

  subroutine put_gain(t)
    type(totals), intent(in) :: t
    real(c_double) :: run

    run = seconds() - run_began
    if (t%saving_is_known) then
      call put("The run took "//text_of(run, "f16.2")//" s. Stock would take about "// &
               text_of(run + t%saved, "f16.2")//" s, a gain of "// &
               text_of((run + t%saved)/max(run, tiny(run)), "f16.2")//"x.")
    else
      call put("The run took "//text_of(run, "f16.2")//" s. Without checks, its gain is unknown.")
    end if
  end subroutine put_gain

  !> As for CAMx's own progress, the screen hears from the first rank that does transport.
  subroutine hadvppm_camx_summarise(unit, own_rank)
    integer, intent(in) :: unit, own_rank
    character(300) :: compiler
    character(4096) :: flags
    type(totals) :: own, all_stages
    integer :: n

    log_unit = unit
    rank = own_rank
    call describe_compiler(compiler, flags)
    if (compiler /= "") call say("compiler: "//compiler)
    if (flags /= "") call say("flags: "//flags)
    if (.not. associated(grids)) then
      call say("summary: this process did no transport")
      return
    end if
    call judge_last_lines()
    if (rank == 0) call put("summary, version "//from_c(c_version()))
    if (rank /= 0) call put("summary of rank "//text_of(rank)//", version "//from_c(c_version()))
    call put("                       calls done by             seconds")
    call put("stage       mode      library     CAMx      spent      saved  checks against CAMx")
    do n = 1, size(stages)
      own = totals()
      call add_totals(stages(n), own)
      call add_totals(stages(n), all_stages)
      call put_row(stages(n), own)
    end do
    do n = 1, size(stages)
      call put_notes(stages(n))
    end do
    call put_choices_of_backend()
    if (unset_arrays /= "") call put("CAMx itself may have read unset "//trim(unset_arrays)//".")
    call put_gain(all_stages)
  end subroutine hadvppm_camx_summarise

  !> Rank 0 calls this when it has received another rank's lines.
  subroutine hadvppm_camx_log_summary()
    integer :: n

    do n = 1, count(hadvppm_camx_text /= "")
      call say(hadvppm_camx_text(n))
    end do
  end subroutine hadvppm_camx_log_summary

  !> A long text is broken between words, and its later lines are indented.
  recursive subroutine put(text)
    character(*), intent(in) :: text
    integer :: last

    last = len_trim(text)
    if (last > width) last = index(text(:width + 1), " ", back=.true.) - 1
    if (last < 3) last = min(len_trim(text), width)
    call say(text(:last), on_screen=rank <= 1)
    line_count = min(line_count + 1, size(hadvppm_camx_text))
    hadvppm_camx_text(line_count) = text(:last)
    if (text(last + 1:) /= "") call put("  "//adjustl(text(last + 1:)))
  end subroutine put
end module hadvppm_camx_summary
