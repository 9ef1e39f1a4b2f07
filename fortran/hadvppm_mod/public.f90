!> hadvppm for Fortran: the one module that programs use. Arrays are conc(nx, ny, nz, species);
!> u, v and depth(nx, ny, nz); substeps(nz); and boundary_mass(2, 4, species): in and out, for west,
!> east, south and north.
module hadvppm_mod
  use hadvppm_raw, only: hadvppm_bad_argument, hadvppm_bad_flow, hadvppm_camx_rules, &
    hadvppm_device_error, hadvppm_max_substeps, hadvppm_no_backend, hadvppm_no_memory, &
    hadvppm_no_overlap, hadvppm_not_positive, hadvppm_ok, hadvppm_order_alternating, &
    hadvppm_order_default, hadvppm_order_x, hadvppm_order_xy, hadvppm_order_y, hadvppm_order_yx, &
    hadvppm_scratch_halos, hadvppm_timings, hadvppm_wide_tallies
  use hadvppm_solvers, only: hadvppm_backend, hadvppm_backend_reason, hadvppm_device_name, &
    hadvppm_finalize, hadvppm_init, hadvppm_last_timings, hadvppm_on_gpu, hadvppm_pin, &
    hadvppm_solver, hadvppm_unpin, hadvppm_version
  use hadvppm_horizontal, only: hadvppm_line, hadvppm_prepare, hadvppm_prepare_device, &
    hadvppm_start, hadvppm_step, hadvppm_step_device, hadvppm_wait
  use hadvppm_columns, only: hadvppm_advect_vertically, hadvppm_diffuse
  use hadvppm_whole_step, only: hadvppm_transport
  implicit none
  public
end module hadvppm_mod
