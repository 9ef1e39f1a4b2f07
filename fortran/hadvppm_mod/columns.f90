!> Vertical advection and diffusion. Fields are (nx, ny, nz), and skip(nx, ny) is true in a column
!> that is to be left alone. sensitivities are (nx, ny, nz, count, species). For one species, no
!> array has a species axis.
module hadvppm_columns
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int32_t, c_intptr_t, c_loc, &
    c_null_ptr, c_ptr
  use hadvppm_raw, only: as_bytes, c_advect_vertically_with_sensitivities, c_deposition, &
    c_diffuse_with_sensitivities, c_mixing, c_sensitivities, c_vertical_flow
  use hadvppm_views, only: array_view, is_given, view_2d, view_3d, view_4d, view_5d, mass_view_0d, &
    mass_view_1d, mass_view_2d
  use hadvppm_arguments, only: c_call, end_call, new_words, pass_faces, pass_input, pass_integers, &
    pass_result, pass_species, ready, require, require_shape, to_int32
  use hadvppm_solvers, only: begin_call_on, hadvppm_solver
  implicit none
  private
  public :: hadvppm_advect_vertically, hadvppm_diffuse

  interface hadvppm_advect_vertically
    module procedure advect_species, advect_one_species
  end interface hadvppm_advect_vertically

  interface hadvppm_diffuse
    module procedure diffuse_species, diffuse_one_species
  end interface hadvppm_diffuse

