"""Checks that includes point one way, and that every header compiles alone.

Its arguments are compiled build folders, which between them must use every header.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PUBLIC = ["libhadvppm/include", "libhadvppm/mpi/include"]
# Each of these folders may use only those before it.
LAYERS = [
    "libhadvppm/include",
    "kernels/common",
    "kernels/lanes",
    "kernels/schemes",
    "kernels/reference",
    "kernels/chemistry",
    "kernels/cpu",
    "kernels/gpu/runtime",
    "kernels/gpu/device",
    "kernels/gpu",
    "libhadvppm",
]
MAY_USE = {folder: LAYERS[:index] for index, folder in enumerate(LAYERS)} | {
    "libhadvppm/mpi/include": PUBLIC,
    "libhadvppm/mpi": [*PUBLIC, "kernels/common"],
    "bench": PUBLIC,
    "examples": PUBLIC,
    "tests": [*PUBLIC, *LAYERS, "bench"],
}
SEARCHED = [*PUBLIC, "kernels", "libhadvppm", "."]


def tracked(*patterns: str) -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True)
    return [ROOT / name for name in names.splitlines()]


def layer_of(path: Path) -> str:
    return max((name for name in MAY_USE if ROOT / name in path.parents), key=len)


def includes_that_point_back() -> Iterator[str]:
    sources = tracked("*.c", "*.h", "*.cpp", "*.cu")
    for source in sources:
        allowed = [layer_of(source), *MAY_USE[layer_of(source)]]
        for quote, name in re.findall(
            r'^\s*#\s*include\s*(["<])(.+?)[">]', source.read_text(), re.M
        ):
            places = [(ROOT / folder / name).resolve() for folder in [source.parent, *SEARCHED]]
            found = [path for path in places if path in sources][:1]
            if not found and quote == '"':  # through an include path of its own
                found = [path for path in sources if path.match(name)]
            if found and not any(layer_of(path) in allowed for path in found):
                yield f"{source} includes {name}, but may use only {', '.join(allowed)}"


def commands_for_headers(build: Path) -> dict[Path, list[str]]:
    """For each header, the compiler and flags of the smallest source that includes it."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {entry["output"]: shlex.split(entry["command"]) for entry in entries}
    record = subprocess.check_output(["ninja", "-t", "deps"], cwd=build, text=True)
    found = {}
    for block in sorted(record.strip().split("\n\n"), key=len, reverse=True):
        heading, *used = block.splitlines()
        command = commands.get(heading.split(":")[0])
        if command and used and used[0].endswith((".c", ".cpp")):
            source, *headers = used
            language = "c" if source.endswith(".c") else "c++"
            alone = [*command[: command.index("-MD")], "-fsyntax-only", "-x", language, "-"]
            for header in headers:
                found[Path(os.path.normpath(build / header.strip()))] = alone
    return found


def headers_that_need_others(builds: list[Path]) -> list[str]:
    commands = {build: commands_for_headers(build) for build in builds}

    def complaint(header: Path) -> str:
        build = next((build for build in builds if header in commands[build]), None)
        if not build:
            return f"{header} is used by none of these builds"
        source = f'#include "{header}"\n'
        done = subprocess.run(
            commands[build][header], input=source, cwd=build, capture_output=True, text=True
        )
        return f"{header} does not compile alone:\n{done.stderr[:900]}" if done.returncode else ""

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(filter(None, pool.map(complaint, tracked("*.h"))))


if __name__ == "__main__":
    folders = [Path(folder).resolve() for folder in sys.argv[1:]]
    sys.exit("\n".join([*includes_that_point_back(), *headers_that_need_others(folders)]) or None)
