      subroutine chemdriv(m1, m2, m3, ia, iz, ja, jz, igrd, dt, idfin,
     &                    water, conc, rates)
      use chmstry
      use controls, only: iout, iproc_id
      use tracer, only: lddm, ltrace
      implicit none
      integer m1, m2, m3, ia, iz, ja, jz, igrd, idfin(m1,m2)
      integer i, j, k, is
      real dt, water(m1,m2,m3), conc(m1,m2,m3,nspec)
      real rates(nreact,m1,m2,m3), con(nspec+1)
      real dtchem, tcell, zenith, atm, O2, CH4, H2
      external ebirxn1, ebirate1, hr_hox1, hr_nox1, hr_nxy1, hr_pan1
      external hr_xo1
c
      dtchem = dt/3600.
      do 91 k = 1, m3
c$omp parallel do collapse(2)
c$omp&  private(i, j, is, con, tcell, zenith, atm, O2, CH4, H2)
        do 90 j = ja, jz
          do 89 i = ia, iz
            ichm = i
            jchm = j
            if (idfin(i,j) .gt. igrd) goto 89
            tcell = 270. + i + k
            do is = 1, nrad
              con(is) = max(conc(i,j,k,is), 1.e-20)
            end do
            do is = nrad + 1, nspec
              con(is) = conc(i,j,k,is)/merge(1.25, 1., is .le. ngas)
            end do
            call ktherm(tcell)
            call khetero(water(i,j,k), con)
            call getznth(i + j, zenith)
            call kphoto(zenith)
            atm = 1.e6
            O2 = 2.095e5
            CH4 = 1.9
            H2 = 0.5
            if (idsolv .ne. IDEBI .or. idmech .ne. 1) con(3) = con(3)/2
            if (idsolv .eq. IDEBI) then
              if (idmech .eq. 1) then
                call ebisolv(ebirxn1, ebirate1, hr_hox1, hr_nox1,
     &            hr_nxy1, hr_pan1, hr_xo1, dtchem, water(i,j,k), atm,
     &            O2, CH4, H2, con, nreact, rates(1,i,j,k), ltrace)
              end if
            end if
            if (lddm) con(nspec) = con(nspec) + rk(2)/1.e6
            con(nspec) = con(nspec) + con(nspec-1)*zenith
            con(nrad+1:ngas) = con(nrad+1:ngas)*1.25
            conc(i,j,k,:) = con(:nspec)
 89       continue
 90     continue
 91   continue
      end
