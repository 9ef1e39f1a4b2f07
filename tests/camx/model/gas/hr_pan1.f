      subroutine hr_pan1(y0,y1,yh,H2O,M,O2,CH4,H2,ny,rk,r,nr,dt)
      implicit none
      include "ddmchm.inc"
      integer ny, nr
      real y0(ny+1), y1(ny+1), yh(ny+1), rk(nr), r(nr)
      real H2O, M, O2, CH4, H2, dt
      return
      end
