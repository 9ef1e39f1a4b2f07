!> hadvppm_chemistry.h in Fortran, and the steps that CAMx's EBI solver takes.
module hadvppm_camx_ebi
  use, intrinsic :: iso_c_binding, only: c_float, c_int, c_int32_t, c_ptr, c_size_t
  use hadvppm_raw, only: c_options
  implicit none
  private
  public :: c_mechanism, c_cells, c_chemistry_init, c_chemistry_solve, c_chemistry_backend, same, &
    step_lengths

  type, bind(c) :: c_mechanism
    integer(c_size_t) :: size
    type(c_ptr) :: list, constants, places
    integer(c_int32_t) :: words, constant_count, named_species, species, parameters, test, &
      iterations, reserved
    !> These are the relative and the absolute tolerance, the floor and the ceiling.
    real(c_float) :: limits(4)
  end type c_mechanism

  type, bind(c) :: c_cells
    integer(c_size_t) :: size
    integer(c_int32_t) :: count, steps
    type(c_ptr) :: step_length, skip, parameters, start, result, last_guess, iterations
  end type c_cells

  interface
    integer(c_int) function c_chemistry_init(chemistry, mechanism, options) &
      bind(c, name="hadvppm_chemistry_init")
      import
      implicit none
      type(c_ptr), intent(out) :: chemistry
      type(c_mechanism), intent(in) :: mechanism
      type(c_options), intent(in) :: options
    end function c_chemistry_init

    integer(c_int) function c_chemistry_solve(chemistry, cells) &
      bind(c, name="hadvppm_chemistry_solve")
      import
      implicit none
      type(c_ptr), value :: chemistry
      type(c_cells), intent(in) :: cells
    end function c_chemistry_solve

    type(c_ptr) function c_chemistry_backend(chemistry) bind(c, name="hadvppm_chemistry_backend")
      import
      implicit none
      type(c_ptr), value :: chemistry
    end function c_chemistry_backend

    integer(c_int) function memcmp(a, b, bytes) bind(c, name="memcmp")
      import
      implicit none
      real(c_float), intent(in) :: a(*), b(*)
      integer(c_size_t), value :: bytes
    end function memcmp
  end interface

contains

  !> Says whether all bits are equal.
  logical function same(a, b, count)
    real(c_float), intent(in) :: a(*), b(*)
    integer, intent(in) :: count

    same = memcmp(a, b, 4*int(count, c_size_t)) == 0
  end function same

  !> Returns the count of steps, if all converge. This gets CAMx's flags, and so its rounding.
  integer function step_lengths(hours, lengths) result(steps)
    real(c_float), intent(in) :: hours
    real(c_float), intent(out) :: lengths(:)
    real(c_float) :: longest, clock

    longest = hours/max(2, 1 + int(hours/(5.01_c_float/60)))
    lengths(1) = longest
    clock = longest
    do steps = 1, size(lengths) - 1
      if (.not. clock/hours <= 0.995_c_float) return
      lengths(steps + 1) = min(2*lengths(steps), longest, hours - clock)
      clock = clock + lengths(steps + 1)
    end do
  end function step_lengths
end module hadvppm_camx_ebi
