      subroutine hr_nox1(y0,y1,yh,H2O,M,O2,CH4,H2,ny,rk,r,nr,dt)
      implicit none
      include "ddmchm.inc"
      integer ny, nr
      real y0(ny+1), y1(ny+1), yh(ny+1), rk(nr), r(nr)
      real H2O, M, O2, CH4, H2, dt
      real t
      t = rk(  2)*y1(lC)
      t = t + rk(  3)*O2*M
      y1(lB) = MAX(1.0E-16, (y0(lB) + dt*(r(  1) - (-0.1)*r(  7)))
     &                      / (1.0 + dt*t))
      return
      end
