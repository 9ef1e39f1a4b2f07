"""Changes to files, shown as a diff, or made all together or not at all."""

import difflib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from .text import ENCODING, split_lines


class Change(NamedTuple):
    path: Path  # not a link
    old: Optional[str]  # None where there is no file
    new: Optional[str]


def as_diff(change: Change, tree: Path) -> bytes:
    name = os.fsencode(os.path.relpath(change.path, tree)).decode(ENCODING)
    lines = difflib.unified_diff(
        split_lines(change.old or ""),
        split_lines(change.new or ""),
        "/dev/null" if change.old is None else "a/" + name,
        "/dev/null" if change.new is None else "b/" + name,
    )
    cut_short = "\n\\ No newline at end of file\n"
    return "".join(s if s.endswith("\n") else s + cut_short for s in lines).encode(ENCODING)


class HalfDone(Exception):
    """Some changes could be neither finished nor undone."""


def stage(change: Change, folder: Path) -> None:
    staged = folder / change.path.name
    if change.old is not None:
        shutil.copy2(change.path, f"{staged}.old")
    if change.new is not None:
        staged.write_bytes(change.new.encode(ENCODING))
        if change.old is not None:
            shutil.copymode(change.path, staged)


def undo(done: List[Change], staging: Dict[Path, Path]) -> None:
    stuck = []
    for path, old, _ in done:
        try:
            if old is None:
                path.unlink()
            else:
                os.replace(staging[path.parent] / f"{path.name}.old", path)
        except OSError:
            stuck.append(str(path))
    if stuck:
        raise HalfDone(", ".join(stuck))


def apply_all(changes: List[Change]) -> None:
    """Writes everything aside first, so that only renames remain to fail or be undone."""
    staging: Dict[Path, Path] = {}
    done: List[Change] = []
    try:
        for change in changes:
            folder = change.path.parent
            if folder not in staging:
                staging[folder] = Path(tempfile.mkdtemp(prefix=".hadvppm-", dir=folder))
            stage(change, staging[folder])
        for change in changes:
            if change.new is None:
                change.path.unlink()
            else:
                os.replace(staging[change.path.parent] / change.path.name, change.path)
            done.append(change)
    except OSError:
        undo(done, staging)
        raise
    finally:
        for folder in staging.values():
            shutil.rmtree(folder, ignore_errors=True)
