!> Steps two grids as a namelist on standard input asks, and writes conc.out, mass.out and log.out.
program main
  use, intrinsic :: iso_fortran_env, only: input_unit, real32, real64
  use controls, only: iadvct, iout, lddm, lhddm, lipr, lmpi, ltrace, own_lines, tectyp
  implicit none

  type :: grid
    real(real32), allocatable :: dx(:), map(:, :), u(:, :, :), v(:, :, :), depth(:, :, :)
    real(real32), allocatable :: conc(:, :, :, :), tracers(:, :, :, :)
    real(real64), allocatable :: fluxes(:, :)
  end type grid

  integer, parameter :: nz = 3, species = 5, rows_south = 4, conc_unit = 11, mass_unit = 12
  integer :: steps = 6, rank = 0, storm_step = 0, regrid_step = 0, step, number
  logical :: bad_map = .false.
  type(grid) :: grids(2)
  namelist /run/ steps, rank, storm_step, regrid_step, bad_map, iadvct, lmpi, lddm, lhddm, lipr, &
    ltrace, tectyp

  read (input_unit, nml=run)
  open (iout, file="log.out", action="write")
  open (conc_unit, file="conc.out", action="write", access="stream")
  open (mass_unit, file="mass.out", action="write", access="stream")
  call set_up(grids(1), 37, 21)
  call set_up(grids(2), 18, 26)
  if (bad_map) grids(2)%map(5, 5) = -0.5
  do step = 1, steps
    own_lines = 0
    do number = 1, 2
      call advance(grids(number))
    end do
    write (iout, "(a, i0)") "own lines in sweeps: ", own_lines
    own_lines = 0
    call solve_signed_lines()
    write (iout, "(a, i0)") "own lines elsewhere: ", own_lines
  end do

contains

  !> Values from -1 to 1, with no pattern that a limiter would find easy.
  function ripples(count, seed)
    integer, intent(in) :: count, seed
    real(real32) :: ripples(count)
    integer :: n

    ripples = [(real(modulo(n*(n + 37*seed), 201) - 100, real32)/100, n=1, count)]
  end function ripples

  subroutine set_up(g, nx, ny)
    type(grid), intent(out) :: g
    integer, intent(in) :: nx, ny

    g%dx = 12000 + 500*ripples(ny + rows_south, 1)
    g%map = reshape(1 + ripples(nx*ny, 2)/10, [nx, ny])
    g%depth = reshape(300 + 50*ripples(nx*ny*nz, 3), [nx, ny, nz])
    g%conc = reshape(2 + ripples(nx*ny*nz*species, 4), [nx, ny, nz, species])
    g%tracers = reshape(ripples(nx*ny*nz*(species - 1), 5), [nx, ny, nz, species - 1])
    allocate (g%fluxes(species, 11), source=0.0_real64)
  end subroutine set_up

  subroutine advance(g)
    type(grid), intent(inout) :: g
    real(real64) :: unused(species - 1, 11)

    g%u = reshape(15*ripples(size(g%depth), step), shape(g%depth))
    g%v = reshape(12*ripples(size(g%depth), 9 + step), shape(g%depth))
    if (step >= storm_step .and. storm_step > 0) g%u(7, 7, 1) = 60
    if (step == regrid_step) g%map(:, :) = 1.25*g%map
    call sweep(g, g%conc, g%fluxes)
    unused = 0
    if (tectyp == "RTRAC") call sweep(g, g%tracers, unused)
    write (conc_unit) g%conc, g%tracers
    write (mass_unit) g%fluxes
  end subroutine advance

  !> Under lmpi the grid is a subdomain, with halos in the east and south.
  subroutine sweep(g, conc, fluxes)
    type(grid), intent(in) :: g
    real(real32), intent(inout) :: conc(:, :, :, :)
    real(real64), intent(inout) :: fluxes(:, :)
    integer, parameter :: xyordr = 0, west_and_north = 9
    integer :: nx, ny, more

    nx = size(conc, 1)
    ny = size(conc, 2)
    more = merge(4, 0, lmpi)
    call xyadvec(nx, ny, nz, 0, merge(rows_south, 0, lmpi), 2, nx - 1 - more, 2 + more, ny - 1, &
                 west_and_north, number, xyordr, size(conc, 4), [1, 2, 1 + mod(step, 3)], &
                 280.0 + step, g%dx, 11000.0, g%u, g%v, g%depth, g%map, conc, fluxes, rank)
  end subroutine sweep

  !> As source apportionment does: from several threads, with Courant numbers up to 2.
  subroutine solve_signed_lines()
    integer, parameter :: n = 41, lines = 8
    real(real32) :: c(n, lines), flux(n, lines), spare(n)
    integer :: line

    flux = 0
    !$omp parallel do private(spare)
    do line = 1, lines
      c(:, line) = ripples(n, line + step)
      call hadvppm(n, 2.0, 1.0, c(:, line), ripples(n, 20 + line), 2 + ripples(n, 30), &
                   2 + ripples(n, 31), flux(:, line), spare)
    end do
    write (conc_unit) c, flux(:n - 1, :)
  end subroutine solve_signed_lines
end program main
