"""Units and the names of axes are followed or refused, and never dropped."""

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


@pytest.mark.parametrize(
    "label", ["m/s", "m s-1", "m s**-1", "M/S    ", b"meters per second", "m s⁻¹", ""]
)
def test_a_label_of_the_right_unit_is_accepted(label):
    assert_array_equal(stepped(u=xr.DataArray(PLAIN["u"], attrs={"units": label})), stepped())


@pytest.mark.parametrize(
    ("name", "label"), [("u", "knots"), ("v", "cm/s"), ("dx", "km"), ("map_scale", "(M/M)**2")]
)
def test_another_label_is_refused(name, label):
    with pytest.raises(hadvppm.BadArgumentError, match=f"{name} is labelled.*convert"):
        stepped(**{name: xr.DataArray(PLAIN[name], attrs={"units": label})})


def test_a_netcdf_variable_is_read_by_its_labels(tmp_path):
    with pytest.importorskip("netCDF4").Dataset(tmp_path / "wind.nc", "w") as file:
        dimensions = [file.createDimension(name, 6) for name in ["COL", "ROW", "LAY"]]
        u, row = file.createVariable("u", "f8", dimensions), file.createVariable("ROW", "f4", "ROW")
        u[:], row[:] = PLAIN["u"].T, np.arange(6)
        assert_array_equal(stepped(u=u), stepped())
        row[:] = -np.arange(6)
        with pytest.raises(hadvppm.BadArgumentError, match="ROW decreases"):
            stepped(u=u)
        row[:], u.units = np.arange(6), "ft/s"
        with pytest.raises(hadvppm.BadArgumentError, match="ft/s"):
            stepped(u=u)


@pytest.mark.parametrize(
    "names",
    [("z", "y", "x"), ("bottom_top", "south_north", "west_east_stag"), ("lev", "lat", "lon")],
)
@pytest.mark.parametrize("order", [(0, 2, 1), (2, 1, 0), (1, 2, 0)])
def test_named_axes_may_come_in_any_order(names, order):
    u = xr.DataArray(PLAIN["u"], dims=names).transpose(*(names[n] for n in order))
    assert_array_equal(stepped(u=u.expand_dims("Time", 1).expand_dims("member")), stepped())


def test_concs_own_names_order_the_inputs():
    conc = xr.DataArray(START.copy(), dims=("gas", "a", "b", "c"))
    stepped(conc, u=xr.DataArray(PLAIN["u"].T, dims=("c", "b", "a")))
    assert_array_equal(conc, stepped())


@pytest.mark.parametrize("dims", [("member", "y", "x"), ("a", "b", "c"), ("member",), ("z", "lev")])
def test_an_unknown_axis_takes_no_place(dims):
    with pytest.raises(hadvppm.BadArgumentError, match=r"cannot vary along .* rename it"):
        stepped(u=xr.DataArray(np.ones(SHAPE[: len(dims)]), dims=dims))


def test_an_axis_that_conc_has_named_takes_no_other_name():
    conc = xr.DataArray(START[0].copy(), dims=("member", "y", "x"))
    with pytest.raises(hadvppm.BadArgumentError, match=r"lev is in the place of .* member"):
        stepped(conc, depth=xr.DataArray(PLAIN["depth"], dims=("lev", "y", "x")))


def test_names_that_xarray_made_up_mean_nothing():
    assert_array_equal(stepped(xr.DataArray(START.copy()), u=xr.DataArray(PLAIN["u"])), stepped())


def test_a_named_profile_broadcasts_along_its_axis():
    depth = PLAIN["depth"][:, :1, :1]
    assert_array_equal(stepped(depth=xr.DataArray(depth.ravel(), dims="lev")), stepped(depth=depth))


def test_a_bare_profile_that_could_be_either_is_refused():
    with pytest.raises(hadvppm.BadArgumentError, match=r"fits x and another.*\(6, 1, 1\)"):
        stepped(depth=PLAIN["depth"][:, 0, 0])


@pytest.mark.parametrize(
    "wrap", [lambda u: u, lambda u: xr.DataArray(u, dims=("z", "y", "x")), lambda u: [*u]]
)
def test_a_mask_inside_dask_is_seen(wrap):
    lazy = pytest.importorskip("dask.array").from_array(PLAIN["u"], chunks=3)
    masked = pytest.importorskip("dask.array.ma").masked_greater
    assert_array_equal(stepped(u=wrap(masked(lazy, 9))), stepped())
    with pytest.raises(ValueError, match=r"masked values|is nan"):  # xarray makes NaN of a mask
        stepped(u=wrap(masked(lazy, 8)))


@pytest.mark.parametrize(
    "attributes", [{"scale_factor": 0.1}, {"add_offset": 2}, {"_FillValue": PLAIN["u"][1, 2, 3]}]
)
def test_a_variable_that_was_not_decoded_is_refused(attributes):
    harmless = {"scale_factor": 1, "_FillValue": -999}
    assert_array_equal(stepped(u=xr.DataArray(PLAIN["u"], attrs=harmless)), stepped())
    with pytest.raises(hadvppm.BadArgumentError, match=f"not decoded by its {min(attributes)}"):
        stepped(u=xr.DataArray(PLAIN["u"], attrs=attributes))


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
        with pytest.raises(hadvppm.BadArgumentError, match=r"conc.compute\(\)"):
            stepped(conc)
        assert_array_equal(stepped(conc.compute()), stepped())
