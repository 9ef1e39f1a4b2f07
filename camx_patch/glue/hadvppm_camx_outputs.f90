!> What a stage writes: any list of arrays, and columns of CAMx's fluxes. For a check the library
!> works in place, as it will later; its results then change places with copies of the inputs.
module hadvppm_camx_outputs
  use, intrinsic :: iso_c_binding, only: c_associated, c_double, c_f_pointer, c_float, c_loc, &
    c_null_ptr, c_ptr, c_size_t
  use hadvppm_camx_arguments, only: advected, columns, given => hadvppm_call
  use hadvppm_camx_compare, only: compare, described, difference, only_rounding, outcome_of, &
    really_different, same_bits, tolerance
  use hadvppm_camx_log, only: text_of
  implicit none
  private
  public :: forget_outputs, declare_output, declare_tallies, mass_address, add_mass_to_fluxes, &
    copy_outputs, swap_with_copies, compare_outputs, copy_values

  type :: written_array
    character(13) :: name
    type(c_ptr) :: address
    integer :: extent(4), first(2), last(2)
    real(c_float), allocatable :: copy(:)
  end type written_array

  type(written_array), save :: arrays(3)
  integer, save :: array_count = 0

  !> Each species' masses as the library gives them, and the columns of fluxes that they belong in.
  !> A negative column is one that CAMx counts down.
  real(c_double), allocatable, target, save :: mass(:, :)
  real(c_double), allocatable, save :: fluxes_before(:, :)
  integer, save :: column(8)

  abstract interface
    !> Returns what rounding may add to this species' masses, however small they are.
    real(c_double) function mass_of(species)
      import
      implicit none
      integer, intent(in) :: species
    end function mass_of
  end interface
  procedure(mass_of), pointer, save :: mass_noise => null()

