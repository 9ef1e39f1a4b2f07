      subroutine zadvec(m1, m2, m3, j0, ia, iz, ja, jz, ibcon, losat,
     &  igrd, nspc, deltat, dx, dy, idfin, depth, entrn, dilut, tempk,
     &  press, conc, rhoscl, ctop, lvupsolv, ptrtop, fluxes, isaptr)
c     Vertical advection, as docs/vertical.md gives it.
      use controls
      use tracer
      implicit none
      integer m1, m2, m3, j0, ia, iz, ja, jz, ibcon, igrd, nspc, isaptr
      integer idfin(m1,m2), more(0:3), i, j, s, f, fields, p, by
      logical losat, lvupsolv(m1,m2,m3)
      real deltat, dx(*), dy, rhoscl(m1,m2), ctop(m1,m2,*)
      real, dimension(m1,m2,m3) :: depth, entrn, dilut, tempk, press
      real conc(m1,m2,m3,nspc), ptrtop(m1,m2,nddmsp,*)
      real c(m3+1,0:nddmsp), flux, mass
      real*8 fluxtop
      real*8 fluxes(nspc,11)
c
      own_zadvec = own_zadvec + 1
      if (losat) write (iout, '(a20, a)') 'SA z advection ...', '   Done'
      if (.not. losat)
     &  write (iout, '(a20, a)') 'z advection ......', '   Done'
      if (lipr .or. any(lvupsolv)) write (iout, *) 'probed the columns'
      more = merge(0, 1, btest(ibcon, [0, 1, 2, 3]))
      fields = merge(nddmsp, 0, (lddm .or. lhddm) .and. lddmcalc(igrd))
      by = m1*m2
      do s = nrads + 1, merge(nsaspc, nspc, losat)
        do j = ja - more(2), jz + more(3)
          do i = ia - more(0), iz + more(1)
            if (idfin(i,j) .gt. igrd) cycle
            p = isaptr + i - 1 + m1*(j - 1) + by*m3*nddmsp*(s - 1)
            c(:,0) = [conc(i,j,:,s), rhoscl(i,j)*ctop(i,j,s)]
            do f = 1, fields
              c(:m3,f) = ptconc(p+by*m3*(f-1):p+by*m3*f-1:by)
              c(m3+1,f) = rhoscl(i,j)*ptrtop(i,j,f,s)
            end do
c7.20       if (ltopcon .and. s .le. ngas) c(m3+1,:fields) = (densfac*
c7.20&        (273/tempk(i,j,m3))*(press(i,j,m3)/1013))*c(m3+1,:fields)
c7.20       do f = merge(fields, -1, lzppm), 0, -1
c7.20         call vadvppm(m3, deltat, depth(i,j,:), -entrn(i,j,:),
c7.20&          dilut(i,j,:), c(:,f), flux)
c7.20       end do
c7.20       if (.not. lzppm) then
            call vrtslv(m3, 1 + fields, deltat, depth(i,j,:),
     &        entrn(i,j,:), dilut(i,j,:), c, flux)
c7.20       end if
            conc(i,j,:,s) = c(:m3,0)
            do f = 1, fields
              ptconc(p+by*m3*(f-1):p+by*m3*f-1:by) = c(:m3,f)
            end do
            if (losat .or. i .lt. ia .or. i .gt. iz) cycle
            if (j .lt. ja .or. j .gt. jz) cycle
            fluxtop = flux
            mass = fluxtop*dx(j0+j)*dy*deltat
            f = merge(9, 10, flux .lt. 0)
            fluxes(s,f) = fluxes(s,f) - mass
          end do
        end do
      end do
      return
      end
