!> The stage xyadvec: horizontal advection, with sensitivities or apportionment tracers.
module hadvppm_camx_sweeps
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_float, c_int, c_int32_t, c_loc, c_null_ptr
  use hadvppm_raw, only: as_bytes, c_flow, c_last_error, c_step, c_step_with_tracers, c_tracers, &
    from_c, hadvppm_ok
  use hadvppm_camx_call, only: advected, cells, given => hadvppm_call
  use hadvppm_camx_check, only: mass_address, tallies, writes
  use hadvppm_camx_grids, only: pin_once
  use hadvppm_camx_log, only: stop_run
  use hadvppm_camx_offer, only: add_timings, grid, offered, ready, sensitivities, settled, step
  use hadvppm_camx_verdicts, only: xyadvec
  implicit none
  private
  public :: hadvppm_camx_xyadvec

  !> In and out, at the west, east, south and north.
  integer, parameter :: boundary_columns(8) = [7, -8, 5, -6, 3, -4, 1, -2]

contains

  !> Says whether it has done the sweeps.
  logical function hadvppm_camx_xyadvec() result(done)
    type(c_flow), target :: flow

    done = .false.
    given%progress = "  x advection ......"
    given%more_progress = "  y advection ......"
    if (given%classes > 0) call check_classes()
    if (.not. offered(xyadvec)) return
    step%substeps = given%substeps
    step%u = given%u
    step%v = given%v
    if (given%classes > 0) call writes("tracers", given%tracers, given%nz, given%tracer_count)
    call tallies(boundary_columns)
    if (.not. ready()) return
    call pin_once(grid, "windu", step%u, cells())
    call pin_once(grid, "windv", step%v, cells())
    call pin_once(grid, "depth", step%depth, cells())
    call pin_once(grid, "conc", step%conc, cells()*advected())
    flow = c_flow(dt=step%dt, substeps=step%substeps, u=step%u, v=step%v, depth=step%depth)
    flow%size = size(transfer(flow, as_bytes))
    if (given%classes > 0) then
      done = settled(step_with_tracers(flow))
    else if (given%parameters > 0) then
      done = settled(step_with_sensitivities(flow))
    else
      done = settled(c_step(grid%solver, c_loc(flow), step%conc, advected(), mass_address()))
    end if
  end function hadvppm_camx_xyadvec

  !> The library's classes are runs of tracers, one after another.
  subroutine check_classes()
    integer(c_int32_t), pointer :: first(:), last(:)

    call c_f_pointer(given%first_tracer, first, [given%classes])
    call c_f_pointer(given%last_tracer, last, [given%classes])
    given%tracer_count = last(given%classes)
    if (first(1) /= 1 .or. any(first(2:) /= last(:given%classes - 1) + 1)) then
      given%left = "the classes of tracers are out of order"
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
    status = c_step_with_tracers(grid%solver, c_loc(flow), step%conc, advected(), mass_address(), &
                                 c_loc(tracers))
  end function step_with_tracers

  !> They go first, as the larger step: once they have moved, CAMx can no longer take over.
  integer(c_int) function step_with_sensitivities(flow) result(status)
    type(c_flow), intent(in), target :: flow

    call pin_once(grid, "ptconc", sensitivities, cells()*advected()*given%parameters)
    status = c_step(grid%solver, c_loc(flow), sensitivities, advected()*given%parameters, &
                    c_null_ptr)
    if (status /= hadvppm_ok) return
    call add_timings()
    status = c_step(grid%solver, c_loc(flow), step%conc, advected(), mass_address())
    if (status /= hadvppm_ok) call stop_run(from_c(c_last_error()))
  end function step_with_sensitivities
end module hadvppm_camx_sweeps