contains

  subroutine forget_outputs()
    integer :: n

    do n = 1, array_count
      if (allocated(arrays(n)%copy)) deallocate (arrays(n)%copy)
    end do
    array_count = 0
    if (allocated(mass)) deallocate (mass, fluxes_before)
  end subroutine forget_outputs

  !> The array is (nx, ny, layers, fields). A margin leaves columns out of the comparison, at the
  !> west, east, south and north.
  subroutine declare_output(name, address, layers, fields, margin)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: layers, fields
    integer, intent(in), optional :: margin(4)

    array_count = array_count + 1
    associate (a => arrays(array_count))
      a%name = name
      a%address = address
      a%extent = [given%nx, given%ny, layers, fields]
      a%first = 1
      a%last = a%extent(:2)
      if (present(margin)) a%first = a%first + margin(1::2)
      if (present(margin)) a%last = a%last - margin(2::2)
    end associate
  end subroutine declare_output

  subroutine declare_tallies(signed_columns, noise)
    integer, intent(in) :: signed_columns(:)
    procedure(mass_of), optional :: noise

    if (.not. c_associated(given%fluxes)) return
    column(:size(signed_columns)) = signed_columns
    allocate (mass(size(signed_columns), advected()))
    allocate (fluxes_before(size(signed_columns), advected()))
    nullify (mass_noise)
    if (present(noise)) mass_noise => noise
    call read_fluxes(fluxes_before)
  end subroutine declare_tallies

  type(c_ptr) function mass_address()
    mass_address = c_null_ptr
    if (allocated(mass)) mass_address = c_loc(mass)
  end function mass_address

  !> The totals are in the library's order, and have its signs.
  subroutine read_fluxes(totals)
    real(c_double), intent(out) :: totals(:, :)
    real(c_double), pointer :: fluxes(:, :)
    integer :: n

    call c_f_pointer(given%fluxes, fluxes, [given%species, 11])
    do n = 1, size(totals, 1)
      totals(n, :) = sign(1, column(n))*fluxes(given%radicals + 1:, abs(column(n)))
    end do
  end subroutine read_fluxes

  subroutine add_mass_to_fluxes()
    real(c_double), pointer :: fluxes(:, :)
    integer :: n

    if (.not. allocated(mass)) return
    call c_f_pointer(given%fluxes, fluxes, [given%species, 11])
    do n = 1, size(mass, 1)
      associate (totals => fluxes(given%radicals + 1:, abs(column(n))))
        totals = totals + sign(1, column(n))*mass(n, :)
      end associate
    end do
  end subroutine add_mass_to_fluxes

  !> Says whether there was memory for it.
  logical function copy_values(address, count, copy) result(copied)
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in) :: count
    real(c_float), allocatable, intent(out) :: copy(:)
    real(c_float), pointer :: values(:)
    integer(c_size_t) :: n
    integer :: failed

    allocate (copy(count), stat=failed)
    copied = failed == 0
    if (.not. copied) return
    call c_f_pointer(address, values, [count])
    do n = 1, count
      copy(n) = values(n)
    end do
  end function copy_values

  logical function copy_outputs()
    integer :: n

    copy_outputs = .true.
    do n = 1, array_count
      if (.not. copy_values(arrays(n)%address, product(int(arrays(n)%extent, c_size_t)), &
                            arrays(n)%copy)) copy_outputs = .false.
    end do
  end function copy_outputs

  subroutine swap_with_copies()
    real(c_float), pointer :: values(:)
    real(c_float) :: kept
    integer(c_size_t) :: count, i
    integer :: n

    do n = 1, array_count
      count = product(int(arrays(n)%extent, c_size_t))
      call c_f_pointer(arrays(n)%address, values, [count])
      do i = 1, count
        kept = values(i)
        values(i) = arrays(n)%copy(i)
        arrays(n)%copy(i) = kept
      end do
    end do
  end subroutine swap_with_copies

  !> CAMx shows its mass only as the growth of running totals, blurred by their rounding. A mass
  !> that differs by more than that is replaced by CAMx's, for a capture.
  subroutine compare_mass(allowed, outcome, largest)
    type(tolerance), intent(in) :: allowed
    integer, intent(out) :: outcome
    real(c_double), intent(out) :: largest
    real(c_double) :: after(size(mass, 1), size(mass, 2)), camx, gap, blur, all_ways, scale
    integer :: n, species

    call read_fluxes(after)
    outcome = same_bits
    largest = 0
    do species = 1, size(mass, 2)
      all_ways = max(sum(abs(mass(:, species))), tiny(gap))
      do n = 1, size(mass, 1)
        camx = after(n, species) - fluxes_before(n, species)
        gap = abs(mass(n, species) - camx)
        blur = max(columns(), int(given%nz, c_size_t))*epsilon(blur)*abs(after(n, species))
        if (.not. gap > blur + 1e-12_c_double*abs(camx)) cycle ! or a scratch total that is NaN
        mass(n, species) = camx
        scale = max(all_ways, abs(camx))
        largest = max(largest, gap/scale)
        if (associated(mass_noise)) gap = gap - mass_noise(species)
        outcome = max(outcome, only_rounding)
        if (gap > allowed%relative*scale) outcome = really_different
      end do
    end do
  end subroutine compare_mass

  !> Compares the copies, which hold the library's results, with what CAMx has made since.
  subroutine compare_outputs(allowed, outcome, largest, findings)
    type(tolerance), intent(in) :: allowed
    integer, intent(out) :: outcome
    real(c_double), intent(out) :: largest
    character(*), intent(out) :: findings
    real(c_float), pointer :: camx(:)
    real(c_double) :: largest_in_mass
    type(difference) :: d
    integer :: n, mass_outcome

    outcome = same_bits
    largest = 0
    findings = ""
    do n = 1, array_count
      associate (a => arrays(n))
        d = difference()
        call c_f_pointer(a%address, camx, [product(int(a%extent, c_size_t))])
        call compare(a%extent, a%copy, camx, a%first, a%last, allowed, d)
        findings = trim(findings)//" "//trim(a%name)//": "//trim(described(d))//";"
      end associate
      outcome = max(outcome, outcome_of(d, allowed))
      largest = max(largest, d%largest)
    end do
    if (.not. allocated(mass)) return
    call compare_mass(allowed, mass_outcome, largest_in_mass)
    if (mass_outcome == same_bits) then
      findings = trim(findings)//" mass agrees;"
    else
      findings = trim(findings)//" mass DIFFERS, by a relative "// &
                 text_of(largest_in_mass, "es9.2")//";"
    end if
    outcome = max(outcome, mass_outcome)
    largest = max(largest, largest_in_mass)
  end subroutine compare_outputs
end module hadvppm_camx_outputs
