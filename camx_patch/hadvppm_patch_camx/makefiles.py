"""Tells the makefiles that build CAMx from the backups and leftovers beside them."""

import re
from pathlib import Path
from typing import List, NamedTuple

from .rules import addressee, printable_name
from .text import ENCODING, Refusal, is_marked, read_text, squeeze, without_blocks

READ_BY_MAKE = ["GNUmakefile", "makefile", "Makefile"]
NAME = re.compile(r".*makefile([._-].*)?|.*\.ma?ke?", re.IGNORECASE)
SHIPPED_NAME = re.compile(r"makefile\.(openmpi|(pg_)?\d\dbit)", re.IGNORECASE)
BACKUP_WORD = (
    "bak|bk|bck|bkp|bkup|back|backup|old|older|ori|org|orig|original|sav|save|saved|prev|previous"
    "|copy|before|pre|dist|stock|pristine|unpatched|broken|sample|template|tmp|temp"
)
TOOLS_WORD = "rej|patch|diff|tar|zip|txt|log|swp|dpkg|rpmnew|rpmsave"
DATE_OR_NUMBER = r"[rv]?\d|\d*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\d"
LEFTOVER_WORD = re.compile(rf"({BACKUP_WORD}|{TOOLS_WORD}|{DATE_OR_NUMBER})\d*")
LARGEST_MAKEFILE = 4_000_000  # bytes; CAMx's have under 40,000


class Makefiles(NamedTuple):
    """Each stands once, however many links lead to it."""

    required: List[Path]  # the one that make reads, and those that the user names
    optional: List[Path]  # alternatives, such as Makefile.openMPI
    leftovers: List[Path]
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


def is_leftover_name(name: str) -> bool:
    if not NAME.fullmatch(name) or re.search(r"^\.|[~#]", name):
        return True
    words = re.split(r"[\W_]+", name.lower().replace("makefile", " "))
    return any(map(LEFTOVER_WORD.fullmatch, words))


def is_copy(path: Path, originals: List[Path]) -> bool:
    def own_text(of: Path) -> str:
        return squeeze(without_blocks(read_text(of), of))

    try:
        return not SHIPPED_NAME.fullmatch(path.name) and own_text(path) in map(own_text, originals)
    except Refusal:
        return False


def was_patched(path: Path, text: str) -> bool:
    """Not a copy of a patched makefile, nor an archive or a diff that holds one."""
    is_plain = b"\0" not in path.read_bytes() and "\n# hadvppm-patch-camx: " in text
    if addressee(text) is None:
        return is_plain and bool(NAME.fullmatch(path.name))
    return is_plain and addressee(text) == printable_name(path)


def find_makefiles(tree: Path, named: List[str]) -> Makefiles:
    if not tree.is_dir():
        raise Refusal(f"{tree} is not a folder; name the top of a CAMx source tree")
    texts = {path: loose_text(path) for path in sorted(tree.iterdir())}
    listing = [path for path, text in texts.items() if lists_solver(text)]
    usual = [tree / name for name in READ_BY_MAKE if tree / name in listing][:1]
    for name in named:
        if not lists_solver(loose_text(tree / name)):
            raise Refusal(f"{tree / name} does not list hadvppm.o; name one of CAMx's makefiles")
    required = usual + [tree / name for name in named]
    found = Makefiles(list(dict.fromkeys(path.resolve() for path in required)), [], [], [])
    for path in listing:
        real = path.resolve()
        if real in found.required + found.optional or (real.parent == tree and real != path):
            continue
        ours = real == path and was_patched(path, texts[path])
        if ours:
            found.marked.append(real)
        asked_for = ours and addressee(texts[path]) is not None
        if asked_for or not (is_leftover_name(path.name) or is_copy(path, usual)):
            found.optional.append(real)
        elif "makefile" in path.name.lower() or NAME.fullmatch(path.name):
            found.leftovers.append(path)
    if not found.required + found.optional + found.marked:
        raise Refusal(
            f"no makefile in {tree} lists hadvppm.o; name the top of a CAMx source tree, and add "
            "--makefile NAME if its makefile has an unusual name"
        )
    found.marked.extend(filter(is_marked, found.required + found.optional))
    return found
