!> Steps two grids as a namelist on standard input asks, and writes conc.out, mass.out and log.out.
! allow(procedure-not-in-module)
subroutine run_model()
  use, intrinsic :: iso_fortran_env, only: input_unit, real32, real64
  use chmstry, only: idmech, idsolv
  use controls, only: iadvct, iout, iproc_id, lacm2, lipr, lmpi, lsrfmod, ltopcon, lzppm, navspc, &
    own_diffus, own_lines, own_xyadvec, own_zadvec
  use tracer, only: fluxmap, iptcls, lddm, lddmcalc, lhddm, lptdepout, ltrace, nddmsp, nsaspc, &
    ntrcls, ptconc, tectyp
  implicit none

  type :: grid
    integer :: nx, ny, first_tracer
    integer, allocatable :: finer(:)
    logical, allocatable :: upwind(:)
    real(real32), allocatable :: dx(:), map(:), ratio(:), top(:), velocity(:), deposited(:, :), &
      conc(:)
    !> Columns: u, v, depth, entrainment, dilution, temperature, pressure, kx, ky and kz.
    real(real32), allocatable :: air(:, :)
    real(real64), allocatable :: fluxes(:, :)
  end type grid

  integer, parameter :: nz = 5, species = 6, rows_south = 4, conc_unit = 11, mass_unit = 12
  integer, save :: steps = 6, storm_step = 0, regrid_step = 0, negative_step = 0, upwind_step = 0, &
    scale = 1, spoiled_step = 0
  real(real32), save :: spoiled_water = 0
  integer :: step, number
  logical, save :: bad_map = .false.
  type(grid) :: grids(2)
  namelist /run/ steps, storm_step, regrid_step, negative_step, upwind_step, bad_map, iproc_id, &
    iadvct, lmpi, lipr, lacm2, lsrfmod, lzppm, ltopcon, lddm, lhddm, lddmcalc, ltrace, tectyp, &
    lptdepout, iptcls, scale, idmech, idsolv, spoiled_step, spoiled_water

  read (input_unit, nml=run)
  open (iout, file="log.out", action="write")
  open (conc_unit, file="conc.out", action="write", access="stream")
  open (mass_unit, file="mass.out", action="write", access="stream")
  call set_up(grids(1), 37*scale, 21*scale, 1)
  call set_up(grids(2), 18, 26, 1 + size(grids(1)%conc)*nddmsp)
  allocate (ptconc((size(grids(1)%conc) + size(grids(2)%conc))*nddmsp), fluxmap(species, ntrcls))
  ptconc(:) = ripples(size(ptconc), 5) + merge(1.5, 0.0, ltrace)
  fluxmap(:, 1) = [9, 9, 1, 0, 2, 0]
  fluxmap(:, 2) = [9.0, 9.0, 0.0, 0.5, 0.0, 3.0]
  if (bad_map) grids(2)%map(77) = -0.5
  do step = 1, steps
    own_lines = 0
    own_xyadvec = 0
    own_zadvec = 0
    own_diffus = 0
    do number = 1, 2
      call advance(grids(number))
    end do
    write (conc_unit) ptconc
    if (idmech > 0) call react(step, spoiled_step, spoiled_water, conc_unit)
    write (iout, "(a, i0)") "own xyadvec: ", own_xyadvec, "own zadvec: ", own_zadvec, &
      "own diffus: ", own_diffus, "own lines in sweeps: ", own_lines
    own_lines = 0
    call solve_signed_lines()
    write (iout, "(a, i0)") "own lines: ", own_lines
  end do

