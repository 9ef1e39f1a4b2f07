!> What C is given for a horizontal step, with or without MPI.
module hadvppm_step_arguments
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int32_t, c_intptr_t, c_loc, &
    c_null_ptr, c_ptr
  use hadvppm_raw, only: as_bytes, c_flow, c_tracers, hadvppm_order_x, hadvppm_order_y
  use hadvppm_views, only: array_view, view_of, without_first
  use hadvppm_arguments, only: c_call, new_words, pass_input, pass_integers, pass_result, ready, &
    require, to_int32
  implicit none
  private
  public :: step_arguments, pass_flow, pass_species, pass_boundary_mass, pass_tracers

  type :: step_arguments
    type(c_flow) :: fields
    type(c_ptr) :: flow = c_null_ptr ! points at the fields, unless the prepared flow is meant
    type(c_tracers) :: tracer_fields
    type(c_ptr) :: conc = c_null_ptr, mass = c_null_ptr, tracers = c_null_ptr
    integer(c_int32_t) :: species = 0
  end type step_arguments

contains

  !> This comes first, because it clears the step.
  subroutine pass_flow(args, step, dt, u, v, depth, substeps, order)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(out), target :: step
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    logical :: sweeps(2)

    if (.not. any([present(dt), present(u), present(v), present(depth), present(substeps), &
                   present(order)])) return
    if (present(order)) step%fields%order = to_int32(order)
    sweeps = step%fields%order /= [hadvppm_order_y, hadvppm_order_x]
    call require(args, present(dt) .and. present(depth) .and. &
                 all([present(u), present(v)] .or. .not. sweeps), &
                 "pass dt, depth and the wind of each swept direction together, or no part of "// &
                 "a flow for the prepared one")
    if (.not. ready(args)) return
    step%flow = c_loc(step%fields)
    step%fields%size = size(transfer(step%fields, as_bytes))
    step%fields%dt = dt
    if (sweeps(1)) call pass_wind(args, "u", view_of(u), 1, step%fields%u)
    if (sweeps(2)) call pass_wind(args, "v", view_of(v), 2, step%fields%v)
    call pass_input(args, "depth", view_of(depth), args%cells, step%fields%depth)
    if (present(substeps)) then
      call pass_integers(args, "substeps", substeps, args%cells(3), step%fields%substeps)
    end if
  end subroutine pass_flow

  !> A staggered wind has the first cell's low face too. MCIP pads both winds to one shape.
  subroutine pass_wind(args, name, wind, axis, address)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: name
    type(array_view), intent(in) :: wind
    integer, intent(in) :: axis
    type(c_ptr), intent(out) :: address
    integer :: extra(3)

    extra = wind%extents(:3) - args%cells
    if (extra(axis) == 1 .and. all(extra >= 0 .and. extra <= [1, 1, 0])) then
      call pass_input(args, name, without_first(wind, axis, args%cells), args%cells, address)
    else
      call pass_input(args, name, wind, args%cells, address)
    end if
  end subroutine pass_wind

  subroutine pass_species(args, conc, address, species)
    type(c_call), intent(inout) :: args
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    type(c_ptr), intent(out) :: address
    integer(c_int32_t), intent(out) :: species

    species = to_int32(size(conc, 4))
    call pass_result(args, "conc", view_of(conc), [args%cells, size(conc, 4)], address)
  end subroutine pass_species

  subroutine pass_boundary_mass(args, step, boundary_mass)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(inout) :: step
    real(c_double), intent(inout), target :: boundary_mass(:, :, :)

    call pass_result(args, "boundary_mass", view_of(boundary_mass), [2, 4, int(step%species)], &
                     step%mass)
  end subroutine pass_boundary_mass

  !> Each class takes the next class_sizes(class) of the tracers.
  subroutine pass_tracers(args, step, tracers, class_sizes, weight)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(inout), target :: step
    real(c_float), intent(inout), target, optional :: tracers(:, :, :, :)
    integer, intent(in), optional :: class_sizes(:)
    real(c_float), intent(in), target, optional :: weight(:, :)
    integer(c_int32_t), pointer :: starts(:)
    logical :: given(3)
    integer :: n

    given = [present(tracers), present(class_sizes), present(weight)]
    if (.not. any(given)) return
    call require(args, all(given), "pass tracers, class_sizes and weight together")
    if (.not. ready(args)) return
    call require(args, all(class_sizes >= 0) .and. &
                 sum(int(to_int32(class_sizes), c_intptr_t)) == size(tracers, 4), &
                 "class_sizes must be 0 or more, and add up to the number of tracers")
    call new_words(args, size(class_sizes, kind=c_intptr_t) + 1, starts, &
                   step%tracer_fields%class_start)
    if (.not. ready(args)) return
    starts(1) = 0
    do n = 1, size(class_sizes)
      starts(n + 1) = starts(n) + to_int32(class_sizes(n))
    end do
    step%tracers = c_loc(step%tracer_fields)
    step%tracer_fields%size = size(transfer(step%tracer_fields, as_bytes))
    step%tracer_fields%classes = to_int32(size(class_sizes))
    call pass_result(args, "tracers", view_of(tracers), [args%cells, size(tracers, 4)], &
                     step%tracer_fields%values)
    call pass_input(args, "weight", view_of(weight), [int(step%species), size(class_sizes)], &
                    step%tracer_fields%weight)
  end subroutine pass_tracers
end module hadvppm_step_arguments
