!> Takes two grids of cells through a step of chemistry, and writes them to the unit.
! allow(procedure-not-in-module)
subroutine react(step, spoiled_step, spoiled_water, unit)
  use chmstry, only: nreact, nspec, own_iterations, own_rate_constants
  use controls, only: iout
  implicit none
  integer, intent(in) :: step, spoiled_step, unit
  real, intent(in) :: spoiled_water
  integer, parameter :: nz = 2, nx(2) = [7, 19], ny(2) = [6, 12], most = nx(2)*ny(2)*nz
  real, save :: conc(most*nspec, 2)
  real :: water(most), rates(nreact*most)
  integer :: finer(most), grid, n

  own_iterations = 0
  own_rate_constants = 0
  do grid = 1, 2
    do n = 1, most*nspec
      if (step == 1) conc(n, grid) = real(1 + mod(n*n, 89))/2.0**(10 + mod(n, 25))
    end do
    do n = 1, most
      water(n) = real(1000 + 170*mod(n*step, 97))
      finer(n) = merge(2, 0, mod(n, 5) == 0)
    end do
    if (step == spoiled_step) water(2*nx(grid) + 3) = spoiled_water
    rates = 0
    write (iout, "(a)", advance="no") "chemdriv ..."
    call chemdriv(nx(grid), ny(grid), nz, 2, nx(grid) - 1, 2, ny(grid) - 1, grid, &
                  real(200 + 100*step), finer, water, conc(:, grid), rates)
    write (iout, "(a)") " over"
    write (unit) conc(:, grid), rates
  end do
  write (iout, "(a, i0)") "own chemistry: ", own_iterations, "own rates: ", own_rate_constants
end subroutine react
