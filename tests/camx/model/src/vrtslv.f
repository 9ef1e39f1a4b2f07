      subroutine vrtslv(n, fields, dt, h, e, d, c, flux)
c     Implicit advection of a species and its sensitivities. Row n+1 of
c     c is above the top.
      implicit none
      integer n, fields, k, f
      real dt, h(n), e(n), d(n), c(n+1,fields), flux
      real, dimension(n) :: lo, hi, a, b, u, p, x
      real*8 fluxtop
      logical upwind(n), before(n)
c
      p = dt/h
      upwind = [(k .ge. n - 1, k = 1, n)]
      f = 1
      do while (f .le. fields)
        lo(:n-1) = h(2:)/(h(2:) + h(:n-1))
        hi(:n-1) = h(:n-1)/(h(2:) + h(:n-1))
        where (upwind) lo = merge(1., 0., e .lt. 0)
        where (upwind) hi = 1 - lo
        a(2:) = p(2:)*lo(:n-1)*e(:n-1)
        u = p*hi*e
        b(1) = 1 + p(1)*(d(1) - lo(1)*e(1))
        b(2:) = 1 + p(2:)*((hi(:n-1)*e(:n-1) - lo(2:)*e(2:)) + d(2:))
        x = c(:n,f)
        x(n) = x(n) + hi(n)*e(n)*c(n+1,f)*dt/h(n)
        call tridiag(n, a, b, u, x)
        if (f .eq. 1) then
          before = upwind
          do k = 1, n
            if (.not. (x(k) - c(k,1))/c(k,1) .le. -0.99) cycle
            if (e(k) .lt. 0) upwind(k) = .true.
            if (k .eq. 1) cycle
            if (e(k-1) .gt. 0) upwind(k-1) = .true.
          end do
          if (any(upwind .neqv. before)) cycle
          if (any(x .le. 0)) call camxerr()
          flux = 0
          do k = 1, n
            flux = flux - (x(k) - c(k,1))*h(k)/dt
          end do
        end if
        c(:n,f) = x
        f = f + 1
      end do
      end
