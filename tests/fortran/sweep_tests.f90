!> The order of sweeps, periodic sides and apportionment tracers, through hadvppm_mod.
program sweep_tests
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use hadvppm_mod, only: hadvppm_bad_argument, hadvppm_finalize, hadvppm_init, &
    hadvppm_order_alternating, hadvppm_order_x, hadvppm_order_xy, hadvppm_order_y, &
    hadvppm_order_yx, hadvppm_prepare, hadvppm_solver, hadvppm_start, hadvppm_step, hadvppm_wait
  use stored_steps, only: check, read_step, stored_step
  implicit none

  type(stored_step), target :: s
  type(hadvppm_solver) :: solver
  real(real32), allocatable, target, asynchronous :: conc(:, :, :, :)
  real(real32), allocatable :: expected(:, :, :, :)
  character(300) :: message
  integer :: stat

  s = read_step("plumes")
  allocate (conc, expected, mold=s%conc)
  call hadvppm_init(solver, s%nx, s%ny, s%nz, s%dx, s%dy, s%map_scale)
  call an_order_equals_its_single_sweeps(hadvppm_order_xy, "xxyy")
  call an_order_equals_its_single_sweeps(hadvppm_order_yx, "yyxx")
  call an_order_equals_its_single_sweeps(hadvppm_order_alternating, "xyyx")
  call single_sweeps_make_camxs_step()
  call tracers_follow_their_class()
  call incomplete_arguments_are_refused()
  call hadvppm_finalize(solver)
  deallocate (conc, expected)
  call a_periodic_side_leads_to_the_other(1)
  call a_periodic_side_leads_to_the_other(2)

