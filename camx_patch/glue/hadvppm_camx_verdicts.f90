!> The mode of each part that the library can replace, and what its checks have found.
module hadvppm_camx_verdicts
  use, intrinsic :: iso_c_binding, only: c_double
  use hadvppm_camx_compare, only: only_rounding, same_bits, tolerance
  use hadvppm_camx_log, only: announce, named_setting, stop_run, text_of
  implicit none
  private
  public :: part, parts, xyadvec, zadvec, diffus, lines, checks_needed, read_modes, leave_all, &
    in_use, needs_check, passes, verdict

  !> The three stages, and the line solver.
  integer, parameter :: xyadvec = 1, zadvec = 2, diffus = 3, lines = 4
  integer, parameter :: checks_needed = 3

  type :: part
    character(15) :: name
    type(tolerance) :: allowed
    character(7) :: mode = ""
    !> Why the library is not in use, once that is so.
    character(300) :: why_not = ""
    integer :: checks = 0, failures = 0, worst = same_bits
    real(c_double) :: largest = 0
  end type part

  !> Diffusion's systems magnify rounding the most. A retry of vertical advection and the count of
  !> vertical sub-steps are discrete choices.
  type(part), save :: parts(4) = [ &
    part("xyadvec", tolerance(3e-6_c_double, 0.0_c_double)), &
    part("zadvec", tolerance(5e-6_c_double, 1e-5_c_double)), &
    part("diffus", tolerance(5e-5_c_double, 1e-5_c_double)), &
    part("the line solver", tolerance(3e-6_c_double, 0.0_c_double))]

  logical, save :: remedies_given = .false.

contains

  subroutine read_mode(variable, p)
    character(*), intent(in) :: variable
    type(part), intent(inout) :: p
    character(4096) :: wanted

    wanted = named_setting(variable)
    select case (wanted)
    case ("")
    case ("checked", "close", "verify", "fast", "off")
      p%mode = wanted(:len(p%mode))
      p%why_not = ""
      if (wanted == "off") p%why_not = variable//" is off"
    case default
      call stop_run(variable//' is "'//trim(wanted)//'"; use checked, close, verify, fast or off')
    end select
  end subroutine read_mode

  subroutine read_modes()
    character(20), parameter :: own_variable(4) = [character(20) :: "HADVPPM_CAMX_XYADVEC", &
      "HADVPPM_CAMX_ZADVEC", "HADVPPM_CAMX_DIFFUS", "HADVPPM_CAMX_XYADVEC"]
    integer :: n

    do n = 1, size(parts)
      parts(n)%mode = "checked"
      call read_mode("HADVPPM_CAMX", parts(n))
      call read_mode(trim(own_variable(n)), parts(n))
    end do
  end subroutine read_modes

  subroutine leave_all(reason)
    character(*), intent(in) :: reason

    parts%why_not = reason
  end subroutine leave_all

  logical function in_use(p)
    type(part), intent(in) :: p

    in_use = p%why_not == ""
  end function in_use

  logical function needs_check(p, checks_passed)
    type(part), intent(in) :: p
    integer, intent(in) :: checks_passed

    needs_check = p%mode == "verify" .or. (p%mode /= "fast" .and. checks_passed < checks_needed)
  end function needs_check

  !> Records a check's outcome. The first failure is announced, with what to do about it.
  logical function passes(p, outcome, largest)
    type(part), intent(inout) :: p
    integer, intent(in) :: outcome
    real(c_double), intent(in) :: largest
    logical :: is_news

    passes = outcome == same_bits .or. (outcome == only_rounding .and. p%mode == "close")
    is_news = p%failures == 0 .or. outcome > p%worst
    p%checks = p%checks + 1
    p%worst = max(p%worst, outcome)
    p%largest = max(p%largest, largest)
    if (passes) return
    p%failures = p%failures + 1
    if (p%mode /= "verify") p%why_not = "it failed the check"
    if (is_news) call announce_failure(p, outcome)
  end function passes

  subroutine announce_failure(p, outcome)
    type(part), intent(in) :: p
    integer, intent(in) :: outcome

    if (outcome /= only_rounding) then
      call announce(trim(p%name)//" failed the check: the results differ by more than "// &
                    "rounding, so this version computes something else. The run keeps CAMx's "// &
                    "own code for it. To report it, run again with HADVPPM_CAPTURE=FOLDER")
      return
    end if
    call announce(trim(p%name)//" failed the check: the results differ, but only by rounding. "// &
                  "The run keeps CAMx's own code for it")
    if (remedies_given) return
    remedies_given = .true.
    call announce("CAMx was compiled with fused multiply-adds or fast math. For the speed, "// &
                  "either set HADVPPM_CAMX=close, which accepts other rounding, or rebuild "// &
                  "CAMx with flags that give the library's bits:")
    call announce("  gfortran, flang: -ffp-contract=off, and no -ffast-math or -Ofast")
    call announce("  ifort, ifx: -fp-model source -no-fma, in place of -mieee-fp")
    call announce("  pgf90, nvfortran: -Kieee -Mnofma")
  end subroutine announce_failure

  function verdict(p) result(text)
    type(part), intent(in) :: p
    character(200) :: text

    if (p%checks == 0) then
      text = "not checked"
      return
    end if
    text = "passed "//text_of(p%checks)
    if (p%failures > 0) text = "FAILED "//text_of(p%failures)
    text = trim(text)//" of "//text_of(p%checks)//" checks"
    if (p%worst == same_bits) then
      text = trim(text)//" with the same bits"
    else if (p%worst == only_rounding) then
      text = trim(text)//" with other rounding, at most a relative "//text_of(p%largest, "es9.2")
      if (p%failures > 0) text = trim(text)//", which HADVPPM_CAMX=close accepts"
    else
      text = trim(text)//" by more than rounding"
    end if
  end function verdict
end module hadvppm_camx_verdicts
