!> Who did each call and how long it took, and the summary of that at the end of the run.
module hadvppm_camx_summary
  use, intrinsic :: iso_c_binding, only: c_associated, c_double, c_null_ptr, c_ptr
  use hadvppm_raw, only: c_backend_reason, c_version, from_c
  use hadvppm_camx_grids, only: grid_state, grids
  use hadvppm_camx_lines, only: judge_lines, library_did_lines
  use hadvppm_camx_log, only: log_unit, rank, say, text_of
  use hadvppm_camx_verdicts, only: diffus, in_use, lines, parts, verdict, xyadvec
  implicit none
  private
  public :: series, series_of, accounts, add_once, hadvppm_camx_summarise

  !> The calls of one stage on one array of one grid. They are alike, so one speaks for the next.
  type :: series
    integer :: stage = 0, grid = 0
    type(c_ptr) :: conc = c_null_ptr
    integer :: checks_passed = 0, left_to_camx = 0
    !> Calls in which CAMx's own code ran as in stock, and its time in them.
    integer :: stock_calls = 0
    real(c_double) :: stock_seconds = 0
    !> The other calls, and the time of all.
    integer :: other_calls = 0
    real(c_double) :: seconds = 0
    type(series), pointer :: next => null()
  end type series

  type :: account
    integer :: by_library = 0, checked = 0, by_camx = 0, with_library_lines = 0
    character(300) :: back_ends = ""
    character(900) :: reasons_for_camx = ""
  end type account

  type(series), pointer, save :: all_series => null()
  type(account), save :: accounts(xyadvec:diffus)

contains

  function series_of(stage, grid, conc) result(s)
    integer, intent(in) :: stage, grid
    type(c_ptr), intent(in) :: conc
    type(series), pointer :: s

    s => all_series
    do while (associated(s))
      if (s%stage == stage .and. s%grid == grid .and. c_associated(s%conc, conc)) return
      s => s%next
    end do
    allocate (s)
    s%stage = stage
    s%grid = grid
    s%conc = conc
    s%next => all_series
    all_series => s
  end function series_of

  subroutine add_once(list, item)
    character(*), intent(inout) :: list
    character(*), intent(in) :: item

    if (list == "") list = item
    if (index(list, trim(item)) == 0) list = trim(list)//", and "//item
  end subroutine add_once

  !> The saving is what stock would have taken for the other calls, less all time that was not
  !> stock's, checks included. It is known only if stock was timed in every series.
  subroutine add_times(stage, spent, saved, known)
    integer, intent(in) :: stage
    real(c_double), intent(inout) :: spent, saved
    logical, intent(inout) :: known
    type(series), pointer :: s

    s => all_series
    do while (associated(s))
      if (s%stage == stage) then
        spent = spent + s%seconds
        known = known .and. s%stock_calls > 0
        saved = saved - s%seconds + &
                s%stock_seconds/max(s%stock_calls, 1)*(s%stock_calls + s%other_calls)
      end if
      s => s%next
    end do
  end subroutine add_times

  function times(first_stage, last_stage) result(text)
    integer, intent(in) :: first_stage, last_stage
    character(100) :: text
    real(c_double) :: spent, saved
    logical :: known, used
    integer :: stage

    spent = 0
    saved = 0
    known = .true.
    used = .false.
    do stage = first_stage, last_stage
      call add_times(stage, spent, saved, known)
      used = used .or. accounts(stage)%back_ends /= "" .or. accounts(stage)%with_library_lines > 0
    end do
    text = text_of(spent, "f16.3")//" s"
    if (.not. used) return
    if (known) then
      text = trim(text)//", about "//text_of(abs(saved), "f16.3")//" s "// &
             trim(merge("saved", "lost ", saved >= 0))
    else
      text = trim(text)//", saving unknown without a check"
    end if
  end function times

  function of_stage(stage) result(text)
    integer, intent(in) :: stage
    character(1800) :: text
    integer :: calls

    associate (a => accounts(stage), p => parts(stage))
      calls = a%by_library + a%checked + a%by_camx
      if (calls == 0) then
        text = "left to CAMx, because it is not patched; hadvppm-patch-camx says why"
        return
      end if
      text = trim(times(stage, stage))//"; mode "//trim(p%mode)//"; of "//text_of(calls)//" calls"
      if (a%by_library > 0) text = trim(text)//", the library did "//text_of(a%by_library)
      if (a%checked > 0) text = trim(text)//", both did "//text_of(a%checked)
      if (a%back_ends /= "") text = trim(text)//" ("//trim(a%back_ends)//")"
      if (a%by_camx > 0) then
        text = trim(text)//", CAMx did "//text_of(a%by_camx)
        if (a%with_library_lines > 0) then
          text = trim(text)//" ("//text_of(a%with_library_lines)//" with the library's line solver)"
        end if
        text = trim(text)//" because "//a%reasons_for_camx
      end if
      if (a%by_library + a%checked > 0) text = trim(text)//"; "//verdict(p)
    end associate
  end function of_stage

  function of_lines() result(text)
    character(600) :: text

    if (library_did_lines) then
      text = "the library, on the CPU"
      if (.not. in_use(parts(lines))) text = trim(text)//", until "//parts(lines)%why_not
    else
      text = "CAMx"
      if (.not. in_use(parts(lines))) text = trim(text)//", because "//parts(lines)%why_not
    end if
    if (library_did_lines .or. parts(lines)%checks > 0) then
      text = trim(text)//"; "//verdict(parts(lines))
    end if
  end function of_lines

  !> As for CAMx's own progress, the screen hears from the first rank that does transport.
  subroutine hadvppm_camx_summarise(unit, own_rank)
    integer, intent(in) :: unit, own_rank
    type(grid_state), pointer :: grid
    character(600) :: reason
    integer :: stage

    log_unit = unit
    rank = own_rank
    if (.not. associated(grids)) then
      call say("summary: this process did no transport. Under MPI, see the other ranks' logs")
      return
    end if
    call judge_lines("outside xyadvec")
    if (rank == 0) call put("summary, version "//from_c(c_version()))
    if (rank /= 0) call put("summary of rank "//text_of(rank)//", version "//from_c(c_version()))
    do stage = xyadvec, diffus
      call put("  "//trim(parts(stage)%name)//": "//of_stage(stage))
    end do
    call put("  in all: "//times(xyadvec, diffus))
    if (library_did_lines .or. parts(lines)%checks > 0) call put("  single lines: "//of_lines())
    grid => grids
    do while (associated(grid))
      reason = ""
      if (c_associated(grid%solver)) reason = from_c(c_backend_reason(grid%solver))
      if (reason /= "") call put("  back end of grid "//text_of(grid%number)//": "//reason)
      grid => grid%next
    end do
  end subroutine hadvppm_camx_summarise

  subroutine put(line)
    character(*), intent(in) :: line

    call say(line, on_screen=rank <= 1)
  end subroutine put
end module hadvppm_camx_summary
