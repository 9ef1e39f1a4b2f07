!> Checks, and the stored steps whose results come from CAMx.
module stored_steps
  use, intrinsic :: iso_fortran_env, only: error_unit, int32, real32, real64
  implicit none
  private
  public :: stored_step, read_step, check, check_mass

  type :: stored_step
    integer :: nx, ny, nz, species, halo(4), mass_map_power
    real(real32) :: dt, dy
    integer, allocatable :: substeps(:)
    real(real32), allocatable :: dx(:), map_scale(:, :), depth(:, :, :), u(:, :, :), v(:, :, :)
    real(real32), allocatable :: conc(:, :, :, :), result(:, :, :, :)
    real(real64), allocatable :: mass(:, :, :)
  end type stored_step

contains

  subroutine check(condition, behaviour)
    logical, intent(in) :: condition
    character(*), intent(in) :: behaviour

    if (condition) return
    write (error_unit, "(2a)") "FAILED: ", behaviour
    error stop 1
  end subroutine check

  subroutine check_mass(mass, expected, behaviour)
    real(real64), intent(in) :: mass(:, :, :), expected(:, :, :)
    character(*), intent(in) :: behaviour

    call check(all(abs(mass - expected) <= 1e-12_real64*expected), behaviour)
  end subroutine check_mass

  function read_step(name) result(s)
    character(*), intent(in) :: name
    type(stored_step) :: s
    character(8) :: magic
    integer(int32) :: header(12)
    integer(int32), allocatable :: counts(:)
    integer :: unit

    open (newunit=unit, file="vectors/"//name//".step", access="stream", action="read", &
          status="old")
    read (unit) magic, header, s%dt, s%dy
    s%nx = header(2)
    s%ny = header(3)
    s%nz = header(4)
    s%species = header(5)
    s%halo = header(6:9)
    s%mass_map_power = header(10)
    allocate (counts(s%nz), s%dx(s%ny), s%map_scale(s%nx, s%ny), s%depth(s%nx, s%ny, s%nz))
    allocate (s%u, s%v, mold=s%depth)
    allocate (s%conc(s%nx, s%ny, s%nz, s%species), s%mass(2, 4, s%species))
    allocate (s%result, mold=s%conc)
    read (unit) counts, s%dx, s%map_scale, s%depth, s%u, s%v, s%conc, s%result, s%mass
    close (unit)
    allocate (s%substeps(s%nz))
    s%substeps(:) = counts
    deallocate (counts)
  end function read_step
end module stored_steps
