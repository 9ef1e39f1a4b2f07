!> The one way in which a stage is offered to the library, checked, timed, or left to CAMx.
!>
!> A stage asks whether it is `offered`, and says what it `writes` and `tallies`. If all is `ready`
!> it calls the library, and asks whether the call is `settled`. If any answer is no, CAMx's own
!> code runs, and ends with hadvppm_camx_finish.
module hadvppm_camx_offer
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_loc, c_ptr
  use hadvppm_raw, only: as_bytes, c_backend, c_device_name, c_flushes_subnormals, c_last_error, &
    c_last_timings, c_on_gpu, c_step_file, c_version, from_c, hadvppm_device_error, &
    hadvppm_no_backend, hadvppm_not_positive, hadvppm_ok, hadvppm_timings
  use hadvppm_camx_call, only: advected, cells, given => hadvppm_call, past_radicals
  use hadvppm_camx_check, only: add_mass_to_fluxes, compare_results, copied_inputs, &
    forget_results, swap_with_copies, writes
  use hadvppm_camx_compare, only: really_different
  use hadvppm_camx_grids, only: grid_numbered, grid_state, open_solver, remember_geometry
  use hadvppm_camx_lines, only: begin_sweeps, end_sweeps, keep_sweeps
  use hadvppm_camx_log, only: announce, log_progress, log_unit, rank, say, seconds, stop_run, &
    text_of
  use hadvppm_camx_records, only: begin_records, capture, capturing, forget_inputs, keep_inputs, &
    record_timings
  use hadvppm_camx_summary, only: accounts, add_once, series, series_of
  use hadvppm_camx_verdicts, only: checks_needed, in_use, leave_all, needs_check, parts, passes, &
    read_modes, xyadvec
  implicit none
  private
  public :: grid, step, sensitivities, offered, refuse, ready, add_timings, settled, &
    hadvppm_camx_finish

  ! The call under way, of which there is none while stage is 0.
  integer, save :: stage = 0
  type(grid_state), pointer, save :: grid => null()
  type(series), pointer, save :: calls => null()
  !> The library's inputs. offered sets those that all stages have.
  type(c_step_file), save :: step
  type(c_ptr), save :: sensitivities
  logical, save :: checking, not_positive
  real(c_double), save :: began, library_began, camx_began
  type(hadvppm_timings), save :: timings
  character(40), save :: backend

  logical, save :: run_has_begun = .false., backend_logged = .false.

