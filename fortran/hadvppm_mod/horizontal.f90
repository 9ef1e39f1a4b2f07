!> Horizontal advection. Without dt, u, v and depth, a step uses the prepared flow.
module hadvppm_horizontal
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int32_t, c_null_ptr, c_ptr
  use hadvppm_raw, only: c_in_device_memory, c_line, c_prepare, c_prepare_device, c_start, c_step, &
    c_step_device, c_step_with_tracers, c_wait
  use hadvppm_views, only: array_view, first_value, is_given, no_array, view_2d, view_3d, &
    view_4d, view_5d, mass_view_2d, mass_view_3d
  use hadvppm_arguments, only: begin_call, c_call, copy_everything, copy_nothing, copy_sections, &
    end_call, pass_result, pass_species, ready, require, require_shape, to_int32
  use hadvppm_solvers, only: begin_call_on, hadvppm_solver, keep_copies
  use hadvppm_step_arguments, only: pass_boundary_mass, pass_flow, pass_tracers, step_arguments
  implicit none
  private
  public :: hadvppm_step, hadvppm_start, hadvppm_wait, hadvppm_step_device, hadvppm_prepare, &
    hadvppm_prepare_device, hadvppm_line

  interface hadvppm_step
    module procedure step_species, step_one_species, step_one_layer
  end interface hadvppm_step

  interface hadvppm_prepare
    module procedure prepare_layers, prepare_one_layer
  end interface hadvppm_prepare

