! hadvppm for Fortran: hadvppm_mod, after the modules that it is made of. Together they compile on
! their own, with any Fortran 2003 compiler.

!> hadvppm.h as it is. Set a struct's size with x%size = size(transfer(x, as_bytes)).
module hadvppm_raw
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_float, c_int, &
    c_int32_t, c_int64_t, c_null_char, c_null_ptr, c_ptr, c_size_t
  implicit none
  public

  character(kind=c_char), parameter :: as_bytes(1) = c_null_char

  integer, parameter :: hadvppm_max_substeps = 1000
  integer, parameter :: hadvppm_ok = 0, hadvppm_bad_argument = 1, hadvppm_bad_flow = 2, &
    hadvppm_no_memory = 3, hadvppm_no_backend = 4, hadvppm_device_error = 5, &
    hadvppm_not_positive = 6
  integer, parameter :: hadvppm_no_overlap = 1, hadvppm_scratch_halos = 2, &
    hadvppm_wide_tallies = 4, hadvppm_camx_rules = 8
  integer, parameter :: hadvppm_order_default = 0, hadvppm_order_yx = 1, hadvppm_order_x = 2, &
    hadvppm_order_y = 3, hadvppm_order_alternating = 4, hadvppm_order_xy = 5
  integer, parameter :: hadvppm_horizontal_advection = 0, hadvppm_vertical_advection = 1, &
    hadvppm_diffusion = 2

  type, bind(c) :: c_grid
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: nx = 0, ny = 0, nz = 0, halo(4) = 0
    real(c_float) :: dy = 0
    type(c_ptr) :: dx = c_null_ptr, map_scale = c_null_ptr
    integer(c_int32_t) :: origin(2) = 0, periodic(2) = 0
  end type c_grid

  type, bind(c) :: c_options
    integer(c_size_t) :: size = 0
    type(c_ptr) :: backend = c_null_ptr
    integer(c_int32_t) :: threads = 0, mass_map_power = 0
    integer(c_size_t) :: device_memory = 0
    integer(c_int32_t) :: node_rank = 0, flags = 0
  end type c_options

  type, bind(c) :: c_flow
    integer(c_size_t) :: size = 0
    real(c_float) :: dt = 0
    type(c_ptr) :: substeps = c_null_ptr, u = c_null_ptr, v = c_null_ptr, depth = c_null_ptr
    integer(c_int32_t) :: order = 0, reserved = 0
  end type c_flow

  type, bind(c) :: c_tracers
    integer(c_size_t) :: size = 0
    type(c_ptr) :: values = c_null_ptr, class_start = c_null_ptr, weight = c_null_ptr
    integer(c_int32_t) :: classes = 0, reserved = 0
  end type c_tracers

  type, bind(c) :: c_vertical_flow
    integer(c_size_t) :: size = 0
    real(c_float) :: dt = 0
    integer(c_int32_t) :: ppm = 0
    type(c_ptr) :: skip = c_null_ptr, depth = c_null_ptr, entrainment = c_null_ptr, &
      dilution = c_null_ptr
  end type c_vertical_flow

  type, bind(c) :: c_mixing
    integer(c_size_t) :: size = 0
    real(c_float) :: dt = 0
    type(c_ptr) :: skip = c_null_ptr, depth = c_null_ptr, pressure = c_null_ptr, &
      temperature = c_null_ptr, kx = c_null_ptr, ky = c_null_ptr, kz = c_null_ptr
  end type c_mixing

  type, bind(c) :: c_deposition
    integer(c_size_t) :: size = 0
    type(c_ptr) :: velocity = c_null_ptr, field = c_null_ptr, plane = c_null_ptr, mass = c_null_ptr
    integer(c_int32_t) :: planes = 0, reserved = 0
  end type c_deposition

  type, bind(c) :: c_sensitivities
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: count = 0
    type(c_ptr) :: values = c_null_ptr, above = c_null_ptr
  end type c_sensitivities

  type, bind(c) :: c_weather
    integer(c_size_t) :: size = 0
    type(c_ptr) :: u = c_null_ptr, v = c_null_ptr, depth = c_null_ptr, density = c_null_ptr
  end type c_weather

  type, bind(c) :: c_transport_step
    integer(c_size_t) :: size = 0
    real(c_float) :: dt = 0
    integer(c_int32_t) :: concentrations = 0
    type(c_ptr) :: start = c_null_ptr, end = c_null_ptr, above = c_null_ptr, kx = c_null_ptr, &
      ky = c_null_ptr, kz = c_null_ptr, deposition_velocity = c_null_ptr
  end type c_transport_step

  type, bind(c) :: c_budget
    integer(c_size_t) :: size = 0
    type(c_ptr) :: sides = c_null_ptr, top = c_null_ptr, deposited = c_null_ptr
    integer(c_int32_t) :: substeps = 0, reserved = 0
  end type c_budget

  type, bind(c) :: hadvppm_timings
    integer(c_size_t) :: size = 0
    real(c_double) :: upload = 0, kernels = 0, download = 0, wall = 0
    integer(c_int64_t) :: bytes_uploaded = 0, bytes_downloaded = 0
    real(c_double) :: staging = 0
    character(kind=c_char) :: backend(24) = c_null_char
  end type hadvppm_timings

  type, bind(c) :: c_copy
    integer(c_size_t) :: size = 0
    type(c_ptr) :: to = c_null_ptr, from = c_null_ptr
    integer(c_size_t) :: bytes = 0
  end type c_copy

  type, bind(c) :: c_step_file
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: nx = 0, ny = 0, nz = 0, species = 0, halo(4) = 0, mass_map_power = 0, &
      flush_to_zero = 0
    real(c_float) :: dt = 0, dy = 0
    type(c_ptr) :: substeps = c_null_ptr, dx = c_null_ptr, map_scale = c_null_ptr, &
      depth = c_null_ptr, u = c_null_ptr, v = c_null_ptr, conc = c_null_ptr, result = c_null_ptr, &
      boundary_mass = c_null_ptr
    integer(c_int32_t) :: stage = 0, order = 0, periodic(2) = 0, ppm = 0, wide_tallies = 0, &
      deposition_planes = 0, camx_rules = 0
    type(c_ptr) :: skip = c_null_ptr, entrainment = c_null_ptr, dilution = c_null_ptr, &
      above = c_null_ptr, top_mass = c_null_ptr, pressure = c_null_ptr, temperature = c_null_ptr, &
      kx = c_null_ptr, ky = c_null_ptr, kz = c_null_ptr, deposition_velocity = c_null_ptr, &
      deposition_plane = c_null_ptr, deposited = c_null_ptr, deposited_result = c_null_ptr, &
      deposited_mass = c_null_ptr
  end type c_step_file

  interface
    integer(c_int) function c_init(solver, grid, options) bind(c, name="hadvppm_init")
      import
      implicit none
      type(c_ptr), intent(out) :: solver
      type(c_grid), intent(in) :: grid
      type(c_options), intent(in) :: options
    end function c_init

    subroutine c_finalize(solver) bind(c, name="hadvppm_finalize")
      import
      implicit none
      type(c_ptr), value :: solver
    end subroutine c_finalize

    integer(c_int) function c_step(solver, flow, conc, species, mass) bind(c, name="hadvppm_step")
      import
      implicit none
      type(c_ptr), value :: solver, flow, conc, mass
      integer(c_int32_t), value :: species
    end function c_step

    integer(c_int) function c_step_with_tracers(solver, flow, conc, species, mass, tracers) &
      bind(c, name="hadvppm_step_with_tracers")
      import
      implicit none
      type(c_ptr), value :: solver, flow, conc, mass, tracers
      integer(c_int32_t), value :: species
    end function c_step_with_tracers

    integer(c_int) function c_start(solver, flow, conc, species, mass) bind(c, name="hadvppm_start")
      import
      implicit none
      type(c_ptr), value :: solver, flow, conc, mass
      integer(c_int32_t), value :: species
    end function c_start

    integer(c_int) function c_step_device(solver, flow, conc, species, mass, stream) &
      bind(c, name="hadvppm_step_device")
      import
      implicit none
      type(c_ptr), value :: solver, flow, conc, mass, stream
      integer(c_int32_t), value :: species
    end function c_step_device

    integer(c_int) function c_wait(solver) bind(c, name="hadvppm_wait")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_wait

    integer(c_int) function c_prepare(solver, flow, used) bind(c, name="hadvppm_prepare")
      import
      implicit none
      type(c_ptr), value :: solver
      type(c_flow), intent(in) :: flow
      integer(c_int32_t), intent(inout) :: used(*)
    end function c_prepare

    integer(c_int) function c_prepare_device(solver, flow, used, stream) &
      bind(c, name="hadvppm_prepare_device")
      import
      implicit none
      type(c_ptr), value :: solver, stream
      type(c_flow), intent(in) :: flow
      integer(c_int32_t), intent(inout) :: used(*)
    end function c_prepare_device

    integer(c_int) function c_line(n, dt, size, conc, wind, inv_area, face_area, flux) &
      bind(c, name="hadvppm_line")
      import
      implicit none
      integer(c_int32_t), value :: n
      real(c_float), value :: dt, size
      real(c_float), intent(inout) :: conc(*), flux(*)
      real(c_float), intent(in) :: wind(*), inv_area(*), face_area(*)
    end function c_line

    integer(c_int) function c_line_on(solver, n, dt, size, conc, wind, inv_area, face_area, flux) &
      bind(c, name="hadvppm_line_on")
      import
      implicit none
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: n
      real(c_float), value :: dt, size
      real(c_float), intent(inout) :: conc(*), flux(*)
      real(c_float), intent(in) :: wind(*), inv_area(*), face_area(*)
    end function c_line_on

    integer(c_int) function c_advect_vertically(solver, flow, conc, species, above, top_mass) &
      bind(c, name="hadvppm_advect_vertically")
      import
      implicit none
      type(c_ptr), value :: solver, conc, above, top_mass
      type(c_vertical_flow), intent(in) :: flow
      integer(c_int32_t), value :: species
    end function c_advect_vertically

    integer(c_int) function c_advect_vertically_with_sensitivities(solver, flow, conc, species, &
      above, top_mass, sensitivities) bind(c, name="hadvppm_advect_vertically_with_sensitivities")
      import
      implicit none
      type(c_ptr), value :: solver, conc, above, top_mass, sensitivities
      type(c_vertical_flow), intent(in) :: flow
      integer(c_int32_t), value :: species
    end function c_advect_vertically_with_sensitivities

    integer(c_int) function c_diffuse(solver, mixing, conc, species, deposition) &
      bind(c, name="hadvppm_diffuse")
      import
      implicit none
      type(c_ptr), value :: solver, conc, deposition
      type(c_mixing), intent(in) :: mixing
      integer(c_int32_t), value :: species
    end function c_diffuse

    integer(c_int) function c_diffuse_with_sensitivities(solver, mixing, conc, species, &
      deposition, sensitivities) bind(c, name="hadvppm_diffuse_with_sensitivities")
      import
      implicit none
      type(c_ptr), value :: solver, conc, deposition, sensitivities
      type(c_mixing), intent(in) :: mixing
      integer(c_int32_t), value :: species
    end function c_diffuse_with_sensitivities

    integer(c_int) function c_transport(solver, step, field, species, budget) &
      bind(c, name="hadvppm_transport")
      import
      implicit none
      type(c_ptr), value :: solver, field
      type(c_transport_step), intent(in) :: step
      integer(c_int32_t), value :: species
      type(c_budget), intent(inout) :: budget
    end function c_transport

    integer(c_int) function c_pin(solver, array, bytes) bind(c, name="hadvppm_pin")
      import
      implicit none
      type(c_ptr), value :: solver, array
      integer(c_size_t), value :: bytes
    end function c_pin

    integer(c_int) function c_unpin(solver, array) bind(c, name="hadvppm_unpin")
      import
      implicit none
      type(c_ptr), value :: solver, array
    end function c_unpin

    integer(c_int32_t) function c_in_device_memory(array) bind(c, name="hadvppm_in_device_memory")
      import
      implicit none
      type(c_ptr), value :: array
    end function c_in_device_memory

    integer(c_int) function c_device_alloc(solver, bytes, memory) &
      bind(c, name="hadvppm_device_alloc")
      import
      implicit none
      type(c_ptr), value :: solver
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: memory
    end function c_device_alloc

    integer(c_int) function c_device_free(solver, memory) bind(c, name="hadvppm_device_free")
      import
      implicit none
      type(c_ptr), value :: solver, memory
    end function c_device_free

    integer(c_int) function c_device_copy(solver, first, second) bind(c, name="hadvppm_device_copy")
      import
      implicit none
      type(c_ptr), value :: solver, second
      type(c_copy), intent(in) :: first
    end function c_device_copy

    integer(c_int) function c_last_timings(solver, timings) bind(c, name="hadvppm_last_timings")
      import
      implicit none
      type(c_ptr), value :: solver
      type(hadvppm_timings), intent(inout) :: timings
    end function c_last_timings

    integer(c_int) function c_step_file_read(path, file) bind(c, name="hadvppm_step_file_read")
      import
      implicit none
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: file
    end function c_step_file_read

    subroutine c_step_file_free(file) bind(c, name="hadvppm_step_file_free")
      import
      implicit none
      type(c_ptr), value :: file
    end subroutine c_step_file_free

    integer(c_int) function c_step_file_write(path, file) bind(c, name="hadvppm_step_file_write")
      import
      implicit none
      character(kind=c_char), intent(in) :: path(*)
      type(c_step_file), intent(in) :: file
    end function c_step_file_write

    type(c_ptr) function c_backend(solver) bind(c, name="hadvppm_backend")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_backend

    type(c_ptr) function c_backend_reason(solver) bind(c, name="hadvppm_backend_reason")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_backend_reason

    type(c_ptr) function c_device_name(solver) bind(c, name="hadvppm_device_name")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_device_name

    integer(c_int32_t) function c_on_gpu(solver) bind(c, name="hadvppm_on_gpu")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_on_gpu

    integer(c_int32_t) function c_flushes_subnormals() bind(c, name="hadvppm_flushes_subnormals")
      import
      implicit none
    end function c_flushes_subnormals

    type(c_ptr) function c_version() bind(c, name="hadvppm_version")
      import
      implicit none
    end function c_version

    type(c_ptr) function c_last_error() bind(c, name="hadvppm_last_error")
      import
      implicit none
    end function c_last_error

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      implicit none
      type(c_ptr), value :: text
    end function c_length
  end interface

contains

  !> No function of text has a result clause: with static locals, gfortran then loses the length.
  function from_c(c_text)
    type(c_ptr), intent(in) :: c_text
    character(:), allocatable :: from_c

    call copy_from_c(c_text, from_c)
  end function from_c

  !> For setting a variable, which an assignment does not allocate under every compiler.
  subroutine copy_from_c(c_text, text)
    type(c_ptr), intent(in) :: c_text
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: i

    call c_f_pointer(c_text, letters, [c_length(c_text)])
    allocate (character(size(letters)) :: text)
    do i = 1, size(letters)
      text(i:i) = letters(i)
    end do
  end subroutine copy_from_c
end module hadvppm_raw
