!> What the three stages of transport share: a solver, arrays that change in place, and captures.
!>
!> After begin_transport, a stage declares its outputs, calls prepare_call, calls the library, and
!> gives the status to commit_result. If any of them says no, CAMx's own code runs, and ends with
!> finish_transport.
module hadvppm_camx_transport
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_loc, c_ptr
  use hadvppm_raw, only: as_bytes, c_backend, c_device_name, c_flushes_subnormals, c_last_error, &
    c_last_timings, c_step_file, from_c, hadvppm_device_error, hadvppm_no_backend, &
    hadvppm_not_positive, hadvppm_ok, hadvppm_order_xy, hadvppm_timings
  use hadvppm_camx_arguments, only: advected, cells, given => hadvppm_call, past_radicals
  use hadvppm_camx_compare, only: really_different, tolerance
  use hadvppm_camx_dispatch, only: allowed, begin_stage, checking, end_camx_call, &
    end_checked_call, end_library_call, judge_call, note_backend, refuse, stage, step, which_step
  use hadvppm_camx_grids, only: grid_numbered, grid_state, open_solver
  use hadvppm_camx_log, only: log_progress, seconds, stop_run, text_of
  use hadvppm_camx_outputs, only: add_mass_to_fluxes, compare_outputs, copy_outputs, &
    declare_output, forget_outputs, swap_with_copies
  use hadvppm_camx_records, only: capture, capturing, forget_inputs, keep_inputs
  implicit none
  private
  public :: grid, solver, conc, sensitivities, begin_transport, prepare_call, add_timings, &
    commit_result, finish_transport

  ! These describe the call under way. The arrays begin after the radicals.
  type(grid_state), pointer, save :: grid => null()
  type(c_ptr), save :: solver, conc, sensitivities
  logical, save :: not_positive
  real(c_double), save :: began, library_began, camx_began
  type(hadvppm_timings), save :: timings

