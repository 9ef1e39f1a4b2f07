import sys
from pathlib import Path

import pytest

import hadvppm

TESTS = Path(__file__).resolve().parent.parent
sys.path.append(str(TESTS.parent / "examples"))


@pytest.fixture(scope="session")
def vectors():
    return TESTS / "vectors"


@pytest.fixture
def step(vectors):
    return hadvppm.read_step_file(vectors / "plumes.step")


@pytest.fixture
def solver(step):
    grid = {"dx": step.dx, "dy": step.dy, "map_scale": step.map_scale}
    with hadvppm.Solver(step.u.shape, **grid, mass_map_power=step.mass_map_power) as solver:
        yield solver
