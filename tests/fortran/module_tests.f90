!> hadvppm_mod on the back end that HADVPPM_BACKEND names. With an argument, it fails without stat.
program module_tests
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_mod, only: hadvppm_backend, hadvppm_backend_reason, hadvppm_bad_argument, &
    hadvppm_bad_flow, hadvppm_device_name, hadvppm_finalize, hadvppm_init, hadvppm_last_timings, &
    hadvppm_line, hadvppm_ok, hadvppm_on_gpu, hadvppm_pin, hadvppm_prepare, &
    hadvppm_prepare_device, hadvppm_solver, hadvppm_start, hadvppm_step, hadvppm_step_device, &
    hadvppm_timings, hadvppm_unpin, hadvppm_version, hadvppm_wait
  use stored_steps, only: check, check_mass, read_step, stored_step
  implicit none

  type(stored_step), target :: s
  type(hadvppm_solver) :: solver
  real(real32), allocatable, target, asynchronous :: conc(:, :, :, :)
  real(real64), allocatable, target, asynchronous :: mass(:, :, :)
  character(300) :: message
  integer :: stat

  call steps_match_camx("unread")
  call steps_match_camx("halo_corner")
  call steps_match_camx("plumes")
  if (command_argument_count() > 0) call hadvppm_step(solver, conc, -s%dt, s%u, s%v, s%depth)
  call sections_give_the_same()
  call associate_names_of_sections_give_the_same()
  call staggered_winds_give_the_same()
  call one_width_serves_every_row()
  call given_substeps_are_used()
  call a_prepared_flow_outlives_its_temporaries()
  call a_started_step_ends_at_the_wait()
  call failures_set_stat_and_errmsg()
  call device_calls_refuse_host_arrays()
  call a_line_at_courant_one_moves_by_a_cell()
  call hadvppm_finalize(solver)
  deallocate (conc, mass)

