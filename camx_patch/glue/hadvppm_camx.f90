!> The three calls that a patched CAMx makes, and the choice of who does each step.
module hadvppm_camx
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int32_t
  use, intrinsic :: iso_fortran_env, only: output_unit
  use hadvppm_mod, only: hadvppm_backend, hadvppm_last_timings, hadvppm_no_memory, hadvppm_ok, &
    hadvppm_step, hadvppm_timings
  use hadvppm_raw, only: c_line
  use hadvppm_camx_check, only: add_to_fluxes, agrees, keep_library_result, room_for_trial, trial
  use hadvppm_camx_grids, only: grid_numbered, grid_state, has_solver, message_length, &
    note_refusal, pin_once, slot_of
  use hadvppm_camx_records, only: begin_records, capture, capturing, record_timings, say, setting, &
    step_inputs, stop_run, text_of
  implicit none
  private
  public :: hadvppm_camx_step, hadvppm_camx_compare, hadvppm_camx_line

  integer, parameter :: checks_needed = 3

  character(7) :: mode = ""
  logical :: proven = .false., disproven = .false., aside_logged = .false.
  !> Threads read this. It changes only between their parallel regions.
  logical :: lines_on = .false.

  ! What hadvppm_camx_step leaves for hadvppm_camx_compare.
  type(grid_state), pointer :: grid => null()
  type(trial), allocatable :: under_way
  type(step_inputs), allocatable :: inputs
  integer :: slot

