!> The stages zadvec and diffus: vertical advection, and diffusion with dry deposition.
module hadvppm_camx_columns
  use, intrinsic :: iso_c_binding, only: c_associated, c_double, c_f_pointer, c_float, c_int32_t, &
    c_loc, c_null_ptr, c_ptr, c_size_t
  use hadvppm_raw, only: as_bytes, c_advect_vertically_with_sensitivities, c_deposition, &
    c_diffuse_with_sensitivities, c_mixing, c_sensitivities, c_step_file, c_vertical_flow, &
    hadvppm_diffusion, hadvppm_vertical_advection
  use hadvppm_camx_arguments, only: advected, columns, given => hadvppm_call, is_gas, past_radicals
  use hadvppm_camx_compare, only: tolerance
  use hadvppm_camx_dispatch, only: refuse
  use hadvppm_camx_outputs, only: declare_output, declare_tallies, mass_address
  use hadvppm_camx_transport, only: begin_transport, commit_result, conc, finish_transport, grid, &
    prepare_call, sensitivities, solver
  implicit none
  private
  public :: hadvppm_camx_zadvec, hadvppm_camx_diffus, hadvppm_camx_finish

  !> Diffusion's systems magnify rounding the most. A retry of vertical advection and the count of
  !> vertical sub-steps are discrete choices, which rounding can tip.
  type(tolerance), parameter :: allowed_in_advection = tolerance(5e-6_c_double, 1e-5_c_double), &
    allowed_in_diffusion = tolerance(5e-5_c_double, 1e-5_c_double)
  integer, parameter :: top_columns(2) = [9, -10], deposition_column(1) = [-11]

  ! These only grow, so that a step touches no fresh memory.
  integer(c_int32_t), allocatable, target, save :: skip(:), plane(:)
  real(c_float), allocatable, target, save :: above(:)
  type(c_sensitivities), target, save :: described_sensitivities

