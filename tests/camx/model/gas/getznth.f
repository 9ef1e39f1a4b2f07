      subroutine getznth(place, zenith)
      implicit none
      integer place
      real zenith
      zenith = mod(place, 7)/4.
      end
