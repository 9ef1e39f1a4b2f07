      subroutine diffus(m1, m2, m3, j0, ia, iz, ja, jz, losat, ldepfld,
c7.20&  lrtrc,
     &  igrd, nspc, ndpspc1, deltat, dx, dy, idfin, vdep, rkx, rky, rkv,
     &  depth, tempk, press, mapscl, conc, fluxes, depfld1, isaptr,
     &  strz, strxy)
c     Diffusion and dry deposition, as docs/vertical.md gives them.
      use controls
      use tracer
      implicit none
      integer m1, m2, m3, j0, ia, iz, ja, jz, igrd, nspc, ndpspc1
      integer isaptr, idfin(m1,m2), i, j, k, s, f, p, n, sub, plane
      logical losat, ldepfld, owned, per_tracer
c7.20 logical lrtrc
      character*20 strz, strxy
      real deltat, dx(*), dy, vdep(m1,m2,*), mapscl(m1,m2)
      real, dimension(m1,m2,m3) :: rkx, rky, rkv, depth, tempk, press
      real conc(m1,m2,m3,nspc), depfld1(m1,m2,ndpspc1)
      real c(m1,m2,m3), rho(m1,m2,m3), q(m1,m2), fx(m1,m2), fy(m1,m2)
      real limit, t, total
      real*8 fluxbot
      real*8 fluxes(nspc,11)
      common /diffusing/ sub
c$omp threadprivate(/diffusing/)
c
      own_diffus = own_diffus + 1
      write (iout, '(a20, a)') strz, '   Done', strxy, '   Done'
      if (lipr .or. lacm2 .or. lsrfmod) write (iout, *) 'probed mixing'
      rho = press/tempk
      per_tracer = lptdepout
c7.20 per_tracer = lptdepout .or. lrtrc
      do s = nrads + 1, merge(nsaspc, nspc, losat)
        plane = 0
        do k = navspc, 1, -1
          if (lavmap(k) .eq. s) plane = k
        end do
        if (losat) plane = merge(s, 0, per_tracer .and. s .le. ndpspc1)
        if (.not. ldepfld) plane = 0
c       The species, and then its sensitivities.
        do f = 0, merge(nddmsp, 0, (lddm .or. lhddm) .and.
     &                             lddmcalc(igrd))
          p = isaptr + size(c)*(nddmsp*(s - 1) + f - 1)
          if (f .eq. 0) c = conc(:,:,:,s)
          if (f .gt. 0) c = reshape(ptconc(p:p+size(c)-1), shape(c))
          do j = 2, m2 - 1
            do i = 2, m1 - 1
              if (idfin(i,j) .gt. igrd) cycle
              owned = i .ge. ia .and. i .le. iz .and. j .ge. ja .and.
     &          j .le. jz
              limit = minval(0.75*depth(i,j,:m3-1)*depth(i,j,2:)/
     &          rkv(i,j,:m3-1))
              n = int(0.999*deltat/max(min(limit, deltat), 300.)) + 1
              t = deltat/n
              total = 0
              do sub = 1, n
                call vdiffimp(m3, t, vdep(i,j,s), depth(i,j,:),
     &            rho(i,j,:), rkv(i,j,:), c(i,j,:))
                if (f .gt. 0 .or. .not. (owned .or. losat)) cycle
                fluxbot = c(i,j,1)*vdep(i,j,s)*t/depth(i,j,1)
c               Tracers leave other values in the halo, as in CAMx.
                if (owned) fluxbot = fluxbot*depth(i,j,1)
                total = total +
     &            fluxbot*dx(j0+j)*dy/(mapscl(i,j)*mapscl(i,j))
                if (plane .gt. 0) depfld1(i,j,plane) =
     &            depfld1(i,j,plane) + 0.01*fluxbot
              end do
              if (.not. losat) fluxes(s,11) = fluxes(s,11) - total
            end do
          end do
          do k = 1, m3
            q = c(:,:,k)/rho(:,:,k)
            do j = 1, m2 - 1
              do i = 1, m1 - 1
                fx(i,j) = (q(i+1,j) - q(i,j))*(((mapscl(i,j) +
     &            mapscl(i+1,j))/2)*((rho(i,j,k) + rho(i+1,j,k))/2)*
     &            rkx(i,j,k)*deltat/dx(j0+j)/dx(j0+j))
                fy(i,j) = (q(i,j+1) - q(i,j))*(((mapscl(i,j) +
     &            mapscl(i,j+1))/2)*((rho(i,j,k) + rho(i,j+1,k))/2)*
     &            rky(i,j,k)*deltat/dy/dy)
                if (min(i, j) .eq. 1 .or. idfin(i,j) .gt. igrd) cycle
                c(i,j,k) = c(i,j,k) + mapscl(i,j)*
     &            ((fx(i,j) - fx(i-1,j)) + (fy(i,j) - fy(i,j-1)))
              end do
            end do
          end do
          if (f .eq. 0) conc(:,:,:,s) = c
          if (f .gt. 0) ptconc(p:p+size(c)-1) = reshape(c, [size(c)])
        end do
      end do
      return
      end
