!> A whole step through a model's weather. Winds and diffusivities may be staggered, as WRF's are.
!> For one species, no array has a species axis.
module hadvppm_whole_step
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_loc, c_ptr ! gfortran needs c_ptr
  use hadvppm_raw, only: as_bytes, c_budget, c_transport, c_transport_step, c_weather
  use hadvppm_views, only: array_view, is_given, view_2d, view_3d, view_4d, mass_view_0d, &
    mass_view_1d, mass_view_2d, mass_view_3d
  use hadvppm_arguments, only: c_call, end_call, pass_faces, pass_input, pass_result, &
    pass_species, ready, require, to_int32
  use hadvppm_solvers, only: begin_call_on, hadvppm_solver
  implicit none
  private
  public :: hadvppm_transport, transport_arrays, transport_arguments, pass_transport

  type :: transport_arrays
    type(array_view) :: field, u, v, depth, density, u_end, v_end, depth_end, density_end, above, &
      kx, ky, kz, deposition_velocity, sides, top, deposited
  end type transport_arrays

  !> What C is given, with or without MPI.
  type :: transport_arguments
    type(c_weather) :: at_start, at_end
    type(c_transport_step) :: step
    type(c_budget) :: budget
  end type transport_arguments

  interface hadvppm_transport
    module procedure transport_species, transport_one_species
  end interface hadvppm_transport

contains

  !> above and deposition_velocity are (nx, ny, species). sides is (2, 4, species): in and out, for
  !> west, east, south and north. top is (2, species), and deposited is (species).
  subroutine transport_species(solver, field, dt, u, v, depth, density, u_end, v_end, depth_end, &
                               density_end, above, kx, ky, kz, deposition_velocity, &
                               concentrations, sides, top, deposited, substeps, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: field(:, :, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, dimension(:, :, :) :: u, v, depth, density
    real(c_float), intent(in), target, optional, dimension(:, :, :) :: u_end, v_end, depth_end, &
      density_end, kx, ky, kz
    real(c_float), intent(in), target, optional :: above(:, :, :), deposition_velocity(:, :, :)
    logical, intent(in), optional :: concentrations
    real(c_double), intent(inout), target, optional :: sides(:, :, :), top(:, :), deposited(:)
    integer, intent(inout), optional :: substeps
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call transport(solver, transport_arrays(view_4d(field), view_3d(u), view_3d(v), &
                   view_3d(depth), view_3d(density), view_3d(u_end), view_3d(v_end), &
                   view_3d(depth_end), view_3d(density_end), view_3d(above), view_3d(kx), &
                   view_3d(ky), view_3d(kz), view_3d(deposition_velocity), mass_view_3d(sides), &
                   mass_view_2d(top), mass_view_1d(deposited)), dt, concentrations, substeps, &
                   stat, errmsg)
  end subroutine transport_species

  subroutine transport_one_species(solver, field, dt, u, v, depth, density, u_end, v_end, &
                                   depth_end, density_end, above, kx, ky, kz, deposition_velocity, &
                                   concentrations, sides, top, deposited, substeps, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: field(:, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, dimension(:, :, :) :: u, v, depth, density
    real(c_float), intent(in), target, optional, dimension(:, :, :) :: u_end, v_end, depth_end, &
      density_end, kx, ky, kz
    real(c_float), intent(in), target, optional :: above(:, :), deposition_velocity(:, :)
    logical, intent(in), optional :: concentrations
    real(c_double), intent(inout), target, optional :: sides(:, :), top(:), deposited
    integer, intent(inout), optional :: substeps
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call transport(solver, transport_arrays(view_3d(field), view_3d(u), view_3d(v), &
                   view_3d(depth), view_3d(density), view_3d(u_end), view_3d(v_end), &
                   view_3d(depth_end), view_3d(density_end), view_2d(above), view_3d(kx), &
                   view_3d(ky), view_3d(kz), view_2d(deposition_velocity), mass_view_2d(sides), &
                   mass_view_1d(top), mass_view_0d(deposited)), dt, concentrations, substeps, &
                   stat, errmsg)
  end subroutine transport_one_species

  subroutine transport(solver, arrays, dt, concentrations, substeps, stat, errmsg)
    type(hadvppm_solver), intent(in) :: solver
    type(transport_arrays), intent(in) :: arrays
    real(c_float), intent(in) :: dt
    logical, intent(in), optional :: concentrations
    integer, intent(inout), optional :: substeps
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(transport_arguments), target :: given

    call begin_call_on(solver, args)
    call pass_transport(args, given, arrays, dt, concentrations)
    if (ready(args)) then
      args%status = c_transport(args%solver, given%step, args%fields, to_int32(args%species), &
                                given%budget)
    end if
    if (ready(args) .and. present(substeps)) substeps = given%budget%substeps
    call end_call(args, stat, errmsg)
  end subroutine transport

  subroutine pass_transport(args, given, a, dt, concentrations)
    type(c_call), intent(inout) :: args
    type(transport_arguments), intent(out), target :: given
    type(transport_arrays), intent(in) :: a
    real(c_float), intent(in) :: dt
    logical, intent(in), optional :: concentrations
    logical :: ends(4)

    given%step = c_transport_step(size(transfer(given%step, as_bytes)), dt)
    if (present(concentrations)) given%step%concentrations = to_int32(merge(1, 0, concentrations))
    call pass_species(args, "field", a%field)
    call pass_weather(args, "", a%u, a%v, a%depth, a%density, given%at_start)
    call pass_weather(args, "_end", a%u_end, a%v_end, a%depth_end, a%density_end, given%at_end)
    ends = [is_given(a%u_end), is_given(a%v_end), is_given(a%depth_end), is_given(a%density_end)]
    call require(args, all(ends) .or. .not. any(ends), &
                 "pass u_end, v_end, depth_end and density_end together, or none in steady weather")
    given%step%start = c_loc(given%at_start)
    if (all(ends)) given%step%end = c_loc(given%at_end)
    call pass_input(args, "above", a%above, [args%cells(:2), args%species], given%step%above)
    call pass_faces(args, "kx", a%kx, 1, given%step%kx)
    call pass_faces(args, "ky", a%ky, 2, given%step%ky)
    call pass_faces(args, "kz", a%kz, 3, given%step%kz)
    call pass_input(args, "deposition_velocity", a%deposition_velocity, &
                    [args%cells(:2), args%species], given%step%deposition_velocity)
    given%budget%size = size(transfer(given%budget, as_bytes))
    call pass_result(args, "sides", a%sides, [2, 4, args%species], given%budget%sides)
    call pass_result(args, "top", a%top, [2, args%species], given%budget%top)
    call pass_result(args, "deposited", a%deposited, [args%species], given%budget%deposited)
  end subroutine pass_transport

  subroutine pass_weather(args, suffix, u, v, depth, density, weather)
    type(c_call), intent(inout) :: args
    character(*), intent(in) :: suffix
    type(array_view), intent(in) :: u, v, depth, density
    type(c_weather), intent(inout) :: weather

    weather%size = size(transfer(weather, as_bytes))
    call pass_faces(args, "u"//suffix, u, 1, weather%u)
    call pass_faces(args, "v"//suffix, v, 2, weather%v)
    call pass_input(args, "depth"//suffix, depth, args%cells, weather%depth)
    call pass_input(args, "density"//suffix, density, args%cells, weather%density)
  end subroutine pass_weather
end module hadvppm_whole_step
