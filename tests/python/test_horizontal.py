"""The forms that a horizontal step takes, on the back end that HADVPPM_BACKEND names."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm


def flow(step):
    return {name: getattr(step, name) for name in ["u", "v", "depth", "dt", "substeps"]}


def test_a_prepared_flow_serves_many_steps(solver, step):
    assert_array_equal(solver.prepare(**flow(step)), step.substeps)
    step.u[:] = step.depth[:] = np.nan
    with pytest.raises(hadvppm.BadFlowError):
        solver.prepare(**flow(step))
    solver.step(step.conc.copy(), 1, 1, 1, 1)
    for species, conc in enumerate(step.conc):
        assert_allclose(solver.step(conc), step.boundary_mass[species], rtol=1e-12)
    assert_array_equal(step.conc, step.result)


def test_prepare_counts_the_substeps():
    with hadvppm.Solver((3, 5, 5), dx=100, dy=100) as solver:
        used = solver.prepare(np.reshape([1, 9, 14], (3, 1, 1)), 0, 1, dt=10)
    assert_array_equal(used, [1, 2, 3])


def test_a_step_needs_a_whole_flow_or_a_prepared_one(solver, step):
    with pytest.raises(hadvppm.BadArgumentError, match="no flow is prepared"):
        solver.step(step.conc)
    solver.prepare(**flow(step))
    with pytest.raises(hadvppm.BadArgumentError, match="depth is None"):
        solver.step(step.conc, dt=5)


@pytest.mark.parametrize("grid", [(5, 8), (1, 5, 8)])
@pytest.mark.parametrize("species", [(), (1,), (2, 1)])
def test_a_field_may_have_two_dimensions(grid, species):
    conc = np.zeros((*species, 5, 8), dtype=np.float32)
    conc[..., 2, 3] = 1
    with hadvppm.Solver(grid, dx=2, dy=2) as solver:
        mass = solver.step(conc, u=np.full((5, 9), 2), v=0, depth=4, dt=1, substeps=1)
        assert solver.shape == grid
    assert_array_equal(conc[..., 2, 4], 1)
    assert mass.shape == ((*species[:1], 4, 2) if conc.ndim > len(grid) else (4, 2))


def test_sensitivities_take_the_step_of_a_concentration(solver, step):
    sensitivities = np.stack([step.conc, step.conc[::-1]], axis=1)
    mass = solver.step(step.conc, **flow(step), sensitivities=sensitivities)
    assert_array_equal(sensitivities, np.stack([step.result, step.result[::-1]], axis=1))
    assert_allclose(mass, step.boundary_mass, rtol=1e-12)