contains

  !> above is (nx, ny, species); sensitivities_above is (nx, ny, count, species); and top_mass is
  !> (2, species): in and out.
  subroutine advect_species(solver, conc, dt, depth, entrainment, dilution, above, ppm, skip, &
                            top_mass, sensitivities, sensitivities_above, stat, errmsg)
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

    call advect(solver, view_4d(conc), dt, view_3d(depth), view_3d(entrainment), &
                view_3d(dilution), view_3d(above), ppm, skip, mass_view_2d(top_mass), &
                view_5d(sensitivities), view_4d(sensitivities_above), stat, errmsg)
  end subroutine advect_species

  subroutine advect_one_species(solver, conc, dt, depth, entrainment, dilution, above, ppm, skip, &
                                top_mass, sensitivities, sensitivities_above, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: depth(:, :, :), entrainment(:, :, :), dilution(:, :, :), &
      above(:, :)
    logical, intent(in), optional :: ppm, skip(:, :)
    real(c_double), intent(inout), target, optional :: top_mass(:)
    real(c_float), intent(inout), target, optional :: sensitivities(:, :, :, :)
    real(c_float), intent(in), target, optional :: sensitivities_above(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call advect(solver, view_3d(conc), dt, view_3d(depth), view_3d(entrainment), &
                view_3d(dilution), view_2d(above), ppm, skip, mass_view_1d(top_mass), &
                view_4d(sensitivities), view_3d(sensitivities_above), stat, errmsg)
  end subroutine advect_one_species

  subroutine advect(solver, conc, dt, depth, entrainment, dilution, above, ppm, skip, top_mass, &
                    sensitivities, sensitivities_above, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    type(array_view), intent(in) :: conc, depth, entrainment, dilution, above, top_mass, &
      sensitivities, sensitivities_above
    real(c_float), intent(in) :: dt
    logical, intent(in), optional :: ppm, skip(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(c_vertical_flow) :: flow
    type(c_sensitivities), target :: c_values
    type(c_ptr) :: above_address, mass_address, sensitivities_address

    call begin_call_on(solver, args)
    flow = c_vertical_flow(size(transfer(flow, as_bytes)), dt)
    if (present(ppm)) flow%ppm = to_int32(merge(1, 0, ppm))
    if (present(skip)) call pass_skip(args, skip, flow%skip)
    call pass_species(args, "conc", conc)
    call pass_input(args, "depth", depth, args%cells, flow%depth)
    call pass_faces(args, "entrainment", entrainment, 3, flow%entrainment)
    call pass_input(args, "dilution", dilution, args%cells, flow%dilution)
    call pass_input(args, "above", above, [args%cells(:2), args%species], above_address)
    call pass_result(args, "top_mass", top_mass, [2, args%species], mass_address)
    call require(args, is_given(sensitivities) .eqv. is_given(sensitivities_above), &
                 "pass sensitivities and sensitivities_above together")
    call pass_sensitivities(args, sensitivities, c_values, sensitivities_address)
    call pass_input(args, "sensitivities_above", sensitivities_above, &
                    [args%cells(:2), int(c_values%count), args%species], c_values%above)
    if (ready(args)) then
      args%status = c_advect_vertically_with_sensitivities(args%solver, flow, args%fields, &
                    to_int32(args%species), above_address, mass_address, sensitivities_address)
    end if
    call end_call(args, stat, errmsg)
  end subroutine advect

  !> deposition_velocity is (nx, ny, species). Species s adds to deposited(:, :, s), or to
  !> deposited(:, :, deposition_plane(s)), where 0 means none; deposited_plane is the same thing.
  !> It adds 0.01 times what lands on a square metre: mol/ha for a conc in umol/m3, as in CAMx.
  subroutine diffuse_species(solver, conc, dt, depth, pressure, temperature, kx, ky, kz, skip, &
                             deposition_velocity, deposited, deposited_plane, deposited_mass, &
                             sensitivities, stat, errmsg, deposition_plane)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: depth(:, :, :), pressure(:, :, :), temperature(:, :, :), &
      kx(:, :, :), ky(:, :, :), kz(:, :, :)
    logical, intent(in), optional :: skip(:, :)
    real(c_float), intent(in), target, optional :: deposition_velocity(:, :, :)
    real(c_float), intent(inout), target, optional :: deposited(:, :, :), &
      sensitivities(:, :, :, :, :)
    integer, intent(in), optional :: deposited_plane(:), deposition_plane(:)
    real(c_double), intent(inout), target, optional :: deposited_mass(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call diffuse(solver, view_4d(conc), dt, view_3d(depth), view_3d(pressure), &
                 view_3d(temperature), view_3d(kx), view_3d(ky), view_3d(kz), skip, &
                 view_3d(deposition_velocity), view_3d(deposited), mass_view_1d(deposited_mass), &
                 view_5d(sensitivities), stat, errmsg, deposited_plane, deposition_plane)
  end subroutine diffuse_species

  subroutine diffuse_one_species(solver, conc, dt, depth, pressure, temperature, kx, ky, kz, skip, &
                                 deposition_velocity, deposited, deposited_mass, sensitivities, &
                                 stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target :: depth(:, :, :), pressure(:, :, :), temperature(:, :, :), &
      kx(:, :, :), ky(:, :, :), kz(:, :, :)
    logical, intent(in), optional :: skip(:, :)
    real(c_float), intent(in), target, optional :: deposition_velocity(:, :)
    real(c_float), intent(inout), target, optional :: deposited(:, :), sensitivities(:, :, :, :)
    real(c_double), intent(inout), target, optional :: deposited_mass
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call diffuse(solver, view_3d(conc), dt, view_3d(depth), view_3d(pressure), &
                 view_3d(temperature), view_3d(kx), view_3d(ky), view_3d(kz), skip, &
                 view_2d(deposition_velocity), view_2d(deposited), mass_view_0d(deposited_mass), &
                 view_4d(sensitivities), stat, errmsg)
  end subroutine diffuse_one_species

  subroutine diffuse(solver, conc, dt, depth, pressure, temperature, kx, ky, kz, skip, &
                     deposition_velocity, deposited, deposited_mass, sensitivities, stat, errmsg, &
                     deposited_plane, deposition_plane)
    type(hadvppm_solver), intent(in) :: solver
    type(array_view), intent(in) :: conc, depth, pressure, temperature, kx, ky, kz, &
      deposition_velocity, deposited, deposited_mass, sensitivities
    real(c_float), intent(in) :: dt
    logical, intent(in), optional :: skip(:, :)
    integer, intent(in), optional :: deposited_plane(:), deposition_plane(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(c_mixing) :: mixing
    type(c_deposition), target :: deposition
    type(c_sensitivities), target :: c_values
    type(c_ptr) :: deposition_address, sensitivities_address

    call begin_call_on(solver, args)
    mixing = c_mixing(size(transfer(mixing, as_bytes)), dt)
    if (present(skip)) call pass_skip(args, skip, mixing%skip)
    call pass_species(args, "conc", conc)
    call pass_input(args, "depth", depth, args%cells, mixing%depth)
    call pass_input(args, "pressure", pressure, args%cells, mixing%pressure)
    call pass_input(args, "temperature", temperature, args%cells, mixing%temperature)
    call pass_faces(args, "kx", kx, 1, mixing%kx)
    call pass_faces(args, "ky", ky, 2, mixing%ky)
    call pass_faces(args, "kz", kz, 3, mixing%kz)
    call require(args, is_given(deposition_velocity) .or. .not. (is_given(deposited) .or. &
                 is_given(deposited_mass)), "deposited and deposited_mass need deposition_velocity")
    call require(args, .not. (present(deposited_plane) .and. present(deposition_plane)), &
                 "deposition_plane and deposited_plane are one thing; pass one of them")
    deposition = c_deposition(size(transfer(deposition, as_bytes)))
    deposition_address = c_null_ptr
    if (is_given(deposition_velocity)) deposition_address = c_loc(deposition)
    call pass_input(args, "deposition_velocity", deposition_velocity, &
                    [args%cells(:2), args%species], deposition%velocity)
    if (present(deposited_plane)) then
      call pass_deposition_field(args, deposited, deposited_plane, deposition)
    else
      call pass_deposition_field(args, deposited, deposition_plane, deposition)
    end if
    call pass_result(args, "deposited_mass", deposited_mass, [args%species], deposition%mass)
    call pass_sensitivities(args, sensitivities, c_values, sensitivities_address)
    if (ready(args)) then
      args%status = c_diffuse_with_sensitivities(args%solver, mixing, args%fields, &
                    to_int32(args%species), deposition_address, sensitivities_address)
    end if
    call end_call(args, stat, errmsg)
  end subroutine diffuse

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

  subroutine pass_deposition_field(args, deposited, plane, deposition)
    type(c_call), intent(inout) :: args
    type(array_view), intent(in) :: deposited
    integer, intent(in), optional :: plane(:)
    type(c_deposition), intent(inout) :: deposition
    integer :: planes, s

    call require(args, is_given(deposited) .or. .not. present(plane), &
                 "deposition_plane needs deposited")
    if (.not. is_given(deposited)) return
    if (present(plane)) then
      planes = deposited%extents(3)
      call require(args, all(plane >= 0 .and. plane <= planes), &
                   "each deposition_plane must be a plane of deposited, from 1, or 0 for none")
      call pass_integers(args, "deposition_plane", max(plane, 0) - 1, args%species, &
                         deposition%plane)
    else
      planes = args%species
      call pass_integers(args, "planes", [(s, s=0, planes - 1)], planes, deposition%plane)
    end if
    call pass_result(args, "deposited", deposited, [args%cells(:2), planes], deposition%field)
  end subroutine pass_deposition_field

  subroutine pass_sensitivities(args, values, sensitivities, address)
    type(c_call), intent(inout) :: args
    type(array_view), intent(in) :: values
    type(c_sensitivities), intent(out), target :: sensitivities
    type(c_ptr), intent(out) :: address

    address = c_null_ptr
    if (is_given(values)) address = c_loc(sensitivities)
    sensitivities%size = size(transfer(sensitivities, as_bytes))
    sensitivities%count = to_int32(values%extents(4))
    call pass_result(args, "sensitivities", values, &
                     [args%cells, values%extents(4), args%species], sensitivities%values)
  end subroutine pass_sensitivities
end module hadvppm_columns
