"""Arrays with coordinates give the result of plain arrays on one grid, or are refused."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hadvppm

xr = pytest.importorskip("xarray")

SHAPE = (5, 5, 5)  # a cube, so that no shape gives a wrong order away
RANDOM = np.random.default_rng(2)
GRID = {
    "lev": ("lev", [1000, 925, 850, 700, 500.0], {"units": "hPa"}),
    "lat": 40.1 + np.arange(5) / 10,
    "lon": -100.1 + np.arange(5) / 10,
}
CELLS = tuple(GRID)
DATA = xr.Dataset(
    {
        "conc": (("species", *CELLS), RANDOM.random((3, *SHAPE), dtype=np.float32)),
        "u": (CELLS, RANDOM.uniform(-9, 9, SHAPE)),
        "v": (CELLS, RANDOM.uniform(-9, 9, SHAPE)),
        "depth": (CELLS, RANDOM.uniform(40, 60, SHAPE)),
        "above": ("species", [1, 2, 3]),
    },
    {"species": ["O3", "CO", "NO"], **GRID},
)
BACKWARDS = slice(None, None, -1)


@pytest.fixture
def solver():
    with hadvppm.Solver(SHAPE, dx=2000, dy=2000) as solver:
        yield solver


def stepped(solver, conc=DATA.conc, **changes):
    conc = conc.copy()
    solver.step(conc, dt=60, **{name: DATA[name] for name in ["u", "v", "depth"]} | changes)
    return np.asarray(conc)


def plain_result(solver):
    return stepped(solver, **{name: DATA[name].values for name in ["conc", "u", "v", "depth"]})


@pytest.mark.parametrize("name", ["u", "v", "depth"])
@pytest.mark.parametrize(
    "rearrange",
    [
        lambda field: field.sortby("lev"),
        lambda field: field.sortby("lev").rename(lev="level"),
        lambda field: field.isel(lev=[1, 2, 0, 4, 3], lat=BACKWARDS).transpose(),
        lambda field: field.roll(lon=2, roll_coords=True),
        lambda field: field.assign_coords(lat=field.lat.astype("f4")).isel(lat=BACKWARDS),
    ],
)
def test_an_input_takes_the_order_of_concs_labels(solver, name, rearrange):
    assert_array_equal(stepped(solver, **{name: rearrange(DATA[name])}), plain_result(solver))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"u": DATA.u.assign_coords(lev=DATA.lev - 1)}, "u's coordinate lev does not match conc's"),
        ({"u": DATA.u.isel(lev=[1])}, "u's coordinate lev"),
        ({"u": DATA.u.assign_coords(lev=list("abcde"))}, "u's coordinate lev"),
        ({"v": DATA.v.assign_coords(lon=DATA.lon + 0.1)}, "v's coordinate lon"),
        ({"v": DATA.v.assign_coords(lat=DATA.lat + 0.11)}, "v's coordinate lat"),
        ({"u": DATA.u.assign_coords(lon=DATA.lon - 0.05)}, "u's coordinate lon"),  # west faces
        ({"conc": DATA.conc.values, "u": DATA.u.sortby("lev")}, "does not match depth's lev"),
        ({"conc": DATA.conc.isel(lat=BACKWARDS)}, r"conc's lat decreases.*sortby\('lat'\)"),
        ({"conc": DATA.conc.isel(lat=[0, 2, 1, 3, 4])}, "conc's lat decreases"),
        ({"conc": DATA.conc.values, "depth": DATA.depth[..., ::-1]}, "depth's lon decreases"),
    ],
)
def test_another_grid_is_refused(solver, changes, words):
    with pytest.raises(hadvppm.BadArgumentError, match=words):
        stepped(solver, **changes)


def test_winds_may_be_labelled_by_their_faces(solver):
    u = DATA.u.assign_coords(lon=DATA.lon + 0.05)
    v = DATA.v.pad(lat=(1, 0)).rename(lat="lat_v").assign_coords(lat_v=40.05 + np.arange(6) / 10)
    assert_array_equal(stepped(solver, u=u, v=v), plain_result(solver))
    with pytest.raises(hadvppm.BadArgumentError, match="lat_v decreases"):
        stepped(solver, v=v.isel(lat_v=BACKWARDS))


def test_the_coordinates_of_a_projected_grid_are_compared(solver):
    data = DATA.assign_coords(XLAT=DATA.lat + DATA.lon / 100).drop_vars(["lat", "lon"])
    fields = {name: data[name] for name in ["conc", "u", "v"]}
    assert_array_equal(stepped(solver, **fields, depth=data.depth.T), plain_result(solver))
    for name in "u", "depth":
        with pytest.raises(hadvppm.BadArgumentError, match=f"{name}'s coordinate XLAT does not"):
            stepped(solver, **fields | {name: data[name].assign_coords(XLAT=data.XLAT + 1)})
    with pytest.raises(hadvppm.BadArgumentError, match=r"XLAT decreases.*isel"):
        stepped(solver, data.conc.isel(lat=BACKWARDS))


def test_the_grid_and_a_prepared_flow_keep_their_coordinates():
    with hadvppm.Solver(SHAPE, dx=2000 + 0 * DATA.lat, dy=2000) as solver:
        with pytest.raises(hadvppm.BadArgumentError, match="does not match dx's lat"):
            solver.step(DATA.conc.copy().assign_coords(lat=DATA.lat + 1), 1, 1, 1, 1)
        solver.prepare(DATA.u, DATA.v, DATA.depth, 60)
        conc = DATA.conc.copy()
        solver.step(conc)
        assert_array_equal(conc, plain_result(solver))
        with pytest.raises(hadvppm.BadArgumentError, match="lev does not match conc's"):
            copy.copy(solver).step(conc.assign_coords(lev=conc.lev.values[::-1]))


def test_species_are_matched_by_name(solver):
    conc, expected = DATA.conc.copy(), DATA.conc.values.copy()
    flow = {"dt": 60, "depth": 50, "entrainment": 0.1}
    solver.advect_vertically(conc, **flow, above=DATA.above.sortby("species"))
    solver.advect_vertically(expected, **flow, above=DATA.above.values.reshape(3, 1, 1))
    assert_array_equal(conc, expected)

    air = {"dt": 60, "depth": 50, "pressure": DATA.lev, "temperature": 280, "kx": 0, "ky": 0}
    deposited = xr.zeros_like(conc.isel(lev=0))
    solver.diffuse(conc, **air, kz=1, deposition_velocity=0.01, deposited=deposited)
    assert deposited.max() > 0
    deposited["species"] = ["CO", "NO", "O3"]
    with pytest.raises(hadvppm.BadArgumentError, match="deposited's coordinate species"):
        solver.diffuse(conc, **air, kz=1, deposition_velocity=0.01, deposited=deposited)
    plane = xr.DataArray([0, 1, 2], {"species": deposited.species})
    only_ozone = xr.DataArray([0, 0, 0.01], plane.coords)
    deposited[:] = 0
    ground = {"deposition_velocity": only_ozone, "deposited": deposited, "deposition_plane": plane}
    solver.diffuse(conc, **air, kz=1, **ground)
    assert deposited.species[deposited.any(["lat", "lon"])].values.tolist() == ["O3"]


@pytest.mark.parametrize(
    ("levels", "attributes"),
    [
        ([500, 700, 850, 925, 1000], {"units": "millibars"}),
        ([1, 2, 3, 4, 5], {"positive": "down"}),
        ([900, 500, 200, 80, 10], {"units": "m"}),
    ],
)
def test_only_a_vertical_call_needs_the_ground_first(solver, levels, attributes):
    conc = DATA.conc.copy().assign_coords(lev=("lev", levels, attributes))
    solver.step(conc, 1, 1, 50, 60)
    with pytest.raises(hadvppm.BadArgumentError, match="layer 0 is at the ground"):
        solver.advect_vertically(conc, dt=60, depth=50, entrainment=0.1, above=1)
    with pytest.raises(hadvppm.BadArgumentError, match="layer 0 is at the ground"):
        solver.transport(conc, 60, hadvppm.Weather(1, 1, 50, 1))
    with pytest.raises(hadvppm.BadArgumentError, match="layer 0 is at the ground"):
        solver.diffuse(conc, dt=60, depth=50, pressure=900, temperature=280, kx=0, ky=0, kz=1)
