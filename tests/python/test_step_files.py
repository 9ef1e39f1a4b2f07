import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

import hadvppm

LONGEST_HEADER = 104  # bytes


def test_every_stored_step_is_written_back_whole(vectors, tmp_path):
    paths = sorted(vectors.rglob("*.step"))
    assert paths
    for path in paths:
        step = hadvppm.read_step_file(path)
        hadvppm.write_step_file(tmp_path / "copy.step", step)
        assert_equal(vars(hadvppm.read_step_file(tmp_path / "copy.step")), vars(step), path.name)
        # The header has grown with each version, but the arrays after it are the same.
        assert (tmp_path / "copy.step").read_bytes().endswith(path.read_bytes()[LONGEST_HEADER:])


def test_an_old_file_asks_for_camxs_rules_and_order(step):
    assert (step.camx_rules, step.order) == (True, "xy")


@pytest.mark.parametrize("species", [(), (0,), (2,)])
def test_inputs_are_stored_as_the_solver_takes_them(tmp_path, species):
    conc = np.random.default_rng(0).random((*species, 2, 4, 5))
    u = np.arange(48).reshape(2, 4, 6)
    step = hadvppm.StepFile(conc=conc, u=u, v=0, depth=9, dt=3, substeps=2, dx=500, dy=600)
    hadvppm.write_step_file(tmp_path / "größe.step", step)
    stored = hadvppm.read_step_file(tmp_path / "größe.step")
    assert_array_equal(stored.conc, conc.astype(np.float32).reshape(-1, 2, 4, 5))
    assert_array_equal(stored.u, u[..., 1:])
    assert_array_equal(stored.map_scale, 1)
    assert_array_equal(stored.substeps, [2, 2])
    assert stored.result is None and stored.boundary_mass is None and not stored.camx_rules


def test_diffusion_is_stored_as_the_solver_takes_it(tmp_path):
    weather = {"depth": 9, "pressure": 900, "temperature": 280, "kx": 1, "ky": 2, "kz": 3}
    given = {"conc": np.ones((2, 4, 5)), "dt": 3, "dx": 500, "dy": 600, "stage": " Diffusion"}
    deposition = {"deposition_velocity": 0.5, "deposited": np.full((4, 5), 7)}
    hadvppm.write_step_file(tmp_path / "a.step", hadvppm.StepFile(**given, **weather, **deposition))
    stored = hadvppm.read_step_file(tmp_path / "a.step")
    assert (stored.stage, stored.u, stored.deposition_plane) == ("diffusion", None, [0])
    for name, value in (weather | deposition).items():
        assert (getattr(stored, name) == value).all()


def test_a_missing_array_is_named(step, tmp_path):
    step.stage = "vertical_advection"
    with pytest.raises(hadvppm.BadArgumentError, match="entrainment"):
        hadvppm.write_step_file(tmp_path / "half.step", step)


def test_a_result_needs_its_mass(step, tmp_path):
    step.boundary_mass = None
    with pytest.raises(hadvppm.BadArgumentError, match="together"):
        hadvppm.write_step_file(tmp_path / "half.step", step)
    assert not list(tmp_path.iterdir())


def test_a_truncated_file_is_named(vectors, tmp_path):
    (tmp_path / "cut.step").write_bytes((vectors / "plumes.step").read_bytes()[:-1])
    with pytest.raises(hadvppm.BadArgumentError, match=r"cut\.step"):
        hadvppm.read_step_file(tmp_path / "cut.step")
