!> What the glue writes: log lines, rows of timings and captured steps. Files go through C, which
!> is blind to CAMx's unit numbers and its big-endian flags.
module hadvppm_camx_records
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_float, c_int, &
    c_int32_t, c_loc, c_long, c_null_char, c_null_ptr, c_ptr, c_sizeof
  use hadvppm_raw, only: c_flushes_subnormals, c_last_error, c_step_file, c_step_file_write, &
    from_c, hadvppm_ok, hadvppm_timings
  implicit none
  private
  public :: step_inputs, begin_records, say, stop_run, text_of, setting, capturing, capture, &
    record_timings

  type :: step_inputs
    integer :: grid, step, halo(4), mass_map_power
    real(c_float) :: dt, dy
    integer(c_int32_t), allocatable :: substeps(:)
    real(c_float), allocatable :: dx(:), map_scale(:, :), depth(:, :, :), u(:, :, :), v(:, :, :)
    real(c_float), allocatable :: conc(:, :, :, :)
  end type step_inputs

  integer :: log_unit, rank
  character(:), allocatable :: timings_path, capture_folder
  logical :: capturing = .false., timing = .false.

  interface
    subroutine camxerr()
      implicit none
    end subroutine camxerr

    type(c_ptr) function fopen(path, mode) bind(c)
      import
      implicit none
      character(kind=c_char), intent(in) :: path(*), mode(*)
    end function fopen

    integer(c_int) function fileno(file) bind(c)
      import
      implicit none
      type(c_ptr), value :: file
    end function fileno

    integer(c_int) function flock(descriptor, operation) bind(c)
      import
      implicit none
      integer(c_int), value :: descriptor, operation
    end function flock

    integer(c_long) function lseek(descriptor, offset, whence) bind(c)
      import
      implicit none
      integer(c_int), value :: descriptor, whence
      integer(c_long), value :: offset
    end function lseek

    integer(c_int) function fputs(text, file) bind(c)
      import
      implicit none
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr), value :: file
    end function fputs

    integer(c_int) function fclose(file) bind(c)
      import
      implicit none
      type(c_ptr), value :: file
    end function fclose

    integer(c_int) function mkdir(path, mode) bind(c)
      import
      implicit none
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: mode
    end function mkdir
  end interface

contains

  !> An environment variable; empty if it is not set. Assign the result: as the source= of an
  !> allocation, gfortran 12 loses its length.
  function setting(name) result(text)
    character(*), intent(in) :: name
    character(:), allocatable :: text
    integer :: length

    call get_environment_variable(name, length=length)
    allocate (character(length) :: text)
    if (length > 0) call get_environment_variable(name, text)
  end function setting

  function text_of(number) result(text)
    integer, intent(in) :: number
    character(:), allocatable :: text
    character(20) :: digits

    write (digits, "(i0)") number
    text = trim(digits)
  end function text_of

  subroutine begin_records(unit, own_rank)
    integer, intent(in) :: unit, own_rank

    log_unit = unit
    rank = own_rank
    timings_path = setting("HADVPPM_TIMINGS")
    capture_folder = setting("HADVPPM_CAPTURE")
    timing = len(timings_path) > 0
    capturing = len(capture_folder) > 0
  end subroutine begin_records

  subroutine say(text)
    character(*), intent(in) :: text

    write (log_unit, "(2a)") "hadvppm: ", trim(text)
    flush (log_unit)
  end subroutine say

  subroutine stop_run(cause)
    character(*), intent(in) :: cause

    call say("ERROR: "//cause)
    write (*, "(2a)") "hadvppm: ERROR: ", trim(cause)
    call camxerr()
    error stop 1
  end subroutine stop_run

  !> All ranks share the file, so each takes a lock to add to it.
  logical function appended(path, heading, row)
    character(*), intent(in) :: path, heading, row
    integer(c_int), parameter :: lock_exclusive = 2, seek_end = 2
    type(c_ptr) :: file
    integer(c_int) :: status

    file = fopen(path//c_null_char, "a"//c_null_char)
    appended = c_associated(file)
    if (.not. appended) return
    status = flock(fileno(file), lock_exclusive)
    if (lseek(fileno(file), 0_c_long, seek_end) == 0) then
      status = fputs(heading//new_line("a")//c_null_char, file)
    end if
    status = fputs(row//new_line("a")//c_null_char, file)
    appended = fclose(file) == 0
  end function appended

  subroutine record_timings(grid, step, species, backend, t)
    integer, intent(in) :: grid, step, species
    character(*), intent(in) :: backend
    type(hadvppm_timings), intent(in) :: t
    character(*), parameter :: heading = "step,grid,rank,species,backend,upload_s,kernels_s,"// &
      "download_s,wall_s,bytes_uploaded,bytes_downloaded"
    character(300) :: row

    if (.not. timing) return
    write (row, '(4(i0, ","), a, 4(",", es11.5e2), 2(",", i0))') step, grid, rank, species, &
      backend, t%upload, t%kernels, t%download, t%wall, t%bytes_uploaded, t%bytes_downloaded
    timing = appended(timings_path, heading, trim(row))
    if (.not. timing) call say("cannot write "//timings_path//", so no more timings are recorded")
  end subroutine record_timings

  subroutine capture(s, result, mass)
    type(step_inputs), intent(in), target :: s
    real(c_float), intent(in), target, optional :: result(*)
    real(c_double), intent(in), target, optional :: mass(*)
    integer(c_int), parameter :: everyone = int(o'777', c_int)
    character(:), allocatable :: path
    type(c_step_file) :: file

    file = c_step_file(c_sizeof(file), size(s%conc, 1), size(s%conc, 2), size(s%conc, 3), &
                       size(s%conc, 4), s%halo, s%mass_map_power, c_flushes_subnormals(), s%dt, &
                       s%dy, c_loc(s%substeps), c_loc(s%dx), c_loc(s%map_scale), c_loc(s%depth), &
                       c_loc(s%u), c_loc(s%v), c_loc(s%conc), c_null_ptr, c_null_ptr)
    if (present(result)) file%result = c_loc(result)
    if (present(mass)) file%boundary_mass = c_loc(mass)
    path = capture_folder//"/grid"//text_of(s%grid)//"-rank"//text_of(rank)//"-step"// &
           text_of(s%step)//".step"
    if (mkdir(capture_folder//c_null_char, everyone) == 0) call say("made "//capture_folder)
    capturing = c_step_file_write(path//c_null_char, file) == hadvppm_ok
    if (capturing) then
      call say("captured "//path)
    else
      call say(from_c(c_last_error())//"; no more steps are captured")
    end if
  end subroutine capture
end module hadvppm_camx_records
