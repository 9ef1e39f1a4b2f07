      subroutine ebirate1(ny,nr,r,gain,loss)
      implicit none
      include "ddmchm.inc"
      integer ny, nr
      real loss(ny+1), gain(ny+1), r(nr)
      Loss(lA   )= +         r(  1)
      Gain(lA   )= +         r(  2)+( 0.250)*r(  7)
      Loss(lD   )= +         r(  4)
      Gain(lD   )= +( 0.700)*r(  5)+( 2.000)*r(  6)
     &             +(-0.030)*r(  5)
      Gain(lD   )= Gain(lD   ) + r(  9) + ( 1.5E-1)*r( 10)
      Loss(lE   )= +         r(  7)
      Gain(lE   )= +         r(  3)
      Loss(lF   )= 0.0
      Gain(lF   )= +( 1.000)*r(  8)
      Loss(lIO  )= +         r(  8)
      Gain(lIO  )= +( 1.E-4)*r(  6)
      Loss(lGONE)= +         r(  9)
      Gain(lGONE)= +         r(  4)
      return
      end
