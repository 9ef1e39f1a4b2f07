import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import accuracy_cases

EXAMPLES = Path(accuracy_cases.__file__).parent


def test_six_turns_of_the_cone_give_camxs_peak():
    result = accuracy_cases.rotated(accuracy_cases.cone(), turns=6)
    assert result.max() == np.float32(4.2164407)
    assert result.min() == 1


def test_a_cell_drained_from_both_sides_goes_negative():
    assert accuracy_cases.drained_cell() == 1 - 2 * 0.75


def test_only_a_halo_of_four_gives_the_undivided_result():
    whole = accuracy_cases.rotated(accuracy_cases.cone(), turns=1)
    for halo in 3, 4:
        halves = accuracy_cases.rotated_in_halves(accuracy_cases.cone(), halo)
        assert np.array_equal(halves, whole) == (halo == 4)


def test_alternating_sweeps_keep_a_long_step_accurate():
    short = accuracy_cases.error_in_long_steps(160, "xy")
    assert accuracy_cases.error_in_long_steps(1, "alternating") < 1.1 * short
    assert accuracy_cases.error_in_long_steps(1, "xy") > 5 * short


def run_example(name, *arguments):
    for module in ["matplotlib", "netCDF4", "tqdm"]:
        pytest.importorskip(module)
    command = [sys.executable, "-B", EXAMPLES / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_accuracy_example_draws_the_manuals_pictures(tmp_path):
    printed = run_example("accuracy.py", tmp_path).stdout
    assert "smooth hill: order 2" in printed and "map scale 1.1: order 1" in printed
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn == {"cone.png", "convergence.png", "cylinder.png", "swirl.png"}


def test_the_plumes_budget_closes(tmp_path):
    run = run_example("plume.py", "--output", tmp_path / "plume.png")
    emitted, *parts = map(float, re.findall(r"(\S+) kg", run.stdout))
    assert emitted == 100 * 2 * 3600 / 1000
    assert len(parts) == 4 and min(parts) > emitted / 100
    assert sum(parts) == pytest.approx(emitted, rel=2e-5)
    assert (tmp_path / "plume.png").read_bytes().startswith(b"\x89PNG")


def test_the_chart_of_gains_reads_its_table(tmp_path):
    pytest.importorskip("matplotlib")
    import camx_gains

    page = tmp_path / "page.md"
    page.write_text(
        "| run | files |\n|---|---|\n| inert | equal |\n\n"
        "| run | version | stock, s | gain |\n|---|---|---|---|\n"
        "| inert | 6.00 | 9 | **4.5x** |\n| `--osat 20` | 7.20 | 8 | 2x |"
    )
    gains = camx_gains.read_gains(page)
    assert gains == {("inert", "6.00"): 4.5, ("--osat 20", "7.20"): 2}
    camx_gains.draw(gains, tmp_path / "gains.png")
    assert (tmp_path / "gains.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def wrfout(tmp_path):
    """20 km square, with a wind of 10 m/s to the east."""
    levels = np.arange(3).reshape(3, 1, 1)
    fields = {
        "U": (("z", "y", "x_stag"), 10),
        "V": (("z", "y_stag", "x"), 0),
        "PH": (("z_stag", "y", "x"), 0),
        "PHB": (("z_stag", "y", "x"), 981 * levels),
        "MAPFAC_M": (("y", "x"), 1),
        "XLONG": (("y", "x"), np.arange(20) / 100),
        "XLAT": (("y", "x"), np.arange(20).reshape(20, 1) / 100),
    }
    with pytest.importorskip("netCDF4").Dataset(tmp_path / "wrfout", "w") as wrf:
        wrf.DX = wrf.DY = 1000.0
        wrf.createDimension("Time", 1)
        for name, size in {"z": 2, "y": 20, "x": 20}.items():
            wrf.createDimension(name, size)
            wrf.createDimension(name + "_stag", size + 1)
        for name, (axes, values) in fields.items():
            wrf.createVariable(name, "f4", ("Time", *axes))[:] = values
    return tmp_path / "wrfout"


@pytest.mark.parametrize(("hours", "share"), [("0.01", "0.0%"), ("1", "100.0%")])
def test_the_wrf_example_blows_its_tracer_out(wrfout, hours, share):
    picture = wrfout.with_name("tracer.png")
    run = run_example("wrf_tracer.py", wrfout, "--hours", hours, "--output", picture)
    assert run.stdout.startswith(share + " of the tracer left")
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_the_wrf_example_names_a_missing_layer(wrfout):
    run = run_example("wrf_tracer.py", wrfout, "--layer", "2")
    assert run.returncode == 1
    assert run.stderr.endswith("layers 0 to 1\n")
