"""The JSON of hadvppm-bench and hadvppm-bench-mpi: a panel for each table."""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ._panels import Bar, Row, draw_times, grouped, legend_beside, logarithmic, new_figure, warn_on

TIME_TABLES = {
    "results": "Horizontal advection",
    "vertical_advection": "Vertical advection",
    "diffusion": "Diffusion and deposition",
    "steps": "By where the arrays are",
    "mostly_zero": "The same, for a field that is mostly zero",
}
MOST_RANK_BARS = 16


def _backend_label(row: Row) -> str:
    if row.get("device", "").startswith("CPU, "):
        return f"{row['backend']}{row['device'].removeprefix('CPU')}"
    transfers = {"host": ", with transfers", "device": ", without transfers"}
    return f"{row['backend']}{transfers.get(row.get('arrays', ''), '')}"


def _parts(row: Row) -> tuple[float, ...]:
    parts = (row.get(part + "_seconds") for part in ("upload", "kernel", "download", "staging"))
    return tuple(part for part in parts if part is not None)


def _note(row: Row) -> str:
    for key, words in {"scalar": "", "whole": " as long", "cpu": ""}.items():
        if ratio := row.get("ratio_to_" + key):
            return f" ({ratio:{',.0f' if ratio >= 100 else '.3g'}}x{words})"
    return ""


def _bar(row: Row) -> Bar:
    name = row.get("mode") or row.get("piece") or _backend_label(row)
    return Bar(name, row["seconds_per_step"], row.get("spread") or 0, _note(row), _parts(row))


def _draw_pieces(axis: Axes, rows: list[Row]) -> None:
    """A call for each line can take a thousand times as long as the other rows."""
    draw_times(axis, "By the size of each call", list(map(_bar, rows)))
    logarithmic(axis.xaxis)


def _draw_ranks(axis: Axes, kind: str, rows: list[Row]) -> None:
    """Draws the run with the most ranks, and of a large one only an even sample."""
    ranks = rows[-1]["ranks"]
    bars = [
        Bar(f"{row['rank']}: {row['backend']}", row["computation_seconds"], parts=_parts(row))
        for row in rows[-ranks :: math.ceil(ranks / MOST_RANK_BARS)]
    ]
    draw_times(axis, f"{kind.title()} scaling: computation by rank, of {ranks}", bars)


def _draw_cases(axis: Axes, rows: list[Row]) -> None:
    for name, own in grouped(rows, _backend_label).items():
        times = [1e9 * row["seconds_per_cell_sweep"] for row in own]
        axis.plot(times, [row["case"] for row in own], "o", label=name)
    axis.invert_yaxis()
    logarithmic(axis.xaxis)
    axis.set(xlabel="ns for a cell-sweep")
    legend_beside(axis)


def _draw_sizes(axis: Axes, field: str, rows: list[Row], overtaking: list[Row]) -> None:
    for name, own in grouped(rows, _backend_label).items():
        rates = [1e-9 * row["cell_sweeps_per_second"] for row in own]
        slower = [rate - rate / (1 + row["spread"]) for rate, row in zip(rates, own, strict=True)]
        cells = [row["cells"] for row in own]
        axis.errorbar(cells, rates, [slower, [0] * len(own)], fmt="o-", markersize=4, label=name)
    for row in overtaking:
        if (row["field"], row["arrays"]) == (field, "host") and row["cells"]:
            axis.axvline(row["cells"], color="grey", ls=":", label=f"{row['backend']} overtakes")
    axis.set_xscale("log")
    logarithmic(axis.yaxis)
    sizes = {row["cells"]: " x ".join(row["size"].split("x")[:2]) for row in rows}
    axis.set_xticks(list(sizes), list(sizes.values()))
    axis.set_xticks([], minor=True)
    layers, species = rows[0]["size"].split("x")[2:]
    axis.set(
        title=f"The {field} field",
        xlabel=f"columns x rows, with {layers} layers and {species} species",
        ylabel="G cell-sweeps/s",
    )
    axis.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3)


def _draw_copies(axis: Axes, rows: list[Row]) -> None:
    for n, (memory, own) in enumerate(grouped(rows, lambda row: row["memory"]).items()):
        for way, style in {"up": "-", "down": "--", "both": ":"}.items():
            rates = [1e-9 * row[way + "_bytes_per_second"] for row in own]
            axis.semilogx(
                [row["bytes"] for row in own], rates, f"C{n}{style}", label=f"{memory}, {way}"
            )
    axis.set(title="Bare host-device copies", xlabel="bytes in a copy", ylabel="GB/s")
    axis.legend(fontsize="small")


def _draw_scaling(axis: Axes, kind: str, rows: list[Row]) -> None:
    ranks = [row["ranks"] for row in rows]
    axis.plot(ranks, [row["speedup"] for row in rows], "o-", label="measured")
    axis.plot(ranks, ranks, ":", color="grey", label="ideal")
    axis.set(title=f"{kind.title()} scaling", xlabel="ranks", ylabel="speed-up", xticks=ranks)
    axis.legend(fontsize="small")


def _panels(report: dict[str, Any]) -> list[Callable[[Axes], None]]:
    panels: list[Callable[[Axes], None]] = []
    for key, rows in report.items():
        if not (rows and isinstance(rows, list)):
            continue
        if key == "results" and "case" in rows[0]:
            panels.append(partial(_draw_cases, rows=rows))
        elif key in TIME_TABLES:
            panels.append(partial(draw_times, title=TIME_TABLES[key], bars=list(map(_bar, rows))))
        elif key == "sizes":
            overtaking = report.get("overtaking", [])
            for field, own in grouped(rows, lambda row: row["field"]).items():
                panels.append(partial(_draw_sizes, field=field, rows=own, overtaking=overtaking))
        elif key == "pieces":
            panels.append(partial(_draw_pieces, rows=rows))
        elif key == "link":
            panels.append(partial(_draw_copies, rows=rows))
        elif key in ("strong", "weak"):
            panels.append(partial(_draw_scaling, kind=key, rows=rows))
        elif key in ("strong_ranks", "weak_ranks"):
            panels.append(partial(_draw_ranks, kind=key.removesuffix("_ranks"), rows=rows))
    return panels


def _draw(report: dict[str, Any]) -> Figure:
    panels = _panels(report)
    if not panels:
        raise ValueError("it holds no table of hadvppm-bench's")
    facts = [report[key] for key in ("case", "device") if key in report]
    figure, axes = new_figure("; ".join([f"hadvppm {report['version']}", *facts]), len(panels))
    for panel, axis in zip(panels, axes, strict=True):
        panel(axis)
    if len(grouped(report.get("sizes", []), lambda row: row["field"])) == 2:
        axes[1].sharey(axes[0])
        axes[0].autoscale(axis="y")
    warnings = [report["warning"]] if "warning" in report else []
    tables = [rows for rows in report.values() if isinstance(rows, list)]
    if any(row.get("same_bits") is False for rows in tables for row in rows):
        warnings.append("a back end did not give the reference's bits")
    warn_on(figure, warnings)
    return figure


def picture(text: str) -> Figure:
    try:
        return _draw(json.loads(text))
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not whole JSON ({error}); did the benchmark finish?") from None
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"it is not as hadvppm-bench --json writes it ({error!r})") from None
