      subroutine vadvppm(n, dt, h, w, d, c, flux)
c     Vertical PPM, for winds that need one sub-step. Row n+1 of c is
c     above the top.
      implicit none
      integer n, k
      real dt, h(n), w(n), d(n), c(n+1), flux, g(0:n)
      real, dimension(n) :: s, v, l, r, gap, q
      real up, dn, z, a, b, mean, mk, nk, x, y
c
      do k = 2, n - 1
        up = h(k) + h(k+1)
        dn = h(k-1) + h(k)
        z = h(k)/(dn + h(k+1))
        a = c(k) - c(k-1)
        b = c(k+1) - c(k)
        mean = (z*(h(k-1) + dn)/up)*b + (z*(up + h(k+1))/dn)*a
        s(k) = 0
        if (a*b .gt. 0)
     &    s(k) = sign(min(abs(mean), 2*abs(a), 2*abs(b)), mean)
      end do
      v(:n-1) = (h(:n-1)*c(2:n) + h(2:)*c(:n-1))/(h(:n-1) + h(2:))
      v(n) = c(n+1)
      do k = 2, n - 2
        up = h(k) + h(k+1)
        z = 1/(h(k-1) + up + h(k+2))
        mk = z*h(k)*(h(k-1) + h(k))/(h(k) + up)
        nk = z*h(k+1)*(h(k+1) + h(k+2))/(h(k+1) + up)
        a = h(k)/up + mk*(2*h(k+1)/up) - 2*nk*(h(k)/up)
        v(k) = c(k) + a*(c(k+1) - c(k)) - mk*s(k+1) + nk*s(k)
      end do
      do k = 2, n
        l(k) = v(k-1)
        r(k) = v(k)
        x = r(k) - l(k)
        y = 6*(c(k) - 0.5*(l(k) + r(k)))
        if (.not. (r(k) - c(k))*(c(k) - l(k)) .gt. 0) then
          l(k) = c(k)
          r(k) = c(k)
        else if (x*y .gt. x*x) then
          l(k) = 3*c(k) - 2*r(k)
        else if (-(x*x) .gt. x*y) then
          r(k) = 3*c(k) - 2*l(k)
        end if
        gap(k) = r(k) - l(k)
        q(k) = 6*(c(k) - 0.5*(l(k) + r(k)))
      end do
      g(0) = 0
      do k = 1, n
        y = abs(w(k)*dt)
        if (w(k) .gt. 0 .and. k .eq. 1) then
          g(k) = y*c(1)
        else if (w(k) .gt. 0) then
          x = y/h(k)
          g(k) = y*(r(k) - 0.5*x*(gap(k) - q(k)*(1 - (2./3.)*x)))
        else if (k .eq. n) then
          g(k) = -(y*c(n+1))
        else
          x = y/h(k+1)
          z = 1 - (2./3.)*x
          g(k) = -(y*(l(k+1) + 0.5*x*(gap(k+1) + q(k+1)*z)))
        end if
      end do
      c(:n) = (c(:n) - (g(1:) - g(:n-1))/h)*h/(h + d*dt)
      flux = g(n)/dt
      end
