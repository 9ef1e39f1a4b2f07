"""Draws the README's chart of what a whole CAMx run gains, from the manual's table."""

import argparse
import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
GAIN = "gain with avx2"


def read_gains(page: Path) -> dict[tuple[str, str], float]:
    """By run and version, from the first table that has those columns and the gain."""
    for table in re.findall(r"(?:^\|.*\n?)+", page.read_text(encoding="utf-8"), re.MULTILINE):
        heading, *rows = (
            [cell.strip(" *").replace("`", "") for cell in line.strip("| ").split("|")]
            for line in table.splitlines()
        )
        if {"run", "version", GAIN} <= set(heading):
            named = [dict(zip(heading, row, strict=True)) for row in rows[1:]]
            return {(row["run"], row["version"]): float(row[GAIN].rstrip("x")) for row in named}
    raise ValueError(f"it has no table with the columns run, version and {GAIN}")


def draw(gains: dict[tuple[str, str], float], path: Path) -> None:
    """The bars keep the table's order, which leads with what people really run."""
    figure, axis = plt.subplots(figsize=(8, 1.1 + 0.27 * len(gains)), layout="constrained")
    for version in sorted({version for _, version in gains}):
        own = {place: gains[key] for place, key in enumerate(gains) if key[1] == version}
        bars = axis.barh(list(own), list(own.values()), 0.72, label=f"CAMx {version}")
        axis.bar_label(bars, fmt="%.1fx", padding=3)
    axis.axvline(1, color="black", linewidth=0.8)
    axis.set_yticks(range(len(gains)), [run for run, _ in gains])
    axis.invert_yaxis()
    axis.set(xlabel="times faster than stock CAMx, for the whole run")
    axis.margins(x=0.08, y=0.02)
    axis.spines[["top", "right"]].set_visible(False)
    axis.legend(loc="center right", frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, nargs="?", default=DOCS / "camx_results.md")
    parser.add_argument("--output", type=Path, default=DOCS / "figures" / "camx_gains.png")
    options = parser.parse_args()
    try:
        draw(read_gains(options.page), options.output)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {options.page}: {error}\n")


if __name__ == "__main__":
    main()
