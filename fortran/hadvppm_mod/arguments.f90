!> One call into C: the checks of its arguments, the copies that stand in for them, and its report.
!>
!> Each call goes from begin_call to end_call, and nothing relies on how locals are initialised or
!> freed, because models are often built with static ones.
module hadvppm_arguments
  use, intrinsic :: iso_c_binding, only: c_float, c_int, c_int32_t, c_intptr_t, &
    c_loc, c_null_char, c_null_ptr, c_ptr, c_size_t
  use, intrinsic :: iso_fortran_env, only: error_unit
  use hadvppm_raw, only: as_bytes, c_last_error, c_options, from_c, hadvppm_bad_argument, &
    hadvppm_camx_rules, hadvppm_no_memory, hadvppm_ok
  use hadvppm_views, only: array_view, bytes_of, copy_values, first_value, is_given, is_packed, &
    overlaps_any, view_1d, without_first
  implicit none
  private
  public :: c_call, copy_sections, copy_everything, copy_nothing, begin_call, ready, end_call, &
    free_copies, refuse, require, require_shape, new_words, pass_input, pass_result, pass_faces, &
    pass_species, pass_integers, pass_widths, pass_periodic, pass_options, to_int32

  integer, parameter :: copy_sections = 1, copy_everything = 2, copy_nothing = 3
  integer, parameter :: most_copies = 20, most_results = 4

  type :: array_copy
    integer(c_int32_t), pointer :: words(:) => null()
    logical :: goes_back = .false.
    type(array_view) :: original
  end type array_copy

  type :: c_call
    integer(c_int) :: status = hadvppm_ok
    character(200) :: fault = "" ! the first that the checks met; blank if the failure is C's
    type(c_ptr) :: solver = c_null_ptr, fields = c_null_ptr
    integer :: cells(3) = 0, species = 0, copying = copy_sections, copies_made = 0, results_seen = 0
    type(array_copy) :: copies(most_copies)
    type(array_view) :: results(most_results)
  end type c_call

  !> A default integer may have 8 bytes; one that is out of range stays out of range. With static
  !> locals, flang refuses any elemental function.
  interface to_int32
    module procedure one_int32, several_int32
  end interface to_int32

