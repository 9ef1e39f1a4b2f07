!> Puts the library in place of the PPM of cmaq_host.f90, and compares the two. The fields are
!> mixing ratios times air density, which is advected as the last species.
program cmaq_manner
  use, intrinsic :: iso_fortran_env, only: real32
  use host_model, only: advect_with_own_ppm, bcon, dx, dy, east, get_wind, layers, north, nx, ny, &
    outflow, species, time_steps, west
  implicit none

  integer, parameter :: uniform = 1, block = 2, air = species
  real(real32), parameter :: duration = 6*3600
  real(real32) :: cgrid(nx, ny, layers, species), own(nx, ny, layers, species)
  real(real32) :: difference, drift, overshoot
  integer :: k, step, i, j

  do concurrent(j=1:ny, i=1:nx)
    cgrid(i, j, :, air) = 1 + 0.1*sin(0.5*i)*cos(0.4*j)
  end do
  cgrid(:, :, :, uniform) = 0.04*cgrid(:, :, :, air)
  cgrid(:, :, :, block) = 0
  cgrid(10:25, 15:30, :, block) = cgrid(10:25, 15:30, :, air)
  bcon(:, air) = [(1 + 0.1*sin(0.3*i), i=1, size(bcon, 1))]
  bcon(:, uniform) = 0.04*bcon(:, air)
  bcon(:, block) = 0
  own = cgrid

  overshoot = 0
  do k = 1, layers
    do step = 1, nint(duration/time_steps(k))
      call advect_with_own_ppm(own, k, time_steps(k), x_first=mod(step, 2) == 1)
      call advect_with_hadvppm(k, time_steps(k), x_first=mod(step, 2) == 1)
      overshoot = max(overshoot, maxval(cgrid(:, :, k, block)/cgrid(:, :, k, air)) - 1)
    end do
  end do
  difference = maxval(abs(cgrid - own))/maxval(own)
  drift = maxval(abs(cgrid(:, :, :, uniform)/cgrid(:, :, :, air)/0.04 - 1))
  print "(a, es8.1)", "difference from the model's own PPM: ", difference
  print "(a, es8.1)", "drift of a uniform mixing ratio:     ", drift
  print "(a, f5.2, a)", "overshoot of a block:                ", 100*overshoot, "%"
  if (.not. difference < 1e-4) error stop "the results differ by more than rounding"
  if (.not. (drift < 1e-4 .and. overshoot < 0.1)) error stop "mixing ratios were not kept"

contains

  ! The glue: its lines go into the model's own driver, which has CMAQ's 132 columns.
  ! allow(line-too-long, use-all)
  subroutine advect_with_hadvppm(layer, dt, x_first)
    use hadvppm_mod
    integer, intent(in) :: layer
    real(real32), intent(in) :: dt
    logical, intent(in) :: x_first
    type(hadvppm_solver), save :: solver
    real(real32), allocatable, save :: c(:,:,:,:), u(:,:,:), v(:,:,:), ones(:,:,:)
    integer :: sweep, order, s, n

    if (.not. allocated(c)) then
      ! One layer, with three ghosts on each side. The wind between two ghosts does not matter.
      allocate (c(-2:nx+3,-2:ny+3,1,species), u(-2:nx+3,-2:ny+3,1), v(-2:nx+3,-2:ny+3,1), ones(nx+6,ny+6,1), source=1.0)
      call hadvppm_init(solver, nx + 6, ny + 6, 1, dx, dy)
    end if
    call get_wind(layer, "u", u(0:nx,1:ny+1,1))
    call get_wind(layer, "v", v(1:nx+1,0:ny,1))
    c(1:nx,1:ny,1,:) = cgrid(:,:,layer,:)
    do sweep = 1, 2
      order = merge(hadvppm_order_x, hadvppm_order_y, x_first .eqv. sweep == 1)
      do s = 1, species
        do n = 1, merge(ny, 0, order == hadvppm_order_x)
          c(:0,n,1,s) = merge(outflow(c(1,n,1,s), c(2,n,1,s), u(0,n,1), u(1,n,1)), bcon(west+n,s), u(0,n,1) < 0)
          c(nx+1:,n,1,s) = merge(outflow(c(nx,n,1,s), c(nx-1,n,1,s), u(nx,n,1), u(nx-1,n,1)), bcon(east+n,s), u(nx,n,1) > 0)
        end do
        do n = 1, merge(nx, 0, order == hadvppm_order_y)
          c(n,:0,1,s) = merge(outflow(c(n,1,1,s), c(n,2,1,s), v(n,0,1), v(n,1,1)), bcon(n,s), v(n,0,1) < 0)
          c(n,ny+1:,1,s) = merge(outflow(c(n,ny,1,s), c(n,ny-1,1,s), v(n,ny,1), v(n,ny-1,1)), bcon(north+n,s), v(n,ny,1) > 0)
        end do
      end do
      call hadvppm_step(solver, c, dt, u, v, ones, substeps=[1], order=order)
    end do
    cgrid(:,:,layer,:) = c(1:nx,1:ny,1,:)
  end subroutine advect_with_hadvppm
end program cmaq_manner
