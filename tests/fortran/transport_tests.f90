!> hadvppm_transport through hadvppm_mod, and the calls' forms for one species or one layer.
program transport_tests
  use, intrinsic :: iso_c_binding, only: c_int32_t, c_loc, c_ptr
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_raw, only: as_bytes, c_budget, c_finalize, c_grid, c_init, c_options, c_transport, &
    c_transport_step, c_weather
  use hadvppm_mod, only: hadvppm_advect_vertically, hadvppm_bad_argument, hadvppm_bad_flow, &
    hadvppm_diffuse, hadvppm_finalize, hadvppm_init, hadvppm_order_xy, &
    hadvppm_prepare, hadvppm_solver, hadvppm_step, hadvppm_transport
  use stored_steps, only: check
  implicit none

  integer, parameter :: nx = 9, ny = 7, nz = 4, species = 2
  real(real32), parameter :: cell = 1000, dt = 200
  real(real32), target :: u(nx + 1, ny, nz, 2), v(nx, ny + 1, nz, 2), depth(nx, ny, nz, 2)
  real(real32), target :: density(nx, ny, nz, 2), k(nx + 1, ny + 1, nz + 1)
  real(real32), target :: above(nx, ny, species), vd(nx, ny, species)
  real(real32), target, dimension(nx, ny, nz, species) :: first, field, expected
  type(hadvppm_solver) :: solver
  character(300) :: message
  integer :: stat

  call fill(u, size(u), -6, 9)
  call fill(v, size(v), -8, 5)
  call fill(depth, size(depth), 80, 120)
  call fill(density, size(density), 9, 11)
  call fill(k, size(k), 0, 50)
  call fill(above, size(above), 0, 2)
  call fill(vd, size(vd), 0, 1)
  call fill(first, size(first), 1, 3)
  call hadvppm_init(solver, nx, ny, nz, cell, cell, node_rank=0)
  call staggered_arrays_give_the_bits_of_c()
  call bad_arguments_are_named()
  call one_species_needs_no_axis_in_the_vertical_calls()
  call sensitivities_are_stepped_as_more_species()
  call written_sections_may_interleave_but_not_overlap()
  call hadvppm_finalize(solver)
  call one_layer_needs_no_axis_and_camx_rules_have_a_name()

