"""Every form of an input gives the same result, or an error that says what to do."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import hadvppm


class Variable:
    """Converts to an array as a netCDF4 variable does."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


def unaligned(array):
    shifted = np.empty(array.nbytes + 1, dtype=np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


FORMS = [
    np.asfortranarray,
    np.ma.asarray,
    np.ndarray.tolist,
    read_only,
    unaligned,
    lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    lambda array: array[::-1].copy()[::-1],
    lambda array: Variable(np.ma.array(array, mask=False)),
]
DTYPES = ["<f2", "<f4", ">f4", "<f8", ">f8", "g", "i1", ">i2", "<i8"]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.tuples(st.integers(1, 3), st.integers(4, 20), st.integers(4, 20)),
    st.sampled_from(FORMS),
    st.sampled_from(DTYPES),
    st.integers(0, 1000),
)
def test_form_and_dtype_do_not_matter(shape, form, dtype, seed):
    random = np.random.default_rng(seed)
    start = random.random((2, *shape), dtype=np.float32)
    plain = [
        random.integers(20, 30, shape[1]),
        random.integers(1, 3, shape[1:]),
        *random.integers(-9, 10, (2, *shape)),
        random.integers(1, 50, shape),
        random.integers(1, 4, shape[0]),
    ]

    def result(dx, map_scale, u, v, depth, substeps):
        conc = start.copy()
        with hadvppm.Solver(shape, dx=dx, dy=25, map_scale=map_scale) as solver:
            solver.step(conc, u, v, depth, 1, substeps)
        return conc

    expected = result(*(array.astype(np.float32) for array in plain))
    assert_array_equal(result(*(form(array.astype(dtype)) for array in plain)), expected)
    assert not np.array_equal(expected, start)


@pytest.mark.parametrize("padding", [0, 1], ids=["WRF", "MCIP"])
def test_staggered_winds_give_camxs_bits(solver, step, padding):
    u = np.pad(step.u, [(0, 0), (0, padding), (1, 0)], constant_values=np.nan)
    v = np.pad(step.v, [(0, 0), (1, 0), (0, padding)], constant_values=np.nan)
    solver.step(step.conc, u, v, step.depth, step.dt, step.substeps)
    assert_array_equal(step.conc, step.result)


def test_a_number_fills_its_field():
    conc = np.zeros((1, 5, 8), dtype=np.float32)
    conc[0, 2, 3] = 1
    with hadvppm.Solver(conc.shape, dx=2, dy=2) as solver:
        solver.step(conc, u=2, v=0, depth=4, dt=1, substeps=1)
    assert_array_equal(conc[0, 2], [0, 0, 0, 0, 1, 0, 0, 0])


@pytest.mark.parametrize("part", [np.s_[0], np.s_[0, 0], np.s_[:, :1, :1], np.s_[None, :, :, :1]])
def test_inputs_broadcast(solver, step, part):
    small = [field[part] for field in (step.u, step.v, step.depth)]
    whole = [(field + np.zeros_like(step.u)).reshape(step.u.shape) for field in small]
    expected = step.conc.copy()
    solver.step(expected, *whole, step.dt)
    solver.step(step.conc, *small, step.dt)
    assert_array_equal(step.conc, expected)


def test_an_input_may_be_part_of_conc(solver, step):
    conc = np.stack([step.u, step.conc[0]])
    solver.step(conc, conc[0], step.v, step.depth, step.dt, step.substeps)
    assert_array_equal(conc[1], step.result[0])


def test_a_masked_conc_with_nothing_masked_changes_in_place(solver, step):
    conc = np.ma.array(step.conc, mask=False)
    solver.step(conc, step.u, step.v, step.depth, step.dt, step.substeps)
    assert_array_equal(conc, step.result)


def with_a_masked_value(array):
    masked = np.ma.array(array, mask=False)
    masked[(1,) * array.ndim] = np.ma.masked
    return masked


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("conc", lambda conc: conc.astype(np.float64), "dtype float64.*np.array"),
        ("conc", lambda conc: conc.astype(">f4"), "byte order.*np.array"),
        ("conc", np.asfortranarray, "not C-contiguous.*np.array"),
        ("conc", unaligned, "not aligned"),
        ("conc", read_only, "read-only.*copy"),
        ("conc", np.ndarray.tolist, "is a list"),
        ("conc", lambda conc: conc[0, 0], "conc has shape"),
        ("conc", lambda conc: conc[np.newaxis], "conc has shape"),
        ("conc", with_a_masked_value, "1 masked"),
        ("u", with_a_masked_value, "u has 1 masked"),
        ("u", lambda u: Variable(with_a_masked_value(u)), "u has 1 masked"),
        ("u", lambda u: list(with_a_masked_value(u)), "u has 1 masked"),
        ("u", lambda u: [list(layer) for layer in with_a_masked_value(u)], "u has 1 masked"),
        ("u", lambda u: [[1, 2], [3]], "different shapes"),
        ("u", lambda u: u.swapaxes(1, 2), "u has shape"),
        ("u", lambda u: u + 1j, "real numbers"),
        ("u", lambda u: np.pad(u, [(0, 0), (1, 0), (0, 0)]), "u has shape.*staggered"),
        ("v", lambda v: v.astype(np.float64) * 1e300, "v at column"),
        ("depth", lambda depth: depth[:, 0, 0], "depth has shape"),
        ("depth", lambda depth: None, "real numbers"),
        ("dt", str, "real numbers"),
        ("substeps", lambda counts: counts + 0.5, "whole numbers"),
        ("substeps", lambda counts: counts.astype(np.int64) + 2**32, "32 bits"),
        ("substeps", lambda counts: 1001, "1001"),
    ],
)
def test_an_unusable_input_is_named(solver, step, name, spoil, words):
    given = {name: getattr(step, name) for name in ["conc", "u", "v", "depth", "dt", "substeps"]}
    with pytest.raises(ValueError, match=words):
        solver.step(**given | {name: spoil(given[name])})