contains

  !> tracers is (nx, ny, nz, tracers); weight is (species, classes); and sensitivities is
  !> (nx, ny, nz, count, species).
  subroutine step_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg, &
                          order, tracers, class_sizes, weight, class_start, sensitivities)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order, class_sizes(:), class_start(:)
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    real(c_float), intent(inout), target, optional :: tracers(:, :, :, :), &
      sensitivities(:, :, :, :, :)
    real(c_float), intent(in), target, optional :: weight(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call take_step(solver, view_4d(conc), dt, view_3d(u), view_3d(v), view_3d(depth), substeps, &
                   order, mass_view_3d(boundary_mass), view_4d(tracers), view_2d(weight), &
                   view_5d(sensitivities), stat, errmsg, class_sizes, class_start)
  end subroutine step_species

  subroutine step_one_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, &
                              errmsg, order, tracers, class_sizes, weight, class_start, &
                              sensitivities)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order, class_sizes(:), class_start(:)
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :)
    real(c_float), intent(inout), target, optional :: tracers(:, :, :, :), &
      sensitivities(:, :, :, :)
    real(c_float), intent(in), target, optional :: weight(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call take_step(solver, view_3d(conc), dt, view_3d(u), view_3d(v), view_3d(depth), substeps, &
                   order, mass_view_2d(boundary_mass), view_4d(tracers), view_2d(weight), &
                   view_4d(sensitivities), stat, errmsg, class_sizes, class_start)
  end subroutine step_one_species

  subroutine step_one_layer(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg, &
                            order)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :), v(:, :), depth(:, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call take_step(solver, view_2d(conc), dt, view_2d(u), view_2d(v), view_2d(depth), substeps, &
                   order, mass_view_2d(boundary_mass), no_array, no_array, no_array, stat, errmsg)
  end subroutine step_one_layer

  subroutine take_step(solver, conc, dt, u, v, depth, substeps, order, boundary_mass, tracers, &
                       weight, sensitivities, stat, errmsg, class_sizes, class_start)
    type(hadvppm_solver), intent(in) :: solver
    type(array_view), intent(in) :: conc, u, v, depth, boundary_mass, tracers, weight, sensitivities
    real(c_float), intent(in), optional :: dt
    integer, intent(in), optional :: substeps(:), order, class_sizes(:), class_start(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step
    type(c_ptr) :: sensitivity_values

    call begin_call_on(solver, args)
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
    call pass_result(args, "sensitivities", sensitivities, &
                     [args%cells, sensitivities%extents(4), conc%extents(4)], sensitivity_values)
    if (is_given(sensitivities)) then
      ! They are more planes in a second step. That may be refused, so the first works on copies.
      args%copying = copy_everything
      call require(args, .not. any_on_device([conc, boundary_mass, tracers, weight]), &
                   "with sensitivities, this call needs every array in host memory")
    end if
    call pass_species(args, "conc", conc)
    call pass_boundary_mass(args, step, boundary_mass)
    call pass_tracers(args, step, tracers, weight, class_sizes, class_start)
    if (ready(args)) then
      args%status = c_step_with_tracers(args%solver, step%flow, args%fields, &
                                        to_int32(args%species), step%mass, step%tracers)
    end if
    if (ready(args) .and. is_given(sensitivities)) then
      args%status = c_step(args%solver, step%flow, sensitivity_values, &
                           to_int32(sensitivities%extents(4)*args%species), c_null_ptr)
    end if
    call end_call(args, stat, errmsg)
  end subroutine take_step

  logical function any_on_device(arrays)
    type(array_view), intent(in) :: arrays(:)
    integer :: n

    any_on_device = .false.
    do n = 1, size(arrays)
      if (c_in_device_memory(first_value(arrays(n))) /= 0) any_on_device = .true.
    end do
  end function any_on_device

  !> The arrays are borrowed until hadvppm_wait. Give them the target and asynchronous attributes.
  subroutine hadvppm_start(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg, &
                           order)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target, asynchronous :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, asynchronous, optional :: boundary_mass(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step

    call begin_call_on(solver, args)
    args%copying = copy_nothing
    call pass_flow(args, step, dt, view_3d(u), view_3d(v), view_3d(depth), substeps, order)
    call pass_species(args, "conc", view_4d(conc))
    ! With ifx, passing on an absent asynchronous array crashes.
    if (present(boundary_mass)) call pass_boundary_mass(args, step, mass_view_3d(boundary_mass))
    if (ready(args)) then
      args%status = c_start(args%solver, step%flow, args%fields, to_int32(args%species), step%mass)
    end if
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_start

  subroutine hadvppm_wait(solver, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args

    call begin_call_on(solver, args)
    if (ready(args)) args%status = c_wait(args%solver)
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_wait

  type(c_ptr) function stream_or_default(stream)
    type(c_ptr), intent(in), optional :: stream

    stream_or_default = c_null_ptr
    if (present(stream)) stream_or_default = stream
  end function stream_or_default

  !> conc, u, v and depth are on the device; substeps and boundary_mass are on the host.
  subroutine hadvppm_step_device(solver, conc, dt, u, v, depth, substeps, boundary_mass, stream, &
                                 stat, errmsg, order)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step

    call begin_call_on(solver, args)
    args%copying = copy_nothing
    call pass_flow(args, step, dt, view_3d(u), view_3d(v), view_3d(depth), substeps, order)
    call pass_species(args, "conc", view_4d(conc))
    args%copying = copy_sections
    call pass_boundary_mass(args, step, mass_view_3d(boundary_mass))
    if (ready(args)) then
      args%status = c_step_device(args%solver, step%flow, args%fields, to_int32(args%species), &
                                  step%mass, stream_or_default(stream))
    end if
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_step_device

  subroutine prepare_layers(solver, dt, u, v, depth, substeps, substeps_used, stat, errmsg, order)
    type(hadvppm_solver), intent(inout) :: solver
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :)
    real(c_float), intent(in), target :: depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    integer, intent(inout), optional :: substeps_used(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call prepare_copy(solver, dt, view_3d(u), view_3d(v), view_3d(depth), substeps, substeps_used, &
                      stat, errmsg, order)
  end subroutine prepare_layers

  subroutine prepare_one_layer(solver, dt, u, v, depth, substeps, substeps_used, stat, errmsg, &
                               order)
    type(hadvppm_solver), intent(inout) :: solver
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, optional :: u(:, :), v(:, :)
    real(c_float), intent(in), target :: depth(:, :)
    integer, intent(in), optional :: substeps(:), order
    integer, intent(inout), optional :: substeps_used(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call prepare_copy(solver, dt, view_2d(u), view_2d(v), view_2d(depth), substeps, substeps_used, &
                      stat, errmsg, order)
  end subroutine prepare_one_layer

  !> Keeps a copy of the flow, because the caller's arrays may be temporaries.
  subroutine prepare_copy(solver, dt, u, v, depth, substeps, substeps_used, stat, errmsg, order)
    type(hadvppm_solver), intent(inout) :: solver
    real(c_float), intent(in) :: dt
    type(array_view), intent(in) :: u, v, depth
    integer, intent(in), optional :: substeps(:), order
    integer, intent(inout), optional :: substeps_used(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step

    call begin_call_on(solver, args)
    args%copying = copy_everything
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
    call prepare(args, step, substeps_used)
    if (ready(args)) call keep_copies(solver, args)
    call end_call(args, stat, errmsg)
  end subroutine prepare_copy

  !> The device arrays must stay unchanged while the flow is in use.
  subroutine hadvppm_prepare_device(solver, dt, u, v, depth, substeps, substeps_used, stream, &
                                    stat, errmsg, order)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :)
    real(c_float), intent(in), target :: depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    integer, intent(inout), optional :: substeps_used(:)
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step

    call begin_call_on(solver, args)
    args%copying = copy_nothing
    call pass_flow(args, step, dt, view_3d(u), view_3d(v), view_3d(depth), substeps, order)
    call prepare(args, step, substeps_used, stream_or_default(stream))
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_prepare_device

  !> With a stream, the flow is on the device.
  subroutine prepare(args, step, substeps_used, stream)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(in) :: step
    integer, intent(inout), optional :: substeps_used(:)
    type(c_ptr), intent(in), optional :: stream
    integer(c_int32_t) :: used(args%cells(3))

    if (present(substeps_used)) then
      call require_shape(args, "substeps_used", shape(substeps_used), shape(used))
    end if
    if (.not. ready(args)) return
    if (present(stream)) then
      args%status = c_prepare_device(args%solver, step%fields, used, stream)
    else
      args%status = c_prepare(args%solver, step%fields, used)
    end if
    if (ready(args) .and. present(substeps_used)) substeps_used = used
  end subroutine prepare

  !> conc and inv_area hold n values; wind, face_area and flux hold n - 1.
  subroutine hadvppm_line(dt, cell_size, conc, wind, inv_area, face_area, flux, stat, errmsg)
    real(c_float), intent(in) :: dt, cell_size, wind(:), inv_area(:), face_area(:)
    real(c_float), intent(inout) :: conc(:), flux(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args

    call begin_call(args)
    call require_shape(args, "wind", shape(wind), shape(conc) - 1)
    call require_shape(args, "inv_area", shape(inv_area), shape(conc))
    call require_shape(args, "face_area", shape(face_area), shape(conc) - 1)
    call require_shape(args, "flux", shape(flux), shape(conc) - 1)
    if (ready(args)) then
      args%status = c_line(to_int32(size(conc)), dt, cell_size, conc, wind, inv_area, face_area, &
                           flux)
    end if
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_line
end module hadvppm_horizontal
