!> The files that a user can ask for: rows of timings, and captured steps. They go through C, which
!> is blind to CAMx's unit numbers and its big-endian flags.
module hadvppm_camx_records
  use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_float, c_int, c_loc, &
    c_long, c_null_char, c_null_ptr, c_ptr
  use hadvppm_raw, only: c_last_error, c_step_file, c_step_file_write, from_c, &
    hadvppm_horizontal_advection, hadvppm_ok, hadvppm_timings
  use hadvppm_camx_arguments, only: cells, columns
  use hadvppm_camx_outputs, only: copy_values, mass_address
  use hadvppm_camx_log, only: rank, say, setting, text_of
  implicit none
  private
  public :: begin_records, record_timings, capturing, keep_inputs, capture, forget_inputs

  character(4096), save :: timings_path, capture_folder
  logical, save :: timing = .false., capturing = .false., heading_written = .false.
  !> Its pointers are to CAMx's arrays, and the copies hold those that the step changes.
  type(c_step_file), save :: step
  real(c_float), allocatable, target, save :: conc_before(:), deposited_before(:)

  interface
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

    integer(c_int) function move_to(file, offset, whence) bind(c, name="fseek")
      import
      implicit none
      type(c_ptr), value :: file
      integer(c_long), value :: offset
      integer(c_int), value :: whence
    end function move_to

    type(c_ptr) function fgets(text, room, file) bind(c)
      import
      implicit none
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_int), value :: room
      type(c_ptr), value :: file
    end function fgets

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

  subroutine begin_records()
    timings_path = setting("HADVPPM_TIMINGS")
    capture_folder = setting("HADVPPM_CAPTURE")
    timing = timings_path /= ""
    capturing = capture_folder /= ""
  end subroutine begin_records

  !> Returns the rest of the line at that place, which is blank if there is none.
  function line_at(file, offset, whence) result(line)
    type(c_ptr), intent(in) :: file
    integer(c_long), intent(in) :: offset
    integer(c_int), intent(in) :: whence
    character(300) :: line

    line = ""
    if (move_to(file, offset, whence) /= 0) return
    if (.not. c_associated(fgets(line, int(len(line), c_int), file))) line = ""
  end function line_at

  !> Says whether it could. All ranks share the file, so each takes a lock to add to it. A file
  !> that begins with other columns gets the heading again before this run's rows.
  logical function append_row(row) result(appended)
    character(*), intent(in) :: row
    character(*), parameter :: heading = "step,grid,rank,species,backend,upload_s,kernels_s,"// &
      "download_s,wall_s,bytes_uploaded,bytes_downloaded,stage,camx_s,staging_s"
    integer(c_int), parameter :: lock_exclusive = 2, from_start = 0, from_end = 2
    character(300) :: first_line, last_letter
    type(c_ptr) :: file
    integer(c_int) :: status

    file = fopen(trim(timings_path)//c_null_char, "a+"//c_null_char)
    appended = c_associated(file)
    if (.not. appended) return
    status = flock(fileno(file), lock_exclusive)
    last_letter = line_at(file, -1_c_long, from_end)
    first_line = ""
    if (last_letter /= "") first_line = line_at(file, 0_c_long, from_start)
    status = move_to(file, 0_c_long, from_end)
    if (first_line /= "" .and. last_letter(1:1) /= new_line("a")) call put("")
    if (first_line == "" .or. .not. (heading_written .or. index(first_line, heading) > 0)) then
      call put(heading)
    end if
    heading_written = .true.
    call put(row)
    appended = fclose(file) == 0

  contains

    subroutine put(line)
      character(*), intent(in) :: line

      status = fputs(line//new_line("a")//c_null_char, file)
    end subroutine put
  end function append_row

  subroutine record_timings(stage, grid, number, fields, backend, t, camx_seconds)
    character(*), intent(in) :: stage, backend
    integer, intent(in) :: grid, number, fields
    type(hadvppm_timings), intent(in) :: t
    real(c_double), intent(in), optional :: camx_seconds
    character(300) :: row
    character(12) :: times(6)
    integer :: n

    if (.not. timing) return
    write (times, "(es12.5)") t%upload, t%kernels, t%download, t%wall, t%staging
    times(6) = ""
    if (present(camx_seconds)) write (times(6), "(es12.5)") camx_seconds
    write (row, '(4(i0, ","), a, 4(",", a), 2(",", i0), 3(",", a))') number, grid, rank, fields, &
      backend, (times(n)(2:), n=1, 4), t%bytes_uploaded, t%bytes_downloaded, stage, &
      trim(times(6)(2:)), times(5)(2:)
    timing = append_row(trim(row))
    if (timing) return
    call say("cannot write "//trim(timings_path)//", so no more timings are recorded")
  end subroutine record_timings

  subroutine keep_inputs(inputs)
    type(c_step_file), intent(in) :: inputs

    step = inputs
    capturing = copy_values(step%conc, cells()*step%species, conc_before)
    if (capturing .and. step%deposition_planes > 0) then
      capturing = copy_values(step%deposited, columns()*step%deposition_planes, deposited_before)
    end if
    if (.not. capturing) call say("there is no memory to capture a step, so no more are captured")
  end subroutine keep_inputs

  subroutine forget_inputs()
    if (allocated(conc_before)) deallocate (conc_before)
    if (allocated(deposited_before)) deallocate (deposited_before)
  end subroutine forget_inputs

  !> Writes the inputs that were kept. With results, CAMx's arrays hold those of its own code.
  subroutine capture(stage, grid, number, with_results)
    character(*), intent(in) :: stage
    integer, intent(in) :: grid, number
    logical, intent(in) :: with_results
    integer(c_int), parameter :: everyone = 511 ! 777 in octal
    character(len(capture_folder) + 60) :: path
    type(c_step_file) :: file

    if (.not. (capturing .and. allocated(conc_before))) return
    file = step
    file%conc = c_loc(conc_before)
    file%deposited = c_null_ptr
    if (allocated(deposited_before)) file%deposited = c_loc(deposited_before)
    if (with_results) then
      file%result = step%conc
      file%deposited_result = step%deposited
      file%boundary_mass = mass_address()
      file%top_mass = mass_address()
      file%deposited_mass = mass_address()
    end if
    path = trim(capture_folder)//"/grid"//text_of(grid)//"-rank"//text_of(rank)//"-step"// &
           text_of(number)
    if (step%stage /= hadvppm_horizontal_advection) path = trim(path)//"-"//stage
    path = trim(path)//".step"
    if (mkdir(trim(capture_folder)//c_null_char, everyone) == 0) call say("made "//capture_folder)
    capturing = c_step_file_write(trim(path)//c_null_char, file) == hadvppm_ok
    if (capturing) then
      call say("captured "//path)
    else
      call say(from_c(c_last_error())//"; no more steps are captured")
    end if
  end subroutine capture
end module hadvppm_camx_records
