      subroutine hr_hox1(y0,y1,yh,H2O,M,O2,CH4,H2,ny,rk,r,nr,dt)
      implicit none
      include "ddmchm.inc"
      integer ny, nr
      real y0(ny+1), y1(ny+1), yh(ny+1), rk(nr), r(nr)
      real H2O, M, O2, CH4, H2, dt
      real A, B, C, Q
      A = ( 2.000)*rk(  6)*dt
      B = 1.0 + dt*(
     &     + rk(  2)*yh(lB)
     &     + rk(  5)*CH4 )
      C = -y0(lC) - dt*r(  4)
      Q = -0.5*(B + SIGN(1.0, B)*SQRT(B*B - 4.0*A*C))
      y1(lC) = MAX(1.0E-16, MAX(Q/A, C/Q))
      return
      end
