"""Draws the JSON of hadvppm-bench, or the CSV of timings from a patched CAMx."""

import argparse
import csv
from importlib.util import find_spec
from pathlib import Path


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="hadvppm-plot", description=__doc__)
    parser.add_argument("file", type=Path, help="from hadvppm-bench --json, or HADVPPM_TIMINGS")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="a .png, .svg or .pdf; by default the file's name, as .png",
    )
    options = parser.parse_args(arguments)
    if not find_spec("matplotlib"):
        parser.exit(1, f"{parser.prog}: drawing needs matplotlib; pip install matplotlib\n")
    from . import _benchmark, _camx_timings

    try:
        text = options.file.read_text(encoding="utf-8-sig")
        output = options.output or options.file.with_suffix(".png")
        if output.exists() and output.samefile(options.file):
            raise ValueError("the picture would replace it; name another with --output")
        reader = _benchmark if text.lstrip().startswith("{") else _camx_timings
        reader.picture(text).savefig(output, dpi=100, format=output.suffix[1:] or "png")
    except OSError as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    except (ValueError, csv.Error) as error:
        parser.exit(1, f"{parser.prog}: {options.file}: {error}\n")
    print(output)
