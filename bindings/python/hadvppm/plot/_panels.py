"""The kinds of panel that every picture is made of."""

import math
import textwrap
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

Row = dict[str, Any]
Key = TypeVar("Key", bound=Hashable)

PART_COLOURS = {
    "upload": "tab:orange",
    "kernels": "tab:green",
    "download": "tab:purple",
    "staging, part of both": "tab:red",
}


class Bar(NamedTuple):
    name: str
    seconds: float
    spread: float = 0  # of the runs, as a fraction of the time
    note: str = ""
    # The parts follow PART_COLOURS, and overlap in time. Files of release 0.1 lack the last.
    parts: tuple[float, ...] = ()


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def new_figure(title: str, panels: int, height: float = 3.6) -> tuple[Figure, list[Axes]]:
    across = 2 if panels in (2, 4) else min(panels, 3)
    down = math.ceil(panels / across)
    figure = Figure(figsize=(max(8, 5.5 * across), 0.4 + height * down), layout="constrained")
    figure.suptitle(title, parse_math=False)
    axes = [figure.add_subplot(down, across, n + 1) for n in range(panels)]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def warn_on(figure: Figure, warnings: list[str]) -> None:
    if warnings:
        figure.supxlabel(textwrap.fill("; ".join(warnings), 110), color="firebrick", size="medium")


def legend_beside(axis: Axes) -> None:
    axis.legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def logarithmic(axis: Any) -> None:
    """With plain numbers, and enough of them on a range of a decade or two."""
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log")
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1e3 * low else (1,)))
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter(NullFormatter())
    axis.grid(alpha=0.3)


def draw_times(axis: Axes, title: str, bars: list[Bar], each: str = "step") -> None:
    for place, bar in enumerate(bars):
        ms = 1e3 * bar.seconds
        axis.barh(place, ms, 0.7, color="lightsteelblue")
        if bar.spread:
            axis.plot([ms, ms * (1 + bar.spread)], [place] * 2, color="black", linewidth=1)
        text = f" {ms:.3g}" if ms < 100 else f" {ms:,.0f}"
        axis.text(ms * (1 + bar.spread), place, text + bar.note, va="center", size="small")
    for n, (part, colour) in enumerate(PART_COLOURS.items()):
        timed = {place: bar.parts[n] for place, bar in enumerate(bars) if n < len(bar.parts)}
        if timed:
            places = [place + 0.16 * (n - 1.5) for place in timed]
            axis.barh(places, [1e3 * s for s in timed.values()], 0.13, color=colour, label=part)
            axis.legend(fontsize="small")
    axis.set_yticks(range(len(bars)), [bar.name for bar in bars])
    axis.invert_yaxis()
    axis.margins(x=0.25)
    axis.set(title=title, xlabel=f"ms for a {each}")
