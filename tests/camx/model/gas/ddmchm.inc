c     The numbers of the species. The run lacks GONE, and no reaction names species 5.
      integer lA, lB, lC, lD, lE, lF, lIO, lGONE
      parameter (lA=3, lB=1, lC=2, lD=8, lE=4, lF=7, lIO=6, lGONE=9)
