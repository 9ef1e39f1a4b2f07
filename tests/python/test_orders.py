"""Orders of sweeps and periodic sides, on the back end that HADVPPM_BACKEND names.

What is expected comes from single sub-steps, on a grid with a ring.
"""

import copy
import json
import os
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm

SHAPE = (2, 15, 18)
RANDOM = np.random.default_rng(5)
START = RANDOM.random((2, *SHAPE), dtype=np.float32)
U, V = RANDOM.uniform(-4, 4, (2, *SHAPE))
DEPTH = RANDOM.uniform(40, 60, SHAPE)
GRID = {"dx": 100, "dy": 90}


def swept(directions, dt):
    conc = START.copy()
    with hadvppm.Solver(SHAPE, **GRID) as solver:
        mass = sum(
            solver.step(conc, U * (d == "x"), V * (d == "y"), DEPTH, dt, 1) for d in directions
        )
    return conc, mass


@pytest.mark.parametrize(
    ("order", "directions"),
    [("xy", "xxxyyy"), (" YX\r", "yyyxxx"), ("x", "xxx"), ("y", "yyy"), ("Alternating", "xyyxxy")],
)
def test_an_order_is_the_sweeps_that_it_is_made_of(order, directions):
    expected, expected_mass = swept(directions, dt=8)
    winds = {name: wind for name, wind, d in [("u", U, "x"), ("v", V, "y")] if d in directions}
    flow = {**winds, "depth": DEPTH, "dt": 24, "substeps": 3, "order": order}
    at_once, prepared = START.copy(), START.copy()
    with hadvppm.Solver(SHAPE, **GRID) as solver:
        assert_allclose(solver.step(at_once, **flow), expected_mass, rtol=1e-12)
        solver.prepare(**flow)
        copy.copy(solver).step(prepared)
    assert_array_equal([at_once, prepared], [expected] * 2)


@pytest.mark.parametrize(
    ("rules", "given_counts", "order"),
    [
        ({}, False, "alternating"),
        ({}, True, "xy"),
        ({"camx_rules": True}, False, "xy"),
        ({"mass_map_power": 2}, False, "xy"),
    ],
)
def test_only_automatic_substeps_alternate_by_default(rules, given_counts, order):
    results = {name: START.copy() for name in ["default", "prepared", "xy", "alternating"]}
    with hadvppm.Solver(SHAPE, **GRID, **rules) as solver:
        counts = solver.prepare(U, V, DEPTH, 60)
        flow = (U, V, DEPTH, 60, counts if given_counts else None)
        solver.step(results["default"], *flow)
        solver.prepare(*flow)
        copy.copy(solver).step(results["prepared"])
        for name in "xy", "alternating":
            solver.step(results[name], U, V, DEPTH, 60, counts, order=name)
    assert_array_equal([results["default"], results["prepared"]], [results[order]] * 2)
    assert not np.array_equal(results["xy"], results["alternating"])


@pytest.mark.parametrize(
    ("flow", "words"),
    [
        ({"order": "x"}, "order is part of a flow"),
        ({"u": 1, "v": 1, "depth": 1, "dt": 1, "order": "z"}, "use one of 'xy', 'yx'"),
        ({"u": 1, "v": 1, "depth": 1, "dt": 1, "order": 1}, "use one of 'xy', 'yx'"),
        ({"u": 1, "depth": 1, "dt": 1, "order": "y"}, "v is None"),
    ],
)
def test_an_order_that_cannot_be_followed_is_refused(flow, words):
    with hadvppm.Solver(SHAPE, **GRID) as solver:
        solver.prepare(U, V, DEPTH, 8)
        with pytest.raises(hadvppm.BadArgumentError, match=words):
            solver.step(START.copy(), **flow)


@pytest.mark.parametrize("periodic", ["x", "y", " XY"])
def test_a_periodic_domain_is_the_middle_of_its_repeats(periodic):
    in_y, in_x = ("y" in periodic.lower(), "x" in periodic.lower())
    repeats = (1 + 2 * in_y, 1 + 2 * in_x)
    wide, *flow = (np.tile(field, repeats) for field in (START, U, V, DEPTH))
    with hadvppm.Solver(wide.shape[1:], **GRID) as solver:
        solver.step(wide, *flow, 24, 3)
    conc = START.copy()
    with hadvppm.Solver(SHAPE, **GRID, periodic=periodic) as solver:
        mass = copy.copy(solver).step(conc, U, V, DEPTH, 24, 3)
    _, ny, nx = SHAPE
    assert_array_equal(conc, wide[..., ny * in_y :, nx * in_x :][..., :ny, :nx])
    assert [mass[:, :2].any(), mass[:, 2:].any()] == [not in_x, not in_y]


def test_staggered_winds_lead_round_a_periodic_domain():
    conc = np.zeros((4, 6), dtype=np.float32)
    conc[3, 5] = 1
    with hadvppm.Solver(conc.shape, dx=1, dy=1, periodic="xy") as solver:
        solver.step(conc, np.ones((4, 7)), np.ones((5, 6)), depth=1, dt=1, substeps=1)
    assert np.argwhere(conc).tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"periodic": True}, "use one of 'x', 'y', 'xy'"),
        ({"periodic": "z"}, "use one of 'x', 'y', 'xy'"),
        ({"periodic": "x", "halo": (4, 0, 0, 0)}, "periodic"),
    ],
)
def test_sides_that_cannot_be_periodic_are_refused(options, words):
    with pytest.raises(hadvppm.BadArgumentError, match=words):
        hadvppm.Solver(SHAPE, **GRID, **options)


@pytest.mark.parametrize(
    ("order", "periodic", "cell_sweeps"),
    [("x", "", 13 * 16), ("y", "x", 13 * 18), ("alternating", "xy", 2 * 15 * 18)],
)
def test_the_benchmark_replays_both(tmp_path, order, periodic, cell_sweeps):
    flow = {"u": U, "v": V, "depth": DEPTH, "dt": 24, "substeps": 3, "order": order}
    step = hadvppm.StepFile(conc=START, result=START.copy(), periodic=periodic, **GRID, **flow)
    with hadvppm.Solver(SHAPE, **GRID, periodic=periodic) as solver:
        step.boundary_mass = solver.step(step.result, **flow)
        on_gpu = solver.on_gpu
    hadvppm.write_step_file(tmp_path / "a.step", step)
    command = [os.environ["BENCH"], "--json", tmp_path / "a.step", *["--transfers"] * on_gpu]
    for row in json.loads(subprocess.check_output(command))["steps" if on_gpu else "results"]:
        work = row["cell_sweeps_per_second"] * row["seconds_per_step"]
        assert (row["same_bits"], work) == (True, pytest.approx(12 * cell_sweeps, rel=1e-4))
