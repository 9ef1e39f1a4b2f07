"""What a run's logs say about the model, and about the library's work."""

import re
from pathlib import Path
from typing import Dict, List, NamedTuple

from .formats import is_text

PREFIX = "hadvppm: "
CAMX_VERSION = re.compile(r"\s*(CAMx v?\d.*?)\s*$")
SUMMARY = re.compile(r"summary(,| of rank)")
LIBRARY_CALLS = re.compile(r"\S.{11}(?:checked|close|fast) +[1-9]")
SUMMARY_END = "The run took"


class Run(NamedTuple):
    versions: List[str]  # of CAMx
    is_patched: bool
    accounts: Dict[str, List[str]]  # by log: the compiler, the warnings and the summary
    unfinished: List[str]  # the logs in which the library worked, but that lack a summary

    def library_worked_alone(self) -> bool:
        return any(LIBRARY_CALLS.match(line) for lines in self.accounts.values() for line in lines)


def is_log(path: Path) -> bool:
    return path.suffix in (".out", ".diag", ".log") and is_text(path)


def read_run(files: Dict[str, Path]) -> Run:
    versions: List[str] = []
    said: Dict[str, List[str]] = {}
    for name, path in files.items():
        if not is_log(path):
            continue
        with path.open(encoding="latin-1") as log:
            for line in log:
                version = CAMX_VERSION.match(line)
                if version and version.group(1) not in versions:
                    versions.append(version.group(1))
                if line.startswith(PREFIX):
                    said.setdefault(name, []).append(line[len(PREFIX) :].rstrip())
    accounts, unfinished = {}, []
    for name, lines in said.items():
        start = next((n for n, line in enumerate(lines) if SUMMARY.match(line)), len(lines))
        if any(line.startswith(SUMMARY_END) for line in lines[start:]):
            kept = [line for line in lines[:start] if re.match("compiler:|flags:|WARNING", line)]
            accounts[name] = kept + lines[start:]
        elif not lines[-1].startswith("summary:"):  # under MPI, rank 0 does no transport
            unfinished.append(name)
    return Run(versions, bool(said), accounts, unfinished)
