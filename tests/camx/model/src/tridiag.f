      subroutine tridiag(n, a, b, u, x)
c     The solver of docs/vertical.md. x holds the right-hand side.
      implicit none
      integer n, k
      real a(n), b(n), u(n), x(n), g(n), pivot
c
      pivot = b(1)
      x(1) = x(1)/pivot
      do k = 2, n
        g(k-1) = u(k-1)/pivot
        pivot = g(k-1)*a(k) + b(k)
        x(k) = (x(k) - x(k-1)*a(k))/pivot
      end do
      do k = n - 1, 1, -1
        x(k) = x(k+1)*g(k) + x(k)
      end do
      end
