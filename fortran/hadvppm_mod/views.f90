!> Where an array lies in memory, whatever its rank, and how a section is packed. Compilers cannot
!> be left to pack: Intel's use the stack, which a large field overflows, and gfortran 12 passes an
!> associate name of a section to a contiguous dummy as it is.
module hadvppm_views
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_intptr_t, c_loc, c_null_ptr, c_ptr, &
    c_size_t
  implicit none
  private
  public :: array_view, view_of, first_value, bytes_of, is_packed, without_first, copy_values

  integer, parameter :: most_axes = 5

  type :: array_view
    integer :: rank = 0, extents(most_axes) = 1
    integer(c_intptr_t) :: address = 0, value_bytes = 0, strides(most_axes) = 0 ! in bytes
  end type array_view

  !> The array must be a target. Its values are not read, so it may be on a GPU.
  interface view_of
    module procedure floats_1d, floats_2d, floats_3d, floats_4d, floats_5d, doubles_1d, &
      doubles_2d, doubles_3d
  end interface view_of

  interface
    type(c_ptr) function c_memcpy(to, from, bytes) bind(c, name="memcpy")
      import
      implicit none
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end function c_memcpy
  end interface

contains

  type(c_ptr) function first_value(view)
    type(array_view), intent(in) :: view

    first_value = transfer(view%address, c_null_ptr)
  end function first_value

  integer(c_intptr_t) function bytes_of(view)
    type(array_view), intent(in) :: view

    bytes_of = view%value_bytes*product(int(view%extents, c_intptr_t))
  end function bytes_of

  !> The leading axes whose values follow one another in memory, and the bytes that they span.
  subroutine find_run(view, axes, bytes)
    type(array_view), intent(in) :: view
    integer, intent(out) :: axes
    integer(c_intptr_t), intent(out) :: bytes

    bytes = view%value_bytes
    do axes = 0, view%rank - 1
      if (view%extents(axes + 1) > 1 .and. view%strides(axes + 1) /= bytes) return
      bytes = bytes*view%extents(axes + 1)
    end do
  end subroutine find_run

  logical function is_packed(view)
    type(array_view), intent(in) :: view
    integer(c_intptr_t) :: run
    integer :: axes

    call find_run(view, axes, run)
    is_packed = axes == view%rank .or. any(view%extents == 0)
  end function is_packed

  !> The section that starts at the second index of an axis, and has these extents.
  type(array_view) function without_first(view, axis, extents) result(section)
    type(array_view), intent(in) :: view
    integer, intent(in) :: axis, extents(:)

    section = view
    section%address = view%address + view%strides(axis)
    section%extents(:view%rank) = extents
  end function without_first

  !> Copies the array to packed memory, or back from it.
  subroutine copy_values(view, packed, back)
    type(array_view), intent(in) :: view
    type(c_ptr), intent(in) :: packed
    logical, intent(in) :: back
    integer(c_intptr_t) :: run, runs, n, in_array, in_packed
    integer :: run_axes, axis, indices(most_axes)
    type(c_ptr) :: ignored

    call find_run(view, run_axes, run)
    runs = product(int(view%extents(run_axes + 1:), c_intptr_t))
    in_array = view%address
    in_packed = transfer(packed, in_packed)
    indices = 0
    do n = 1, runs
      ignored = c_memcpy(transfer(merge(in_array, in_packed, back), c_null_ptr), &
                         transfer(merge(in_packed, in_array, back), c_null_ptr), int(run, c_size_t))
      in_packed = in_packed + run
      do axis = run_axes + 1, view%rank
        in_array = in_array + view%strides(axis)
        indices(axis) = indices(axis) + 1
        if (indices(axis) < view%extents(axis)) exit
        in_array = in_array - view%strides(axis)*view%extents(axis)
        indices(axis) = 0
      end do
    end do
  end subroutine copy_values

  type(array_view) function shaped(extents, value_bytes)
    integer, intent(in) :: extents(:), value_bytes

    shaped = array_view(size(extents), 1, 0, value_bytes, 0)
    shaped%extents(:size(extents)) = extents
  end function shaped

  !> From the address of the first value, and then of the last along each axis.
  subroutine locate(view, corners)
    type(array_view), intent(inout) :: view
    type(c_ptr), intent(in) :: corners(0:)
    integer :: axis

    view%address = transfer(corners(0), view%address)
    do axis = 1, view%rank
      view%strides(axis) = (transfer(corners(axis), view%address) - view%address)/ &
                           max(view%extents(axis) - 1, 1)
    end do
  end subroutine locate

  type(array_view) function floats_1d(a) result(view)
    real(c_float), intent(in), target :: a(:)
    integer :: n(1)

    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1)), c_loc(a(n(1)))])
  end function floats_1d

  type(array_view) function floats_2d(a) result(view)
    real(c_float), intent(in), target :: a(:, :)
    integer :: n(2)

    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1)), c_loc(a(n(1), 1)), c_loc(a(1, n(2)))])
  end function floats_2d

  type(array_view) function floats_3d(a) result(view)
    real(c_float), intent(in), target :: a(:, :, :)
    integer :: n(3)

    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1)), c_loc(a(n(1), 1, 1)), c_loc(a(1, n(2), 1)), &
                       c_loc(a(1, 1, n(3)))])
  end function floats_3d

  type(array_view) function floats_4d(a) result(view)
    real(c_float), intent(in), target :: a(:, :, :, :)
    integer :: n(4)

    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1, 1)), c_loc(a(n(1), 1, 1, 1)), c_loc(a(1, n(2), 1, 1)), &
                       c_loc(a(1, 1, n(3), 1)), c_loc(a(1, 1, 1, n(4)))])
  end function floats_4d

  type(array_view) function floats_5d(a) result(view)
    real(c_float), intent(in), target :: a(:, :, :, :, :)
    integer :: n(5)

    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1, 1, 1)), c_loc(a(n(1), 1, 1, 1, 1)), &
                       c_loc(a(1, n(2), 1, 1, 1)), c_loc(a(1, 1, n(3), 1, 1)), &
                       c_loc(a(1, 1, 1, n(4), 1)), c_loc(a(1, 1, 1, 1, n(5)))])
  end function floats_5d

  type(array_view) function doubles_1d(a) result(view)
    real(c_double), intent(in), target :: a(:)
    integer :: n(1)

    n = shape(a)
    view = shaped(n, 8)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1)), c_loc(a(n(1)))])
  end function doubles_1d

  type(array_view) function doubles_2d(a) result(view)
    real(c_double), intent(in), target :: a(:, :)
    integer :: n(2)

    n = shape(a)
    view = shaped(n, 8)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1)), c_loc(a(n(1), 1)), c_loc(a(1, n(2)))])
  end function doubles_2d

  type(array_view) function doubles_3d(a) result(view)
    real(c_double), intent(in), target :: a(:, :, :)
    integer :: n(3)

    n = shape(a)
    view = shaped(n, 8)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1)), c_loc(a(n(1), 1, 1)), c_loc(a(1, n(2), 1)), &
                       c_loc(a(1, 1, n(3)))])
  end function doubles_3d
end module hadvppm_views
