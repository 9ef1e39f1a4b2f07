      subroutine hadvppm(n, dt, width, c, wind, b, a, f, spare)
c     One line, as docs/scheme.md gives it, with indices from 1.
      use controls, only: own_lines
      implicit none
      integer n, i
      real dt, width, c(n), wind(n), b(n), a(n), f(n), spare(n)
      real s(n), e(n), l(n), r(n), d(n), q(n), down, up, x, w
c
c$omp atomic
      own_lines = own_lines + 1
      do i = 3, n - 2
        down = c(i) - c(i-1)
        up = c(i+1) - c(i)
        x = 0.5*(c(i+1) - c(i-1))
        s(i) = 0
        if (down*up .gt. 0)
     &    s(i) = sign(min(abs(x), 2*abs(down), 2*abs(up)), x)
      end do
      e(1) = c(2)
      e(n-1) = c(n-1)
      e(2) = (c(3) + c(2))/2
      e(n-2) = (c(n-1) + c(n-2))/2
      do i = 3, n - 3
        e(i) = c(i) + 0.5*(c(i+1) - c(i)) + (s(i) - s(i+1))/6
      end do
      do i = 2, n - 1
        l(i) = e(i-1)
        r(i) = e(i)
        x = r(i) - l(i)
        w = 6*(c(i) - 0.5*(l(i) + r(i)))
        if (.not. (r(i) - c(i))*(c(i) - l(i)) .gt. 0) then
          l(i) = c(i)
          r(i) = c(i)
        else if (x*w .gt. x*x) then
          l(i) = 3*c(i) - 2*r(i)
        else if (-(x*x) .gt. x*w) then
          r(i) = 3*c(i) - 2*l(i)
        end if
        d(i) = r(i) - l(i)
        q(i) = 6*(c(i) - 0.5*(l(i) + r(i)))
      end do
      do i = 1, n - 1
        x = abs(wind(i)*dt/width)
        w = 1 - (2./3.)*x
        if (wind(i) .gt. 0 .and. i .eq. 1) then
          f(i) = x*c(1)
        else if (wind(i) .gt. 0) then
          f(i) = x*(r(i) - 0.5*x*(d(i) - q(i)*w))
        else if (i .eq. n - 1) then
          f(i) = -(x*c(n))
        else
          f(i) = -(x*(l(i+1) + 0.5*x*(d(i+1) + q(i+1)*w)))
        end if
      end do
      do i = 2, n - 1
        c(i) = c(i) - b(i)*(a(i)*f(i) - a(i-1)*f(i-1))
      end do
      end
