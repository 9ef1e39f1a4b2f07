!> Vertical advection and diffusion through hadvppm_mod, against steps that CAMx took.
program column_tests
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int32_t, c_null_char, c_ptr
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_raw, only: c_step_file, c_step_file_free, c_step_file_read
  use hadvppm_mod, only: hadvppm_advect_vertically, hadvppm_bad_argument, hadvppm_diffuse, &
    hadvppm_finalize, hadvppm_init, hadvppm_not_positive, hadvppm_ok, hadvppm_solver, &
    hadvppm_wide_tallies
  use stored_steps, only: check
  implicit none

  type(c_ptr) :: file
  type(c_step_file), pointer :: s
  type(hadvppm_solver) :: solver
  real(real32), pointer :: conc(:, :, :, :), result(:, :, :, :), depth(:, :, :)
  real(real32), allocatable :: sensitivities(:, :, :, :, :)
  logical, allocatable :: skip(:, :)
  character(300) :: message
  integer :: nx, ny, nz, species, stat

  call advection_matches_camx("cb05")
  call advection_matches_camx("ppm720")
  call advection_matches_camx("not_positive")
  call diffusion_matches_camx("cb05")
  call diffusion_matches_camx("camx720")

contains

  !> Every species gets two sensitivities: zero, and twice itself. Both stages are linear in them.
  subroutine open_step(name)
    character(*), intent(in) :: name
    real(real32), pointer :: dx(:), map_scale(:, :)
    integer(c_int32_t), pointer :: skipped(:, :)

    call check(c_step_file_read("vectors/columns/"//name//".step"//c_null_char, file) == 0, name)
    call c_f_pointer(file, s)
    nx = s%nx
    ny = s%ny
    nz = s%nz
    species = s%species
    call c_f_pointer(s%dx, dx, [ny])
    call c_f_pointer(s%map_scale, map_scale, [nx, ny])
    call c_f_pointer(s%skip, skipped, [nx, ny])
    call c_f_pointer(s%depth, depth, [nx, ny, nz])
    call c_f_pointer(s%conc, conc, [nx, ny, nz, species])
    call c_f_pointer(s%result, result, shape(conc))
    allocate (skip(nx, ny), sensitivities(0:nx, ny, nz, 2, species))
    skip(:, :) = .false.
    if (associated(skipped)) skip(:, :) = skipped /= 0
    sensitivities(:, :, :, :, :) = 0
    sensitivities(1:, :, :, 2, :) = 2*conc
    call hadvppm_init(solver, nx, ny, nz, dx, s%dy, map_scale, int(s%halo), camx_rules=.true., &
                      flags=merge(hadvppm_wide_tallies, 0, s%wide_tallies == 1))
  end subroutine open_step

  subroutine check_fields(name)
    character(*), intent(in) :: name

    call check(stat == hadvppm_ok .and. all(conc == result), name//" gives CAMx's bits")
    call check(all(sensitivities(:, :, :, 1, :) == 0) .and. &
               all(abs(sensitivities(1:, :, :, 2, :) - 2*result) <= 1e-5_real32*abs(result)), &
               name//" carries sensitivities with their species")
  end subroutine check_fields

  subroutine close_step()
    call hadvppm_finalize(solver)
    call c_step_file_free(file)
    deallocate (skip, sensitivities)
  end subroutine close_step

  subroutine check_refusal(words)
    character(*), intent(in) :: words

    call check(stat == hadvppm_bad_argument .and. index(message, words) > 0, &
               words//" in: "//trim(message))
  end subroutine check_refusal

  subroutine advection_matches_camx(name)
    character(*), intent(in) :: name
    real(real32), pointer :: e(:, :, :), d(:, :, :), above(:, :, :)
    real(real32), allocatable :: their_above(:, :, :, :)
    real(real64), pointer :: expected(:, :)
    real(real64), allocatable :: mass(:, :)

    call open_step(name//"_advect")
    call c_f_pointer(s%entrainment, e, shape(depth))
    call c_f_pointer(s%dilution, d, shape(depth))
    call c_f_pointer(s%above, above, [nx, ny, species])
    call c_f_pointer(s%top_mass, expected, [2, species])
    allocate (mass(3, species), their_above(nx, ny, 2, species))
    their_above(:, :, 1, :) = 0
    their_above(:, :, 2, :) = 2*above
    call hadvppm_advect_vertically(solver, conc, s%dt, depth, e, d, above(:, :, 2:), stat=stat, &
                                   errmsg=message)
    call check_refusal("above has shape")
    call hadvppm_advect_vertically(solver, conc, s%dt, depth, e, d, above, stat=stat, &
                                   sensitivities=sensitivities(1:, :, :, :, :), errmsg=message)
    call check_refusal("together")
    call hadvppm_advect_vertically(solver, conc, s%dt, depth, e, d, above, s%ppm == 1, skip, &
                                   mass(2:, :), sensitivities(1:, :, :, :, :), their_above, stat, &
                                   message)
    if (name == "not_positive") then
      call check(stat == hadvppm_not_positive .and. index(message, "column 9") > 0, trim(message))
    else
      call check_fields(name)
      call check(all(abs(mass(2:, :) - expected) <= 1e-12_real64*expected), name//"'s top mass")
    end if
    deallocate (mass, their_above)
    call close_step()
  end subroutine advection_matches_camx

  subroutine diffusion_matches_camx(name)
    character(*), intent(in) :: name
    real(real32), pointer, dimension(:, :, :) :: p, t, kx, ky, kz, velocity, field, field_after
    real(real32), allocatable :: every(:, :, :), copy(:, :, :, :)
    real(real64), pointer :: expected(:)
    real(real64), allocatable :: mass(:)
    integer(c_int32_t), pointer :: plane(:)

    call open_step(name//"_diffuse")
    call c_f_pointer(s%pressure, p, shape(depth))
    call c_f_pointer(s%temperature, t, shape(depth))
    call c_f_pointer(s%kx, kx, shape(depth))
    call c_f_pointer(s%ky, ky, shape(depth))
    call c_f_pointer(s%kz, kz, shape(depth))
    call c_f_pointer(s%deposition_velocity, velocity, [nx, ny, species])
    call c_f_pointer(s%deposition_plane, plane, [species])
    call c_f_pointer(s%deposited, field, [nx, ny, int(s%deposition_planes)])
    call c_f_pointer(s%deposited_result, field_after, shape(field))
    call c_f_pointer(s%deposited_mass, expected, [species])
    allocate (mass(species), every(nx, ny, species), copy(nx, ny, nz, species))
    every(:, :, :) = 0
    copy(:, :, :, :) = conc
    call hadvppm_diffuse(solver, conc, s%dt, depth, p, t, kx, ky, kz, deposited=field, stat=stat, &
                         errmsg=message)
    call check_refusal("need deposition_velocity")
    call hadvppm_diffuse(solver, conc, s%dt, depth, p, t, kx, ky, kz, skip, velocity, field, &
                         spread(size(field, 3) + 1, 1, species), stat=stat, errmsg=message)
    call check_refusal("must be a plane of deposited")
    call hadvppm_diffuse(solver, conc, s%dt, depth, p, t, kx, ky, kz, skip, velocity, field, &
                         int(plane) + 1, mass, sensitivities(1:, :, :, :, :), stat)
    call check_fields(name)
    call check(all(field == field_after), name//" gives CAMx's deposition field")
    call check(all(abs(mass - expected) <= 1e-12_real64*expected), name//"'s deposited mass")
    call hadvppm_diffuse(solver, copy, s%dt, depth, p, t, kx, ky, kz, skip, velocity, every)
    call check(all(any(any(every > 0, 1), 1) .eqv. expected > 0), "each species has its own plane")
    deallocate (mass, every, copy)
    call close_step()
  end subroutine diffusion_matches_camx
end program column_tests
