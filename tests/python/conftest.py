import sys
from pathlib import Path

import pytest
from hypothesis import settings

import hadvppm

TESTS = Path(__file__).resolve().parent.parent
sys.path.append(str(TESTS.parent / "examples"))

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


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
