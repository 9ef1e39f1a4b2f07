!> How far the library's values are from CAMx's, and whether that is only rounding.
module hadvppm_camx_compare
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int32_t, c_int64_t
  use hadvppm_camx_log, only: text_of
  implicit none
  private
  public :: same_bits, only_rounding, really_different, tolerance, difference, compare, &
    outcome_of, described

  !> The outcomes of a check go from best to worst.
  integer, parameter :: same_bits = 0, only_rounding = 1, really_different = 2

  !> docs/camx_results.md has the measurements behind each stage's tolerance.
  type :: tolerance
    !> A gap is measured against the largest value nearby, to which rounding is proportional.
    real(c_double) :: relative
    !> This fraction of the values may be further off, since rounding can tip a discrete choice.
    real(c_double) :: outliers
  end type tolerance

  !> Near 1e-19 the limiter's products underflow, and rounding decides whether they do.
  real(c_double), parameter :: negligible = 1e-18_c_double

  type :: difference
    integer(c_int64_t) :: values = 0, different = 0, outliers = 0, not_finite = 0
    real(c_double) :: largest = 0
  end type difference

  !> The glue gets CAMx's flags, and fast math drops any other test for NaN.
  integer(c_int32_t), parameter :: magnitude = huge(0_c_int32_t), infinity = 255*2**23

contains

  integer(c_int32_t) function bits(number)
    real(c_float), intent(in) :: number

    bits = transfer(number, 0_c_int32_t)
  end function bits

  !> The differences are added to d. Only the columns from first to last count.
  subroutine compare(extent, ours, camx, first, last, allowed, d)
    integer, intent(in) :: extent(4), first(2), last(2)
    real(c_float), intent(in) :: ours(extent(1), extent(2), extent(3), extent(4)), &
      camx(extent(1), extent(2), extent(3), extent(4))
    type(tolerance), intent(in) :: allowed
    type(difference), intent(inout) :: d
    integer :: i, j, k, n

    d%values = d%values + product(int(last - first + 1, c_int64_t))*extent(3)*extent(4)
    do n = 1, extent(4)
      do k = 1, extent(3)
        do j = first(2), last(2)
          do i = first(1), last(1)
            if (bits(ours(i, j, k, n)) == bits(camx(i, j, k, n))) cycle
            call measure(ours(i, j, k, n), camx(:, :, :, n), i, j, k, allowed, d)
          end do
        end do
      end do
    end do
  end subroutine compare

  subroutine measure(ours, camx, i, j, k, allowed, d)
    real(c_float), intent(in) :: ours, camx(:, :, :)
    integer, intent(in) :: i, j, k
    type(tolerance), intent(in) :: allowed
    type(difference), intent(inout) :: d
    integer(c_int32_t) :: our_bits, camx_bits
    real(c_double) :: gap
    real(c_float) :: nearby
    integer :: n

    our_bits = iand(bits(ours), magnitude)
    camx_bits = iand(bits(camx(i, j, k)), magnitude)
    ! Neither the bits of a NaN nor the sign of a zero are specified.
    if (min(our_bits, camx_bits) > infinity) return
    if (max(our_bits, camx_bits) >= infinity) then
      d%different = d%different + 1
      d%not_finite = d%not_finite + 1
      return
    end if
    if (ours == camx(i, j, k)) return
    d%different = d%different + 1
    gap = abs(real(ours, c_double) - camx(i, j, k))
    if (gap <= negligible) return
    nearby = abs(ours)
    do n = -2, 2
      nearby = max(nearby, abs(camx(within(i + n, 1), j, k)), abs(camx(i, within(j + n, 2), k)), &
                   abs(camx(i, j, within(k + n, 3))))
    end do
    d%largest = max(d%largest, gap/nearby)
    if (gap > allowed%relative*nearby) d%outliers = d%outliers + 1

  contains

    integer function within(position, axis)
      integer, intent(in) :: position, axis

      within = max(1, min(position, size(camx, axis)))
    end function within
  end subroutine measure

  integer function outcome_of(d, allowed)
    type(difference), intent(in) :: d
    type(tolerance), intent(in) :: allowed

    outcome_of = merge(same_bits, only_rounding, d%different == 0)
    if (d%not_finite > 0 .or. d%outliers > allowed%outliers*d%values) outcome_of = really_different
  end function outcome_of

  function described(d) result(text)
    type(difference), intent(in) :: d
    character(200) :: text

    text = text_of(d%different)//" of "//text_of(d%values)//" values differ"
    if (d%different > 0) text = trim(text)//", by at most a relative "//text_of(d%largest, "es9.2")
    if (d%outliers > 0) text = trim(text)//", "//text_of(d%outliers)//" beyond the tolerance"
    if (d%not_finite > 0) text = trim(text)//", "//text_of(d%not_finite)//" not finite"
  end function described
end module hadvppm_camx_compare
