"""Apportionment tracers and sensitivities, in a horizontal step."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm

SHAPE = (2, 9, 20)
RANDOM = np.random.default_rng(3)
START = 1 + RANDOM.random((3, *SHAPE), dtype=np.float32)
FLOW = (*RANDOM.uniform(-4, 4, (2, *SHAPE)), RANDOM.uniform(40, 60, SHAPE), 20)
WEIGHT = np.float32([[1, 0, 2], [0, 3, 0.5]])
CLASS_START = [0, 3, 5]


@pytest.fixture
def solver():
    with hadvppm.Solver(SHAPE, dx=100, dy=90) as solver:
        yield solver


@pytest.mark.parametrize("backend", [None, "scalar", "sse2", "avx2", "avx512", "neon"])
@pytest.mark.parametrize("name", ["apportionment_halo", "apportionment_720", "sensitivities_halo"])
def test_each_back_end_gives_camxs_bits(vectors, name, backend):
    stored = dict(np.load(vectors / "probing" / f"{name}.npz"))
    grid = {key: stored[key] for key in ["dx", "dy", "map_scale", "halo"]}
    flow = [stored[key] for key in ["u", "v", "depth", "dt", "substeps"]]
    classes = {key: stored.get(key) for key in ["tracers", "class_start", "weight"]}
    try:
        solver = hadvppm.Solver(stored["u"].shape, **grid, backend=backend, camx_rules=True)
    except hadvppm.NoBackendError as absent:
        pytest.skip(str(absent))
    solver.step(stored["conc"], *flow, sensitivities=stored.get("sens"), **classes)
    for key in "conc", "sens" if "sens" in stored else "tracers":
        assert_array_equal(stored[key], stored[key + "_after"])


def classes_of(conc):
    return np.tensordot(WEIGHT, conc, 1)


def shared_out(conc):
    shares = [np.random.default_rng(n).dirichlet([1] * n, SHAPE) for n in np.diff(CLASS_START)]
    parts = [
        np.moveaxis(share, -1, 0) * whole
        for share, whole in zip(shares, classes_of(conc), strict=True)
    ]
    return np.concatenate(parts).astype(np.float32, order="C")


@pytest.mark.parametrize(
    ("prepared", "classes"),
    [(False, {"class_start": CLASS_START}), (True, {"class_sizes": [3, 2]})],
)
def test_a_classs_tracers_go_on_adding_up_to_it(solver, prepared, classes):
    plain, conc, tracers = START.copy(), START.copy(), shared_out(START)
    plain_mass = solver.step(plain, *FLOW)
    solver.prepare(*FLOW)
    flow = () if prepared else FLOW
    mass = solver.step(conc, *flow, tracers=tracers, **classes, weight=WEIGHT)
    assert_array_equal(conc, plain)
    assert_allclose(mass, plain_mass, rtol=1e-12)
    assert_allclose(np.add.reduceat(tracers, CLASS_START[:-1]), classes_of(plain), rtol=1e-5)


@pytest.mark.parametrize(
    "classes",
    [{}, {"class_start": [0, 1, 2], "weight": [1, 2]}, {"class_sizes": [1, 1], "weight": [1, 2]}],
)
def test_tracers_of_one_field_go_with_the_air(classes):
    conc = np.ones((4, 8), dtype=np.float32)
    tracers = np.zeros((2, 4, 8), dtype=np.float32)
    tracers[0, 1, 2] = tracers[1, 2, 5] = 1
    with hadvppm.Solver(conc.shape, dx=1, dy=1) as solver:
        solver.step(conc, 1, 0, 1, 0.25, tracers=tracers, **classes)
    assert_array_equal([tracers[0, 1, 2:4], tracers[1, 2, 5:7]], [[0.75, 0.25]] * 2)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"class_start": [0, 3, 6]}, "and then 5, which is the number of tracers"),
        ({"class_start": [0, 3]}, "and then 5"),
        ({"class_start": 5}, "and then 5"),
        ({"class_start": [5]}, "and then 5"),
        ({"class_start": [0, 9, 5]}, "class_start"),
        ({"class_start": [-1, 3, 5]}, "class_start"),
        ({"class_start": [0, 2.5, 5]}, "whole numbers"),
        ({"class_sizes": [3, 2]}, "not both"),
        ({"class_sizes": [3, 3], "class_start": None}, "adds up to 6, not 5"),
        ({"weight": None}, r"3 species.*\(2, 3\)"),
        ({"weight": WEIGHT.T}, r"weight has shape \(3, 2\)"),
        ({"weight": WEIGHT * np.nan}, "weight"),
        ({"tracers": None}, "without tracers"),
        ({"tracers": np.ones((5, *SHAPE))}, "tracers has dtype float64"),
        ({"tracers": np.ones(SHAPE, np.float32)}, r"needs \(tracers, 2, 9, 20\)"),
    ],
)
def test_a_refusal_changes_nothing(solver, change, words):
    conc, tracers = START.copy(), shared_out(START)
    given = {"tracers": tracers, "class_start": CLASS_START, "weight": WEIGHT} | change
    with pytest.raises(hadvppm.BadArgumentError, match=words):
        solver.step(conc, *FLOW, **given)
    assert_array_equal(conc, START)
    assert_array_equal(tracers, shared_out(START))


def test_tracers_may_not_be_part_of_conc(solver):
    conc = START.copy()
    with pytest.raises(hadvppm.BadArgumentError, match="shares memory"):
        solver.step(conc, *FLOW, tracers=conc[1:], weight=1)


def test_sensitivities_that_are_refused_leave_conc_as_it_was(solver):
    conc, tracers = START.copy(), shared_out(START)
    huge = np.full((3, 1, *SHAPE), 3e38, np.float32)
    with pytest.raises(ValueError, match=r"sensitivities.*overflow"):
        solver.step(conc, *FLOW, sensitivities=huge, tracers=tracers, weight=1)
    assert_array_equal(conc, START)
    assert_array_equal(tracers, shared_out(START))
