      program CAMx
      use controls, only: iout, iproc_id
      implicit none
      call run_model()
      write (iout, '(a)') 'END SIMULATION'
      stop
      end
