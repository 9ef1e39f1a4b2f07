!> What C is given for a horizontal step, with or without MPI.
module hadvppm_step_arguments
  use, intrinsic :: iso_c_binding, only: c_float, c_int32_t, c_intptr_t, c_loc, c_null_ptr, c_ptr
  use hadvppm_raw, only: as_bytes, c_flow, c_tracers, hadvppm_order_x, hadvppm_order_y
  use hadvppm_views, only: array_view, is_given
  use hadvppm_arguments, only: c_call, new_words, pass_faces, pass_input, pass_integers, &
    pass_result, ready, require, to_int32
  implicit none
  private
  public :: step_arguments, pass_flow, pass_boundary_mass, pass_tracers

  type :: step_arguments
    type(c_flow) :: fields
    type(c_ptr) :: flow = c_null_ptr ! points at the fields, unless the prepared flow is meant
    type(c_tracers) :: tracer_fields
    type(c_ptr) :: mass = c_null_ptr, tracers = c_null_ptr
  end type step_arguments

contains

  !> This comes first, because it clears the step.
  subroutine pass_flow(args, step, dt, u, v, depth, substeps, order)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(out), target :: step
    real(c_float), intent(in), optional :: dt
    type(array_view), intent(in) :: u, v, depth
    integer, intent(in), optional :: substeps(:), order
    logical :: sweeps(2)

    if (.not. any([present(dt), is_given(u), is_given(v), is_given(depth), present(substeps), &
                   present(order)])) return
    if (present(order)) step%fields%order = to_int32(order)
    sweeps = step%fields%order /= [hadvppm_order_y, hadvppm_order_x]
    call require(args, present(dt) .and. is_given(depth) .and. &
                 all([is_given(u), is_given(v)] .or. .not. sweeps), &
                 "pass dt, depth and the wind of each swept direction together, or no part of "// &
                 "a flow for the prepared one")
    if (.not. ready(args)) return
    step%flow = c_loc(step%fields)
    step%fields%size = size(transfer(step%fields, as_bytes))
    step%fields%dt = dt
    if (sweeps(1)) call pass_faces(args, "u", u, 1, step%fields%u)
    if (sweeps(2)) call pass_faces(args, "v", v, 2, step%fields%v)
    call pass_input(args, "depth", depth, args%cells, step%fields%depth)
    if (present(substeps)) then
      call pass_integers(args, "substeps", substeps, args%cells(3), step%fields%substeps)
    end if
  end subroutine pass_flow

  subroutine pass_boundary_mass(args, step, boundary_mass)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(inout) :: step
    type(array_view), intent(in) :: boundary_mass

    call pass_result(args, "boundary_mass", boundary_mass, [2, 4, args%species], step%mass)
  end subroutine pass_boundary_mass

  !> Each class takes the next class_sizes(class) of the tracers, or those from class_start(class).
  subroutine pass_tracers(args, step, tracers, weight, class_sizes, class_start)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(inout), target :: step
    type(array_view), intent(in) :: tracers, weight
    integer, intent(in), optional :: class_sizes(:), class_start(:)
    logical :: given(3)

    given = [is_given(tracers), is_given(weight), present(class_sizes) .or. present(class_start)]
    if (.not. any(given)) return
    call require(args, all(given) .and. (present(class_sizes) .neqv. present(class_start)), &
                 "pass tracers, weight and one of class_sizes and class_start together")
    if (.not. ready(args)) return
    if (present(class_sizes)) then
      call pass_classes(args, step%tracer_fields, to_int32(class_sizes), tracers%extents(4), &
                        "class_sizes must be 0 or more, and add up to the number of tracers")
    else
      call require(args, size(class_start) > 0 .and. minval(class_start) == 1, &
                   "class_start must count the tracers from 1")
      if (.not. ready(args)) return
      call pass_classes(args, step%tracer_fields, &
                        to_int32(class_start(2:) - class_start(:size(class_start) - 1)), &
                        tracers%extents(4), "class_start must rise to one past the last tracer")
    end if
    step%tracers = c_loc(step%tracer_fields)
    call pass_result(args, "tracers", tracers, [args%cells, tracers%extents(4)], &
                     step%tracer_fields%values)
    call pass_input(args, "weight", weight, [args%species, int(step%tracer_fields%classes)], &
                    step%tracer_fields%weight)
  end subroutine pass_tracers

  subroutine pass_classes(args, fields, sizes, tracer_count, complaint)
    type(c_call), intent(inout) :: args
    type(c_tracers), intent(inout) :: fields
    integer(c_int32_t), intent(in) :: sizes(:)
    integer, intent(in) :: tracer_count
    character(*), intent(in) :: complaint
    integer(c_int32_t), pointer :: starts(:)
    integer :: n

    call require(args, all(sizes >= 0) .and. sum(int(sizes, c_intptr_t)) == tracer_count, complaint)
    call new_words(args, size(sizes, kind=c_intptr_t) + 1, starts, fields%class_start)
    if (.not. ready(args)) return
    fields%size = size(transfer(fields, as_bytes))
    fields%classes = to_int32(size(sizes))
    starts(1) = 0
    do n = 1, size(sizes)
      starts(n + 1) = starts(n) + sizes(n)
    end do
  end subroutine pass_classes
end module hadvppm_step_arguments
