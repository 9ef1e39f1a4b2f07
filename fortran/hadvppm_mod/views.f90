!> Where an array lies in memory, whatever its rank, and how a section is packed. Compilers cannot
!> be left to pack: Intel's use the stack, which a large field overflows, and gfortran 12 passes an
!> associate name of a section to a contiguous dummy as it is.
module hadvppm_views
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_intptr_t, c_loc, c_null_ptr, c_ptr, &
    c_size_t
  implicit none
  private
  public :: array_view, no_array, view_1d, view_2d, view_3d, view_4d, view_5d, mass_view_0d, &
    mass_view_1d, mass_view_2d, mass_view_3d, is_given, first_value, bytes_of, is_packed, &
    overlaps_any, without_first, copy_values

  integer, parameter :: most_axes = 5

  !> Axes past the rank have one value, so one body of code serves arrays that lack the last axes.
  type :: array_view
    integer :: rank = 0, extents(most_axes) = 1
    integer(c_intptr_t) :: address = 0, value_bytes = 0, strides(most_axes) = 0 ! in bytes
  end type array_view

  type(array_view), parameter :: no_array = array_view(0, 1, 0, 0, 0)

  interface
    type(c_ptr) function c_memcpy(to, from, bytes) bind(c, name="memcpy")
      import
      implicit none
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end function c_memcpy
  end interface

