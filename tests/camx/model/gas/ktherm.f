      subroutine ktherm(tcell)
      use chmstry
      implicit none
      real tcell
      rk = (/ 0., 4.e3, 1.e-10, 3.e-4, 9., 2.e2, 2.e-6, 0., 5., 1.e-6 /)
      rk = rk*(tcell/280.)
c$omp atomic
      own_rate_constants = own_rate_constants + 1
      end
