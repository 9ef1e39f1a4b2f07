!> hadvppm over MPI. Arrays are as in hadvppm_mod, and hold only this rank's block, while masses are
!> the whole domain's. A fault in one rank's arguments goes to C, which fails it on every rank.
module hadvppm_mpi_mod
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_null_char
  use hadvppm_views, only: array_view, view_2d, view_3d, view_4d, mass_view_0d, mass_view_1d, &
    mass_view_2d, mass_view_3d
  use hadvppm_arguments, only: c_call, end_call, pass_species, ready, to_int32
  use hadvppm_step_arguments, only: pass_boundary_mass, pass_flow, step_arguments
  use hadvppm_whole_step, only: pass_transport, transport_arguments, transport_arrays
  use hadvppm_mpi_raw, only: c_mpi_last_error, c_mpi_step, c_mpi_transport, hadvppm_mpi_timings
  use hadvppm_mpi_solvers, only: begin_call_on, hadvppm_mpi_backend, hadvppm_mpi_backend_reason, &
    hadvppm_mpi_finalize, hadvppm_mpi_init, hadvppm_mpi_last_timings, hadvppm_mpi_solver, &
    hadvppm_mpi_split
  implicit none
  private
  public :: hadvppm_mpi_solver, hadvppm_mpi_timings, hadvppm_mpi_split, hadvppm_mpi_init, &
    hadvppm_mpi_step, hadvppm_mpi_transport, hadvppm_mpi_finalize, hadvppm_mpi_backend, &
    hadvppm_mpi_backend_reason, hadvppm_mpi_last_timings

  interface hadvppm_mpi_step
    module procedure step_species, step_one_species, step_one_layer
  end interface hadvppm_mpi_step

  interface hadvppm_mpi_transport
    module procedure transport_species, transport_one_species
  end interface hadvppm_mpi_transport

contains

  subroutine step_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg, &
                          order)
    type(hadvppm_mpi_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :)
    real(c_float), intent(in), target :: depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call take_step(solver, view_4d(conc), dt, view_3d(u), view_3d(v), view_3d(depth), substeps, &
                   mass_view_3d(boundary_mass), stat, errmsg, order)
  end subroutine step_species

  subroutine step_one_species(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, &
                              errmsg, order)
    type(hadvppm_mpi_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, optional :: u(:, :, :), v(:, :, :)
    real(c_float), intent(in), target :: depth(:, :, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call take_step(solver, view_3d(conc), dt, view_3d(u), view_3d(v), view_3d(depth), substeps, &
                   mass_view_2d(boundary_mass), stat, errmsg, order)
  end subroutine step_one_species

  subroutine step_one_layer(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg, &
                            order)
    type(hadvppm_mpi_solver), intent(in) :: solver
    real(c_float), intent(inout), target :: conc(:, :)
    real(c_float), intent(in) :: dt
    real(c_float), intent(in), target, optional :: u(:, :), v(:, :)
    real(c_float), intent(in), target :: depth(:, :)
    integer, intent(in), optional :: substeps(:), order
    real(c_double), intent(inout), target, optional :: boundary_mass(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call take_step(solver, view_2d(conc), dt, view_2d(u), view_2d(v), view_2d(depth), substeps, &
                   mass_view_2d(boundary_mass), stat, errmsg, order)
  end subroutine step_one_layer

  subroutine take_step(solver, conc, dt, u, v, depth, substeps, boundary_mass, stat, errmsg, order)
    type(hadvppm_mpi_solver), intent(in) :: solver
    type(array_view), intent(in) :: conc, u, v, depth, boundary_mass
    real(c_float), intent(in) :: dt
    integer, intent(in), optional :: substeps(:), order
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_call) :: args
    type(step_arguments), target :: step

    call begin_call_on(solver, args)
    call pass_flow(args, step, dt, u, v, depth, substeps, order)
    call pass_species(args, "conc", conc)
    call pass_boundary_mass(args, step, boundary_mass)
    args%status = c_mpi_step(args%solver, step%fields, args%fields, to_int32(args%species), &
                             step%mass, trim(args%fault)//c_null_char)
    call end_call(args, stat, errmsg, c_mpi_last_error())
  end subroutine take_step

  subroutine transport_species(solver, field, dt, u, v, depth, density, u_end, v_end, depth_end, &
                               density_end, above, kx, ky, kz, deposition_velocity, &
                               concentrations, sides, top, deposited, substeps, stat, errmsg)
    type(hadvppm_mpi_solver), intent(in) :: solver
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
    type(hadvppm_mpi_solver), intent(in) :: solver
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
    type(hadvppm_mpi_solver), intent(in) :: solver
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
    args%status = c_mpi_transport(args%solver, given%step, args%fields, to_int32(args%species), &
                                  given%budget, trim(args%fault)//c_null_char)
    if (ready(args) .and. present(substeps)) substeps = given%budget%substeps
    call end_call(args, stat, errmsg, c_mpi_last_error())
  end subroutine transport
end module hadvppm_mpi_mod
