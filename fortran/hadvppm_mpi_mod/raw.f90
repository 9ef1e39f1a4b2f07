!> What Fortran needs of hadvppm_mpi.h. Compile hadvppm_mod.f90 before this.
module hadvppm_mpi_raw
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_float, c_int, c_int32_t, c_int64_t, &
    c_null_ptr, c_ptr, c_size_t
  use hadvppm_raw, only: c_budget, c_flow, c_options, c_transport_step
  implicit none
  public

  type, bind(c) :: c_mpi_block
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: domain_nx = 0, domain_ny = 0, origin(2) = 0, nx = 0, ny = 0, nz = 0
    integer(c_int32_t) :: max_substeps = 0, batch_species = 0
    real(c_float) :: dy = 0
    type(c_ptr) :: dx = c_null_ptr, map_scale = c_null_ptr
    integer(c_int32_t) :: periodic(2) = 0
  end type c_mpi_block

  type, bind(c) :: hadvppm_mpi_timings
    integer(c_size_t) :: size = 0
    real(c_double) :: computation = 0, packing = 0, waiting = 0
    integer(c_int64_t) :: bytes_sent = 0, messages_sent = 0
    real(c_double) :: upload = 0, kernels = 0, download = 0, staging = 0
    integer(c_int64_t) :: bytes_uploaded = 0, bytes_downloaded = 0
  end type hadvppm_mpi_timings

  interface
    integer(c_int) function c_mpi_split(block, ranks, rank) bind(c, name="hadvppm_mpi_split")
      import
      implicit none
      type(c_mpi_block), intent(inout) :: block
      integer(c_int32_t), value :: ranks, rank
    end function c_mpi_split

    integer(c_int) function c_mpi_init(solver, comm, block, options, fault) &
      bind(c, name="hadvppm_mpi_init_for_fortran")
      import
      implicit none
      type(c_ptr), intent(out) :: solver
      integer(c_int), value :: comm
      type(c_mpi_block), intent(in) :: block
      type(c_options), intent(in) :: options
      character(kind=c_char), intent(in) :: fault(*)
    end function c_mpi_init

    integer(c_int) function c_mpi_step(solver, flow, conc, species, mass, fault) &
      bind(c, name="hadvppm_mpi_step_for_fortran")
      import
      implicit none
      type(c_ptr), value :: solver, conc, mass
      type(c_flow), intent(in) :: flow
      integer(c_int32_t), value :: species
      character(kind=c_char), intent(in) :: fault(*)
    end function c_mpi_step

    integer(c_int) function c_mpi_transport(solver, step, field, species, budget, fault) &
      bind(c, name="hadvppm_mpi_transport_for_fortran")
      import
      implicit none
      type(c_ptr), value :: solver, field
      type(c_transport_step), intent(in) :: step
      integer(c_int32_t), value :: species
      type(c_budget), intent(inout) :: budget
      character(kind=c_char), intent(in) :: fault(*)
    end function c_mpi_transport

    subroutine c_mpi_finalize(solver) bind(c, name="hadvppm_mpi_finalize")
      import
      implicit none
      type(c_ptr), value :: solver
    end subroutine c_mpi_finalize

    integer(c_int) function c_mpi_last_timings(solver, timings) &
      bind(c, name="hadvppm_mpi_last_timings")
      import
      implicit none
      type(c_ptr), value :: solver
      type(hadvppm_mpi_timings), intent(inout) :: timings
    end function c_mpi_last_timings

    type(c_ptr) function c_mpi_backend(solver) bind(c, name="hadvppm_mpi_backend")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_mpi_backend

    type(c_ptr) function c_mpi_backend_reason(solver) bind(c, name="hadvppm_mpi_backend_reason")
      import
      implicit none
      type(c_ptr), value :: solver
    end function c_mpi_backend_reason

    type(c_ptr) function c_mpi_last_error() bind(c, name="hadvppm_mpi_last_error")
      import
      implicit none
    end function c_mpi_last_error
  end interface
end module hadvppm_mpi_raw
