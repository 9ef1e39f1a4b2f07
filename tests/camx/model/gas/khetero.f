      subroutine khetero(water, con)
      use chmstry
      implicit none
      real water, con(nspec)
      rk(5) = rk(5) + water*con(nspec-1)/1.e4
      end
