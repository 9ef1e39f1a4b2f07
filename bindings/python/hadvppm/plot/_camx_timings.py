"""The CSV that a patched CAMx writes to HADVPPM_TIMINGS."""

import csv
import math
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ._panels import Bar, Row, draw_times, grouped, legend_beside, logarithmic, new_figure

PARTS = ("upload_s", "kernels_s", "download_s")
NUMBERS = ("step", "grid", "rank", "species", *PARTS, "wall_s")
CAMX = "camx"  # as the column backend names CAMx's own code


def _number(row: Row, column: str, line: int) -> float:
    try:
        if 0 <= (number := float(row[column])) < math.inf:
            return number
    except ValueError:
        pass
    raise ValueError(
        f"line {line} has {row[column]!r} for {column}; it needs a number, such as 0.5"
    )


def read(text: str) -> list[Row]:
    """A checked step gives a second row, with CAMx's own time."""
    lines = csv.reader(text.splitlines())
    heading: list[str] = []
    rows = []
    for given in lines:
        cells = [cell.strip() for cell in given]
        if not any(cells):
            continue
        names = [cell.lower() for cell in cells]
        if {*NUMBERS, "backend"} <= set(names):  # again, where files were joined
            heading = names
            continue
        if not heading:
            raise ValueError(
                f"line {lines.line_num} is neither JSON nor the heading of a timing file, which "
                f"has backend, {', '.join(NUMBERS)}, between commas"
            )
        if len(cells) != len(heading):
            raise ValueError(f"line {lines.line_num} has {len(cells)} columns, not {len(heading)}")
        # Version 0.1 timed one stage, and had no column for it.
        row: Row = {"stage": "xyadvec"} | dict(zip(heading, cells, strict=True))
        row |= {column: _number(row, column, lines.line_num) for column in NUMBERS}
        # The glue of release 0.1 did not time staging.
        row["staging_s"] = _number(row, "staging_s", lines.line_num) if "staging_s" in row else None
        rows.append(row)
        if row.get("camx_s"):
            own = {"backend": CAMX, "wall_s": _number(row, "camx_s", lines.line_num)}
            rows.append(row | dict.fromkeys(PARTS, 0) | own)
    if not rows:
        raise ValueError("it holds no timed step")
    return rows


def _draw_steps(axis: Axes, calls: dict[str, list[Row]]) -> None:
    for n, (name, rows) in enumerate(calls.items()):
        for by_camx, own in grouped(rows, lambda row: row["backend"].startswith(CAMX)).items():
            axis.plot(
                [row["step"] for row in own],
                [1e3 * row["wall_s"] for row in own],
                f"C{n % 10}{'x' if by_camx else '.'}",
                label=f"{name}, {CAMX}" if by_camx else name,
            )
    logarithmic(axis.yaxis)
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.set(title="Each call", xlabel="step", ylabel="ms")
    legend_beside(axis)


def _mean(name: str, rows: list[Row]) -> Bar:
    parts = tuple(fmean(row[part] for row in rows) for part in PARTS)
    moved = parts[0] or parts[2]
    if all(row["staging_s"] is not None for row in rows):
        parts += (fmean(row["staging_s"] for row in rows),)
    seconds = fmean(row["wall_s"] for row in rows)
    return Bar(name, seconds, note=f" ({len(rows)} calls)", parts=parts if moved else ())


def picture(text: str) -> Figure:
    rows = read(text)
    nested = len({row["grid"] for row in rows}) > 1
    # Tracers take a call of their own, which must not be averaged with the species'.
    counts = grouped(rows, lambda row: row["stage"])
    twice = any(len({row["species"] for row in own}) > 1 for own in counts.values())

    def kind_of_call(row: Row) -> str:
        grid, fields = f", grid {row['grid']:g}", f", {row['species']:g} fields"
        return f"{row['stage']}{grid * nested}{fields * twice}"

    calls = grouped(rows, kind_of_call)
    bars = [
        _mean(f"{name}, {backend}", timed)
        for name, own in calls.items()
        for backend, timed in sorted(grouped(own, lambda row: row["backend"]).items())
    ]
    ranks = len({row["rank"] for row in rows})
    title = "Stages of CAMx" + f", on {ranks} ranks" * (ranks > 1)
    figure, (steps, means) = new_figure(title, 2, height=max(3.6, 1 + 0.25 * len(bars)))
    _draw_steps(steps, calls)
    draw_times(means, "Means", bars, each="call")
    return figure
