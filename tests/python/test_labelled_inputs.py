"""Units and the names of axes are followed, refused or warned of, and never dropped."""

import datetime

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm

xr = pytest.importorskip("xarray")
UNITS = pytest.importorskip("pint").UnitRegistry()

SHAPE = (6, 6, 6)  # a cube, so that no shape gives a wrong order away
RANDOM = np.random.default_rng(1)
START = RANDOM.random((2, *SHAPE), dtype=np.float32)
PLAIN = {
    "u": RANDOM.uniform(-9, 9, SHAPE),
    "v": RANDOM.uniform(-9, 9, SHAPE),
    "depth": RANDOM.uniform(40, 60, SHAPE),
    "dt": 60,
    "dx": np.linspace(2000, 3000, 6),
    "dy": 2000,
    "map_scale": RANDOM.uniform(0.9, 1.1, SHAPE[1:]),
}


def stepped(conc=None, **changes):
    given = PLAIN | changes
    conc = START.copy() if conc is None else conc
    grid = {name: given.pop(name) for name in ["dx", "dy", "map_scale"]}
    with hadvppm.Solver(SHAPE, **grid) as solver:
        solver.step(conc, **given)
    return conc


class ArrayQuantity(np.ndarray):
    """As astropy's: an array of its own kind, with a unit."""

    unit = "km"

    def to(self, unit):
        return self * {"m": 1000}[unit]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("dt", datetime.timedelta(minutes=1)),
        ("dt", np.timedelta64(1, "m")),
        ("dt", np.timedelta64(60 * 10**9, "ns")),
        ("dt", xr.DataArray(np.timedelta64(60 * 10**9, "ns"))),
        ("dt", xr.DataArray([np.timedelta64(60 * 10**9, "ns")]).to_series().iloc[0]),
        ("dt", 1 * UNITS.minute),
        ("dy", 2 * UNITS.km),
        ("dx", [width / 1000 * UNITS.km for width in PLAIN["dx"]]),
        ("dx", (PLAIN["dx"] / 1000).view(ArrayQuantity)),
        ("map_scale", PLAIN["map_scale"] * 100 * UNITS.percent),
        ("u", (PLAIN["u"] * UNITS("m/s")).to("knot")),
        ("v", xr.DataArray((PLAIN["v"] * UNITS("m/s")).to("km/h"), dims=("z", "y", "x"))),
        ("depth", UNITS.Quantity(np.ma.array(PLAIN["depth"] * 100), "cm")),
    ],
)
def test_a_quantity_is_converted(name, value):
    assert_allclose(stepped(**{name: value}), stepped(), rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("u", 5 * UNITS.km, "u is in kilometer, which does not convert to m/s"),
        ("dx", 0.1 * UNITS.degree, "does not convert to m"),
        ("substeps", 2 * UNITS.second, "does not convert to a number"),
        ("dt", np.timedelta64(1, "M"), "timedelta64"),
        ("dt", np.timedelta64("NaT", "s"), "dt is -?nan"),
        ("dt", np.datetime64("2020-01-01"), "datetime64"),
        ("dy", datetime.timedelta(seconds=1), "timedelta64"),
        ("depth", UNITS.Quantity(np.ma.masked_less(PLAIN["depth"], 41), "m"), "masked"),
        ("u", xr.DataArray(PLAIN["u"], dims=("time", "y", "x")), "cannot vary along time"),
        ("dx", xr.DataArray(PLAIN["dx"], dims="lon"), "cannot vary along lon"),
    ],
)
def test_what_cannot_be_converted_is_refused(name, value, words):
    with pytest.raises(ValueError, match=words):
        stepped(**{name: value})


@pytest.mark.parametrize("label", ["m/s", "m s-1", "m s**-1", "M/S    ", b"meters per second", ""])
def test_a_label_of_the_right_unit_draws_no_warning(label):
    assert_array_equal(stepped(u=xr.DataArray(PLAIN["u"], attrs={"units": label})), stepped())


