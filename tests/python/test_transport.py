"""A whole step through weather, in the forms that Python gives it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm

NZ, NY, NX = SHAPE = (4, 9, 12)
DX, DY, DT = 1000, 800, 300
RANDOM = np.random.default_rng(4)
FIELD = RANDOM.random((2, *SHAPE), dtype=np.float32)
START, END = (
    hadvppm.Weather(
        u=5 + RANDOM.uniform(-1, 1, (NZ, NY, NX + 1)),
        v=RANDOM.uniform(-1, 1, (NZ, NY + 1, NX)),
        depth=RANDOM.uniform(90, 110, SHAPE),
        density=np.linspace(ground, 1, NZ).reshape(NZ, 1, 1),
    )
    for ground in (1.2, 1.25)
)
MIXING = {"kx": 100, "ky": 200, "kz": 5, "deposition_velocity": np.reshape([0.01, 0], (2, 1, 1))}


@pytest.fixture
def solver():
    with hadvppm.Solver(SHAPE, dx=DX, dy=DY) as solver:
        yield solver


def carried(solver, start=START, end=END, field=FIELD, **options):
    field = field.copy()
    return field, solver.transport(field, DT, start, end, **options)


@pytest.mark.parametrize("concentrations", [False, True])
def test_the_budget_accounts_for_the_mass(solver, concentrations):
    def mass(field, weather):
        cells = field * weather.depth * DX * DY * (1 if concentrations else weather.density)
        return cells[..., 1:-1, 1:-1].sum(axis=(1, 2, 3))

    field, budget = carried(solver, **MIXING, above=3, concentrations=concentrations)
    came_in, went_out = (budget.sides.sum(axis=1) + budget.top).T
    expected = mass(FIELD, START) + came_in - went_out - budget.deposited
    assert_allclose(mass(field, END), expected, rtol=1e-6)
    assert budget.deposited[0] > 0 == budget.deposited[1]
    assert (budget.sides[:, 0, 0] > 0).all() and not budget.sides[:, 0, 1].any()  # a west wind
    assert budget.substeps >= 5 * DT / DX / 0.5
    assert field.max() > 1  # only what came from above is


@pytest.mark.parametrize(("name", "axis"), [("kx", 2), ("ky", 1), ("kz", 0)])
def test_each_diffusivity_mixes_along_its_axis(solver, name, axis):
    puff = np.zeros(SHAPE, np.float32)
    puff[2, 4, 6] = 1
    field, budget = carried(solver, hadvppm.Weather(0, 0, 100, 1), None, puff, **{name: 10})
    assert [len(set(places)) > 1 for places in field.nonzero()] == [n == axis for n in range(3)]
    assert (budget.sides.shape, budget.top.shape, budget.deposited.shape) == ((4, 2), (2,), ())


def test_a_map_scale_only_shortens_the_cells():
    with (
        hadvppm.Solver(SHAPE, dx=DX, dy=DY, map_scale=1.25) as on_a_map,
        hadvppm.Solver(SHAPE, dx=DX / 1.25, dy=DY / 1.25) as flat,
    ):
        assert_allclose(carried(on_a_map, **MIXING)[0], carried(flat, **MIXING)[0], rtol=1e-5)


def test_steady_weather_needs_no_end_and_no_staggering(solver):
    on_cells = replace(START, u=START.u[..., 1:], v=START.v[:, 1:])
    assert_array_equal(carried(solver, on_cells, None)[0], carried(solver, START, START)[0])


@pytest.mark.parametrize(("name", "axis"), [("kx", 2), ("ky", 1), ("kz", 0)])
def test_a_staggered_diffusivity_loses_its_first_face(solver, name, axis):
    on_cells = 50 * FIELD[0]
    staggered = np.insert(on_cells, 0, np.nan, axis)
    results = (carried(solver, **{name: each})[0] for each in (on_cells, staggered))
    assert_array_equal(*results)


def test_a_shallow_domain_that_is_upside_down_is_refused(solver):
    density = np.exp(-np.linspace(500, 0, NZ) / 9000).reshape(NZ, 1, 1)
    with pytest.raises(hadvppm.BadFlowError, match="layer 0 must be at the ground"):
        carried(solver, replace(START, density=density), None)


def test_the_two_densities_are_brought_to_one_unit(solver):
    units = pytest.importorskip("pint").UnitRegistry()
    start = replace(START, density=START.density * units("kg/m**3"))
    end = replace(END, density=END.density * 1000 * units("g/m**3"))
    assert_allclose(carried(solver, start, end)[0], carried(solver)[0], rtol=1e-5)
    with pytest.raises(hadvppm.BadArgumentError, match=r"end.density is in gram.*no units"):
        carried(solver, START, end)


def test_weather_from_a_nest_that_has_moved_is_refused(solver):
    xr = pytest.importorskip("xarray")
    depth = xr.DataArray(START.depth, dims=("z", "y", "x"))
    start, end = (
        replace(START, depth=depth.assign_coords(XLAT=(("y", "x"), np.indices((NY, NX))[0] + n)))
        for n in (20, 23)
    )
    with pytest.raises(hadvppm.BadArgumentError, match=r"end.depth's coordinate XLAT"):
        carried(solver, start, end)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"start": (1, 1, 1, 1)}, "start is a tuple; give a hadvppm.Weather"),
        ({"end": replace(END, u=END.v)}, "end.u has shape.*staggered"),
        ({"end": replace(END, density=None)}, "end.density is None"),
        ({"end": replace(END, depth=-END.depth)}, "depth"),
        ({"field": FIELD.astype(float)}, "field has dtype float64"),
        ({"field": FIELD[..., 1:].copy()}, r"field has shape.*needs \(species, 4, 9, 12\)"),
        ({"field": FIELD - 0.5}, "field"),
        ({"kz": -1}, "kz"),
    ],
)
def test_a_refusal_changes_nothing(solver, change, words):
    given = {"field": FIELD.copy(), "dt": DT, "start": START, "end": END} | change
    before = given["field"].copy()
    with pytest.raises(ValueError, match=words):
        solver.transport(**given)
    assert_array_equal(given["field"], before)
