!> A small model that is laid out as CMAQ is. Its fields have no boundary ring, its winds are
!> staggered, and each layer has a time step of its own and alternates its sweeps.
module host_model
  use, intrinsic :: iso_fortran_env, only: real32, real64
  implicit none
  public

  integer, parameter :: nx = 60, ny = 48, layers = 2, species = 3
  real(real32), parameter :: dx = 12000, dy = 12000, time_steps(layers) = [300, 150]
  !> The inflow values of one layer, round the perimeter, and where three of the sides begin.
  real(real32) :: bcon(2*(nx + ny + 2), species)
  integer, parameter :: east = nx + 1, north = nx + ny + 3, west = 2*nx + ny + 4

contains

  !> On the west or south faces: a vortex that also converges and diverges.
  subroutine get_wind(layer, name, wind)
    integer, intent(in) :: layer
    character, intent(in) :: name
    real(real32), intent(out) :: wind(:, :)
    integer :: i, j

    do concurrent(j=1:ny + 1, i=1:nx + 1)
      if (name == "u") wind(i, j) = layer*(20*(0.5 - real(j)/ny) + sin(0.2*i))
      if (name == "v") wind(i, j) = layer*(20*(real(i)/nx - 0.5) + cos(0.3*j))
    end do
  end subroutine get_wind

  !> Beyond a side where air leaves: the gradient goes on, in the ratio of the last two winds.
  pure real(real32) function outflow(edge, inner, edge_wind, inner_wind)
    real(real32), intent(in) :: edge, inner, edge_wind, inner_wind

    outflow = edge
    if (abs(edge_wind) < 1e-3 .or. edge_wind*inner_wind <= 0) return
    outflow = max(0.0, edge + (edge - inner)*(inner_wind/edge_wind))
  end function outflow

  !> What the library replaces: Colella and Woodward's PPM, on a line with three ghosts at each end.
  subroutine own_ppm(line, wind, dt_over_size, low_inflow, high_inflow)
    real(real32), intent(inout) :: line(:)
    real(real32), intent(in) :: wind(0:), dt_over_size, low_inflow, high_inflow
    real(real64), dimension(-2:size(line) + 3) :: c, slope, face, flux
    real(real64) :: near, far, x
    integer :: n, i, upwind

    n = size(line)
    c(1:n) = line
    c(:0) = merge(outflow(line(1), line(2), wind(0), wind(1)), low_inflow, wind(0) < 0)
    c(n + 1:) = merge(outflow(line(n), line(n - 1), wind(n), wind(n - 1)), high_inflow, wind(n) > 0)
    do i = -1, n + 2
      near = c(i) - c(i - 1)
      far = c(i + 1) - c(i)
      slope(i) = sign(min(abs(near + far)/2, 2*abs(near), 2*abs(far)), far)
      if (near*far <= 0) slope(i) = 0
    end do
    face(-1:n + 1) = (c(-1:n + 1) + c(0:n + 2))/2 + (slope(-1:n + 1) - slope(0:n + 2))/6
    do i = 0, n
      upwind = merge(i, i + 1, wind(i) > 0)
      near = face(i) - c(upwind)
      far = face(merge(i - 1, i + 1, wind(i) > 0)) - c(upwind)
      x = abs(wind(i))*dt_over_size
      flux(i) = c(upwind)
      if (near*far >= 0) cycle
      near = sign(min(abs(near), 2*abs(far)), near)
      far = sign(min(abs(far), 2*abs(near)), far)
      flux(i) = c(upwind) + (1 - x)*((1 - x)*near - x*far)
    end do
    flux(0:n) = flux(0:n)*wind(:n)*dt_over_size
    line = real(c(1:n) + flux(0:n - 1) - flux(1:n), real32)
  end subroutine own_ppm

  subroutine advect_with_own_ppm(cgrid, layer, dt, x_first)
    real(real32), intent(inout) :: cgrid(:, :, :, :)
    integer, intent(in) :: layer
    real(real32), intent(in) :: dt
    logical, intent(in) :: x_first
    real(real32) :: u(nx + 1, ny + 1), v(nx + 1, ny + 1)
    integer :: sweep, s, n

    call get_wind(layer, "u", u)
    call get_wind(layer, "v", v)
    do sweep = 1, 2
      do s = 1, species
        if (x_first .eqv. sweep == 1) then
          do n = 1, ny
            call own_ppm(cgrid(:, n, layer, s), u(:, n), dt/dx, bcon(west + n, s), &
                         bcon(east + n, s))
          end do
        else
          do n = 1, nx
            call own_ppm(cgrid(n, :, layer, s), v(n, :), dt/dy, bcon(n, s), bcon(north + n, s))
          end do
        end if
      end do
    end do
  end subroutine advect_with_own_ppm
end module host_model
