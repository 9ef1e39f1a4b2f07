      subroutine vdiffimp(n, dt, vd, h, rho, kz, c)
c     One sub-step of vertical diffusion.
      implicit none
      integer n
      real*8 fluxbot
      real dt, vd, h(n), rho(n), kz(n), c(n)
      real p(n), a(n), b(n), u(n), dn(n), up(n), g(n-1), both(n-1)
c
      p = dt/h
      both = h(:n-1) + h(2:)
      g = kz(:n-1)*(rho(:n-1) + rho(2:))/2
      dn = [0., p(2:)*2*g/both]
      up = [p(:n-1)*2*g/both, 0.]
      a(2:) = -(dn(2:)/rho(:n-1))
      u(:n-1) = up(:n-1)/rho(2:)
      b = 1 + dn/rho + up/rho
      b(1) = 1 + p(1)*(vd + 2*g(1)/both(1)/rho(1))
      call tridiag(n, a, b, u, c)
      end