@pytest.mark.parametrize(
    ("name", "label"), [("u", "knots"), ("v", "cm/s"), ("dx", "km"), ("map_scale", "(M/M)**2")]
)
def test_another_label_draws_one(name, label):
    with pytest.warns(hadvppm.InputWarning, match=f"{name} is labelled"):
        result = stepped(**{name: xr.DataArray(PLAIN[name], attrs={"units": label})})
    assert_array_equal(result, stepped())


def test_a_netcdf_variable_is_read_by_its_names(tmp_path):
    with pytest.importorskip("netCDF4").Dataset(tmp_path / "wind.nc", "w") as file:
        dimensions = [file.createDimension(name, 6) for name in ["COL", "ROW", "LAY"]]
        u = file.createVariable("u", "f8", dimensions)
        u[:] = PLAIN["u"].T
        u.units = "ft/s"
        with pytest.warns(hadvppm.InputWarning, match="ft/s"):
            assert_array_equal(stepped(u=u), stepped())


@pytest.mark.parametrize(
    "names",
    [("z", "y", "x"), ("bottom_top", "south_north", "west_east_stag"), ("k", "lat", "lon")],
)
@pytest.mark.parametrize("order", [(0, 2, 1), (2, 1, 0), (1, 2, 0)])
def test_named_axes_may_come_in_any_order(names, order):
    u = xr.DataArray(PLAIN["u"], dims=names).transpose(*(names[n] for n in order))
    assert_array_equal(stepped(u=u.expand_dims("Time", 1)), stepped())


def test_concs_own_names_order_the_inputs():
    conc = xr.DataArray(START.copy(), dims=("gas", "a", "b", "c"))
    stepped(conc, u=xr.DataArray(PLAIN["u"].T, dims=("c", "b", "a")))
    assert_array_equal(conc, stepped())


def test_names_that_xarray_made_up_mean_nothing():
    assert_array_equal(stepped(xr.DataArray(START.copy()), u=xr.DataArray(PLAIN["u"])), stepped())


def test_a_named_profile_broadcasts_along_its_axis():
    depth = PLAIN["depth"][:, :1, :1]
    assert_array_equal(stepped(depth=xr.DataArray(depth.ravel(), dims="lev")), stepped(depth=depth))


def test_a_bare_profile_that_could_be_either_draws_a_warning():
    with pytest.warns(hadvppm.InputWarning, match=r"along x.*\(6, 1, 1\)"):
        stepped(depth=PLAIN["depth"][:, 0, 0])


def test_rows_from_north_to_south_draw_a_warning():
    v = xr.DataArray(PLAIN["v"], dims=("z", "lat", "lon"), coords={"lat": np.arange(6, 0, -1)})
    with pytest.warns(hadvppm.InputWarning, match="lat decreases"):
        stepped(v=v)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda conc: xr.DataArray(conc, dims=("species", "z", "y", "x"), attrs={"units": "ppb"}),
        lambda conc: xr.DataArray(conc.T, dims=("x", "y", "z", "species")),
        lambda conc: xr.DataArray(UNITS.Quantity(conc, "ug/m**3")),
        lambda conc: UNITS.Quantity(conc, "ug/m**3"),
    ],
)
def test_a_wrapped_conc_changes_in_place(wrap):
    conc = START.copy()
    stepped(wrap(conc))
    assert_array_equal(conc, stepped())


def test_a_conc_that_is_stored_in_another_order_says_what_to_do():
    conc = xr.DataArray(START.swapaxes(2, 3).copy(), dims=("species", "z", "x", "y"))
    with pytest.raises(hadvppm.BadArgumentError, match=r"not C-contiguous.*transpose.*astype"):
        stepped(conc)
    mended = conc.transpose(..., "z", "y", "x").astype("float32", order="C")
    assert_array_equal(stepped(mended), stepped())


def test_a_conc_that_is_still_in_its_file_says_what_to_do(tmp_path):
    pytest.importorskip("netCDF4")
    xr.DataArray(START).to_netcdf(tmp_path / "conc.nc")
    with xr.open_dataarray(tmp_path / "conc.nc", cache=False) as conc:
        with pytest.raises(hadvppm.BadArgumentError, match=r"conc.load\(\)"):
            stepped(conc)
        assert_array_equal(stepped(conc.load()), stepped())