contains

  subroutine steps_match_camx(name)
    character(*), intent(in) :: name

    s = read_step(name)
    call hadvppm_finalize(solver)
    call hadvppm_init(solver, s%nx, s%ny, s%nz, s%dx, s%dy, s%map_scale, s%halo, threads=2, &
                      mass_map_power=s%mass_map_power)
    if (allocated(conc)) deallocate (conc, mass)
    allocate (conc, source=s%conc)
    allocate (mass(2, 4, s%species), source=-1.0_real64)
    call hadvppm_step(solver, conc, s%dt, s%u, s%v, s%depth, s%substeps, mass)
    call check(all(conc == s%result), name//" gives CAMx's bits")
    call check_mass(mass, s%mass, name//" gives CAMx's boundary mass")
    conc = s%conc
    call hadvppm_step(solver, conc(:, :, :, 2), s%dt, s%u, s%v, s%depth, s%substeps, mass(:, :, 1))
    call check(all(conc(:, :, :, 2) == s%result(:, :, :, 2)), "one species needs no axis")
    call check_mass(mass(:, :, 1:1), s%mass(:, :, 2:2), "one species has its mass")
    call hadvppm_step(solver, conc(:, :, :, 2:1), s%dt, s%u, s%v, s%depth)
  end subroutine steps_match_camx

  subroutine sections_give_the_same()
    real(real32), allocatable :: wide(:, :, :, :), winds(:, :, :, :)
    real(real64), allocatable :: masses(:, :, :)

    allocate (wide(-1:s%nx + 2, s%ny, s%nz, 2*s%species), source=7.0_real32)
    allocate (winds(2, s%nx, s%ny, s%nz), masses(3, 4, s%species))
    wide(1:s%nx, :, :, ::2) = s%conc
    winds(1, :, :, :) = s%u
    winds(2, :, s%ny:1:-1, :) = s%v
    call hadvppm_step(solver, wide(1:s%nx, :, :, ::2), s%dt, winds(1, :, :, :), &
                      winds(2, :, s%ny:1:-1, :), s%depth, s%substeps, masses(2:, :, :))
    call check(all(wide(1:s%nx, :, :, ::2) == s%result), "a section gives CAMx's bits")
    call check(all(wide(:0, :, :, :) == 7) .and. all(wide(:, :, :, 2::2) == 7), "the rest is kept")
    call check_mass(masses(2:, :, :), s%mass, "a section of masses is filled")
  end subroutine sections_give_the_same

  subroutine associate_names_of_sections_give_the_same()
    real(real32) :: fields(4, s%nx, s%ny, s%nz), map(2, s%nx, s%ny), pairs(2, s%nx, s%ny, s%nz, 1)
    real(real64) :: masses(2, 2, 4, 1)
    type(hadvppm_solver) :: other

    associate (u => fields(1, :, :, :), v => fields(2, :, :, :), depth => fields(3, :, :, :), &
               dx => map(1, 1, :), map_scale => map(2, :, :), one => fields(4, :, :, :), &
               several => pairs(1, :, :, :, :), one_mass => masses(1, :, :, 1), &
               several_masses => masses(2, :, :, :))
      u = s%u
      v = s%v
      depth = s%depth
      dx = s%dx
      map_scale = s%map_scale
      one = s%conc(:, :, :, 1)
      several = s%conc(:, :, :, 2:2)
      call hadvppm_init(other, s%nx, s%ny, s%nz, dx, s%dy, map_scale, &
                        mass_map_power=s%mass_map_power)
      call hadvppm_step(other, several, s%dt, u, v, depth, s%substeps, several_masses)
      call hadvppm_prepare(other, s%dt, u, v, depth, s%substeps)
      call hadvppm_step(other, one, boundary_mass=one_mass)
      call hadvppm_finalize(other)
    end associate
    call check(all(pairs(1, :, :, :, 1) == s%result(:, :, :, 2)), "named sections are stepped")
    call check(all(fields(4, :, :, :) == s%result(:, :, :, 1)), "one named species is stepped")
    call check_mass(masses(:, :, :, 1), reshape(s%mass(:, :, 1:2), [2, 2, 4], order=[2, 3, 1]), &
                    "named sections of masses are filled")
  end subroutine associate_names_of_sections_give_the_same

  subroutine staggered_winds_give_the_same()
    real(real32), allocatable :: u(:, :, :), v(:, :, :)

    allocate (u(0:s%nx, s%ny + 1, s%nz), v(s%nx + 1, 0:s%ny, s%nz), source=1e9_real32)
    u(1:, :s%ny, :) = s%u
    v(:s%nx, 1:, :) = s%v
    conc = s%conc
    call hadvppm_step(solver, conc, s%dt, u(:, :s%ny, :), v(:s%nx, :, :), s%depth, s%substeps)
    call check(all(conc == s%result), "WRF's winds give CAMx's bits")
    conc = s%conc
    call hadvppm_step(solver, conc, s%dt, u, v, s%depth, s%substeps)
    call check(all(conc == s%result), "MCIP's winds give CAMx's bits")
    conc = s%conc
    call hadvppm_step(solver, conc, s%dt, v(:s%nx, :, :), u(:, :s%ny, :), s%depth, stat=stat, &
                      errmsg=message)
    call check_refusal(hadvppm_bad_argument, "u has shape")
  end subroutine staggered_winds_give_the_same

  subroutine one_width_serves_every_row()
    real(real32), allocatable :: expected(:, :, :, :)
    type(hadvppm_solver) :: other

    allocate (expected, source=s%conc)
    call hadvppm_init(other, s%nx, s%ny, s%nz, spread(2*s%dy, 1, s%ny), s%dy)
    call hadvppm_step(other, expected, s%dt, s%u, s%v, s%depth)
    call hadvppm_finalize(other)
    conc = s%conc
    call hadvppm_init(other, s%nx, s%ny, s%nz, 2*s%dy, s%dy)
    call hadvppm_step(other, conc, s%dt, s%u, s%v, s%depth)
    call hadvppm_finalize(other)
    call check(all(conc == expected), "a scalar dx is every row's")
  end subroutine one_width_serves_every_row

  !> And a call does not inherit them from the call before, as it might with static locals.
  subroutine given_substeps_are_used()
    integer :: automatic(s%nz), given(s%nz), later(s%nz)

    call hadvppm_prepare(solver, s%dt, s%u, s%v, s%depth, substeps_used=automatic)
    call hadvppm_prepare(solver, s%dt, s%u, s%v, s%depth, automatic + 2, given)
    call hadvppm_prepare(solver, s%dt, s%u, s%v, s%depth, substeps_used=later)
    call check(all(given == automatic + 2) .and. all(later == automatic), "substeps is obeyed")
  end subroutine given_substeps_are_used

  subroutine a_prepared_flow_outlives_its_temporaries()
    real(real32), allocatable :: u(:, :, :)
    integer :: used(s%nz)

    allocate (u, source=s%u)
    call hadvppm_prepare(solver, s%dt, u, s%v + 0, s%depth, s%substeps, used)
    u = 0
    call check(all(used == s%substeps), "the sub-step counts come back")
    call hadvppm_prepare(solver, -s%dt, u, s%v, s%depth, stat=stat)
    call check(stat == hadvppm_bad_flow, "a bad flow is not prepared")
    conc = s%conc
    call hadvppm_step(solver, conc)
    call check(all(conc == s%result), "the prepared flow gives CAMx's bits")
  end subroutine a_prepared_flow_outlives_its_temporaries

  subroutine a_started_step_ends_at_the_wait()
    type(hadvppm_timings) :: timings

    conc = s%conc
    call hadvppm_pin(solver, conc)
    call hadvppm_start(solver, conc, s%dt, s%u, s%v, s%depth, s%substeps, mass)
    call hadvppm_wait(solver)
    call hadvppm_unpin(solver, conc)
    call check(all(conc == s%result), "a started step gives CAMx's bits")
    call check_mass(mass, s%mass, "a started step has its mass")
    call hadvppm_last_timings(solver, timings)
    call check(timings%wall > 0, "the step took time")
    call check(hadvppm_on_gpu(solver) .eqv. timings%bytes_uploaded > 4*size(conc), "bytes count")
    call check(hadvppm_on_gpu(solver) .eqv. hadvppm_backend(solver) == "cuda:0", "the back end")
    call check(hadvppm_on_gpu(solver) .neqv. index(hadvppm_device_name(solver), "CPU") == 1, &
               "the device")
    call check(len(hadvppm_backend_reason(solver)) == 0, "a named back end needs no reason")
    call check(verify(hadvppm_version()//"!", "0123456789.") > len("1.0.0"), "the version")
  end subroutine a_started_step_ends_at_the_wait

  subroutine check_refusal(expected, words)
    integer, intent(in) :: expected
    character(*), intent(in) :: words

    call check(stat == expected .and. index(message, words) > 0, words//" in: "//trim(message))
    call check(all(conc == s%conc), "a refusal leaves conc")
  end subroutine check_refusal

  subroutine failures_set_stat_and_errmsg()
    type(hadvppm_solver) :: other
    real(real32), allocatable, target :: wide(:, :, :, :)

    conc = s%conc
    message = "kept"
    call hadvppm_wait(solver, stat, message)
    call check(stat == hadvppm_ok .and. message == "kept", "success leaves errmsg alone")
    call hadvppm_step(solver, conc(2:, :, :, :), stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "conc has shape")
    call hadvppm_step(solver, conc, s%dt, s%u, s%v(:, 2:, :), s%depth, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "v has shape")
    call hadvppm_step(solver, conc, boundary_mass=mass(:, :3, :), stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "boundary_mass has shape")
    call hadvppm_step(solver, conc, s%dt, s%u, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "together")
    call hadvppm_step(solver, conc, s%dt, 1000*s%u, s%v, s%depth, s%substeps, stat=stat, &
                      errmsg=message)
    call check_refusal(hadvppm_bad_flow, "Courant")
    call hadvppm_step(solver, conc, s%dt, s%u, s%v, s%depth, huge(1) - s%substeps, stat=stat, &
                      errmsg=message)
    call check_refusal(hadvppm_bad_flow, "sub-steps")
    call hadvppm_step(other, conc, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "hadvppm_init")
    call hadvppm_init(other, s%nx, s%ny, s%nz, s%dx, s%dy, backend="mmx ", stat=stat, &
                      errmsg=message)
    call check_refusal(hadvppm_bad_argument, "mmx")
    call hadvppm_init(other, s%nx, s%ny, s%nz, s%dx(2:), s%dy, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "dx has shape")
    allocate (wide(s%nx + 1, s%ny, s%nz, s%species))
    call hadvppm_start(solver, wide(2:, :, :, :), stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "conc is not contiguous")
    call hadvppm_start(solver, conc, s%dt, wide(2:, :, :, 1), s%v, s%depth, stat=stat, &
                       errmsg=message)
    call check_refusal(hadvppm_bad_argument, "u is not contiguous")
    call hadvppm_pin(solver, wide(2:, :, :, :), stat, message)
    call check_refusal(hadvppm_bad_argument, "array is not contiguous")
  end subroutine failures_set_stat_and_errmsg

  subroutine device_calls_refuse_host_arrays()
    character(11) :: words

    words = merge("host memory", "GPU        ", hadvppm_on_gpu(solver))
    call hadvppm_prepare_device(solver, s%dt, s%u, s%v, s%depth, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, trim(words))
    call hadvppm_step_device(solver, conc, s%dt, s%u, s%v, s%depth, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, trim(words))
  end subroutine device_calls_refuse_host_arrays

  subroutine a_line_at_courant_one_moves_by_a_cell()
    real(real32), parameter :: one = 1, ones(8) = 1
    real(real32) :: rows(2, 8), flux(7)

    rows = 0
    rows(1, 4) = 1
    call hadvppm_line(one, one, rows(1, :), ones(2:), ones, ones(2:), flux)
    call check(all(rows(1, :) == [0, 0, 0, 0, 1, 0, 0, 0]), "the spike moves by a cell")
    call check(all(flux == [0, 0, 0, 1, 0, 0, 0]), "one face has a flux")
    call hadvppm_line(one, one, rows(1, :), ones, ones, ones(2:), flux, stat, message)
    call check_refusal(hadvppm_bad_argument, "wind has shape (8); it needs (7)")
  end subroutine a_line_at_courant_one_moves_by_a_cell
end program module_tests
