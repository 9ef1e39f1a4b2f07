!> Compares the library's step with the one that CAMx's own code then takes.
module hadvppm_camx_check
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int64_t
  use hadvppm_camx_records, only: say
  implicit none
  private
  public :: trial, room_for_trial, keep_library_result, agrees, add_to_fluxes, seconds

  !> The columns of CAMx's fluxes for in and out, at west, east, south and north. Out is negative.
  integer, parameter :: column(2, 4) = reshape([7, 8, 5, 6, 3, 4, 1, 2], [2, 4])
  integer, parameter :: sign_of(2) = [1, -1]

  type :: trial
    real(c_float), allocatable :: conc(:, :, :, :)
    real(c_double), allocatable :: mass(:, :, :), fluxes_before(:, :)
    real(c_double) :: library_seconds, camx_began
  end type trial

contains

  real(c_double) function seconds()
    integer(c_int64_t) :: ticks, rate

    call system_clock(ticks, rate)
    seconds = real(ticks, c_double)/real(rate, c_double)
  end function seconds

  subroutine add_to_fluxes(fluxes, mass)
    real(c_double), intent(inout) :: fluxes(:, :)
    real(c_double), intent(in) :: mass(:, :, :)
    integer :: way, side

    do side = 1, 4
      do way = 1, 2
        fluxes(:, column(way, side)) = fluxes(:, column(way, side)) + &
                                       sign_of(way)*mass(way, side, :)
      end do
    end do
  end subroutine add_to_fluxes

  !> Saves conc as it is before the step.
  logical function room_for_trial(t, conc, fluxes)
    type(trial), intent(out) :: t
    real(c_float), intent(in) :: conc(:, :, :, :)
    real(c_double), intent(in) :: fluxes(:, :)
    integer :: failed

    allocate (t%conc(size(conc, 1), size(conc, 2), size(conc, 3), size(conc, 4)), stat=failed)
    room_for_trial = failed == 0
    if (.not. room_for_trial) return
    allocate (t%mass(2, 4, size(conc, 4)), t%fluxes_before(size(conc, 4), 8))
    t%conc(:, :, :, :) = conc
    t%fluxes_before(:, :) = fluxes
  end function room_for_trial

  elemental subroutine swap(a, b)
    real(c_float), intent(inout) :: a, b
    real(c_float) :: kept

    kept = a
    a = b
    b = kept
  end subroutine swap

  !> Takes the library's result out of conc, and puts back what CAMx must start from.
  subroutine keep_library_result(t, conc, mass, library_seconds)
    type(trial), intent(inout) :: t
    real(c_float), intent(inout) :: conc(:, :, :, :)
    real(c_double), intent(in) :: mass(:, :, :), library_seconds

    call swap(t%conc, conc)
    t%mass(:, :, :) = mass
    t%library_seconds = library_seconds
    t%camx_began = seconds()
  end subroutine keep_library_result

  subroutine compare_values(ours, camx, count, different, largest)
    integer(c_int64_t), intent(in) :: count
    real(c_float), intent(in) :: ours(count), camx(count)
    integer(c_int64_t), intent(out) :: different
    real(c_double), intent(out) :: largest
    integer(c_int64_t) :: n

    different = 0
    largest = 0
    do n = 1, count
      if (ours(n) == camx(n)) cycle
      if (ours(n) /= ours(n) .and. camx(n) /= camx(n)) cycle ! both are NaN
      different = different + 1
      largest = max(largest, abs(real(ours(n), c_double) - camx(n)))
    end do
  end subroutine compare_values

  !> CAMx shows its mass only as the growth of running totals, blurred by their rounding. A mass
  !> that differs by more than that is replaced by CAMx's.
  subroutine compare_mass(t, fluxes, different, largest)
    type(trial), intent(inout) :: t
    real(c_double), intent(in) :: fluxes(:, :)
    integer, intent(out) :: different
    real(c_double), intent(out) :: largest
    real(c_double) :: before, after, camx, gap, blur
    integer :: way, side, species

    different = 0
    largest = 0
    do species = 1, size(t%mass, 3)
      do side = 1, 4
        do way = 1, 2
          before = t%fluxes_before(species, column(way, side))
          after = fluxes(species, column(way, side))
          if (after /= after) cycle ! a scratch array that CAMx never set
          camx = sign_of(way)*(after - before)
          gap = abs(t%mass(way, side, species) - camx)
          blur = size(t%conc, 3)*epsilon(blur)*max(abs(before), abs(after))
          if (gap <= blur) cycle
          largest = max(largest, gap/max(abs(camx), t%mass(way, side, species)))
          if (gap <= blur + 1e-12_c_double*abs(camx)) cycle
          different = different + 1
          t%mass(way, side, species) = camx
        end do
      end do
    end do
  end subroutine compare_mass

  !> Logs the comparison.
  logical function agrees(t, which_step, conc, fluxes)
    type(trial), intent(inout) :: t
    character(*), intent(in) :: which_step
    real(c_float), intent(in) :: conc(*)
    real(c_double), intent(in) :: fluxes(:, :)
    real(c_double) :: camx_seconds, largest, largest_in_mass
    integer(c_int64_t) :: count, different
    integer :: different_masses
    character(300) :: line

    camx_seconds = seconds() - t%camx_began
    count = size(t%conc, kind=c_int64_t)
    call compare_values(t%conc, conc, count, different, largest)
    call compare_mass(t, fluxes, different_masses, largest_in_mass)
    write (line, "(2a, i0, a, i0, a, es9.2, 3a, es9.2, 2(a, es9.2), a)") which_step, ": ", &
      different, " of ", count, " values differ, by at most", largest, "; boundary mass ", &
      trim(merge("agrees ", "DIFFERS", different_masses == 0)), ", to a relative", &
      largest_in_mass, "; CAMx", camx_seconds, " s, library", t%library_seconds, " s"
    call say(line)
    agrees = different == 0 .and. different_masses == 0
  end function agrees
end module hadvppm_camx_check
