!> Vertical advection and diffusion. Fields are (nx, ny, nz), and skip(nx, ny) is true in a column
!> that is to be left alone. sensitivities are (nx, ny, nz, count, species).
module hadvppm_columns
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int32_t, c_intptr_t, c_loc, &
    c_null_ptr, c_ptr
  use hadvppm_raw, only: as_bytes, c_advect_vertically_with_sensitivities, c_deposition, &
    c_diffuse_with_sensitivities, c_mixing, c_sensitivities, c_vertical_flow
  use hadvppm_views, only: view_of
  use hadvppm_arguments, only: c_call, end_call, new_words, pass_input, pass_integers, &
    pass_result, ready, require, require_shape, to_int32
  use hadvppm_solvers, only: begin_call_on, hadvppm_solver
  use hadvppm_step_arguments, only: pass_species
  implicit none
  private
  public :: hadvppm_advect_vertically, hadvppm_diffuse

contains

  !> above is (nx, ny, species); sensitivities_above is (nx, ny, count, species); and top_mass is
  !> (2, species): in and out.
  subroutine hadvppm_advect_vertically(solver, conc, dt, depth, entrainment, dilution, above, ppm, &
                                       skip, top_mass, sensitivities, sensitivities_above, stat, &
                                       errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: depth(:, :, :), entrainment(:, :, :), dilution(:, :, :), &
      above(:, :, :)
    logical, intent(in), optional :: ppm, skip(:, :)
    real(c_double), intent(inout), target, optional :: top_mass(:, :)
    real(c_float), intent(inout), target, optional :: sensitivities(:, :, :, :, :)
    real(c_float), intent(in), target, optional :: sensitivities_above(:, :, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(c_vertical_flow) :: flow
    type(c_sensitivities), target :: carried
    type(c_ptr) :: conc_address, above_address, mass_address, carried_address
    integer(c_int32_t) :: species

    call begin_call_on(solver, args)
    flow = c_vertical_flow(size(transfer(flow, as_bytes)), dt)
    if (present(ppm)) flow%ppm = to_int32(merge(1, 0, ppm))
    if (present(skip)) call pass_skip(args, skip, flow%skip)
    call pass_species(args, conc, conc_address, species)
    call pass_input(args, "depth", view_of(depth), args%cells, flow%depth)
    call pass_input(args, "entrainment", view_of(entrainment), args%cells, flow%entrainment)
    call pass_input(args, "dilution", view_of(dilution), args%cells, flow%dilution)
    call pass_input(args, "above", view_of(above), [args%cells(:2), size(conc, 4)], above_address)
    mass_address = c_null_ptr
    if (present(top_mass)) then
      call pass_result(args, "top_mass", view_of(top_mass), [2, size(conc, 4)], mass_address)
    end if
    call require(args, present(sensitivities) .eqv. present(sensitivities_above), &
                 "pass sensitivities and sensitivities_above together")
    call pass_sensitivities(args, size(conc, 4), sensitivities, carried, carried_address)
    if (present(sensitivities_above)) then
      call pass_input(args, "sensitivities_above", view_of(sensitivities_above), &
                      [args%cells(:2), int(carried%count), size(conc, 4)], carried%above)
    end if
    if (ready(args)) then
      args%status = c_advect_vertically_with_sensitivities(args%solver, flow, conc_address, &
                    species, above_address, mass_address, carried_address)
    end if
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_advect_vertically

  !> deposition_velocity is (nx, ny, species). Species s adds to deposited(:, :, s), or with
  !> deposited_plane to deposited(:, :, deposited_plane(s)), where 0 means none.
  subroutine hadvppm_diffuse(solver, conc, dt, depth, pressure, temperature, kx, ky, kz, skip, &
                             deposition_velocity, deposited, deposited_plane, deposited_mass, &
                             sensitivities, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: depth(:, :, :), pressure(:, :, :), temperature(:, :, :), &
      kx(:, :, :), ky(:, :, :), kz(:, :, :)
    logical, intent(in), optional :: skip(:, :)
    real(c_float), intent(in), target, optional :: deposition_velocity(:, :, :)
    real(c_float), intent(inout), target, optional :: deposited(:, :, :)
    integer, intent(in), optional :: deposited_plane(:)
    real(c_double), intent(inout), target, optional :: deposited_mass(:)
    real(c_float), intent(inout), target, optional :: sensitivities(:, :, :, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(c_mixing) :: mixing
    type(c_deposition), target :: deposition
    type(c_sensitivities), target :: carried
    type(c_ptr) :: conc_address, deposition_address, carried_address
    integer(c_int32_t) :: species

    call begin_call_on(solver, args)
    mixing = c_mixing(size(transfer(mixing, as_bytes)), dt)
    if (present(skip)) call pass_skip(args, skip, mixing%skip)
    call pass_species(args, conc, conc_address, species)
    call pass_input(args, "depth", view_of(depth), args%cells, mixing%depth)
    call pass_input(args, "pressure", view_of(pressure), args%cells, mixing%pressure)
    call pass_input(args, "temperature", view_of(temperature), args%cells, mixing%temperature)
    call pass_input(args, "kx", view_of(kx), args%cells, mixing%kx)
    call pass_input(args, "ky", view_of(ky), args%cells, mixing%ky)
    call pass_input(args, "kz", view_of(kz), args%cells, mixing%kz)
    call require(args, present(deposition_velocity) .or. .not. (present(deposited) .or. &
                 present(deposited_mass)), "deposited and deposited_mass need deposition_velocity")
    call require(args, present(deposited) .or. .not. present(deposited_plane), &
                 "deposited_plane needs deposited")
    deposition = c_deposition(size(transfer(deposition, as_bytes)))
    deposition_address = c_null_ptr
    if (present(deposition_velocity) .and. species > 0) then
      deposition_address = c_loc(deposition)
      call pass_input(args, "deposition_velocity", view_of(deposition_velocity), &
                      [args%cells(:2), size(conc, 4)], deposition%velocity)
    end if
    if (present(deposited)) then
      call pass_field(args, size(conc, 4), deposited, deposited_plane, deposition)
    end if
    if (present(deposited_mass)) then
      call pass_result(args, "deposited_mass", view_of(deposited_mass), [size(conc, 4)], &
                       deposition%mass)
    end if
    call pass_sensitivities(args, size(conc, 4), sensitivities, carried, carried_address)
    if (ready(args)) then
      args%status = c_diffuse_with_sensitivities(args%solver, mixing, conc_address, species, &
                                                 deposition_address, carried_address)
    end if
    call end_call(args, stat, errmsg)
  end subroutine hadvppm_diffuse

  !> Compilers differ in the bits of a logical.
  subroutine pass_skip(args, skip, address)
    type(c_call), intent(inout) :: args
    logical, intent(in) :: skip(:, :)
    type(c_ptr), intent(out) :: address
    integer(c_int32_t), pointer :: words(:)
    integer :: i, j

    call require_shape(args, "skip", shape(skip), args%cells(:2))
    call new_words(args, size(skip, kind=c_intptr_t), words, address)
    if (.not. ready(args)) return
    do j = 1, size(skip, 2)
      do i = 1, size(skip, 1)
        words(i + (j - 1)*size(skip, 1, c_intptr_t)) = to_int32(merge(1, 0, skip(i, j)))
      end do
    end do
  end subroutine pass_skip

  subroutine pass_field(args, species, deposited, plane, deposition)
    type(c_call), intent(inout) :: args
    integer, intent(in) :: species
    real(c_float), intent(inout), target :: deposited(:, :, :)
    integer, intent(in), optional :: plane(:)
    type(c_deposition), intent(inout) :: deposition
    integer :: planes, s

    if (present(plane)) then
      planes = size(deposited, 3)
      call require(args, all(plane >= 0 .and. plane <= planes), &
                   "each deposited_plane must be a plane of deposited, from 1, or 0 for none")
      call pass_integers(args, "deposited_plane", max(plane, 0) - 1, species, deposition%plane)
    else
      planes = species
      call pass_integers(args, "planes", [(s, s=0, species - 1)], species, deposition%plane)
    end if
    call pass_result(args, "deposited", view_of(deposited), [args%cells(:2), planes], &
                     deposition%field)
  end subroutine pass_field

  subroutine pass_sensitivities(args, species, values, sensitivities, address)
    type(c_call), intent(inout) :: args
    integer, intent(in) :: species
    real(c_float), intent(inout), target, optional :: values(:, :, :, :, :)
    type(c_sensitivities), intent(out), target :: sensitivities
    type(c_ptr), intent(out) :: address

    address = c_null_ptr
    if (.not. present(values)) return
    address = c_loc(sensitivities)
    sensitivities%size = size(transfer(sensitivities, as_bytes))
    sensitivities%count = to_int32(size(values, 4))
    call pass_result(args, "sensitivities", view_of(values), &
                     [args%cells, size(values, 4), species], sensitivities%values)
  end subroutine pass_sensitivities
end module hadvppm_columns
