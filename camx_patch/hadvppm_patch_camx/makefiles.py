"""Finds the makefiles that build CAMx."""

import re
from pathlib import Path
from typing import List, NamedTuple

from .rules import addressee, printable_name
from .text import ENCODING, Refusal, is_marked

READ_BY_MAKE = ["GNUmakefile", "makefile", "Makefile"]
NAME = re.compile(r".*makefile.*|.*\.ma?ke?", re.IGNORECASE)
SHIPPED_NAME = re.compile(r"makefile\.(openmpi|(pg_)?\d\dbit)", re.IGNORECASE)
LARGEST_MAKEFILE = 4_000_000  # bytes; CAMx's have under 40,000


class Makefiles(NamedTuple):
    """Each stands once, however many links lead to it."""

    named: List[Path]  # by the user
    required: List[Path]  # those, and the one that make reads
    optional: List[Path]  # CAMx's alternatives, and those that the user named before
    others: List[Path]
    marked: List[Path]  # those of any kind that we have written to


def loose_text(path: Path) -> str:
    """Empty for what cannot be a makefile. UTF-16 is found here, and later refused by name."""
    try:
        if path.is_file() and path.stat().st_size <= LARGEST_MAKEFILE:
            return path.read_text(encoding=ENCODING).replace("\0", "")
    except PermissionError:
        if path.name in READ_BY_MAKE:
            raise
    return ""


def lists_solver(text: str) -> bool:
    return bool(re.search(r"^[^#\n]*\bhadvppm\.o\b", text, re.IGNORECASE | re.MULTILINE))


def was_patched(path: Path, text: str) -> bool:
    """A copy of a patched makefile does not count, nor an archive or a diff that holds one."""
    is_plain = b"\0" not in path.read_bytes() and "\n# hadvppm-patch-camx: " in text
    if addressee(text) is None:
        return is_plain and bool(NAME.fullmatch(path.name))
    return is_plain and addressee(text) == printable_name(path)


def find_makefiles(tree: Path, names: List[str]) -> Makefiles:
    if not tree.is_dir():
        raise Refusal(f"{tree} is not a folder; name the top of a CAMx source tree")
    texts = {path: loose_text(path) for path in sorted(tree.iterdir())}
    listing = [path for path, text in texts.items() if lists_solver(text)]
    usual = [(tree / name).resolve() for name in READ_BY_MAKE if tree / name in listing][:1]
    for name in names:
        if not lists_solver(loose_text(tree / name)):
            raise Refusal(f"{tree / name} does not list hadvppm.o; name one of CAMx's makefiles")
    named = [(tree / name).resolve() for name in names]
    found = Makefiles(named, list(dict.fromkeys(usual + named)), [], [], [])
    for path in listing:
        real = path.resolve()
        if real in found.required + found.optional or (real.parent == tree and real != path):
            continue
        ours = real == path and was_patched(path, texts[path])
        if ours:
            found.marked.append(real)
        if SHIPPED_NAME.fullmatch(path.name) or (ours and addressee(texts[path])):
            found.optional.append(real)
        elif NAME.fullmatch(path.name):
            found.others.append(path)
    if not found.required + found.optional + found.marked:
        raise Refusal(
            f"no makefile in {tree} lists hadvppm.o; name the top of a CAMx source tree, and add "
            "--makefile NAME if its makefile has an unusual name"
        )
    found.marked.extend(filter(is_marked, found.required + found.optional))
    return found
