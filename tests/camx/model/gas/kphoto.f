      subroutine kphoto(zenith)
      use chmstry
      implicit none
      real zenith
      rk(1) = 30.*max(1. - zenith, 0.)
      rk(8) = rk(1)/7.
      end