contains

  subroutine fill(values, count, least, most)
    integer, intent(in) :: count, least, most
    real(real32), intent(out) :: values(count)
    integer :: n

    do n = 1, count
      values(n) = least + (most - least)*real(mod(n*(n + most), 101), real32)/100
    end do
  end subroutine fill

  subroutine check_refusal(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words

    call check(stat == status .and. index(message, words) > 0, words//" in: "//trim(message))
    call check(all(field == first), "a refused call changes nothing")
  end subroutine check_refusal

  subroutine transport_in_c(masses, substeps)
    real(real64), intent(out), target :: masses(11*species)
    integer, intent(out) :: substeps
    real(real32), target :: dx(ny), east(nx, ny, nz, 2), north(nx, ny, nz, 2), ks(nx, ny, nz, 3)
    type(c_weather), target :: at(2)
    type(c_grid) :: grid
    type(c_options) :: options
    type(c_transport_step) :: step
    type(c_budget) :: budget
    type(c_ptr) :: raw
    integer :: n

    dx = cell
    east = u(2:, :, :, :)
    north = v(:, 2:, :, :)
    ks(:, :, :, 1) = k(2:, :ny, :nz)
    ks(:, :, :, 2) = k(:nx, 2:, :nz)
    ks(:, :, :, 3) = k(:nx, :ny, 2:)
    do n = 1, 2
      at(n) = c_weather(size(transfer(at(n), as_bytes)), c_loc(east(1, 1, 1, n)), &
                        c_loc(north(1, 1, 1, n)), c_loc(depth(1, 1, 1, n)), &
                        c_loc(density(1, 1, 1, n)))
    end do
    grid = c_grid(size(transfer(grid, as_bytes)), nx, ny, nz, dy=cell, dx=c_loc(dx))
    options = c_options(size(transfer(options, as_bytes)))
    step = c_transport_step(size(transfer(step, as_bytes)), dt, 1, c_loc(at(1)), c_loc(at(2)), &
                            c_loc(above), c_loc(ks(1, 1, 1, 1)), c_loc(ks(1, 1, 1, 2)), &
                            c_loc(ks(1, 1, 1, 3)), c_loc(vd))
    budget = c_budget(size(transfer(budget, as_bytes)), c_loc(masses(1)), c_loc(masses(17)), &
                      c_loc(masses(21)))
    call check(c_init(raw, grid, options) == 0, "C makes a solver")
    call check(c_transport(raw, step, c_loc(expected), int(species, c_int32_t), budget) == 0, "C")
    call c_finalize(raw)
    substeps = budget%substeps
  end subroutine transport_in_c

  subroutine staggered_arrays_give_the_bits_of_c()
    real(real64) :: masses(11*species), sides(2, 4, species), top(2, species), deposited(species)
    integer :: substeps, expected_substeps

    expected = first
    call transport_in_c(masses, expected_substeps)
    field = first
    call hadvppm_transport(solver, field, dt, u(:, :, :, 1), v(:, :, :, 1), depth(:, :, :, 1), &
                           density(:, :, :, 1), u(:, :, :, 2), v(:, :, :, 2), depth(:, :, :, 2), &
                           density(:, :, :, 2), above, k(:, :ny, :nz), k(:nx, :, :nz), &
                           k(:nx, :ny, :), vd, .true., sides, top, deposited, substeps)
    call check(all(field == expected) .and. any(field /= first), "the field has C's bits")
    call check(all([sides, top, deposited] == masses), "the budget has C's bits")
    call check(substeps == expected_substeps .and. substeps > 1, "the count is C's")

    field = first
    call hadvppm_transport(solver, field(:, :, :, 2), dt, u(:, :, :, 1), v(:, :, :, 1), &
                           depth(:, :, :, 1), density(:, :, :, 1), u(:, :, :, 2), v(:, :, :, 2), &
                           depth(:, :, :, 2), density(:, :, :, 2), above(:, :, 2), &
                           k(2:, :ny, :nz), k(:nx, 2:, :nz), k(:nx, :ny, 2:), vd(:, :, 2), .true., &
                           sides(:, :, 1), top(:, 1), deposited(1))
    call check(all(field(:, :, :, 2) == expected(:, :, :, 2)), "one species has C's bits")
    call check(all(sides(:, :, 1) == sides(:, :, 2)) .and. all(top(:, 1) == top(:, 2)) .and. &
               deposited(1) == deposited(2), "one species has C's budget")
  end subroutine staggered_arrays_give_the_bits_of_c

  subroutine bad_arguments_are_named()
    field = first
    associate (east => u(:, :, :, 1), north => v(:, :, :, 1), h => depth(:, :, :, 1))
      call hadvppm_transport(solver, field, dt, north, east, h, h, stat=stat, errmsg=message)
      call check_refusal(hadvppm_bad_argument, "u has shape (9, 8, 4); it needs (9, 7, 4)")
      call hadvppm_transport(solver, field, dt, east, north, h, h, east, north, stat=stat, &
                             errmsg=message)
      call check_refusal(hadvppm_bad_argument, "density_end together")
      call hadvppm_transport(solver, field, dt, east, north, h, h, kz=k, stat=stat, errmsg=message)
      call check_refusal(hadvppm_bad_argument, "kz has shape")
      call hadvppm_transport(solver, field, dt, east, north, h, -h, stat=stat, errmsg=message)
      call check_refusal(hadvppm_bad_flow, "density of start at column 1, row 0, layer 0")
      call hadvppm_step(solver, field(:, :, 1, 1), dt, east(:, :, 1), north(:, :, 1), h(:, :, 1), &
                        stat=stat, errmsg=message)
      call check_refusal(hadvppm_bad_argument, "it needs (9, 7, 4)")
    end associate
  end subroutine bad_arguments_are_named

  subroutine one_species_needs_no_axis_in_the_vertical_calls()
    real(real32), dimension(nx, ny, nz) :: h, e, p, t, kk
    real(real32) :: landed(nx, ny, species)
    real(real64) :: top(2, species), mass(species)

    h = depth(:, :, :, 1)
    e = u(2:, :, :, 1)/100
    p = 900
    t = 280
    kk = k(:nx, :ny, :nz)
    expected = first
    field = first
    landed = 0
    call hadvppm_advect_vertically(solver, expected, dt, h, e, 0*e, above, .true., top_mass=top)
    call hadvppm_diffuse(solver, expected, dt, h, p, t, kk, kk, kk, deposition_velocity=vd, &
                         deposited=landed, deposition_plane=[0, 2], deposited_mass=mass)
    call hadvppm_advect_vertically(solver, field(:, :, :, 2), dt, h, e, 0*e, above(:, :, 2), &
                                   .true., top_mass=top(:, 1))
    call hadvppm_diffuse(solver, field(:, :, :, 2), dt, h, p, t, kk, kk, kk, &
                         deposition_velocity=vd(:, :, 2), deposited=landed(:, :, 1), &
                         deposited_mass=mass(1))
    call check(all(field(:, :, :, 2) == expected(:, :, :, 2)), "one species has the same bits")
    call check(all(top(:, 1) == top(:, 2)) .and. mass(1) == mass(2) .and. mass(1) > 0 .and. &
               all(landed(:, :, 1) == landed(:, :, 2)), "one species has the same masses")
  end subroutine one_species_needs_no_axis_in_the_vertical_calls

  subroutine sensitivities_are_stepped_as_more_species()
    real(real32) :: sensitivities(nx, ny, nz, 1, species), weight(1, 2)
    real(real32), dimension(nx, ny, nz, 3) :: by_start, by_size

    call hadvppm_prepare(solver, dt, u(:, :, :, 1), v(:, :, :, 1), depth(:, :, :, 1))
    field = first
    call hadvppm_step(solver, field(:, :, :, 2), sensitivities=field, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "conc overlaps")
    sensitivities = 1e33
    call hadvppm_step(solver, field, sensitivities=sensitivities, stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "overflow")
    sensitivities(:, :, :, 1, :) = -2*first
    call hadvppm_step(solver, field, sensitivities=sensitivities)
    call check(all(sensitivities(:, :, :, 1, :) == -2*field) .and. any(field /= first), &
               "sensitivities move with their species")

    weight = 1
    by_start = spread(first(:, :, :, 1), 4, 3)
    by_size = by_start
    field = first
    call hadvppm_step(solver, field(:, :, :, 1), tracers=by_start, weight=weight, &
                      class_start=[0, 1, 3], stat=stat, errmsg=message)
    call check_refusal(hadvppm_bad_argument, "from 1")
    expected = first
    call hadvppm_step(solver, field(:, :, :, 1), tracers=by_start, weight=weight, &
                      class_start=[1, 2, 4])
    call hadvppm_step(solver, expected(:, :, :, 1), tracers=by_size, weight=weight, &
                      class_sizes=[1, 2])
    call check(all(by_start == by_size), "class_start says what class_sizes does")
  end subroutine sensitivities_are_stepped_as_more_species

  !> The tracer is a window on conc's own array, at every offset and in both directions.
  subroutine written_sections_may_interleave_but_not_overlap()
    real(real32), save :: both(2*nx + 1, 2*ny + 1, nz, 2), weight(1, 1) = 1
    logical :: in_conc(2*nx + 1, 2*ny + 1, nz, 2)
    integer :: i, j, s, by

    in_conc = .false.
    in_conc(2:nx + 1, 2:2*ny:2, :, 1) = .true.
    do by = -2, 2
      do s = 1, merge(2, 0, by /= 0)
        do j = 1, 3
          do i = max(1, 1 - by*(nx - 1)), min(2*nx + 1, 2*nx + 1 - by*(nx - 1))
            both = 1
            call hadvppm_step(solver, both(2:nx + 1, 2:2*ny:2, :, 1), stat=stat, weight=weight, &
                              tracers=both(i:i + by*(nx - 1):by, j:j + 2*ny - 2:2, :, s:s), &
                              class_sizes=[1])
            call check((stat == hadvppm_bad_argument) .eqv. &
                       any(in_conc(i:i + by*(nx - 1):by, j:j + 2*ny - 2:2, :, s)), &
                       "sections are refused if they have a value in common, and only then")
          end do
        end do
      end do
    end do
  end subroutine written_sections_may_interleave_but_not_overlap

  subroutine one_layer_needs_no_axis_and_camx_rules_have_a_name()
    real(real32) :: plane(nx, ny), layers(nx, ny, 1)
    real(real64) :: mass(2, 4), expected_mass(2, 4)
    integer :: counts(1)

    call hadvppm_init(solver, nx, ny, 1, cell, cell, camx_rules=.true.)
    plane = first(:, :, 1, 1)
    layers(:, :, 1) = plane
    call hadvppm_step(solver, plane, dt, u(:, :, 1, 1), v(:, :, 1, 1), depth(:, :, 1, 1), &
                      boundary_mass=mass)
    call hadvppm_prepare(solver, dt, u(:, :, 1, 1), v(:, :, 1, 1), depth(:, :, 1, 1), &
                         substeps_used=counts, order=hadvppm_order_xy)
    call hadvppm_step(solver, layers, boundary_mass=expected_mass)
    call check(counts(1) > 1 .and. all(plane == layers(:, :, 1)) .and. all(mass == expected_mass), &
               "a plane is one layer, and under CAMx's rules the default order is xy")
    call hadvppm_finalize(solver)
  end subroutine one_layer_needs_no_axis_and_camx_rules_have_a_name
end program transport_tests
