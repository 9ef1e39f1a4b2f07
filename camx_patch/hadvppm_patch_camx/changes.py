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


def apply_all(changes: List[Change]) -> None:
    """Writes everything aside first, so that only renames remain to fail or be undone."""
    staging: Dict[Path, Path] = {}
    begun: List[Change] = []
    try:
        for path, old, new in changes:
            if path.parent not in staging:
                staging[path.parent] = Path(tempfile.mkdtemp(prefix=".hadvppm-", dir=path.parent))
            staged = staging[path.parent] / path.name
            if old is not None:
                shutil.copy2(path, f"{staged}.old")
            if new is not None:
                staged.write_bytes(new.encode(ENCODING))
                if old is not None:
                    shutil.copymode(path, staged)
        for change in changes:
            begun.append(change)
            if change.new is None:
                change.path.unlink()
            else:
                os.replace(staging[change.path.parent] / change.path.name, change.path)
    except BaseException:
        for path, old, _ in begun:
            if old is not None:
                os.replace(staging[path.parent] / f"{path.name}.old", path)
            elif path.exists():
                path.unlink()
        raise
    finally:
        for folder in staging.values():
            shutil.rmtree(folder)
