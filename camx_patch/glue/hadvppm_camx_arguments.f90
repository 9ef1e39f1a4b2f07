!> What a patched routine hands to the glue.
module hadvppm_camx_arguments
  use, intrinsic :: iso_c_binding, only: c_double, c_f_pointer, c_float, c_int32_t, c_loc, &
    c_null_ptr, c_ptr, c_size_t
  implicit none
  private
  public :: hadvppm_arguments, hadvppm_call, hadvppm_reals, hadvppm_doubles, hadvppm_integers, &
    hadvppm_gases, is_gas, advected, transported_fields, columns, cells, past_radicals

  !> Arrays come as addresses, which hold until the routine returns. They have CAMx's own shapes,
  !> so those with a species axis begin with the radicals, which are never transported.
  type :: hadvppm_arguments
    integer :: grid = 0, rank = 0, log_unit = 0, nx = 0, ny = 0, nz = 0
    integer :: radicals = 0, species = 0
    real(c_float) :: dt = 0
    type(c_ptr) :: conc = c_null_ptr, depth = c_null_ptr
    !> This is (species, 11), or null in a call that tallies no mass.
    type(c_ptr) :: fluxes = c_null_ptr
    !> This says why the library cannot do the call, and is otherwise blank.
    character(60) :: fallback_reason = ""
    !> This names an array that CAMx itself may read before it sets it, with this run's options.
    character(10) :: unset_memory = ""
    logical :: reads_unset_stack = .false.
    !> Up to 6.00, the mass through the top and into the ground is summed in float64.
    logical :: wide_tallies = .false.
    !> (nx, ny, nz, parameters, species)
    type(c_ptr) :: sensitivities = c_null_ptr
    integer :: parameters = 0

    ! xyadvec describes the grid. The other stages follow it, and use these too.
    integer :: i0 = 0, j0 = 0, ia = 0, iz = 0, ja = 0, jz = 0, edges = 0, mass_map_power = 0
    real(c_float) :: dy = 0
    type(c_ptr) :: dx = c_null_ptr, map_scale = c_null_ptr

    ! Only xyadvec gives these.
    type(c_ptr) :: substeps = c_null_ptr, u = c_null_ptr, v = c_null_ptr
    !> These are for source apportionment. The weights are (weighted_species, classes).
    type(c_ptr) :: tracers = c_null_ptr, first_tracer = c_null_ptr, last_tracer = c_null_ptr, &
      weights = c_null_ptr
    integer :: tracer_count = 0, classes = 0, weighted_species = 0

    ! zadvec and diffus give these.
    type(c_ptr) :: finer_grid = c_null_ptr, pressure = c_null_ptr, temperature = c_null_ptr
    character(20) :: progress = ""

    ! Only zadvec gives these.
    type(c_ptr) :: entrainment = c_null_ptr, dilution = c_null_ptr, density_ratio = c_null_ptr, &
      top = c_null_ptr, sensitivities_top = c_null_ptr
    logical :: ppm = .false.
    !> Top values from a file are mixing ratios for this many species, and the air's density at
    !> 273 K and 1013 mb converts them.
    integer :: top_gases = 0
    real(c_float) :: standard_density = 0
    !> 7.32 does not scale a file's top values by density_ratio, and lists which tracers are gases.
    logical :: scales_top = .true., lists_gases = .false.

    ! Only diffus gives these.
    type(c_ptr) :: kx = c_null_ptr, ky = c_null_ptr, kz = c_null_ptr, velocity = c_null_ptr
    !> (nx, ny, planes). Without species_of_plane, each plane is that of the same species.
    type(c_ptr) :: deposited = c_null_ptr, species_of_plane = c_null_ptr
    integer :: planes = 0
    character(20) :: more_progress = ""
  end type hadvppm_arguments

  type(hadvppm_arguments), save :: hadvppm_call
  logical, allocatable, save :: listed_gases(:)

contains

  type(c_ptr) function hadvppm_reals(array)
    real(c_float), intent(in), target :: array(*)

    hadvppm_reals = c_loc(array)
  end function hadvppm_reals

  type(c_ptr) function hadvppm_doubles(array)
    real(c_double), intent(in), target :: array(*)

    hadvppm_doubles = c_loc(array)
  end function hadvppm_doubles

  type(c_ptr) function hadvppm_integers(array)
    integer(c_int32_t), intent(in), target :: array(*)

    hadvppm_integers = c_loc(array)
  end function hadvppm_integers

  subroutine hadvppm_gases(count, gases)
    integer, intent(in) :: count
    logical, intent(in) :: gases(count)

    if (allocated(listed_gases)) deallocate (listed_gases)
    allocate (listed_gases(count))
    listed_gases(:) = gases
    hadvppm_call%lists_gases = .true.
  end subroutine hadvppm_gases

  !> Says whether a species' top values are mixing ratios.
  logical function is_gas(species)
    integer, intent(in) :: species

    is_gas = species <= hadvppm_call%top_gases
    if (hadvppm_call%lists_gases) is_gas = listed_gases(species)
  end function is_gas

  integer function transported_fields()
    transported_fields = advected()*(1 + hadvppm_call%parameters) + hadvppm_call%tracer_count
  end function transported_fields

  integer function advected()
    advected = hadvppm_call%species - hadvppm_call%radicals
  end function advected

  integer(c_size_t) function columns()
    columns = int(hadvppm_call%nx, c_size_t)*hadvppm_call%ny
  end function columns

  integer(c_size_t) function cells()
    cells = columns()*hadvppm_call%nz
  end function cells

  type(c_ptr) function past_radicals(array, values_per_species)
    type(c_ptr), intent(in) :: array
    integer(c_size_t), intent(in) :: values_per_species
    real(c_float), pointer :: values(:)
    integer(c_size_t) :: first

    first = values_per_species*hadvppm_call%radicals + 1
    call c_f_pointer(array, values, [first])
    past_radicals = c_loc(values(first))
  end function past_radicals
end module hadvppm_camx_arguments
