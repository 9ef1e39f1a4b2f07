      subroutine xyadvec(m1, m2, m3, i0, j0, ia, iz, ja, jz, ibcon,
     &  igrd, xyordr, nspc, nadv, deltat, dx, dy, windu, windv, depth,
     &  mapscl, conc, fluxes, isaptr)
c     One step, as docs/scheme.md gives it, with indices from 1.
      use controls
      use tracer
      implicit none
      integer m1, m2, m3, i0, j0, ia, iz, ja, jz, ibcon, igrd, xyordr
      integer nspc, nadv(m3), isaptr
      real deltat, dx(*), dy, windu(m1,m2,m3), windv(m1,m2,m3)
      real depth(m1,m2,m3), mapscl(m1*m2), conc(m1*m2*m3*nspc)
      real*8 fluxes(nspc,11), crossing(8,nspc,m3)
      real, dimension(m1+m2) :: c, b, a, h, m, w, flxarr, spare
      real flux1, flux2, width, sums(m1+m2,2,ntrcls)
      integer axis, line, lines, n, at, far, by, p, k, s, sub, f, g
      logical edge(0:3), owned, sensing, sharing
c
      edge = btest(ibcon, [0, 1, 2, 3]) .or. .not. lmpi
      sensing = (lddm .or. lhddm) .and. lddmcalc(igrd)
      sharing = ltrace .and. tectyp .ne. rtrac .and. tectyp .ne. rtcmc
      crossing = 0
 100  continue
      write (iout, '(a20, a)') 'x advection ......', '   Done'
      write (iout, '(a20, a)') 'y advection ......', '   Done'
      if (lipr) write (iout, *) 'probed the sweeps of rank', iproc_id
      own_xyadvec = own_xyadvec + 1
c$omp parallel do private(c, b, a, h, m, w, flxarr, spare, flux1, flux2)
c$omp&  private(width, sums, axis, line, lines, n, at, far, by, p, s)
c$omp&  private(sub, f, g, owned)
      do k = 1, m3
        do axis = 0, 1
          lines = merge(m2, m1, axis .eq. 0)
          n = m1 + m2 - lines
          by = merge(1, m1, axis .eq. 0)
          do line = merge(2, 1, edge(2-2*axis)),
     &              merge(lines - 1, lines, edge(3-2*axis))
c           The line is at:far:by of a plane.
            at = 1 + (line - 1)*(m1/by)
            far = at + (n - 1)*by
            m(:n) = mapscl(at:far:by)
            if (axis .eq. 0) then
              owned = line .ge. ja .and. line .le. jz
              width = dx(j0+line)
              w(:n) = windu(:,line,k)
              h(:n) = depth(:,line,k)
              a(:n-1) = dy*(h(:n-1) + h(2:n))/(m(:n-1) + m(2:n))
              b(:n) = m(:n)*m(:n)/(dy*h(:n))
            else
              owned = line .ge. ia .and. line .le. iz
              width = dy
              w(:n) = windv(line,:,k)
              h(:n) = dx(j0+1:j0+n)*depth(line,:,k)
              a(:n-1) = (h(:n-1) + h(2:n))/(m(:n-1) + m(2:n))
              b(:n) = m(:n)*m(:n)/h(:n)
            end if
            do sub = 1, nadv(k)
              sums = 0
              do s = nrads + 1, nspc
                p = m1*m2*(k - 1 + m3*(s - 1))
                c(:n) = conc(p+at:p+far:by)
                call hadvppm(n, deltat/nadv(k), width,
     &            conc(p+at:p+far:by), w, b, a, flxarr, spare)
                flux1 = flxarr(1)*a(1)*width*mapscl(at+by)**2
                flux2 = -flxarr(n-1)*a(n-1)*width*mapscl(far-by)**2
                if (owned .and. edge(2*axis))
     &            call tally(crossing(7-4*axis,s,k), flux1)
                if (owned .and. edge(2*axis+1))
     &            call tally(crossing(5-4*axis,s,k), flux2)
                do g = 1, merge(ntrcls, 0, sharing)
                  sums(:n-1,1,g) = sums(:n-1,1,g) +
     &              flxarr(:n-1)*fluxmap(s,g)
                  sums(:n,2,g) = sums(:n,2,g) + c(:n)*fluxmap(s,g)
                end do
                do f = (s - 1)*nddmsp, merge(s*nddmsp, 0, sensing) - 1
                  p = isaptr - 1 + m1*m2*(k - 1 + m3*f)
                  call hadvppm(n, deltat/nadv(k), width,
     &              ptconc(p+at:p+far:by), w, b, a, flxarr, spare)
                end do
              end do
              if (sharing) call xfluxsa(n, isaptr - 1 + m1*m2*(k - 1) +
     &          at, by, m1*m2*m3, a, b, sums(:n,:,:))
            end do
          end do
        end do
      end do
c     Any other scheme gives other numbers.
      if (iadvct .ne. 3) conc = 0.99*conc
 300  continue
      fluxes(:,1:8) = fluxes(:,1:8) + transpose(sum(crossing, 3))
      return
      end
c
      subroutine tally(in_and_out, mass)
      real*8 in_and_out(2)
      real mass
      in_and_out = in_and_out + [max(mass, 0.), min(mass, 0.)]
      end
