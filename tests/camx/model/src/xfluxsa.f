      subroutine xfluxsa(n, first, by, field, a, b, sums)
c     Each tracer of a line takes its share of its class's flux.
      use tracer
      implicit none
      integer n, first, by, field, g, l, i, from, p
      real a(n), b(n), sums(n,2,ntrcls), t(n), f(n)
c
      do g = 1, ntrcls
        do l = iptcls(g), nptcls(g)
          p = first + field*(l - 1)
          t = ptconc(p:p+(n-1)*by:by)
          t(2:n-1) = max(t(2:n-1), 1e-16)
          do i = 1, n - 1
            from = merge(i, i + 1, sums(i,1,g) .ge. 0)
            f(i) = (t(from)*sums(i,1,g))/sums(from,2,g)
          end do
          do i = 2, n - 1
            ptconc(p+(i-1)*by) =
     &        max(t(i) - b(i)*(a(i)*f(i) - a(i-1)*f(i-1)), 1e-16)
          end do
        end do
      end do
      end
