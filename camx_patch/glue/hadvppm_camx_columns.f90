!> The stages zadvec and diffus: vertical advection, and diffusion with dry deposition.
module hadvppm_camx_columns
  use, intrinsic :: iso_c_binding, only: c_associated, c_double, c_f_pointer, c_float, c_int32_t, &
    c_loc, c_null_ptr, c_ptr, c_size_t
  use hadvppm_raw, only: as_bytes, c_advect_vertically_with_sensitivities, c_deposition, &
    c_diffuse_with_sensitivities, c_mixing, c_sensitivities, c_vertical_flow, hadvppm_diffusion, &
    hadvppm_vertical_advection
  use hadvppm_camx_call, only: advected, columns, given => hadvppm_call, past_radicals
  use hadvppm_camx_check, only: mass_address, tallies, writes
  use hadvppm_camx_offer, only: grid, offered, ready, refuse, sensitivities, settled, step
  use hadvppm_camx_verdicts, only: diffus, zadvec
  implicit none
  private
  public :: hadvppm_camx_zadvec, hadvppm_camx_diffus

  integer, parameter :: top_columns(2) = [9, -10], deposition_column(1) = [-11]

  ! These only grow, so that a step touches no fresh memory.
  integer(c_int32_t), allocatable, target, save :: skip(:), plane(:)
  real(c_float), allocatable, target, save :: above(:)
  type(c_sensitivities), target, save :: followers

contains

  !> Says whether it has done the call.
  logical function hadvppm_camx_zadvec() result(done)
    type(c_vertical_flow) :: flow
    integer(c_size_t) :: of_species

    done = .false.
    if (.not. offered(zadvec)) return
    of_species = columns()*advected()
    if (.not. has_room_above(of_species*(1 + given%parameters))) return
    call fill_above(given%top, 1, above)
    if (given%parameters > 0) then
      call fill_above(given%sensitivities_top, given%parameters, above(of_species + 1:))
      followers%above = c_loc(above(of_species + 1))
    end if
    step%stage = hadvppm_vertical_advection
    step%ppm = merge(1, 0, given%ppm)
    step%skip = covered_columns()
    step%entrainment = given%entrainment
    step%dilution = given%dilution
    step%above = c_loc(above)
    call tallies(top_columns, rounding_of_contents)
    if (.not. ready()) return
    flow = c_vertical_flow(dt=step%dt, ppm=step%ppm, skip=step%skip, depth=step%depth, &
                           entrainment=step%entrainment, dilution=step%dilution)
    flow%size = size(transfer(flow, as_bytes))
    done = settled(c_advect_vertically_with_sensitivities(grid%solver, flow, step%conc, &
                   advected(), step%above, mass_address(), followers_address()))
  end function hadvppm_camx_zadvec

  !> Says whether it has done the call.
  logical function hadvppm_camx_diffus() result(done)
    type(c_mixing) :: mixing
    type(c_deposition), target :: deposition

    done = .false.
    if (.not. offered(diffus)) return
    step%stage = hadvppm_diffusion
    step%skip = covered_columns()
    step%pressure = given%pressure
    step%temperature = given%temperature
    step%kx = given%kx
    step%ky = given%ky
    step%kz = given%kz
    step%deposition_velocity = past_radicals(given%velocity, columns())
    call choose_planes()
    if (step%deposition_planes > 0) then
      step%deposited = given%deposited
      ! For tracers CAMx also adds to halo columns, which nothing reads.
      call writes("deposition", step%deposited, 1, step%deposition_planes, max(grid%halo, 1))
    end if
    call tallies(deposition_column)
    if (.not. ready()) return
    mixing = c_mixing(dt=step%dt, skip=step%skip, depth=step%depth, pressure=step%pressure, &
                      temperature=step%temperature, kx=step%kx, ky=step%ky, kz=step%kz)
    mixing%size = size(transfer(mixing, as_bytes))
    deposition = c_deposition(velocity=step%deposition_velocity, field=step%deposited, &
                              plane=step%deposition_plane, mass=mass_address())
    deposition%size = size(transfer(deposition, as_bytes))
    done = settled(c_diffuse_with_sensitivities(grid%solver, mixing, step%conc, advected(), &
                                                c_loc(deposition), followers_address()))
  end function hadvppm_camx_diffus

  type(c_ptr) function followers_address()
    followers%size = size(transfer(followers, as_bytes))
    followers%count = given%parameters
    followers%values = sensitivities
    followers_address = c_null_ptr
    if (given%parameters > 0) followers_address = c_loc(followers)
  end function followers_address

  subroutine make_room(array, count)
    integer(c_int32_t), allocatable, intent(inout) :: array(:)
    integer, intent(in) :: count

    if (allocated(array)) then
      if (size(array) >= count) return
      deallocate (array)
    end if
    allocate (array(count))
  end subroutine make_room

  logical function has_room_above(count)
    integer(c_size_t), intent(in) :: count
    integer :: failed

    if (allocated(above)) then
      if (size(above, kind=c_size_t) < count) deallocate (above)
    end if
    failed = 0
    if (.not. allocated(above)) allocate (above(count), stat=failed)
    has_room_above = failed == 0
    if (.not. has_room_above) call refuse("there is no memory for the values above the top")
  end function has_room_above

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
        call multiply(size(values, 1), ratio, tops(:, p, species), values(:, p, species))
        if (species > given%top_gases) cycle
        do n = 1, size(values, 1)
          values(n, p, species) = ((given%standard_density*(273/temperature(n, given%nz)))* &
                                   (pressure(n, given%nz)/1013))*values(n, p, species)
        end do
      end do
    end do
  end subroutine fill_above

  !> In runs of a fixed length, which gfortran vectorises even at -O2.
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
    real(c_float), pointer :: conc(:, :, :, :), depth(:, :, :)
    integer :: j, k

    call c_f_pointer(step%conc, conc, [given%nx, given%ny, given%nz, advected()])
    call c_f_pointer(step%depth, depth, [given%nx, given%ny, given%nz])
    mass = 0
    associate (west => max(grid%halo(1), 1) + 1, east => given%nx - max(grid%halo(2), 1))
      do k = 1, given%nz
        do j = max(grid%halo(3), 1) + 1, given%ny - max(grid%halo(4), 1)
          mass = mass + sum(abs(conc(west:east, j, k, species))*depth(west:east, j, k))*grid%dx(j)
        end do
      end do
    end associate
    mass = mass*grid%dy*epsilon(grid%dy)
  end function rounding_of_contents

  !> A species has the first plane that names it.
  subroutine choose_planes()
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
    step%deposition_plane = c_loc(plane)
    step%deposition_planes = maxval(plane) + 1
  end subroutine choose_planes
end module hadvppm_camx_columns
