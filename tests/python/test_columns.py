"""Vertical advection and diffusion, against the results of CAMx's own routines."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm

GRID = ["dx", "dy", "map_scale", "halo", "wide_tallies", "camx_rules"]
ADVECTION = ["dt", "depth", "entrainment", "dilution", "above", "ppm", "skip"]
DIFFUSION = ["dt", "depth", "pressure", "temperature", "kx", "ky", "kz", "skip"]
DIFFUSION += ["deposition_velocity", "deposited"]


@pytest.fixture
def case(vectors):
    def read(name):
        step = hadvppm.read_step_file(vectors / "columns" / f"{name}.step")
        solver = hadvppm.Solver(step.depth.shape, **{name: getattr(step, name) for name in GRID})
        names = DIFFUSION if step.stage == "diffusion" else ADVECTION
        return solver, step, {name: getattr(step, name) for name in names}

    return read


@pytest.mark.parametrize("name", ["cb05", "drained", "camx720", "ppm720"])
def test_vertical_advection_gives_camxs_bits_and_mass(case, name):
    solver, step, given = case(name + "_advect")
    mass = solver.advect_vertically(step.conc, **given)
    assert_array_equal(step.conc, step.result)
    assert_allclose(mass, step.top_mass, rtol=1e-12)


@pytest.mark.parametrize("name", ["cb05", "drained", "camx720", "ppm720"])
def test_diffusion_gives_camxs_bits_deposits_and_mass(case, name):
    solver, step, given = case(name + "_diffuse")
    mass = solver.diffuse(step.conc, **given)
    assert_array_equal(step.conc, step.result)
    assert_array_equal(step.deposited, step.deposited_result)
    assert_allclose(mass, step.deposited_mass, rtol=1e-12)


def test_a_value_that_is_not_positive_is_named(case):
    solver, step, given = case("not_positive_advect")
    with pytest.raises(hadvppm.NotPositiveError, match="column 9"):
        solver.advect_vertically(step.conc, **given)


def test_one_species_needs_no_axis(case):
    solver, step, given = case("cb05_advect")
    mass = solver.advect_vertically(step.conc[1], **given | {"above": step.above[1]})
    assert_array_equal(step.conc[1], step.result[1])
    assert mass.shape == (2,)
    solver, step, given = case("cb05_diffuse")
    own = {name: given[name][1] for name in ["deposition_velocity", "deposited"]}
    assert solver.diffuse(step.conc[1], **given | own).shape == ()
    assert_array_equal(step.deposited[1], step.deposited_result[1])


def test_species_deposit_on_the_planes_that_they_are_given(case):
    solver, step, given = case("cb05_diffuse")
    deposited = step.deposited[[1, 0]]
    solver.diffuse(step.conc, **given | {"deposited": deposited}, deposition_plane=[1, 0, -1])
    assert_array_equal(deposited, step.deposited_result[[1, 0]])


def test_no_deposition_is_a_velocity_of_zero(case):
    solver, step, given = case("cb05_diffuse")
    other = step.conc.copy()
    solver.diffuse(other, **given | {"deposition_velocity": 0})
    mass = solver.diffuse(step.conc, **given | {"deposition_velocity": None, "deposited": None})
    assert_array_equal(step.conc, other)
    assert_array_equal(mass, [0, 0, 0])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda step: {"deposited": step.deposited[:2]}, "2 planes for 3 species"),
        (lambda step: {"deposition_plane": [0, 1, 3]}, "plane of species 2 .* is 3"),
        (lambda step: {"deposition_plane": 0, "deposited": step.deposited[:0]}, "no planes"),
        (lambda step: {"deposition_plane": [0, 1, 2], "deposited": None}, "without deposited"),
        (lambda step: {"deposition_velocity": None}, "deposition_velocity is None"),
        (lambda step: {"deposited": step.deposited.astype(float)}, "deposited has dtype"),
        (lambda step: {"deposited": step.conc[0, :3]}, "shares memory"),
        (lambda step: {"sensitivities": step.result[:2, None]}, r"needs \(3, sen"),
        (lambda step: {"skip": 0.5}, "whole numbers"),
        (lambda step: {"temperature": -step.temperature}, "temperature at column"),
    ],
)
def test_a_refusal_changes_nothing(case, change, words):
    solver, step, given = case("cb05_diffuse")
    before = step.conc.copy()
    with pytest.raises(ValueError, match=words):
        solver.diffuse(step.conc, **given | change(step))
    assert_array_equal(step.conc, before)


def test_quantities_are_converted(case):
    units = pytest.importorskip("pint").UnitRegistry()
    solver, step, given = case("cb05_diffuse")
    own = {"pressure": "hPa", "temperature": "K", "kz": "m**2/s", "deposition_velocity": "m/s"}
    other = ["Pa", "degC", "cm**2/s", "cm/s"]
    for (name, unit), wanted in zip(own.items(), other, strict=True):
        given[name] = units.Quantity(given[name].astype(float), unit).to(wanted)
    solver.diffuse(step.conc, **given)
    assert_allclose(step.conc, step.result, rtol=1e-6)

    solver, step, given = case("cb05_advect")
    given["above"] = units.Quantity(step.above.astype(float) * 1000, "ug")
    with pytest.raises(hadvppm.BadArgumentError, match="no units"):
        solver.advect_vertically(step.conc, **given)
    solver.advect_vertically(units.Quantity(step.conc, "mg"), **given)
    assert_allclose(step.conc, step.result, rtol=1e-6)


# Both operators are linear once their weights are settled, and a power of two scales exactly.
FACTORS = np.float32([2, -4]).reshape(2, 1, 1, 1)


def test_sensitivities_are_advected_as_their_species(case):
    solver, step, given = case("camx720_advect")
    values, above = step.conc[:, None] * FACTORS, step.above[:, None] * FACTORS[:, 0]
    solver.advect_vertically(step.conc, **given, sensitivities=values, sensitivities_above=above)
    assert_array_equal(step.conc, step.result)
    assert_array_equal(values, step.result[:, None] * FACTORS)


def test_sensitivities_are_diffused_as_their_species(case):
    solver, step, given = case("cb05_diffuse")
    values = step.conc[:, None] * FACTORS
    mass = solver.diffuse(step.conc, **given, sensitivities=values)
    assert_array_equal(values, step.result[:, None] * FACTORS)
    assert_allclose(mass, step.deposited_mass, rtol=1e-12)