contains

  !> Says whether the library is to work on this call.
  logical function begin_transport(name, tolerance_of_close) result(for_library)
    character(*), intent(in) :: name
    type(tolerance), intent(in) :: tolerance_of_close

    grid => grid_numbered(given%grid)
    if (advected() < 1) given%fallback_reason = "no species is transported"
    if (any(grid%cells /= [given%nx, given%ny, given%nz])) then
      given%fallback_reason = "xyadvec has another grid"
    end if
    for_library = begin_stage(name, tolerance_of_close)
    if (.not. for_library) return
    began = seconds()
    timings = hadvppm_timings()
    conc = past_radicals(given%conc, cells())
    call declare_output("conc", conc, given%nz, advected())
    if (given%parameters < 1) return
    sensitivities = past_radicals(given%sensitivities, cells()*given%parameters)
    call declare_output("sensitivities", sensitivities, given%nz, advected()*given%parameters)
  end function begin_transport

  !> Adds what all stages' step files hold to the stage's own inputs.
  type(c_step_file) function whole_step(own) result(file)
    type(c_step_file), intent(in) :: own

    file = own
    file%size = size(transfer(file, as_bytes))
    file%nx = given%nx
    file%ny = given%ny
    file%nz = given%nz
    file%species = advected()
    file%halo = grid%halo
    file%camx_rules = 1
    file%order = hadvppm_order_xy
    file%mass_map_power = grid%mass_map_power
    file%flush_to_zero = c_flushes_subnormals()
    file%dt = given%dt
    file%dy = grid%dy
    file%dx = c_loc(grid%dx)
    file%map_scale = c_loc(grid%map_scale)
    file%depth = given%depth
    file%conc = conc
  end function whole_step

  !> Says whether the library can now be called. Its time leaves out what only a check, a capture
  !> or a first call needs.
  logical function prepare_call(for_capture) result(ready)
    type(c_step_file), intent(in) :: for_capture
    real(c_double) :: so_far
    integer(c_int) :: status

    so_far = seconds() - began
    if (capturing .and. (checking .or. step == 1)) call keep_inputs(whole_step(for_capture))
    status = open_solver(grid, given%wide_tallies, solver)
    ready = status == hadvppm_ok
    if (.not. ready) call refuse_or_stop(status)
    if (ready .and. checking) then
      ready = copy_outputs()
      if (.not. ready) call refuse("there is no memory for the copies that a check needs")
    end if
    library_began = seconds() - so_far
  end function prepare_call

  subroutine refuse_or_stop(status)
    integer(c_int), intent(in) :: status

    if (status == hadvppm_no_backend .or. status == hadvppm_device_error) then
      call stop_run(from_c(c_last_error()))
    end if
    call refuse(from_c(c_last_error()))
  end subroutine refuse_or_stop

  !> A stage that calls the library more than once calls this after each call but the last.
  subroutine add_timings()
    type(hadvppm_timings) :: t
    character(size(t%backend)) :: backend

    t%size = size(transfer(t, as_bytes))
    if (c_last_timings(solver, t) /= hadvppm_ok) return
    timings%upload = timings%upload + t%upload
    timings%kernels = timings%kernels + t%kernels
    timings%download = timings%download + t%download
    timings%staging = timings%staging + t%staging
    timings%bytes_uploaded = timings%bytes_uploaded + t%bytes_uploaded
    timings%bytes_downloaded = timings%bytes_downloaded + t%bytes_downloaded
    backend = transfer(t%backend, backend)
    backend(index(backend, achar(0)):) = ""
    ! A solver names only its own device. What it cannot do there, it does on the CPU.
    if (backend == from_c(c_backend(solver))) then
      call note_backend(backend, from_c(c_device_name(solver)))
    else
      call note_backend(backend, "CPU")
    end if
  end subroutine add_timings

  !> Says whether the library's result stands, so that CAMx's own code is to be skipped.
  logical function commit_result(status) result(stands)
    integer(c_int), intent(in) :: status

    stands = .false.
    not_positive = status == hadvppm_not_positive
    if (not_positive .and. .not. checking) call stop_as_camx_would()
    if (status /= hadvppm_ok .and. .not. not_positive) then
      call refuse_or_stop(status)
      return
    end if
    call add_timings()
    timings%wall = seconds() - library_began
    if (checking) then
      call swap_with_copies()
      if (not_positive) call capture_step(with_results=.false.)
      camx_began = seconds()
      return
    end if
    stands = .true.
    call add_mass_to_fluxes()
    call log_progress(given%progress)
    if (given%more_progress /= "") call log_progress(given%more_progress)
    call capture_step(with_results=.false.)
    call forget_outputs()
    call end_library_call(timings)
  end function commit_result

  subroutine stop_as_camx_would()
    character(600) :: cause

    cause = from_c(c_last_error())
    call capture_step(with_results=.false.)
    call stop_run(trim(which_step())//" Negative concentration when doing advection in "// &
                  "z-direction: "//trim(cause)//". The library's species 0 is CAMx's number "// &
                  text_of(given%radicals + 1))
  end subroutine stop_as_camx_would

  subroutine capture_step(with_results)
    logical, intent(in) :: with_results

    call capture(trim(stage%name), grid%number, step, with_results)
    call forget_inputs()
  end subroutine capture_step

  subroutine check_against_camx()
    character(800) :: findings
    real(c_double) :: camx_seconds, largest_gap
    integer :: outcome
    logical :: passed

    camx_seconds = seconds() - camx_began
    if (not_positive) then
      outcome = really_different
      largest_gap = 0
      findings = " only the library found a value that is not positive;"
    else
      call compare_outputs(allowed, outcome, largest_gap, findings)
    end if
    passed = judge_call(timings, camx_seconds, outcome, largest_gap, findings)
    if (step == 1 .or. .not. passed) call capture_step(with_results=.true.)
  end subroutine check_against_camx

  !> CAMx's own code has run to the end of the routine. besides is as for end_camx_call.
  subroutine finish_transport(besides)
    character(*), intent(in) :: besides

    if (checking) call check_against_camx()
    if (step == 1) call capture_step(with_results=.false.)
    call forget_inputs()
    call forget_outputs()
    if (checking) then
      call end_checked_call()
    else
      call end_camx_call(besides)
    end if
  end subroutine finish_transport
end module hadvppm_camx_transport
