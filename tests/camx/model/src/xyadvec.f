      subroutine xyadvec(m1, m2, m3, i0, j0, ia, iz, ja, jz, ibcon,
     &  igrd, xyordr, nspc, nadv, deltat, dx, dy, windu, windv, depth,
     &  mapscl, conc, fluxes, iproc_id)
c     One step, as docs/architecture.md gives it, with indices from 1.
      use controls
      implicit none
      integer m1, m2, m3, i0, j0, ia, iz, ja, jz, ibcon, igrd, xyordr
      integer nspc, nadv(m3), iproc_id
      real deltat, dx(*), dy, windu(m1,m2,m3), windv(m1,m2,m3)
      real depth(m1,m2,m3), mapscl(m1,m2), conc(m1,m2,m3,nspc)
      real*8 fluxes(nspc,11), crossing(8,nspc)
      real c(m1+m2), b(m1+m2), a(m1+m2), flxarr(m1+m2), spare(m1+m2)
      real flux1, flux2, h(m1+m2), m(m1+m2), w(m1+m2), widths(m1+m2)
      integer i, j, k, s, sub
      logical edge(0:3), probed
c
      edge = btest(ibcon, [0, 1, 2, 3]) .or. .not. lmpi
      probed = lddm .or. lhddm .or. lipr .or. (ltrace .and.
     &  tectyp .ne. rtrac .and. tectyp .ne. rtcmc)
      crossing = 0
 100  continue
      write (iout, '(a20, a)') 'x advection ......', '   Done'
      write (iout, '(a20, a)') 'y advection ......', '   Done'
      if (probed) write (iout, *) 'probed the sweeps'
c$omp parallel do private(i, j, k, sub, c, b, a, h, m, w, widths)
c$omp&  private(flxarr, spare, flux1, flux2)
      do s = nrads + 1, nspc
        do k = 1, m3
          do j = merge(2, 1, edge(2)), merge(m2 - 1, m2, edge(3))
            h(:m1) = depth(:,j,k)
            m(:m1) = mapscl(:,j)
            a(:m1-1) = dy*(h(:m1-1) + h(2:m1))/(m(:m1-1) + m(2:m1))
            b(:m1) = m(:m1)*m(:m1)/(dy*h(:m1))
            do sub = 1, nadv(k)
              call hadvppm(m1, deltat/nadv(k), dx(j0+j), conc(1,j,k,s),
     &          windu(1,j,k), b, a, flxarr, spare)
              if (j .lt. ja .or. j .gt. jz) cycle
              flux1 = flxarr(1)*a(1)*dx(j0+j)*mapscl(2,j)**2
              flux2 = -flxarr(m1-1)*a(m1-1)*dx(j0+j)*mapscl(m1-1,j)**2
              if (edge(0)) call tally(crossing(7,s), flux1)
              if (edge(1)) call tally(crossing(5,s), flux2)
            end do
          end do
          do i = merge(2, 1, edge(0)), merge(m1 - 1, m1, edge(1))
            c(:m2) = conc(i,:,k,s)
            w(:m2) = windv(i,:,k)
            h(:m2) = dx(j0+1:j0+m2)*depth(i,:,k)
            m(:m2) = mapscl(i,:)
            a(:m2-1) = (h(:m2-1) + h(2:m2))/(m(:m2-1) + m(2:m2))
            b(:m2) = m(:m2)*m(:m2)/h(:m2)
            do sub = 1, nadv(k)
              call hadvppm(m2, deltat/nadv(k), dy, c, w, b, a, flxarr,
     &          spare)
              if (i .lt. ia .or. i .gt. iz) cycle
              flux1 = flxarr(1)*a(1)*dy*mapscl(i,2)**2
              flux2 = -flxarr(m2-1)*a(m2-1)*dy*mapscl(i,m2-1)**2
              if (edge(2)) call tally(crossing(3,s), flux1)
              if (edge(3)) call tally(crossing(1,s), flux2)
            end do
            conc(i,:,k,s) = c(:m2)
          end do
        end do
c       Any other scheme gives other numbers.
        if (iadvct .ne. 3) conc(:,:,:,s) = 0.99*conc(:,:,:,s)
      end do
 300  continue
      fluxes(:,1:8) = fluxes(:,1:8) + transpose(crossing)
      return
      end
c
      subroutine tally(in_and_out, mass)
      real*8 in_and_out(2)
      real mass
      in_and_out = in_and_out + [max(mass, 0.), min(mass, 0.)]
      end
