!> The switches of the stand-in model, under the names that CAMx gives them.
module controls
  implicit none
  public

  integer, parameter :: iout = 7, nrads = 2
  character(*), parameter :: rtrac = "RTRAC", rtcmc = "RTCMC"
  integer :: iadvct = 3
  logical :: lmpi = .false., lddm = .false., lhddm = .false., lipr = .false., ltrace = .false.
  character(5) :: tectyp = ""
  !> Lines that the model's own solver has done.
  integer :: own_lines = 0
end module controls

! allow(procedure-not-in-module)
subroutine camxerr()
  implicit none

  stop 7
end subroutine camxerr
