      subroutine ebisolv(ebirxn, ebirate, hr_hox, hr_nox, hr_nxy,
     &                   hr_pan, hr_xo, hours, H2O, atm, O2, CH4, H2,
     &                   con, nirrrxn, totals, ldoirr)
      use chmstry
      use controls, only: iout
      implicit none
      integer MXITER
      real RTOL, ATOL, YMIN, YMAX
      parameter (MXITER = 40)
      parameter (RTOL = 1.e-3)
      parameter (ATOL = 1.e-7)
      parameter (YMIN = 1.e-17)
      parameter (YMAX = 50.)
      integer nirrrxn, ny, istep, iter, l, noconv
      real hours, H2O, atm, O2, CH4, H2, con(ngas), totals(nirrrxn)
      real, dimension(ngas+1) :: y0, y1, yh, gain, loss
      real rrxn(nreact), longest, dtuse, done
      logical ldoirr
      external ebirxn, ebirate, hr_hox, hr_nox, hr_nxy, hr_pan, hr_xo
c
      ny = ngas
      y1 = (/ con, 0. /)
      yh = y1
      gain = 0
      loss = 0
      done = 0
      longest = hours/max(2, 1 + int(hours/(5.01/60)))
      dtuse = longest
      do istep = 1, 200
        y0 = (/ y1(:ngas), 0. /)
        do iter = 1, MXITER
c$omp atomic
          own_iterations = own_iterations + 1
          do l = 1, ny
            yh(l) = y1(l)
          end do
          call ebirxn(ny, nreact, yh, H2O, atm, O2, CH4, H2, rk, rrxn)
          call ebirate(ny, nreact, rrxn, gain, loss)
          do l = 1, ny
            y1(l) = (y0(l) + gain(l)*dtuse)/(1 + (loss(l)*dtuse)/yh(l))
            y1(l) = min(YMAX, max(YMIN, y1(l)))
          end do
 100      continue
          call hr_hox(y0,y1,yh,H2O,atm,O2,CH4,H2,ny,rk,rrxn,nreact,dtuse)
          call hr_nox(y0,y1,yh,H2O,atm,O2,CH4,H2,ny,rk,rrxn,nreact,dtuse)
          call hr_nxy(y0,y1,yh,H2O,atm,O2,CH4,H2,ny,rk,rrxn,nreact,dtuse)
          call hr_pan(y0,y1,yh,H2O,atm,O2,CH4,H2,ny,rk,rrxn,nreact,dtuse)
          call hr_xo(y0,y1,yh,H2O,atm,O2,CH4,H2,ny,rk,rrxn,nreact,dtuse)
          noconv = ny - count(max(YMIN, abs(y1(:ny) - yh(:ny)))/max(ATOL, yh(:ny)) .lt. RTOL)
          if (noconv .eq. 0) goto 200
        end do
 200    continue
        if (noconv .gt. 0) then
          y1(:ngas) = y0(:ngas)
          dtuse = dtuse/2
          if (dtuse .lt. 1.e-5) exit
          cycle
        end if
        if (ldoirr) then
          call ebirxn(ny, nreact, yh, H2O, atm, O2, CH4, H2, rk, rrxn)
          totals = totals + dtuse*rrxn
        end if
        done = done + dtuse
        con = y1(:ngas)
        if (done/hours .gt. 0.995) return
        dtuse = min(2*dtuse, longest, hours - done)
      end do
      write (iout, *) 'No convergence in', ichm, jchm, istep, y1
      call camxerr()
      end