contains

  !> Says whether it has done the call.
  logical function hadvppm_camx_zadvec() result(done)
    type(c_vertical_flow) :: flow
    integer(c_size_t) :: of_species

    done = .false.
    if (.not. begin_transport("zadvec", allowed_in_advection)) return
    of_species = columns()*advected()
    if (.not. make_room_above(of_species*(1 + given%parameters))) return
    call fill_above(given%top, 1, above)
    if (given%parameters > 0) then
      call fill_above(given%sensitivities_top, given%parameters, above(of_species + 1:))
      described_sensitivities%above = c_loc(above(of_species + 1))
    end if
    call declare_tallies(top_columns, rounding_of_contents)
    flow = c_vertical_flow(dt=given%dt, ppm=merge(1, 0, given%ppm), depth=given%depth, &
                           entrainment=given%entrainment, dilution=given%dilution)
    flow%size = size(transfer(flow, as_bytes))
    flow%skip = covered_columns()
    if (.not. prepare_call(c_step_file(stage=hadvppm_vertical_advection, ppm=flow%ppm, &
                           wide_tallies=merge(1, 0, given%wide_tallies), skip=flow%skip, &
                           entrainment=flow%entrainment, dilution=flow%dilution, &
                           above=c_loc(above)))) return
    done = commit_result(c_advect_vertically_with_sensitivities(solver, flow, conc, advected(), &
                         c_loc(above), mass_address(), sensitivities_address()))
  end function hadvppm_camx_zadvec

  !> Says whether it has done the call.
  logical function hadvppm_camx_diffus() result(done)
    type(c_mixing) :: mixing
    type(c_deposition), target :: deposition

    done = .false.
    if (.not. begin_transport("diffus", allowed_in_diffusion)) return
    mixing = c_mixing(dt=given%dt, depth=given%depth, pressure=given%pressure, &
                      temperature=given%temperature, kx=given%kx, ky=given%ky, kz=given%kz)
    mixing%size = size(transfer(mixing, as_bytes))
    mixing%skip = covered_columns()
    call declare_tallies(deposition_column)
    call describe_deposition(deposition)
    ! For tracers CAMx also adds to halo columns, which nothing reads.
    if (deposition%planes > 0) then
      call declare_output("deposition", deposition%field, 1, deposition%planes, max(grid%halo, 1))
    end if
    if (.not. prepare_call(c_step_file(stage=hadvppm_diffusion, skip=mixing%skip, &
                           wide_tallies=merge(1, 0, given%wide_tallies), pressure=mixing%pressure, &
                           temperature=mixing%temperature, kx=mixing%kx, ky=mixing%ky, &
                           kz=mixing%kz, deposition_velocity=deposition%velocity, &
                           deposition_plane=deposition%plane, deposited=deposition%field, &
                           deposition_planes=deposition%planes))) return
    done = commit_result(c_diffuse_with_sensitivities(solver, mixing, conc, advected(), &
                                                      c_loc(deposition), sensitivities_address()))
  end function hadvppm_camx_diffus

  !> zadvec and diffus end with this, when their own code has run.
  subroutine hadvppm_camx_finish()
    call finish_transport("")
  end subroutine hadvppm_camx_finish

  type(c_ptr) function sensitivities_address()
    described_sensitivities%size = size(transfer(described_sensitivities, as_bytes))
    described_sensitivities%count = given%parameters
    described_sensitivities%values = sensitivities
    sensitivities_address = c_null_ptr
    if (given%parameters > 0) sensitivities_address = c_loc(described_sensitivities)
  end function sensitivities_address

  subroutine make_room(array, count)
    integer(c_int32_t), allocatable, intent(inout) :: array(:)
    integer, intent(in) :: count

    if (allocated(array)) then
      if (size(array) >= count) return
      deallocate (array)
    end if
    allocate (array(count))
  end subroutine make_room

  !> Says whether it could.
  logical function make_room_above(count) result(has_room)
    integer(c_size_t), intent(in) :: count
    integer :: failed

    if (allocated(above)) then
      if (size(above, kind=c_size_t) < count) deallocate (above)
    end if
    failed = 0
    if (.not. allocated(above)) allocate (above(count), stat=failed)
    has_room = failed == 0
    if (.not. has_room) call refuse("there is no memory for the values above the top")
  end function make_room_above

  type(c_ptr) function covered_columns()
    integer(c_int32_t), pointer :: finer_grid(:)
    integer :: n

    call c_f_pointer(given%finer_grid, finer_grid, [columns()])
    call make_room(skip, size(finer_grid))
    do n = 1, size(finer_grid)
      skip(n) = merge(1, 0, finer_grid(n) > given%grid)
    end do
    covered_columns = c_loc(skip)
  end function covered_columns

  !> top holds this many planes for each species.
  subroutine fill_above(top, planes, values)
    type(c_ptr), intent(in) :: top
    integer, intent(in) :: planes
    real(c_float), intent(out) :: values(given%nx*given%ny, planes, &
                                         given%radicals + 1:given%species)
    real(c_float), pointer :: tops(:, :, :), ratio(:), pressure(:, :), temperature(:, :)
    integer :: n, p, species

    call c_f_pointer(top, tops, [size(values, 1), planes, given%species])
    call c_f_pointer(given%density_ratio, ratio, [size(values, 1)])
    call c_f_pointer(given%pressure, pressure, [size(values, 1), given%nz])
    call c_f_pointer(given%temperature, temperature, [size(values, 1), given%nz])
    do species = given%radicals + 1, given%species
      do p = 1, planes
        if (given%scales_top) then
          call multiply(size(values, 1), ratio, tops(:, p, species), values(:, p, species))
        else
          values(:, p, species) = tops(:, p, species)
        end if
        if (.not. is_gas(species)) cycle
        do n = 1, size(values, 1)
          values(n, p, species) = ((given%standard_density*(273/temperature(n, given%nz)))* &
                                   (pressure(n, given%nz)/1013))*values(n, p, species)
        end do
      end do
    end do
  end subroutine fill_above

  !> It works in runs of a fixed length, which gfortran vectorises even at -O2.
  subroutine multiply(count, a, b, products)
    integer, intent(in) :: count
    real(c_float), intent(in) :: a(count), b(count)
    real(c_float), intent(out) :: products(count)
    integer, parameter :: run = 16
    integer :: n, rest

    rest = count - mod(count, run) + 1
    do n = 1, rest - 1, run
      products(n:n + run - 1) = a(n:n + run - 1)*b(n:n + run - 1)
    end do
    products(rest:) = a(rest:)*b(rest:)
  end subroutine multiply

  !> CAMx finds the mass through the top as the change in each column's contents, so it is as
  !> uncertain as their last bit.
  real(c_double) function rounding_of_contents(species) result(mass)
    integer, intent(in) :: species
    real(c_float), pointer :: values(:, :, :, :), depth(:, :, :)
    integer :: j, k

    call c_f_pointer(conc, values, [given%nx, given%ny, given%nz, advected()])
    call c_f_pointer(given%depth, depth, [given%nx, given%ny, given%nz])
    mass = 0
    associate (west => max(grid%halo(1), 1) + 1, east => given%nx - max(grid%halo(2), 1))
      do k = 1, given%nz
        do j = max(grid%halo(3), 1) + 1, given%ny - max(grid%halo(4), 1)
          mass = mass + sum(abs(values(west:east, j, k, species))*depth(west:east, j, k))*grid%dx(j)
        end do
      end do
    end associate
    mass = mass*grid%dy*epsilon(grid%dy)
  end function rounding_of_contents

  !> A species has the first plane that names it.
  subroutine describe_deposition(deposition)
    type(c_deposition), intent(out) :: deposition
    integer(c_int32_t), pointer :: species_of_plane(:)
    integer :: p, species

    call make_room(plane, advected())
    plane(:) = -1
    if (c_associated(given%species_of_plane)) then
      call c_f_pointer(given%species_of_plane, species_of_plane, [given%planes])
    end if
    do p = given%planes, 1, -1
      species = p
      if (c_associated(given%species_of_plane)) species = species_of_plane(p)
      if (species <= given%radicals .or. species > given%species) cycle
      plane(species - given%radicals) = p - 1
    end do
    deposition%size = size(transfer(deposition, as_bytes))
    deposition%velocity = past_radicals(given%velocity, columns())
    deposition%plane = c_loc(plane)
    deposition%planes = maxval(plane) + 1
    if (deposition%planes > 0) deposition%field = given%deposited
    deposition%mass = mass_address()
  end subroutine describe_deposition
end module hadvppm_camx_columns