contains

  subroutine begin_call(args, solver, cells)
    type(c_call), intent(out) :: args
    type(c_ptr), intent(in), optional :: solver
    integer, intent(in), optional :: cells(3)

    if (present(solver)) args%solver = solver
    if (present(cells)) args%cells = cells
  end subroutine begin_call

  logical function ready(args)
    type(c_call), intent(in) :: args

    ready = args%status == hadvppm_ok
  end function ready

  !> As allocate does: without stat a failure stops the program, and only a failure sets errmsg.
  subroutine end_call(args, stat, errmsg, c_message)
    type(c_call), intent(inout) :: args
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), intent(in), optional :: c_message ! the MPI library's, which holds any fault
    integer :: n

    do n = 1, args%copies_made
      if (ready(args) .and. args%copies(n)%goes_back) then
        call copy_values(args%copies(n)%original, c_loc(args%copies(n)%words(1)), back=.true.)
      end if
    end do
    call free_copies(args)
    if (present(stat)) stat = args%status
    if (ready(args)) return
    if (present(c_message)) then
      call report(from_c(c_message), present(stat), errmsg)
    else if (args%fault == "") then
      call report(from_c(c_last_error()), present(stat), errmsg)
    else
      call report(trim(args%fault), present(stat), errmsg)
    end if
  end subroutine end_call

  subroutine report(message, handled, errmsg)
    character(*), intent(in) :: message
    logical, intent(in) :: handled
    character(*), intent(inout), optional :: errmsg

    if (present(errmsg)) errmsg = message
    if (handled) return
    write (error_unit, "(2a)") "hadvppm: ", message
    flush (error_unit)
    stop 1
  end subroutine report

  subroutine free_copies(args)
    type(c_call), intent(inout) :: args
    integer :: n

    do n = 1, args%copies_made
      deallocate (args%copies(n)%words)
    end do
    args%copies_made = 0
  end subroutine free_copies

  subroutine refuse(args, complaint)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: complaint

    if (.not. ready(args)) return
    args%status = hadvppm_bad_argument
    args%fault = complaint
  end subroutine refuse

  subroutine require(args, condition, complaint)
    type(c_call), intent(inout) :: args
    logical, intent(in) :: condition
    character(*), intent(in) :: complaint

    if (.not. condition) call refuse(args, complaint)
  end subroutine require

  subroutine require_shape(args, name, actual, needed)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: name
    integer, intent(in) :: actual(:), needed(:)
    character(*), parameter :: list = '(5(i0, :, ", "))'
    character(120) :: has, needs

    if (size(actual) == size(needed)) then
      if (all(actual == needed)) return
    end if
    write (has, list) actual
    write (needs, list) needed
    call refuse(args, name//" has shape ("//trim(has)//"); it needs ("//trim(needs)//")")
  end subroutine require_shape

  !> Memory that lasts until the call ends. Use it only if the call is still ready.
  subroutine new_words(args, count, words, address)
    type(c_call), intent(inout) :: args
    integer(c_intptr_t), intent(in) :: count
    integer(c_int32_t), pointer, intent(out) :: words(:)
    type(c_ptr), intent(out) :: address
    integer :: failed

    nullify (words)
    address = c_null_ptr
    if (.not. ready(args)) return
    allocate (words(max(count, 1_c_intptr_t)), stat=failed)
    if (failed /= 0) then
      args%status = hadvppm_no_memory
      args%fault = "out of memory for a copy of an array"
      return
    end if
    args%copies_made = args%copies_made + 1
    args%copies(args%copies_made)%words => words
    address = c_loc(words(1))
  end subroutine new_words

  !> Checks an array's shape, and gives its address or a copy's. An empty or absent array's is null.
  subroutine pass_input(args, name, array, needed_shape, address)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: name
    type(array_view), intent(in) :: array
    integer, intent(in) :: needed_shape(:)
    type(c_ptr), intent(out) :: address
    integer(c_int32_t), pointer :: words(:)
    integer :: axes

    address = first_value(array)
    if (.not. is_given(array)) return
    axes = size(needed_shape)
    do while (axes > array%rank)
      if (needed_shape(axes) /= 1) exit
      axes = axes - 1
    end do
    call require_shape(args, name, array%extents(:array%rank), needed_shape(:axes))
    if (is_packed(array) .and. args%copying /= copy_everything) return
    call require(args, args%copying /= copy_nothing, name//" is not contiguous")
    call new_words(args, bytes_of(array)/4, words, address)
    if (ready(args)) call copy_values(array, address, back=.false.)
  end subroutine pass_input

  !> As pass_input, and a copy goes back to the array if the call succeeds. C sees only the copies,
  !> so it cannot tell that two results overlap.
  subroutine pass_result(args, name, array, needed_shape, address)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: name
    type(array_view), intent(in) :: array
    integer, intent(in) :: needed_shape(:)
    type(c_ptr), intent(out) :: address
    integer :: next

    call require(args, .not. overlaps_any(array, args%results(:args%results_seen)), &
                 name//" overlaps another array that this call writes; give each its own memory")
    args%results_seen = args%results_seen + 1
    args%results(args%results_seen) = array
    next = args%copies_made + 1
    call pass_input(args, name, array, needed_shape, address)
    if (args%copies_made < next) return
    args%copies(next)%goes_back = .true.
    args%copies(next)%original = array
  end subroutine pass_result

  !> For values on each cell's high face along an axis. A staggered array has the first cell's low
  !> face too, and MCIP pads both winds to one shape.
  subroutine pass_faces(args, name, array, axis, address)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: name
    type(array_view), intent(in) :: array
    integer, intent(in) :: axis
    type(c_ptr), intent(out) :: address
    integer :: extra(3)

    extra = array%extents(:3) - args%cells
    if (extra(axis) == 1 .and. &
        all(extra >= 0 .and. extra <= merge([0, 0, 1], [1, 1, 0], axis == 3))) then
      call pass_input(args, name, without_first(array, axis, args%cells), args%cells, address)
    else
      call pass_input(args, name, array, args%cells, address)
    end if
  end subroutine pass_faces

  !> The fields that the call carries. They set its count of species.
  subroutine pass_species(args, name, fields)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: name
    type(array_view), intent(in) :: fields
    type(c_ptr) :: address

    args%species = fields%extents(4)
    call pass_result(args, name, fields, [args%cells, args%species], address)
    args%fields = address
  end subroutine pass_species

  integer(c_int32_t) function one_int32(number)
    integer, intent(in) :: number
    integer, parameter :: largest = huge(0_c_int32_t)

    one_int32 = int(max(-largest, min(number, largest)), c_int32_t)
  end function one_int32

  function several_int32(numbers)
    integer, intent(in) :: numbers(:)
    integer(c_int32_t) :: several_int32(size(numbers))
    integer :: n

    do n = 1, size(numbers)
      several_int32(n) = one_int32(numbers(n))
    end do
  end function several_int32

  subroutine pass_integers(args, name, numbers, needed_size, address)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: name
    integer, intent(in) :: numbers(:), needed_size
    type(c_ptr), intent(out) :: address
    integer(c_int32_t), pointer :: words(:)

    call require_shape(args, name, shape(numbers), [needed_size])
    call new_words(args, size(numbers, kind=c_intptr_t), words, address)
    if (ready(args)) words(:size(numbers)) = to_int32(numbers)
  end subroutine pass_integers

  !> dx is one width for each row, or one for them all.
  subroutine pass_widths(args, dx, ny, address)
    type(c_call), intent(inout) :: args
    real(c_float), intent(in), target :: dx(:)
    integer, intent(in) :: ny
    type(c_ptr), intent(out) :: address
    type(array_view) :: widths

    widths = view_1d(dx)
    if (size(dx) == 1 .and. ny > 1) widths%extents(1) = ny ! its stride is 0
    call pass_input(args, "dx", widths, [ny], address)
  end subroutine pass_widths

  subroutine pass_periodic(args, periodic, axes)
    type(c_call), intent(inout) :: args
    logical, intent(in) :: periodic(:)
    integer(c_int32_t), intent(inout) :: axes(2)

    call require_shape(args, "periodic", shape(periodic), [2])
    if (ready(args)) axes = to_int32(merge(1, 0, periodic))
  end subroutine pass_periodic

  subroutine pass_options(args, options, backend, threads, mass_map_power, device_memory, flags, &
                          node_rank, camx_rules)
    type(c_call), intent(inout) :: args
    type(c_options), intent(out) :: options
    character(*), intent(in), optional :: backend
    integer, intent(in), optional :: threads, mass_map_power, flags, node_rank
    integer(c_size_t), intent(in), optional :: device_memory
    logical, intent(in), optional :: camx_rules
    integer(c_int32_t), pointer :: words(:)

    options%size = size(transfer(options, as_bytes))
    if (present(threads)) options%threads = to_int32(threads)
    if (present(mass_map_power)) options%mass_map_power = to_int32(mass_map_power)
    if (present(device_memory)) options%device_memory = device_memory
    if (present(flags)) options%flags = to_int32(flags)
    if (present(camx_rules)) then
      if (camx_rules) options%flags = ior(options%flags, to_int32(int(hadvppm_camx_rules)))
    end if
    if (present(node_rank)) then
      call require(args, node_rank >= 0 .and. node_rank < huge(0_c_int32_t), &
                   "node_rank must be this process's rank on its node, from 0")
      if (ready(args)) options%node_rank = to_int32(node_rank + 1)
    end if
    if (.not. present(backend)) return
    call new_words(args, len_trim(backend, c_intptr_t)/4 + 1, words, options%backend)
    if (ready(args)) words = transfer(trim(backend)//repeat(c_null_char, 4), words, size(words))
  end subroutine pass_options
end module hadvppm_arguments
