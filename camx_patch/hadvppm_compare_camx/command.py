"""The command line, and the report."""

import argparse
import hashlib
import os
import sys
from functools import partial
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, NoReturn, Optional, Tuple

from .formats import BLOCK, compare_files
from .logs import Run, is_log, read_run

PROGRAM = "hadvppm-compare-camx"
AGREE, DIFFER, CANNOT_TELL = 0, 1, 2
EQUAL, EQUAL_CONTENTS, LOG = "equal", "equal but for time stamps", "log, not compared"
SHARED, UNREAD = "one file in both folders", "NOT COMPARED"
DIFFERENT, ONLY_STOCK, ONLY_PATCHED = "DIFFERS", "ONLY IN STOCK", "ONLY IN PATCHED"
UNSET_MEMORY = (
    "If every check passed with the same bits, run stock twice, once with MALLOC_PERTURB_=65, and "
    "compare those. CAMx reads some memory that it never set, as the manual's CAMx reference lists."
)


class Finding(NamedTuple):
    name: str
    verdict: str
    hashes: Tuple[str, ...]  # stock's, and the patched run's
    details: List[str]


def list_files(folder: Path) -> Dict[str, Path]:
    def fail(error: OSError) -> NoReturn:
        raise error

    walk = os.walk(folder, onerror=fail, followlinks=True)
    paths = sorted(Path(parent, name) for parent, _, names in walk for name in names)
    for path in paths:
        if not path.is_file():
            raise OSError(f"{path} is a broken link, or not a plain file")
    return {str(path.relative_to(folder)): path for path in paths}


def hash_of(path: Optional[Path]) -> str:
    if path is None:
        return "none"
    total = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(partial(file.read, BLOCK), b""):
            total.update(block)
    return total.hexdigest()


def examine(name: str, stock: Optional[Path], patched: Optional[Path]) -> Finding:
    hashes = hash_of(stock), hash_of(patched)
    if all(is_log(path) for path in (stock, patched) if path):
        return Finding(name, LOG, hashes, [])
    if stock is None or patched is None:
        return Finding(name, ONLY_STOCK if stock else ONLY_PATCHED, hashes, [])
    if hashes[0] == hashes[1]:
        return Finding(name, SHARED if stock.samefile(patched) else EQUAL, hashes, [])
    try:
        details = compare_files(stock, patched)
    except ImportError:
        return Finding(name, UNREAD, hashes, ["NetCDF files need `python3 -m pip install netCDF4`"])
    except (OSError, RuntimeError) as error:  # netCDF4 raises both for a damaged file
        return Finding(name, UNREAD, hashes, [str(error)])
    return Finding(name, DIFFERENT if details else EQUAL_CONTENTS, hashes, details)


def doubts(stock: Run, patched: Run, findings: List[Finding]) -> Iterator[str]:
    """Each of these would leave equal files no proof."""
    if stock.is_patched:
        yield "the stock run's log has hadvppm's lines, so that model is patched"
    if patched.unfinished:
        yield f"{', '.join(patched.unfinished)} has no summary, so the patched run did not finish"
    elif not patched.accounts:
        yield "no log of the patched run has hadvppm's summary"
    if any(finding.verdict == UNREAD for finding in findings):
        yield "some files could not be compared"
    empty = hashlib.sha256().hexdigest()
    if not any(f.verdict in (EQUAL, EQUAL_CONTENTS) and f.hashes[0] != empty for f in findings):
        yield "the folders hold no output of their own"


def conclude(stock: Run, patched: Run, findings: List[Finding]) -> Tuple[int, str]:
    verdicts = [finding.verdict for finding in findings if finding.verdict not in (LOG, SHARED)]
    unequal = sum(verdict in (DIFFERENT, ONLY_STOCK, ONLY_PATCHED) for verdict in verdicts)
    if unequal:
        return DIFFER, f"The runs DIFFER, in {unequal} of {len(verdicts)} output files."
    reasons = "; ".join(doubts(stock, patched, findings))
    if reasons:
        return CANNOT_TELL, f"Nothing is proved: {reasons}."
    conclusion = f"The runs agree: all {len(verdicts)} output files are equal."
    if not patched.library_worked_alone():
        conclusion += " But CAMx's own code did every call, so this says nothing of the library."
    return AGREE, conclusion


def describe(findings: List[Finding], patched: Run) -> Iterator[str]:
    yield from ["", "Files, with their SHA-256 hashes", ""]
    for name, verdict, hashes, details in findings:
        yield f"{name}: {verdict}"
        if hashes[0] == hashes[1]:
            yield f"    both     {hashes[0]}"
        else:
            yield from [f"    stock    {hashes[0]}", f"    patched  {hashes[1]}"]
        yield from (f"    {line}" for line in details)
    if any(finding.verdict == DIFFERENT for finding in findings):
        yield from ["", UNSET_MEMORY]
    for log, lines in patched.accounts.items():
        yield from ["", f"From the patched run's {log}", "", *(f"    {line}" for line in lines)]


def printable(line: str) -> str:
    """A file's name or a log's text cannot add a line to the report, nor steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


def report(folders: List[Path], version: str) -> Tuple[int, List[str]]:
    stock_files, patched_files = map(list_files, folders)
    stock, patched = read_run(stock_files), read_run(patched_files)
    names = sorted({*stock_files, *patched_files})
    findings = [examine(name, stock_files.get(name), patched_files.get(name)) for name in names]
    status, conclusion = conclude(stock, patched, findings)
    lines = [conclusion, "", f"Compared by {PROGRAM} {version}"]
    for role, folder, run in zip(["stock  ", "patched"], folders, [stock, patched]):
        lines.append(f"    {role}  {folder.resolve()} ({'; '.join(run.versions) or 'no version'})")
    return status, [*map(printable, [*lines, *describe(findings, patched)])]


def main(version: str) -> int:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Compares the output of a stock and a patched CAMx run, and prints a report.",
        epilog="The exit status is 0 if they agree, 1 if they differ, and 2 if it cannot tell.",
    )
    parser.add_argument("stock", metavar="STOCK_DIR", type=Path, help="the stock run's output")
    parser.add_argument("patched", metavar="PATCHED_DIR", type=Path, help="the patched run's")
    parser.add_argument("--output", metavar="FILE", type=Path, help="write the report there")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {version}")
    given = parser.parse_args()
    folders = [given.stock, given.patched]
    if given.output and {f.resolve() for f in folders} & set(given.output.resolve().parents):
        parser.error("the report must lie outside both folders")
    try:
        status, lines = report(folders, version)
        if given.output:
            given.output.write_text("\n".join([*lines, ""]), encoding="utf-8")
        sys.stdout.buffer.write("\n".join([*lines[: 1 if given.output else None], ""]).encode())
        sys.stdout.flush()
    except OSError as error:
        parser.exit(CANNOT_TELL, f"{PROGRAM}: {error}\n")
    return status
