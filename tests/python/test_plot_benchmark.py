"""Pictures of what the benchmark really writes, on the back end that HADVPPM_BACKEND names."""

import json
import os
import subprocess

import pytest

pytest.importorskip("matplotlib")
from hadvppm.plot import _benchmark

BACKEND = os.environ["HADVPPM_BACKEND"]


def drawn(*arguments):
    command = [os.environ["BENCH"], "--json", "--size=8x9x2x2", f"--backend={BACKEND}", *arguments]
    text = subprocess.check_output(command, text=True)
    figure = _benchmark.picture(text)
    figure.draw_without_rendering()
    return json.loads(text), figure.axes


def test_each_stage_has_a_bar_for_each_back_end():
    report, axes = drawn()
    for stage, axis in zip(["results", "vertical_advection", "diffusion"], axes, strict=True):
        times = [1e3 * row["seconds_per_step"] for row in report[stage]]
        assert [bar.get_width() for bar in axis.patches] == pytest.approx(times)


def test_each_field_has_its_rates_by_size():
    report, axes = drawn("--sizes")
    for field, axis in zip(["standard", "mostly zero"], axes, strict=True):
        rates = [row["cell_sweeps_per_second"] for row in report["sizes"] if row["field"] == field]
        points = [1e9 * y for curve in axis.containers for y in curve.lines[0].get_ydata()]
        assert points == pytest.approx(rates)
    labels = axes[0].get_legend_handles_labels()[1]
    assert ("cuda:0, without transfers" in labels) == (BACKEND == "cuda")


@pytest.mark.skipif(BACKEND != "cuda", reason="only a GPU has transfers")
def test_transfers_are_drawn_with_their_parts():
    report, (link, steps, pieces, _) = drawn("--transfers")
    assert len(link.lines) == 6
    assert [label.get_text() for label in pieces.get_yticklabels()] == [
        row["piece"] for row in report["pieces"]
    ]
    drawn_parts = dict(zip(*reversed(steps.get_legend_handles_labels()), strict=True))
    for part, label in ("upload", "upload"), ("staging", "staging, part of both"):
        expected = [1e3 * row[part + "_seconds"] for row in report["steps"][1:]]
        assert [bar.get_width() for bar in drawn_parts[label]] == pytest.approx(expected)


def test_the_largest_run_has_a_bar_for_each_of_an_even_sample_of_its_ranks():
    rows = [
        {"ranks": ranks, "rank": rank, "backend": "hip:0", "computation_seconds": rank / 1e3}
        for ranks in (16, 32)
        for rank in range(ranks)
    ]
    (axis,) = _benchmark.picture(json.dumps({"version": "0.2.0", "strong_ranks": rows})).axes
    assert [bar.get_width() for bar in axis.patches] == pytest.approx(range(0, 32, 2))
