!> The switches of the stand-in model, under the names that CAMx gives them.
module controls
  implicit none
  public

  integer, parameter :: iout = 7, nrads = 2, ngas = 4
  real, parameter :: densfac = 44.9
  integer :: iproc_id = 0, iadvct = 3
  logical :: lmpi = .false., lipr = .false., lacm2 = .false., lsrfmod = .false., lzppm = .false., &
    ltopcon = .false.
  !> The species of each plane of deposition: out of order, with a radical, a repeat and a gap.
  integer, parameter :: navspc = 4
  integer :: lavmap(navspc) = [5, 1, 3, 5]
  !> What the model's own code has done.
  integer :: own_lines = 0, own_xyadvec = 0, own_zadvec = 0, own_diffus = 0
end module controls

!> The probing tools.
module tracer
  implicit none
  public

  character(*), parameter :: rtrac = "RTRAC", rtcmc = "RTCMC"
  integer, parameter :: nddmsp = 2, ntrcls = 2, nsaspc = 5
  character(5) :: tectyp = ""
  logical :: lddm = .false., lhddm = .false., lddmcalc(2) = .true., ltrace = .false., &
    lptdepout = .false.
  integer :: iptcls(ntrcls) = [1, 4], nptcls(ntrcls) = [3, nsaspc]
  real, allocatable :: ptconc(:), fluxmap(:, :)
end module tracer

! allow(procedure-not-in-module)
subroutine camxerr()
  implicit none

  stop 7
end subroutine camxerr
