!> A small offline model on any number of ranks. A puff is released into a made-up storm, which
!> carries, mixes and deposits it. The arrays have WRF's staggering, and the budget must close.
program weather_model
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi_f08, only: MPI_Allreduce, MPI_Comm_rank, MPI_Comm_size, MPI_COMM_WORLD, MPI_Finalize, &
    MPI_IN_PLACE, MPI_Init_thread, MPI_MAX, MPI_REAL4, MPI_REAL8, MPI_SUM, MPI_THREAD_FUNNELED
  use hadvppm_mpi_mod, only: hadvppm_mpi_finalize, hadvppm_mpi_init, hadvppm_mpi_solver, &
    hadvppm_mpi_split, hadvppm_mpi_transport
  implicit none

  type :: weather
    real(real32), allocatable, dimension(:, :, :) :: u, v, depth, density
  end type weather

  integer, parameter :: domain(2) = [96, 80], nz = 12, steps = 6, max_substeps = 1
  integer, parameter :: puff = 1, background = 2, species = 2, inward = 1, outward = 2
  real(real32), parameter :: cell = 4000, dt = 1800, clean = 4e-8
  real(real32), allocatable :: ratio(:, :, :, :), kh(:, :, :), kz(:, :, :), vd(:, :, :)
  real(real64) :: sides(2, 4, species), top(2, species), deposited(species)
  real(real64) :: released, gone, landed, airborne
  real(real32) :: peak, drift
  type(weather) :: now, next
  type(hadvppm_mpi_solver) :: solver
  integer :: thread_level, ranks, rank, origin(2), nx, ny, step

  call MPI_Init_thread(MPI_THREAD_FUNNELED, thread_level)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call hadvppm_mpi_split(domain, max_substeps, ranks, rank, origin, nx, ny)
  call hadvppm_mpi_init(solver, MPI_COMM_WORLD, domain, origin, nx, ny, nz, max_substeps, &
                        dx=cell, dy=cell)
  call set_up_fields()

  call make_weather(0.0, now)
  released = mass_of_puff(now)
  gone = 0
  landed = 0
  do step = 1, steps
    call make_weather(step*dt, next)
    call hadvppm_mpi_transport(solver, ratio, dt, now%u, now%v, now%depth, now%density, &
                               next%u, next%v, next%depth, next%density, kx=kh, ky=kh, kz=kz, &
                               deposition_velocity=vd, sides=sides, top=top, deposited=deposited)
    gone = gone + sum(sides(outward, :, puff) - sides(inward, :, puff)) &
           + top(outward, puff) - top(inward, puff)
    landed = landed + deposited(puff)
    now = next
  end do
  call hadvppm_mpi_finalize(solver)

  airborne = mass_of_puff(now)
  peak = greatest(maxval(ratio(:, :, :, puff)))
  drift = greatest(maxval(abs(ratio(:, :, :, background)/clean - 1)))
  if (rank == 0) then
    print "(a, 3f9.5)", "fractions airborne, gone and deposited:", [airborne, gone, landed]/released
    print "(a, es15.8)", "peak mixing ratio:", peak
    print "(a, es9.2)", "drift of a uniform background:", drift
  end if
  call MPI_Finalize()
  if (.not. abs(airborne + gone + landed - released) < 1e-6*released) error stop "mass was lost"
  if (.not. min(airborne, gone, landed) > 0.01*released) error stop "a process did nothing"
  if (.not. drift < 1e-5) error stop "the background did not stay uniform"

contains

  !> The outermost cells of the domain are its boundary ring, which says what flows in.
  subroutine set_up_fields()
    integer :: i, j

    allocate (ratio(nx, ny, nz, species), kh(nx, ny, nz), kz(nx, ny, nz + 1), vd(nx, ny, species))
    ratio(:, :, :, puff) = 0
    ratio(:, :, :, background) = clean
    do concurrent(j=1:ny, i=1:nx, all(abs(origin + [i, j] - [78, 18]) <= 3))
      ratio(i, j, :2, puff) = 1e-6
    end do
    kh(:, :, :) = 500
    kz(:, :, :) = 1
    kz(:, :, :5) = 40
    vd(:, :, puff) = 0.005
    vd(:, :, background) = 0
  end subroutine set_up_fields

  !> A vortex drifts east. It draws air in near the ground and lets it out aloft, while the layers
  !> deepen. A real model reads these fields from its files.
  subroutine make_weather(time, w)
    real(real32), intent(in) :: time
    type(weather), intent(out) :: w
    real(real32) :: wind(2)
    integer :: i, j, k

    allocate (w%u(nx + 1, ny, nz), w%v(nx, ny + 1, nz), w%depth(nx, ny, nz), w%density(nx, ny, nz))
    do k = 1, nz
      w%depth(:, :, k) = 60*k*(1 + time/1e5)
      w%density(:, :, k) = 1.2*exp(-30*k*k*(1 + time/1e5)/8000)
      do j = 1, ny + 1
        do i = 1, nx + 1
          wind = wind_at(origin + [i - 1.0, j - 0.5], k, time)
          if (j <= ny) w%u(i, j, k) = wind(1)
          wind = wind_at(origin + [i - 0.5, j - 1.0], k, time)
          if (i <= nx) w%v(i, j, k) = wind(2)
        end do
      end do
    end do
  end subroutine make_weather

  !> The place is in cells, from the domain's south-west corner.
  function wind_at(place, k, time) result(wind)
    real(real32), intent(in) :: place(2), time
    integer, intent(in) :: k
    real(real32) :: wind(2), r(2)

    r = (place - [50 + 5*time/cell, 40.0])/20
    wind = [5, 0] + (20*[-r(2), r(1)] + 0.4*(k - 8)*r)/(1 + sum(r*r))
  end function wind_at

  !> Of the cells inside the ring, on all ranks.
  real(real64) function mass_of_puff(w) result(mass)
    type(weather), intent(in) :: w
    integer :: i, j

    mass = 0
    do j = max(1, 2 - origin(2)), min(ny, domain(2) - 1 - origin(2))
      do i = max(1, 2 - origin(1)), min(nx, domain(1) - 1 - origin(1))
        mass = mass + sum(real(ratio(i, j, :, puff), real64)*w%density(i, j, :)*w%depth(i, j, :))
      end do
    end do
    mass = mass*cell*cell
    call MPI_Allreduce(MPI_IN_PLACE, mass, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)
  end function mass_of_puff

  real(real32) function greatest(own)
    real(real32), intent(in) :: own

    call MPI_Allreduce(own, greatest, 1, MPI_REAL4, MPI_MAX, MPI_COMM_WORLD)
  end function greatest
end program weather_model