contains

  logical function is_given(view)
    type(array_view), intent(in) :: view

    is_given = view%value_bytes > 0
  end function is_given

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

  !> The first byte that the array spans if side is -1, and the one after its last if side is 1.
  integer(c_intptr_t) function edge_of(view, side)
    type(array_view), intent(in) :: view
    integer, intent(in) :: side

    edge_of = view%address + max(side, 0)*view%value_bytes + &
              sum(view%strides*(view%extents - 1), mask=side*view%strides > 0)
  end function edge_of

  !> In any section, a step along one axis is longer than all the steps along those before it.
  logical function holds(view, address)
    type(array_view), intent(in) :: view
    integer(c_intptr_t), intent(in) :: address
    integer(c_intptr_t) :: rest, stride
    integer :: axis

    rest = address - edge_of(view, -1)
    do axis = view%rank, 1, -1
      stride = max(abs(view%strides(axis)), 1_c_intptr_t)
      if (rest > 0) rest = rest - stride*min(rest/stride, view%extents(axis) - 1_c_intptr_t)
    end do
    holds = rest >= 0 .and. rest < view%value_bytes
  end function holds

  !> Moves an address on to the next run of memory. The indices start at 0.
  subroutine next_run(view, run_axes, indices, address)
    type(array_view), intent(in) :: view
    integer, intent(in) :: run_axes
    integer, intent(inout) :: indices(most_axes)
    integer(c_intptr_t), intent(inout) :: address
    integer :: axis

    do axis = run_axes + 1, view%rank
      address = address + view%strides(axis)
      indices(axis) = indices(axis) + 1
      if (indices(axis) < view%extents(axis)) exit
      address = address - view%strides(axis)*view%extents(axis)
      indices(axis) = 0
    end do
  end subroutine next_run

  logical function has_run_that_starts_in(view, other) result(found)
    type(array_view), intent(in) :: view, other
    integer(c_intptr_t) :: run, n, address
    integer :: run_axes, indices(most_axes)

    call find_run(view, run_axes, run)
    address = view%address
    indices = 0
    found = .false.
    do n = 1, bytes_of(view)/run
      found = holds(other, address)
      if (found) return
      call next_run(view, run_axes, indices, address)
    end do
  end function has_run_that_starts_in

  !> Sections of one array may be interleaved, and yet have no value in common.
  logical function overlaps_any(view, others)
    type(array_view), intent(in) :: view, others(:)
    integer :: n

    overlaps_any = .false.
    do n = 1, size(others)
      if (min(bytes_of(view), bytes_of(others(n))) == 0) cycle
      if (max(edge_of(view, -1), edge_of(others(n), -1)) >= &
          min(edge_of(view, 1), edge_of(others(n), 1))) cycle
      if (has_run_that_starts_in(view, others(n))) overlaps_any = .true.
      if (has_run_that_starts_in(others(n), view)) overlaps_any = .true.
    end do
  end function overlaps_any

  !> The section that starts at the second index of an axis, and has these extents.
  type(array_view) function without_first(view, axis, extents) result(section)
    type(array_view), intent(in) :: view
    integer, intent(in) :: axis, extents(:)

    section = view
    section%address = view%address + view%strides(axis)
    section%extents(:size(extents)) = extents
  end function without_first

  !> Copies the array to packed memory, or back from it.
  subroutine copy_values(view, packed, back)
    type(array_view), intent(in) :: view
    type(c_ptr), intent(in) :: packed
    logical, intent(in) :: back
    integer(c_intptr_t) :: run, runs, n, in_array, in_packed
    integer :: run_axes, indices(most_axes)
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
      call next_run(view, run_axes, indices, in_array)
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

  !> The array must be a target, or absent. Its values are not read, so it may be on a GPU. These
  !> have no generic name, because optional arguments cannot tell procedures apart.
  type(array_view) function view_1d(a) result(view)
    real(c_float), intent(in), target, optional :: a(:)
    integer :: n(1)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1)), c_loc(a(n(1)))])
  end function view_1d

  type(array_view) function view_2d(a) result(view)
    real(c_float), intent(in), target, optional :: a(:, :)
    integer :: n(2)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1)), c_loc(a(n(1), 1)), c_loc(a(1, n(2)))])
  end function view_2d

  type(array_view) function view_3d(a) result(view)
    real(c_float), intent(in), target, optional :: a(:, :, :)
    integer :: n(3)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1)), c_loc(a(n(1), 1, 1)), c_loc(a(1, n(2), 1)), &
                       c_loc(a(1, 1, n(3)))])
  end function view_3d

  type(array_view) function view_4d(a) result(view)
    real(c_float), intent(in), target, optional :: a(:, :, :, :)
    integer :: n(4)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1, 1)), c_loc(a(n(1), 1, 1, 1)), c_loc(a(1, n(2), 1, 1)), &
                       c_loc(a(1, 1, n(3), 1)), c_loc(a(1, 1, 1, n(4)))])
  end function view_4d

  type(array_view) function view_5d(a) result(view)
    real(c_float), intent(in), target, optional :: a(:, :, :, :, :)
    integer :: n(5)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 4)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1, 1, 1)), c_loc(a(n(1), 1, 1, 1, 1)), &
                       c_loc(a(1, n(2), 1, 1, 1)), c_loc(a(1, 1, n(3), 1, 1)), &
                       c_loc(a(1, 1, 1, n(4), 1)), c_loc(a(1, 1, 1, 1, n(5)))])
  end function view_5d

  type(array_view) function mass_view_0d(a) result(view)
    real(c_double), intent(in), target, optional :: a

    view = no_array
    if (.not. present(a)) return
    view%value_bytes = 8
    view%address = transfer(c_loc(a), view%address)
  end function mass_view_0d

  type(array_view) function mass_view_1d(a) result(view)
    real(c_double), intent(in), target, optional :: a(:)
    integer :: n(1)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 8)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1)), c_loc(a(n(1)))])
  end function mass_view_1d

  type(array_view) function mass_view_2d(a) result(view)
    real(c_double), intent(in), target, optional :: a(:, :)
    integer :: n(2)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 8)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1)), c_loc(a(n(1), 1)), c_loc(a(1, n(2)))])
  end function mass_view_2d

  type(array_view) function mass_view_3d(a) result(view)
    real(c_double), intent(in), target, optional :: a(:, :, :)
    integer :: n(3)

    view = no_array
    if (.not. present(a)) return
    n = shape(a)
    view = shaped(n, 8)
    if (any(n == 0)) return
    call locate(view, [c_loc(a(1, 1, 1)), c_loc(a(n(1), 1, 1)), c_loc(a(1, n(2), 1)), &
                       c_loc(a(1, 1, n(3)))])
  end function mass_view_3d
end module hadvppm_views
