!> Lines for CAMx's log and for the screen, the environment, and the clock.
module hadvppm_camx_log
  use, intrinsic :: iso_c_binding, only: c_double, c_int32_t, c_int64_t
  use, intrinsic :: iso_fortran_env, only: output_unit
  implicit none
  private
  public :: log_unit, rank, line_is_open, say, announce, stop_run, log_progress, text_of, &
    setting, named_setting, seconds
  ! Callers of text_of run these to learn its length, and old compilers hide what is private.
  public :: padded_count, padded_real

  integer, save :: log_unit = output_unit, rank = 0
  !> CAMx leaves a line of progress open around some stages, in the log and on the screen.
  logical, save :: line_is_open(2) = .false.

  interface text_of
    module procedure text_of_integer, text_of_count, text_of_real
  end interface text_of

  interface
    subroutine camxerr()
      implicit none
    end subroutine camxerr
  end interface

contains

  subroutine put(unit, text, ends_line)
    integer, intent(in) :: unit
    character(*), intent(in) :: text
    logical, intent(inout) :: ends_line

    if (ends_line) write (unit, "(a)") ""
    ends_line = .false.
    write (unit, "(2a)") "hadvppm: ", trim(text)
    flush (unit)
  end subroutine put

  subroutine say(text, on_screen)
    character(*), intent(in) :: text
    logical, intent(in), optional :: on_screen

    call put(log_unit, text, line_is_open(1))
    if (.not. present(on_screen)) return
    if (on_screen) call put(output_unit, text, line_is_open(2))
  end subroutine say

  !> Writes to the log, and to the screen, which all ranks share.
  subroutine announce(text)
    character(*), intent(in) :: text

    if (rank == 0) call say(text, on_screen=.true.)
    if (rank /= 0) call say("rank "//text_of(rank)//": "//text, on_screen=.true.)
  end subroutine announce

  subroutine stop_run(cause)
    character(*), intent(in) :: cause

    call announce("ERROR: "//cause)
    call camxerr()
    stop 1
  end subroutine stop_run

  !> Writes the line that the replaced routine would have.
  subroutine log_progress(work)
    character(*), intent(in) :: work

    if (rank <= 1) write (output_unit, "(a20, a)") work, "   Done"
    write (log_unit, "(a20, a)") work, "   Done"
  end subroutine log_progress

  pure character(20) function padded_count(number)
    integer(c_int64_t), intent(in) :: number

    write (padded_count, "(i0)") number
  end function padded_count

  pure character(20) function padded_real(number, descriptor)
    real(c_double), intent(in) :: number
    character(*), intent(in) :: descriptor

    write (padded_real, "("//descriptor//")") number
    padded_real = adjustl(padded_real)
  end function padded_real

  ! gfortran leaks results of deferred length, or empties them under -fno-automatic.
  function text_of_integer(number) result(text)
    integer(c_int32_t), intent(in) :: number
    character(len_trim(padded_count(int(number, c_int64_t)))) :: text

    text = padded_count(int(number, c_int64_t))
  end function text_of_integer

  function text_of_count(number) result(text)
    integer(c_int64_t), intent(in) :: number
    character(len_trim(padded_count(number))) :: text

    text = padded_count(number)
  end function text_of_count

  function text_of_real(number, descriptor) result(text)
    real(c_double), intent(in) :: number
    character(*), intent(in) :: descriptor
    character(len_trim(padded_real(number, descriptor))) :: text

    text = padded_real(number, descriptor)
  end function text_of_real

  !> Returns an environment variable, which is blank if it is not set.
  function setting(name) result(text)
    character(*), intent(in) :: name
    character(4096) :: text

    call get_environment_variable(name, text)
  end function setting

  !> Returns a setting in lower case, without the blanks, tabs or line end around it.
  function named_setting(name) result(text)
    character(*), intent(in) :: name
    character(4096) :: text
    integer :: n

    text = adjustl(setting(name))
    do n = 1, len_trim(text)
      if (llt(text(n:n), " ")) text(n:n) = " "
      if (lge(text(n:n), "A") .and. lle(text(n:n), "Z")) text(n:n) = achar(iachar(text(n:n)) + 32)
    end do
    text = adjustl(text)
  end function named_setting

  real(c_double) function seconds()
    integer(c_int64_t) :: ticks, rate

    call system_clock(ticks, rate)
    seconds = real(ticks, c_double)/real(rate, c_double)
  end function seconds
end module hadvppm_camx_log
