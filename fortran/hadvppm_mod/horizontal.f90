!> Horizontal advection. Without dt, u, v and depth, a step uses the prepared flow.
module hadvppm_horizontal
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int32_t, c_null_ptr, c_ptr
  use hadvppm_raw, only: c_line, c_prepare, c_prepare_device, c_start, c_step_device, &
    c_step_with_tracers, c_wait
  use hadvppm_views, only: view_of
  use hadvppm_arguments, only: begin_call, c_call, copy_everything, copy_nothing, copy_sections, &
    end_call, pass_result, ready, require_shape, to_int32
  use hadvppm_solvers, only: begin_call_on, hadvppm_solver, keep_copies
  use hadvppm_step_arguments, only: pass_boundary_mass, pass_flow, pass_species, pass_tracers, &
    step_arguments
  implicit none
  private
  public :: hadvppm_step, hadvppm_start, hadvppm_wait, hadvppm_step_device, hadvppm_prepare, &
    hadvppm_prepare_device, hadvppm_line

  interface hadvppm_step
    module procedure step_species, step_one_species
  end interface hadvppm_step

contains

  !> tracers is (nx, ny, nz, sum(class_sizes)), and weight is (species, classes).
  subroutine step_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg, &
                          order, tracers, class_sizes, weight)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    real(c_float), intent(inout), target, optional :: tracers(:, :, :, :)
    integer, intent(in), optional :: class_sizes(:)
    real(c_float), intent(in), target, optional :: weight(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step

    call begin_call_on(solver, args)
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
    call pass_species(args, conc, step%conc, step%species)
    if (present(boundary_mass)) call pass_boundary_mass(args, step, boundary_mass)
    call pass_tracers(args, step, tracers, class_sizes, weight)
    call take_step(args, step)
    call end_call(args, stat, errmsg)
  end subroutine step_species

  subroutine step_one_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, &
                              errmsg, order, tracers, class_sizes, weight)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :)
    real(c_float), intent(in), optional :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :), depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :)
    real(c_float), intent(inout), target, optional :: tracers(:, :, :, :)
    integer, intent(in), optional :: class_sizes(:)
    real(c_float), intent(in), target, optional :: weight(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step

    call begin_call_on(solver, args)
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
    call pass_result(args, "conc", view_of(conc), args%cells, step%conc)
    step%species = 1
    if (present(boundary_mass)) then
      call pass_result(args, "boundary_mass", view_of(boundary_mass), [2, 4], step%mass)
    end if
    call pass_tracers(args, step, tracers, class_sizes, weight)
    call take_step(args, step)
    call end_call(args, stat, errmsg)
  end subroutine step_one_species

  subroutine take_step(args, step)
    type(c_call), intent(inout) :: args
    type(step_arguments), intent(in), target :: step

    if (.not. ready(args)) return
    args%status = c_step_with_tracers(args%solver, step%flow, step%conc, step%species, step%mass, &
                                      step%tracers)
  end subroutine take_step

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
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
    call pass_species(args, conc, step%conc, step%species)
    if (present(boundary_mass)) call pass_boundary_mass(args, step, boundary_mass)
    if (ready(args)) then
      args%status = c_start(args%solver, step%flow, step%conc, step%species, step%mass)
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
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
    call pass_species(args, conc, step%conc, step%species)
    args%copying = copy_sections
    if (present(boundary_mass)) call pass_boundary_mass(args, step, boundary_mass)
    if (ready(args)) then
      args%status = c_step_device(args%solver, step%flow, step%conc, step%species, step%mass, &
                                  stream_or_default(stream))
    end if
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_step_device

  !> Keeps a copy of the flow, because the caller's arrays may be temporaries.
  subroutine hadvppm_prepare(solver, dt, u, v, depth, substeps, substeps_used, stat, errmsg, order)
    type(hadvppm_solver), intent(inout) :: solver
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :)
    real(c_float), intent(in), target :: depth(:, :, :)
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
  end subroutine hadvppm_prepare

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
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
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
