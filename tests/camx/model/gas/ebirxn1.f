      subroutine ebirxn1(ny,nr,yh,H2O,M,O2,CH4,H2,rk,r)
c     An invented mechanism, whose files hold every construct that the patcher translates.
      implicit none
      include "ddmchm.inc"
      integer ny, nr
      real yh(ny+1), r(nr), rk(nr)
      real H2O, M, O2, CH4, H2, rest
      rest = M - O2
      r(  1) = rk(  1)*yh(lA)
      r(  2) = rk(  2)*yh(lB)*yh(lC)
      r(  3) = rk(  3)*yh(lB)*O2*M
      r(  4) = rk(  4)*yh(lD)*H2O
      r(  5) = rk(  5)*yh(lC)*CH4
      r(  6) = rk(  6)*yh(lC)*yh(lC)
      r(  7) = rk(  7)*yh(lE)*H2*rest
      r(  8) = rk(  8)*yh(lIO)
      r(  9) = rk(  9)*yh(lGONE)
      r( 10) = rk( 10)
      return
      end
