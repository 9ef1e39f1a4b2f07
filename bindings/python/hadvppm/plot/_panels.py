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

PART_COLOURS = {"upload": "tab:orange", "kernels": "tab:green", "download": "tab:purple"}


class Bar(NamedTuple):
    name: str
    seconds: float
    spread: float = 0  # of the runs, as a fraction of the time
    note: str = ""
    parts: tuple[float, ...] = ()  # in the order of PART_COLOURS; they overlap in time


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
    parted = {place: bar.parts for place, bar in enumerate(bars) if bar.parts}
    if parted:
        for n, (part, colour) in enumerate(PART_COLOURS.items()):
            places = [place + 0.2 * (n - 1) for place in parted]
            times = [1e3 * parts[n] for parts in parted.values()]
            axis.barh(places, times, 0.16, color=colour, label=part)
        axis.legend(fontsize="small")
    axis.set_yticks(range(len(bars)), [bar.name for bar in bars])
    axis.invert_yaxis()
    axis.margins(x=0.25)
    axis.set(title=title, xlabel=f"ms for a {each}")