contains

  subroutine begin_run()
    character(*), parameter :: unset_stack = "zadvec reads unset stack for sensitivities, so "// &
      "results can change from run to run and with any patch; hadvppm-patch-camx gives the repair"

    run_has_begun = .true.
    log_unit = given%log_unit
    rank = given%rank
    call read_modes()
    call begin_records()
    if (.not. given%reads_unset_stack) return
    call leave_all(unset_stack)
    if (rank <= 1) call announce("WARNING: "//unset_stack)
  end subroutine begin_run

  function which_step() result(text)
    character(60) :: text

    text = trim(parts(stage)%name)//": grid "//text_of(grid%number)//" step "// &
           text_of(grid%steps(stage))//":"
  end function which_step

  subroutine leave_to_camx(reason)
    character(*), intent(in) :: reason

    checking = .false.
    call add_once(accounts(stage)%reasons_for_camx, reason)
    camx_began = seconds()
  end subroutine leave_to_camx

  subroutine refuse(cause)
    character(*), intent(in) :: cause

    if (.not. grid%refusal_logged(stage)) then
      call say(trim(which_step())//" "//trim(cause)// &
               ". CAMx's own code does this step, and any other that is refused")
    end if
    grid%refusal_logged(stage) = .true.
    call leave_to_camx("the library refused them, as the log says")
  end subroutine refuse

  subroutine refuse_or_stop(status)
    integer(c_int), intent(in) :: status

    if (status == hadvppm_no_backend .or. status == hadvppm_device_error) then
      call stop_run(from_c(c_last_error()))
    end if
    call refuse(from_c(c_last_error()))
  end subroutine refuse_or_stop

  logical function offered(which)
    integer, intent(in) :: which

    if (.not. run_has_begun) call begin_run()
    began = seconds()
    stage = which
    grid => grid_numbered(given%grid)
    grid%steps(stage) = grid%steps(stage) + 1
    calls => series_of(stage, given%grid, given%conc)
    timings = hadvppm_timings()
    not_positive = .false.
    if (stage == xyadvec) then
      call remember_geometry(grid)
      call begin_sweeps()
    end if
    if (advected() < 1) given%left = "no species is transported"
    if (any(grid%cells /= [given%nx, given%ny, given%nz])) given%left = "xyadvec has another grid"
    offered = in_use(parts(stage)) .and. given%left == ""
    if (stage == xyadvec) grid%gpu_could_help = offered .and. given%classes == 0
    if (offered) then
      checking = needs_check(parts(stage), calls%checks_passed)
      call describe_step()
      return
    end if
    if (stage == xyadvec) call keep_sweeps(calls%left_to_camx)
    calls%left_to_camx = calls%left_to_camx + 1
    if (in_use(parts(stage))) call leave_to_camx(given%left)
    if (.not. in_use(parts(stage))) call leave_to_camx(parts(stage)%why_not)
  end function offered

  subroutine describe_step()
    step = c_step_file(nx=given%nx, ny=given%ny, nz=given%nz, species=advected(), halo=grid%halo, &
                       mass_map_power=grid%mass_map_power, flush_to_zero=c_flushes_subnormals(), &
                       dt=given%dt, dy=grid%dy, dx=c_loc(grid%dx), &
                       map_scale=c_loc(grid%map_scale), depth=given%depth, &
                       conc=past_radicals(given%conc, cells()))
    step%size = size(transfer(step, as_bytes))
    if (stage /= xyadvec) step%wide_tallies = merge(1, 0, grid%wide_tallies)
    call writes("conc", step%conc, given%nz, advected())
    if (given%parameters < 1) return
    sensitivities = past_radicals(given%sensitivities, cells()*given%parameters)
    call writes("sensitivities", sensitivities, given%nz, advected()*given%parameters)
  end subroutine describe_step

  !> The library's time leaves out what only a check, a capture or a first call needs.
  logical function ready()
    real(c_double) :: so_far
    integer(c_int) :: status

    so_far = seconds() - began
    if (capturing .and. (checking .or. grid%steps(stage) == 1)) call keep_inputs(step)
    status = open_solver(grid)
    ready = status == hadvppm_ok
    if (.not. ready) call refuse_or_stop(status)
    if (ready .and. checking) then
      ready = copied_inputs()
      if (.not. ready) call refuse("there is no memory for the copies that a check needs")
    end if
    library_began = seconds() - so_far
  end function ready

  !> After each call of the library that has succeeded, but for the last.
  subroutine add_timings()
    type(hadvppm_timings) :: t

    t%size = size(transfer(t, as_bytes))
    if (c_last_timings(grid%solver, t) /= hadvppm_ok) return
    timings%upload = timings%upload + t%upload
    timings%kernels = timings%kernels + t%kernels
    timings%download = timings%download + t%download
    timings%bytes_uploaded = timings%bytes_uploaded + t%bytes_uploaded
    timings%bytes_downloaded = timings%bytes_downloaded + t%bytes_downloaded
  end subroutine add_timings

  subroutine note_backend()
    character(200) :: described

    backend = from_c(c_backend(grid%solver))
    described = trim(backend)//" on "//from_c(c_device_name(grid%solver))
    if (c_on_gpu(grid%solver) /= 0 .and. (stage /= xyadvec .or. given%classes > 0)) then
      backend = "cpu" ! which does this work for a GPU's solver
      described = "cpu on CPU"
    end if
    call add_once(accounts(stage)%back_ends, described)
    if (backend_logged) return
    backend_logged = .true.
    call say("version "//from_c(c_version())//", back end "//trim(described)//", mode "// &
             parts(stage)%mode)
  end subroutine note_backend

  !> Says whether the library's result stands, so that CAMx's own code is to be skipped.
  logical function settled(status)
    integer(c_int), intent(in) :: status

    settled = .false.
    not_positive = status == hadvppm_not_positive
    if (not_positive .and. .not. checking) call stop_as_camx_would()
    if (status /= hadvppm_ok .and. .not. not_positive) then
      call refuse_or_stop(status)
      return
    end if
    call add_timings()
    call note_backend()
    timings%wall = seconds() - library_began
    if (checking) then
      call swap_with_copies()
      if (not_positive) call capture_step(with_results=.false.)
      camx_began = seconds()
      return
    end if
    settled = .true.
    call add_mass_to_fluxes()
    call log_progress(given%progress)
    if (given%more_progress /= "") call log_progress(given%more_progress)
    accounts(stage)%by_library = accounts(stage)%by_library + 1
    calls%other_calls = calls%other_calls + 1
    call record(trim(backend))
    call capture_step(with_results=.false.)
    call end_call()
  end function settled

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

    call capture(step, trim(parts(stage)%name), grid%number, grid%steps(stage), with_results)
    call forget_inputs()
  end subroutine capture_step

  subroutine record(backend, camx_seconds)
    character(*), intent(in) :: backend
    real(c_double), intent(in), optional :: camx_seconds

    call record_timings(trim(parts(stage)%name), grid%number, grid%steps(stage), &
                        advected()*(1 + given%parameters) + given%tracer_count, backend, timings, &
                        camx_seconds)
  end subroutine record

  subroutine judge(camx_seconds)
    real(c_double), intent(in) :: camx_seconds
    character(800) :: findings
    real(c_double) :: largest
    integer :: outcome
    logical :: passed

    if (not_positive) then
      outcome = really_different
      largest = 0
      findings = " only the library found a value that is not positive;"
    else
      call compare_results(parts(stage)%allowed, outcome, largest, findings)
    end if
    call say(trim(which_step())//trim(findings)//" CAMx "//text_of(camx_seconds, "es9.2")// &
             " s, library "//text_of(timings%wall, "es9.2")//" s")
    passed = passes(parts(stage), outcome, largest)
    if (grid%steps(stage) == 1 .or. .not. passed) call capture_step(with_results=.true.)
    if (.not. passed) return
    calls%checks_passed = calls%checks_passed + 1
    if (calls%checks_passed == checks_needed .and. parts(stage)%mode /= "verify") then
      call say(trim(parts(stage)%name)//": grid "//text_of(grid%number)//" has passed the check")
    end if
  end subroutine judge

  !> Called when CAMx's own code has run to the end of the routine.
  subroutine hadvppm_camx_finish()
    real(c_double) :: camx_seconds
    character(6) :: besides

    if (stage == 0) return
    camx_seconds = seconds() - camx_began
    besides = ""
    if (stage == xyadvec) besides = end_sweeps()
    if (besides == "") then
      calls%stock_calls = calls%stock_calls + 1
      calls%stock_seconds = calls%stock_seconds + camx_seconds
    else
      calls%other_calls = calls%other_calls + 1
    end if
    associate (a => accounts(stage))
      if (checking) a%checked = a%checked + 1
      if (.not. checking) a%by_camx = a%by_camx + 1
      if (besides == "+lines") a%with_library_lines = a%with_library_lines + 1
    end associate
    if (checking) then
      call record(trim(backend), camx_seconds)
      call judge(camx_seconds)
    else
      timings = hadvppm_timings(wall=camx_seconds)
      call record("camx"//trim(besides))
      if (grid%steps(stage) == 1) call capture_step(with_results=.false.)
    end if
    call end_call()
  end subroutine hadvppm_camx_finish

  subroutine end_call()
    character(6) :: besides

    if (stage == xyadvec) besides = end_sweeps()
    call forget_results()
    call forget_inputs()
    calls%seconds = calls%seconds + (seconds() - began)
    stage = 0
  end subroutine end_call
end module hadvppm_camx_offer