contains

  !> Values from -1 to 1, with no pattern that a limiter would find easy.
  function ripples(count, seed)
    integer, intent(in) :: count, seed
    real(real32) :: ripples(count)
    integer :: n

    do n = 1, count
      ripples(n) = real(modulo(mod(n, 211)*(mod(n, 223) + 37*seed), 201) - 100, real32)/100
    end do
  end function ripples

  subroutine set_up(g, nx, ny, first_tracer)
    type(grid), intent(out) :: g
    integer, intent(in) :: nx, ny, first_tracer

    g%nx = nx
    g%ny = ny
    g%first_tracer = first_tracer
    allocate (g%finer(nx*ny), g%upwind(nx*ny*nz), g%dx(ny + rows_south), g%map(nx*ny), &
              g%ratio(nx*ny), g%top(nx*ny*species*(1 + nddmsp)), g%velocity(nx*ny*species), &
              g%deposited(nx*ny, navspc + nsaspc), g%conc(nx*ny*nz*species), g%air(nx*ny*nz, 10), &
              g%fluxes(species, 11))
    g%finer(:) = merge(2, 0, ripples(nx*ny, 6) > 0.8)
    g%dx(:) = 12000 + 500*ripples(size(g%dx), 1)
    g%map(:) = 1 + ripples(nx*ny, 2)/10
    g%ratio(:) = 1 + ripples(nx*ny, 3)/10
    g%top(:) = 2 + ripples(size(g%top), 7)
    g%velocity(:) = max(ripples(size(g%velocity), 8)/100, 0.0)
    g%conc(:) = 2 + ripples(size(g%conc), 4)
    g%deposited(:, :) = 0
    g%fluxes(:, :) = 0
  end subroutine set_up

  subroutine make_weather(g)
    type(grid), intent(inout) :: g
    real(real32), parameter :: mean(10) = [0, 0, 300, 0, 0, 280, 900, 3000, 3000, 201], &
      swing(10) = [10.0, 8.0, 50.0, 0.1, 0.02, 10.0, 50.0, 3000.0, 3000.0, 200.0]
    integer :: n

    do n = 1, size(mean)
      g%air(:, n) = mean(n) + swing(n)*ripples(size(g%air, 1), 9*n + step)
    end do
    g%upwind(:) = step == upwind_step
    if (step >= storm_step .and. storm_step > 0) g%air(7 + 6*g%nx, 1) = 41
    if (step == regrid_step) g%map(:) = 1.125*g%map
    if (step == negative_step) g%conc(size(g%conc) - 3*g%nx - 9) = -99
  end subroutine make_weather

  subroutine advance(g)
    type(grid), intent(inout) :: g
    real(real64) :: unused(nsaspc, 11)

    call make_weather(g)
    unused = 0
    call transport(g, .false., g%conc, species, g%fluxes, g%deposited, navspc)
    if (ltrace) call transport(g, .true., ptconc(g%first_tracer:), nsaspc, unused, &
                               g%deposited(:, navspc + 1:), nsaspc - 1)
    write (conc_unit) g%conc
    write (mass_unit) g%fluxes
  end subroutine advance

  !> Under lmpi the grid is a subdomain, with halos in the east and south.
  subroutine transport(g, of_tracers, conc, fields, fluxes, deposited, planes)
    type(grid), intent(in) :: g
    logical, intent(in) :: of_tracers
    integer, intent(in) :: fields, planes
    real(real32), intent(inout) :: conc(*), deposited(g%nx, g%ny, planes)
    real(real64), intent(inout) :: fluxes(fields, 11)
    integer, parameter :: xyordr = 0, west_and_north = 9, all_sides = 15
    integer :: iz, ja, j0, edges
    real(real32) :: dt

    iz = g%nx - merge(5, 1, lmpi)
    ja = merge(6, 2, lmpi)
    j0 = merge(rows_south, 0, lmpi)
    edges = merge(west_and_north, all_sides, lmpi)
    dt = 297 + step
    if (tectyp == "RTRAC" .or. .not. of_tracers) then
      call xyadvec(g%nx, g%ny, nz, 0, j0, 2, iz, ja, g%ny - 1, west_and_north, number, xyordr, &
                   fields, [1, 2, 1 + mod(step, 3), 1, 1], dt, g%dx, 11000.0, g%air(:, 1), &
                   g%air(:, 2), g%air(:, 3), g%map, conc, fluxes, g%first_tracer)
    end if
    call zadvec(g%nx, g%ny, nz, j0, 2, iz, ja, g%ny - 1, edges, of_tracers, number, fields, dt, &
                g%dx, 11000.0, g%finer, g%air(:, 3), g%air(:, 4), g%air(:, 5), g%air(:, 6), &
                g%air(:, 7), conc, g%ratio, g%top, g%upwind, g%top(g%nx*g%ny*species + 1:), &
                fluxes, g%first_tracer)
    call diffus(g%nx, g%ny, nz, j0, 2, iz, ja, g%ny - 1, of_tracers, .true., &
                !7.20 of_tracers .and. tectyp == "RTRAC", &
                number, fields, planes, dt, g%dx, 11000.0, g%finer, g%velocity, g%air(:, 8), &
                g%air(:, 9), g%air(:, 10), g%air(:, 3), g%air(:, 6), g%air(:, 7), g%map, conc, &
                fluxes, deposited, g%first_tracer, "  z diffusion ......", "     x/y diff ......")
    write (conc_unit) deposited(2:iz, ja:g%ny - 1, :)
  end subroutine transport

  !> From several threads, with Courant numbers up to 2.
  subroutine solve_signed_lines()
    integer, parameter :: n = 41, lines = 8
    real(real32) :: c(n, lines), wind(n, lines), flux(n, lines), area(n), spare(n)
    integer :: line

    flux = 0
    area = 2 + ripples(n, 30)
    c = reshape(ripples(n*lines, step), shape(c))
    wind = reshape(ripples(n*lines, 20), shape(c))
    !$omp parallel do private(spare)
    do line = 1, lines
      call hadvppm(n, 2.0, 1.0, c(:, line), wind(:, line), area, area, flux(:, line), spare)
    end do
    write (conc_unit) c, flux(:n - 1, :)
  end subroutine solve_signed_lines
end subroutine run_model