contains

  subroutine an_order_equals_its_single_sweeps(order, sweeps)
    integer, intent(in) :: order
    character(4), intent(in) :: sweeps
    real(real32) :: dt
    integer :: n, once(s%nz)

    dt = s%dt/maxval(s%substeps)
    once = 1
    expected = s%conc
    do n = 1, len(sweeps)
      call hadvppm_step(solver, expected, dt, s%u, s%v, s%depth, once, &
                        order=merge(hadvppm_order_x, hadvppm_order_y, sweeps(n:n) == "x"))
    end do
    conc = s%conc
    call hadvppm_step(solver, conc, 2*dt, s%u, s%v, s%depth, 2*once, order=order)
    call check(all(conc == expected), "a step is "//sweeps)
    conc = s%conc
    call hadvppm_start(solver, conc, 2*dt, s%u, s%v, s%depth, 2*once, order=order)
    call hadvppm_wait(solver)
    call check(all(conc == expected), "a started step is "//sweeps)
    conc = s%conc
    call hadvppm_step(solver, conc(:, :, :, 1), 2*dt, s%u, s%v, s%depth, 2*once, order=order)
    call hadvppm_prepare(solver, 2*dt, s%u, s%v, s%depth, 2*once, order=order)
    call hadvppm_step(solver, conc(:, :, :, 2:))
    call check(all(conc == expected), "one species and a prepared flow take "//sweeps)
  end subroutine an_order_equals_its_single_sweeps

  subroutine single_sweeps_make_camxs_step()
    conc = s%conc
    call hadvppm_step(solver, conc, s%dt, u=s%u, depth=s%depth, substeps=s%substeps, &
                      order=hadvppm_order_x)
    call hadvppm_prepare(solver, s%dt, v=s%v, depth=s%depth, substeps=s%substeps, &
                         order=hadvppm_order_y)
    call hadvppm_step(solver, conc)
    call check(all(conc == s%result), "x and then y, each with its own wind, give CAMx's bits")
    conc = s%conc
    call hadvppm_step(solver, conc, s%dt, s%u, s%v, s%depth, s%substeps)
    call check(all(conc == s%result), "a call does not inherit an order")
  end subroutine single_sweeps_make_camxs_step

  !> A tracer that is a fixed fraction of its class everywhere stays that fraction.
  subroutine tracers_follow_their_class()
    real(real32), allocatable :: tracers(:, :, :, :)
    real(real32) :: weight(s%species, 3)

    weight = 0
    weight(1, 1) = 1
    weight(:2, 3) = [2, 3]
    allocate (tracers(0:s%nx, s%ny, s%nz, 3), source=-1.0_real32)
    conc = s%conc + maxval(abs(s%conc))
    tracers(1:, :, :, 1) = conc(:, :, :, 1)/4
    tracers(1:, :, :, 2) = 3*conc(:, :, :, 1)/4
    tracers(1:, :, :, 3) = 2*conc(:, :, :, 1) + 3*conc(:, :, :, 2)
    expected = conc
    call hadvppm_step(solver, conc, s%dt, s%u, s%v, s%depth, s%substeps, &
                      tracers=tracers(1:, :, :, :), class_sizes=[2, 0, 1], weight=weight)
    call hadvppm_step(solver, expected, s%dt, s%u, s%v, s%depth, s%substeps)
    call check(all(conc == expected), "tracers do not change conc")
    call check_near(4*tracers(1:, :, :, 1), conc(:, :, :, 1), "a quarter stays a quarter")
    call check_near(tracers(1:, :, :, 2), 3*tracers(1:, :, :, 1), "the rest stays the rest")
    call check_near(tracers(1:, :, :, 3), 2*conc(:, :, :, 1) + 3*conc(:, :, :, 2), &
                    "a class is its species' weighted sum")
    call check(all(tracers(0, :, :, :) == -1), "the rest of the array is kept")
    call hadvppm_step(solver, conc(:, :, :, 1), s%dt, s%u, s%v, s%depth, s%substeps, &
                      tracers=tracers(1:, :, :, :1), class_sizes=[1], weight=weight(:1, :1))
    call check_near(4*tracers(1:, :, :, 1), conc(:, :, :, 1), "one species carries tracers")
    deallocate (tracers)
  end subroutine tracers_follow_their_class

  subroutine check_near(values, wanted, behaviour)
    real(real32), intent(in) :: values(:, :, :), wanted(:, :, :)
    character(*), intent(in) :: behaviour

    call check(all(abs(values - wanted) <= 1e-5_real32*wanted), behaviour)
  end subroutine check_near

  subroutine check_refusal(words)
    character(*), intent(in) :: words

    call check(stat == hadvppm_bad_argument .and. index(message, words) > 0, &
               words//" in: "//trim(message))
    call check(all(conc == s%conc) .and. all(expected == 1), "a refusal leaves the arrays")
  end subroutine check_refusal

  subroutine incomplete_arguments_are_refused()
    real(real32) :: weight(s%species, 2)
    type(hadvppm_solver) :: other

    conc = s%conc
    expected = 1
    weight = 1
    call hadvppm_step(solver, conc, s%dt, s%u, depth=s%depth, order=hadvppm_order_y, stat=stat, &
                      errmsg=message)
    call check_refusal("the wind of each swept direction")
    call hadvppm_step(solver, conc, order=hadvppm_order_x, stat=stat, errmsg=message)
    call check_refusal("no part of a flow")
    call hadvppm_step(solver, conc, s%dt, s%u, s%v, s%depth, order=6, stat=stat, errmsg=message)
    call check_refusal("order is 6")
    call hadvppm_step(solver, conc, tracers=expected, weight=weight, stat=stat, errmsg=message)
    call check_refusal("class_sizes and class_start together")
    call try_tracers(expected(:, :, :, :2), [1, 2], weight, "add up to")
    call try_tracers(expected(:, :, :, :2), [1, 0], weight, "add up to")
    call try_tracers(expected(:, :, :, :2), [3, -1], weight, "0 or more")
    call try_tracers(expected(2:, :, :, :2), [1, 1], weight, "tracers has shape")
    call try_tracers(expected(:, :, :, :2), [2], weight, "weight has shape")
    call hadvppm_init(other, s%nx, s%ny, s%nz, s%dx, s%dy, periodic=[.true.], stat=stat, &
                      errmsg=message)
    call check_refusal("periodic has shape (1); it needs (2)")
  end subroutine incomplete_arguments_are_refused

  subroutine try_tracers(tracers, class_sizes, weight, words)
    real(real32), intent(inout) :: tracers(:, :, :, :)
    integer, intent(in) :: class_sizes(:)
    real(real32), intent(in) :: weight(:, :)
    character(*), intent(in) :: words

    call hadvppm_step(solver, conc, tracers=tracers, class_sizes=class_sizes, weight=weight, &
                      stat=stat, errmsg=message)
    call check_refusal(words)
  end subroutine try_tracers

  !> At Courant number 1, a spike in the last cell moves to the first. The wind is staggered.
  subroutine a_periodic_side_leads_to_the_other(axis)
    integer, intent(in) :: axis
    integer, parameter :: n = 6
    real(real32), parameter :: one = 1
    real(real32) :: spike(n, n, 1), depth(n, n, 1), winds(0:n, 0:n, 1, 2)
    real(real64) :: mass(2, 4)
    integer :: cell(2)
    logical :: periodic(2)

    periodic = [1, 2] == axis
    cell = 3
    cell(axis) = n
    spike = 0
    spike(cell(1), cell(2), 1) = 1
    depth = 1
    winds = 0
    winds(:, :, :, axis) = 1
    call hadvppm_init(solver, n, n, 1, one, one, periodic=periodic)
    call hadvppm_step(solver, spike, one, winds(:, :, :, 1), winds(:, :, :, 2), depth, [1], mass)
    call hadvppm_finalize(solver)
    cell(axis) = 1
    call check(spike(cell(1), cell(2), 1) == 1 .and. count(spike /= 0) == 1, "the spike wraps")
    call check(all(mass == 0), "no mass crosses a periodic side")
  end subroutine a_periodic_side_leads_to_the_other
end program sweep_tests
