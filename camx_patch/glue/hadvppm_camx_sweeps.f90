!> The stage xyadvec: horizontal advection, with sensitivities or apportionment tracers.
module hadvppm_camx_sweeps
  use, intrinsic :: iso_c_binding, only: c_double, c_f_pointer, c_float, c_int, c_int32_t, c_loc, &
    c_null_ptr
  use hadvppm_raw, only: as_bytes, c_flow, c_last_error, c_step, c_step_file, &
    c_step_with_tracers, c_tracers, from_c, hadvppm_ok
  use hadvppm_camx_arguments, only: advected, cells, given => hadvppm_call
  use hadvppm_camx_compare, only: tolerance
  use hadvppm_camx_dispatch, only: series, stage
  use hadvppm_camx_grids, only: grid_numbered, pin_once, remember_geometry
  use hadvppm_camx_lines, only: begin_sweeps, end_sweeps, keep_sweeps
  use hadvppm_camx_log, only: stop_run
  use hadvppm_camx_outputs, only: declare_output, declare_tallies, mass_address
  use hadvppm_camx_transport, only: add_timings, begin_transport, commit_result, conc, &
    finish_transport, grid, prepare_call, sensitivities, solver
  implicit none
  private
  public :: hadvppm_camx_xyadvec, hadvppm_camx_finish_xyadvec

  type(tolerance), parameter :: allowed = tolerance(3e-6_c_double, 0.0_c_double)
  !> These columns of fluxes hold the mass in and out, at the west, east, south and north.
  integer, parameter :: boundary_columns(8) = [7, -8, 5, -6, 3, -4, 1, -2]

contains

  !> Says whether it has done the sweeps. Even an xyadvec that stays with CAMx calls this, because
  !> the other stages of transport need its grid.
  logical function hadvppm_camx_xyadvec() result(done)
    logical :: for_library

    given%progress = "  x advection ......"
    given%more_progress = "  y advection ......"
    if (given%classes > 0) call check_classes()
    grid => grid_numbered(given%grid)
    call remember_geometry(grid)
    for_library = begin_transport("xyadvec", allowed)
    grid%gpu_could_help = for_library .and. given%classes == 0
    call begin_sweeps(series)
    done = .false.
    if (for_library) done = advect()
    if (.not. for_library) call keep_sweeps(series%fallbacks - 1)
  end function hadvppm_camx_xyadvec

  !> xyadvec ends with this, whoever did the sweeps.
  subroutine hadvppm_camx_finish_xyadvec()
    character(6) :: besides

    besides = end_sweeps()
    if (associated(stage)) call finish_transport(besides)
  end subroutine hadvppm_camx_finish_xyadvec

  logical function advect() result(done)
    type(c_flow), target :: flow

    done = .false.
    if (given%classes > 0) then
      call declare_output("tracers", given%tracers, given%nz, given%tracer_count)
    end if
    call declare_tallies(boundary_columns)
    flow = c_flow(dt=given%dt, substeps=given%substeps, u=given%u, v=given%v, depth=given%depth)
    flow%size = size(transfer(flow, as_bytes))
    if (.not. prepare_call(c_step_file(substeps=flow%substeps, u=flow%u, v=flow%v))) return
    call pin_once(grid, "windu", flow%u, cells())
    call pin_once(grid, "windv", flow%v, cells())
    call pin_once(grid, "depth", flow%depth, cells())
    call pin_once(grid, "conc", conc, cells()*advected())
    if (given%classes > 0) then
      done = commit_result(step_with_tracers(flow))
    else if (given%parameters > 0) then
      done = commit_result(step_with_sensitivities(flow))
    else
      done = commit_result(c_step(solver, c_loc(flow), conc, advected(), mass_address()))
    end if
  end function advect

  !> The library's classes are runs of tracers, one after another.
  subroutine check_classes()
    integer(c_int32_t), pointer :: first(:), last(:)

    call c_f_pointer(given%first_tracer, first, [given%classes])
    call c_f_pointer(given%last_tracer, last, [given%classes])
    given%tracer_count = last(given%classes)
    if (first(1) /= 1 .or. any(first(2:) /= last(:given%classes - 1) + 1)) then
      given%fallback_reason = "the classes of tracers are out of order"
    end if
  end subroutine check_classes

  integer(c_int) function step_with_tracers(flow) result(status)
    type(c_flow), intent(in), target :: flow
    integer(c_int32_t), target :: class_start(0:given%classes)
    real(c_float), target :: weight(given%radicals + 1:given%species, given%classes)
    integer(c_int32_t), pointer :: last(:)
    real(c_float), pointer :: camx_weight(:, :)
    type(c_tracers), target :: tracers

    call c_f_pointer(given%last_tracer, last, [given%classes])
    call c_f_pointer(given%weights, camx_weight, [given%weighted_species, given%classes])
    class_start(0) = 0
    class_start(1:) = last
    weight(:, :) = camx_weight(given%radicals + 1:given%species, :)
    tracers = c_tracers(values=given%tracers, classes=given%classes, &
                        class_start=c_loc(class_start), weight=c_loc(weight))
    tracers%size = size(transfer(tracers, as_bytes))
    status = c_step_with_tracers(solver, c_loc(flow), conc, advected(), mass_address(), &
                                 c_loc(tracers))
  end function step_with_tracers

  !> They go first, as the larger step: once they have moved, CAMx can no longer take over.
  integer(c_int) function step_with_sensitivities(flow) result(status)
    type(c_flow), intent(in), target :: flow

    call pin_once(grid, "ptconc", sensitivities, cells()*advected()*given%parameters)
    status = c_step(solver, c_loc(flow), sensitivities, advected()*given%parameters, c_null_ptr)
    if (status /= hadvppm_ok) return
    call add_timings()
    status = c_step(solver, c_loc(flow), conc, advected(), mass_address())
    if (status /= hadvppm_ok) call stop_run(from_c(c_last_error()))
  end function step_with_sensitivities
end module hadvppm_camx_sweeps
