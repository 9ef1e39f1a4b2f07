!> The state of the stand-in's chemistry, under the names that CAMx gives it.
module chmstry
  implicit none
  public

  integer, parameter :: nrad = 2, ngas = 8, nspec = 10, nreact = 10, idebi = 2
  !> With mechanism 0, the model has no chemistry.
  integer :: idmech = 0, idsolv = idebi
  integer :: own_iterations = 0, own_rate_constants = 0
  !> These are of the cell that a thread is working on.
  integer :: ichm, jchm
  real :: rk(nreact)
  !$omp threadprivate(ichm, jchm, rk)
end module chmstry
