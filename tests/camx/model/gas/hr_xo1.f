      subroutine hr_xo1(y0,y1,yh,H2O,M,O2,CH4,H2,ny,rk,r,nr,dt)
      implicit none
      include "ddmchm.inc"
      integer ny, nr
      real y0(ny+1), y1(ny+1), yh(ny+1), rk(nr), r(nr)
      real H2O, M, O2, CH4, H2, dt
      integer iter, nit
      real TINY, fade
      parameter (TINY = 1.0E-14)
      do iter = 2,3
        y1(lF) = MIN(1.0, MAX(TINY, y0(lF) + dt*rk(  8)*y1(lIO)
     &                              - y1(lF)/64.))
      enddo
      nit = 1
      if (y1(lIO).GT.250.0E-9) nit = 2
      do iter = 2,nit
        fade = 1.0 + dt*rk(  8)
        y1(lIO) = MAX(TINY, (y0(lIO) + dt*y1(lF)/500.)/fade)
      enddo
      nit = 2
      do iter = 1,nit
        y1(lE) = y1(lE)*0.999
      enddo
      return
      end