contains

  !> Says whether it has done the line.
  logical function hadvppm_camx_line(n, dt, cell_size, conc, wind, inv_area, face_area, flux)
    integer, intent(in) :: n
    real(c_float), intent(in) :: dt, cell_size, wind(*), inv_area(*), face_area(*)
    real(c_float), intent(inout) :: conc(*), flux(*)

    hadvppm_camx_line = lines_on
    if (lines_on) hadvppm_camx_line = &
      c_line(int(n, c_int32_t), dt, cell_size, conc, wind, inv_area, face_area, flux) == hadvppm_ok
  end function hadvppm_camx_line

  logical function trusted()
    trusted = mode == "fast" .or. (mode == "checked" .and. proven .and. .not. disproven)
  end function trusted

  subroutine read_mode()
    character(:), allocatable :: wanted

    wanted = setting("HADVPPM_CAMX")
    select case (wanted)
    case ("")
      mode = "checked"
    case ("checked", "verify", "fast", "off")
      mode = wanted
    case default
      call stop_run('HADVPPM_CAMX is "'//wanted//'"; use checked, verify, fast or off')
    end select
  end subroutine read_mode

  subroutine say_aside_once(text)
    character(*), intent(in) :: text

    if (.not. aside_logged) call say(text)
    aside_logged = .true.
  end subroutine say_aside_once

  subroutine log_progress(unit)
    integer, intent(in) :: unit

    write (unit, "(a20, a)") "x advection ......", "   Done", "y advection ......", "   Done"
  end subroutine log_progress

  !> Says whether it has done the step. If not, CAMx's own sweeps do it. probing means that a
  !> probing tool works inside them.
  logical function hadvppm_camx_step(number, rank, log_unit, is_ppm, probing, mass_map_power, &
                                     nx, ny, nz, i0, j0, ia, iz, ja, jz, edges, skipped, species, &
                                     substeps, dt, dx, dy, u, v, depth, map_scale, conc, fluxes) &
    result(done)
    integer, intent(in) :: number, rank, log_unit, mass_map_power, nx, ny, nz, i0, j0, ia, iz, &
      ja, jz, edges, skipped, species, substeps(nz)
    logical, intent(in) :: is_ppm, probing
    real(c_float), intent(in) :: dt, dx(ny), dy, u(nx, ny, nz), v(nx, ny, nz), depth(nx, ny, nz), &
      map_scale(nx, ny)
    real(c_float), intent(inout), target :: conc(nx, ny, nz, species)
    real(c_double), intent(inout) :: fluxes(species, 8)
    integer :: halo(4)
    logical :: checking

    done = .false.
    call forget_step()
    lines_on = .false.
    if (mode == "") then
      call begin_records(log_unit, rank)
      call read_mode()
    end if
    if (mode == "off" .or. (mode == "checked" .and. disproven) .or. skipped >= species) return
    if (.not. is_ppm) then
      call say_aside_once("this run does not use PPM, so CAMx's own code does all advection")
      mode = "off"
      return
    end if

    grid => grid_numbered(number)
    grid%steps = grid%steps + 1
    halo = merge(0, [ia - 1, nx - iz, ja - 1, ny - jz], btest(edges, [0, 1, 2, 3]))
    slot = slot_of(grid, conc(1, 1, 1, 1))
    checking = mode == "verify" .or. &
               (mode == "checked" .and. grid%checks_passed(slot) < checks_needed)
    if (capturing .and. (checking .or. grid%steps == 1)) call keep_inputs()
    if (.not. has_solver(grid, nz, halo, [i0, j0], dx, dy, map_scale, mass_map_power, &
                         trim(mode))) return
    if (probing) call say_aside_once("source apportionment, sensitivities and process analysis "// &
                                     "keep CAMx's own sweeps; only the line solver can be faster")
    if (probing .and. .not. checking) then
      lines_on = .true.
      return
    end if

    call pin_once(grid, slot, conc(:, :, :, skipped + 1:))
    call step(conc(:, :, :, skipped + 1:), fluxes(skipped + 1:, :))
    if (done .and. rank <= 1) call log_progress(output_unit)
    if (done) call log_progress(log_unit)

  contains

    subroutine keep_inputs()
      allocate (inputs, source=step_inputs(number, grid%steps, halo, mass_map_power, dt, dy, &
                                           substeps, dx, map_scale, depth, u, v, null()))
      allocate (inputs%conc(nx, ny, nz, species - skipped))
      inputs%conc(:, :, :, :) = conc(:, :, :, skipped + 1:)
    end subroutine keep_inputs

    subroutine step(advected, totals)
      real(c_float), intent(inout), contiguous, target :: advected(:, :, :, :)
      real(c_double), intent(inout) :: totals(:, :)
      real(c_double) :: mass(2, 4, size(advected, 4))
      character(message_length) :: message
      type(hadvppm_timings) :: timings
      integer :: status

      status = hadvppm_ok
      if (checking) then
        allocate (under_way)
        message = "there is no memory for the copy of conc that a check needs"
        if (.not. room_for_trial(under_way, advected, totals)) status = hadvppm_no_memory
      end if
      if (status == hadvppm_ok) then
        call hadvppm_step(grid%solver, advected, dt, u, v, depth, substeps, mass, status, message)
      end if
      if (status /= hadvppm_ok) then
        if (checking) deallocate (under_way)
        call note_refusal(grid, status, message)
        return
      end if
      call hadvppm_last_timings(grid%solver, timings)
      call record_timings(number, grid%steps, size(mass, 3), hadvppm_backend(grid%solver), timings)
      done = .not. checking
      if (done) call add_to_fluxes(totals, mass)
      if (checking) call keep_library_result(under_way, advected, mass, timings%wall)
    end subroutine step
  end function hadvppm_camx_step

  subroutine forget_step()
    if (allocated(under_way)) deallocate (under_way)
    if (allocated(inputs)) deallocate (inputs)
  end subroutine forget_step

  subroutine note_outcome(same)
    logical, intent(in) :: same

    if (same) then
      grid%checks_passed(slot) = grid%checks_passed(slot) + 1
      if (mode /= "checked" .or. grid%checks_passed(slot) < checks_needed) return
      proven = .true.
      call say("grid "//text_of(grid%number)//" has passed the check")
    else if (.not. disproven) then
      disproven = .true.
      call say("the results differ. Most likely CAMx was compiled with fused multiply-adds or "// &
               "fast math (try gfortran -ffp-contract=off, ifort -fp-model source -no-fma), or "// &
               "this version's xyadvec computes something else. The run keeps CAMx's own code")
    end if
  end subroutine note_outcome

  !> Called at the end of every step, whoever did it.
  subroutine hadvppm_camx_compare(nx, ny, nz, skipped, species, conc, fluxes)
    integer, intent(in) :: nx, ny, nz, skipped, species
    real(c_float), intent(in) :: conc(nx, ny, nz, species)
    real(c_double), intent(in) :: fluxes(species, 8)
    logical :: same

    if (allocated(under_way)) then
      same = agrees(under_way, "grid "//text_of(grid%number)//" step "//text_of(grid%steps), &
                    conc(1, 1, 1, skipped + 1), fluxes(skipped + 1:, :))
      if (allocated(inputs) .and. (grid%steps == 1 .or. .not. same)) then
        call capture(inputs, conc(1, 1, 1, skipped + 1), under_way%mass)
      end if
      call note_outcome(same)
    else if (allocated(inputs)) then
      if (grid%steps == 1) call capture(inputs)
    end if
    call forget_step()
    lines_on = trusted()
  end subroutine hadvppm_camx_compare
end module hadvppm_camx
