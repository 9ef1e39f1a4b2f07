import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import accuracy_cases
import dcmip
import made_up_wrf

EXAMPLES = Path(accuracy_cases.__file__).parent


def test_six_turns_of_the_cone_give_camxs_peak():
    result = accuracy_cases.rotated(accuracy_cases.cone(), turns=6)
    assert result.max() == np.float32(4.2164407)
    assert result.min() == 1


def test_only_a_halo_of_four_gives_the_undivided_result():
    whole = accuracy_cases.rotated(accuracy_cases.cone(), turns=1)
    for halo in 3, 4:
        halves = accuracy_cases.rotated_in_halves(accuracy_cases.cone(), halo)
        assert np.array_equal(halves, whole) == (halo == 4)


def test_only_camxs_rules_let_a_large_map_scale_go_negative():
    assert accuracy_cases.hill_on_a_map(2, camx_rules=False).min() >= 0
    assert accuracy_cases.hill_on_a_map(2, camx_rules=True).min() < -1


def test_alternating_sweeps_keep_a_long_step_accurate():
    short = accuracy_cases.error_in_long_steps(160, "xy")
    assert accuracy_cases.error_in_long_steps(1, "alternating") < 1.1 * short
    assert accuracy_cases.error_in_long_steps(1, "xy") > 5 * short


@pytest.mark.parametrize(("degrees", "l2"), [(2, 0.27), (1, 0.101)])
def test_dcmips_layer_is_folded_and_comes_back(degrees, l2):
    (start, folded, _), errors = dcmip.hadley(degrees)
    assert abs(folded - start).max() > 0.9
    assert errors[1] < l2


def run_example(name, *arguments):
    for module in ["matplotlib", "netCDF4", "xarray"]:
        pytest.importorskip(module)
    command = [sys.executable, "-B", EXAMPLES / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_accuracy_example_draws_the_manuals_pictures(tmp_path):
    printed = run_example("accuracy.py", tmp_path).stdout
    assert "smooth hill: order 2" in printed and "map scale 1.1: order 1" in printed
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn == {"cone.png", "convergence.png", "cylinder.png", "hadley.png", "swirl.png"}


def test_the_plumes_budget_closes(tmp_path):
    run = run_example("plume.py", "--output", tmp_path / "plume.png")
    emitted, *parts = map(float, re.findall(r"(\S+) kg", run.stdout))
    assert emitted == 100 * 2 * 3600 / 1000
    assert len(parts) == 4 and min(parts) > emitted / 100
    assert sum(parts) == pytest.approx(emitted, rel=1e-5)
    assert (tmp_path / "plume.png").read_bytes().startswith(b"\x89PNG")


def test_the_chart_of_gains_reads_its_table(tmp_path):
    pytest.importorskip("matplotlib")
    import camx_gains

    page = tmp_path / "page.md"
    page.write_text(
        "| run | files |\n|---|---|\n| inert | equal |\n\n"
        "| run | version | stock, s | gain with `avx2` |\n|---|---|---|---|\n"
        "| inert | 6.00 | 9 | **4.5x** |\n| `--osat 20` | 7.20 | 8 | 2x |"
    )
    gains = camx_gains.read_gains(page)
    assert list(gains.items()) == [(("inert", "6.00"), 4.5), (("--osat 20", "7.20"), 2)]
    camx_gains.draw(gains, tmp_path / "gains.png")
    assert (tmp_path / "gains.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def wrfout(tmp_path):
    pytest.importorskip("netCDF4")
    pytest.importorskip("xarray")
    return lambda name="wrfout", **options: made_up_wrf.write(tmp_path / name, **options)


def test_the_wrf_examples_budget_closes(wrfout, tmp_path):
    """The source is 65 km from the east side, which the gas reaches after 1.8 of the 3 hours."""
    files = [wrfout(f"at_{hour}", hours=[hour]) for hour in (3, 0)]
    run = run_example("wrf_tracer.py", *files, "--at", "34", "20", "--output", tmp_path / "a.png")
    emitted, *parts = map(float, re.findall(r"(\S+) kg", run.stdout))
    _, deposited, by_the_sides, _ = parts
    assert emitted == 3 * 3600
    assert sum(parts) == pytest.approx(emitted, rel=2e-6)
    assert 0.01 < deposited / emitted < 0.1 and 0.33 < by_the_sides / emitted < 0.43
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_the_promises_are_measured_on_a_wrf_file(wrfout):
    pytest.importorskip("matplotlib")
    import accuracy_wrf
    import wrf_tracer

    frames = wrf_tracer.on_common_ground(wrf_tracer.read_frames([wrfout(hours=[0, 3])]))
    puff, figures = accuracy_wrf.carried(frames, 3600, mixing=True)
    assert figures["drift"] < 1e-5 and figures["unaccounted"] < 1e-6 and figures["least"] == 0
    assert 1 + puff.sum(axis=(0, 1)).argmax() == round(42 / 3 + 10 * 10800 / made_up_wrf.SPACING)
    assert 0 < accuracy_wrf.calm_error(frames[0], 900, 900) < 0.015


def test_the_cost_of_a_substep_is_measured(wrfout):
    printed = run_example("transport_cost.py", wrfout(hours=[0, 3]), "--rounds", "1").stdout
    assert len(re.findall(r"takes \d+\.\d+ times as long", printed)) == 2


def test_the_wrf_example_holds_a_moving_nest_still(wrfout):
    pytest.importorskip("matplotlib")
    import wrf_tracer

    first, *later = wrf_tracer.on_common_ground(wrf_tracer.read_frames([wrfout()]))
    assert (first.XLAT.shape, first.U.shape[1:]) == ((42, 36), (42, 37))
    assert all(np.array_equal([f.XLAT, f.XLONG], [first.XLAT, first.XLONG]) for f in later)
    with pytest.raises(ValueError, match="moves too far"):
        wrf_tracer.on_common_ground(wrf_tracer.read_frames([wrfout("fast", cells_per_hour=9)]))


@pytest.mark.parametrize(
    ("options", "words"), [(["--layer", "3"], "from 0 to 2"), (["--hours", "7"], "after 6 hours")]
)
def test_the_wrf_example_names_what_the_file_lacks(wrfout, options, words):
    run = run_example("wrf_tracer.py", wrfout(), *options)
    assert run.returncode == 1 and words in run.stderr
