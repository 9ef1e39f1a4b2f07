"""Finds CAMx's makefiles, and the sources that they name, and adds our rules to them."""

import os
import re
import shlex
from pathlib import Path
from typing import Dict, List, NamedTuple, Set

from .text import BYTE_ORDER_MARK, ENCODING, Refusal, split_lines, with_blocks

NAME = re.compile(r".*makefile([._-].*[^~])?|.*\.ma?ke?", re.IGNORECASE)
ASSIGNMENT = re.compile(r"\s*(?:override\s+|export\s+)?(\w+)\s*[:+?]?=\s*(.*?)\s*$")
VARIABLE = re.compile(r"\$[({](\w+)[)}]")
DEEPEST_VARIABLE = 10


class Listing(NamedTuple):
    variable: str  # that lists the object
    prefix: str  # the object's folder, as the makefile writes it


def logical_lines(text: str) -> List[str]:
    joined = re.sub(r"\\\r?\n", " ", text.replace(BYTE_ORDER_MARK, "", 1))
    return [line.partition("#")[0].rstrip() for line in split_lines(joined)]


def assignments(text: str) -> List[List[str]]:
    matches = map(ASSIGNMENT.match, logical_lines(text))
    return [list(match.groups()) for match in matches if match]


def find_listings(text: str, routine: str) -> List[Listing]:
    return [
        Listing(variable, word[: -len(routine + ".o")])
        for variable, value in assignments(text)
        for word in value.split()
        if word.rpartition("/")[2].lower() == routine + ".o"
    ]


def find_makefiles(tree: Path) -> Set[Path]:
    """Each once, however many links lead to it."""
    named = (path for path in tree.iterdir() if NAME.fullmatch(path.name) and path.is_file())
    return {path.resolve() for path in named if lists_solver(path)}


def lists_solver(path: Path) -> bool:
    # UTF-16 and CR line ends are found here, and then refused by name.
    text = path.read_text(encoding=ENCODING).replace("\0", "")
    return bool(find_listings(text, "hadvppm"))


def listing_of(text: str, routine: str, path: Path) -> Listing:
    listings = find_listings(text, routine)
    if not listings:
        raise Refusal(f"{path} does not list {routine}.o")
    return listings[0]


def source_of(text: str, routine: str, path: Path, tree: Path) -> Path:
    values = dict(assignments(text))
    prefix = listing_of(text, routine, path).prefix
    for _ in range(DEEPEST_VARIABLE):
        prefix = VARIABLE.sub(lambda use: values.get(use.group(1), "."), prefix)
    folder = tree / os.fsdecode(prefix.encode(ENCODING))
    for source in sorted(folder.glob("*.[fF]"), reverse=True):
        if source.stem.lower() == routine:
            return source
    raise Refusal(f"{path} lists {routine}.o, but there is no {folder / routine}.f")


def as_make_words(words: List[str]) -> str:
    """Each word reaches the command as it is, through make and then the shell."""
    quoted = " ".join(shlex.quote(os.fsencode(word).decode(ENCODING)) for word in words)
    return re.sub(r"(\\*)#", r"\1\1\\#", quoted.replace("$", "$$"))


def link_words(library_dir: str) -> List[str]:
    if re.search(r"[:\r\n]|\$\{?(ORIGIN|LIB|PLATFORM)", library_dir):
        raise Refusal(
            f"the library's folder, {library_dir!r}, cannot be an rpath, because of a colon, a "
            "line end or a name that the loader expands; install it elsewhere"
        )
    rpath = [f"-Wl,-rpath,{library_dir}"]
    if "," in library_dir:
        rpath = ["-Xlinker", "-rpath", "-Xlinker", library_dir]
    return [f"-L{library_dir}", *rpath, "-lhadvppm"]


def patch_makefile(
    text: str, path: Path, glue: List[str], library_dir: str, static_libraries: str
) -> str:
    """glue names the added sources, in the order in which they must be compiled."""
    lines = logical_lines(text)
    links = [line for line in lines if line.startswith("\t") and re.search(r"\$[({]LIBS\b", line)]
    if not links:
        raise Refusal(f"{path} lists hadvppm.o, but has no link command that uses $(LIBS)")
    if not any(re.match(r"\.f90\.o\s*:|%\.o\s*:\s*%\.f90", line) for line in lines):
        raise Refusal(f"{path} lists hadvppm.o, but has no rule that compiles .f90 files")
    solver, sweeps = listing_of(text, "hadvppm", path), listing_of(text, "xyadvec", path)
    objects = [f"{solver.prefix}{Path(name).stem}.o" for name in glue]
    # Only a static link gets our OpenMP runtime by name: it could displace the model's own.
    if_static = "$(HADVPPM_STATIC)"
    if not any("LIBS" in line and "-static" in line.split() for line in lines):
        flags = "$(FC) $(FLGS) $(FLGS_OMP) $(LDFLAGS)"
        if_static = f"$(if $(filter -static -Bstatic,{flags}),{if_static})"
    needs: Dict[str, str] = dict(zip(objects[1:], objects))
    needs[f"{solver.prefix}hadvppm.o {sweeps.prefix}xyadvec.o"] = objects[-1]
    block = [f"override {solver.variable} += {name}" for name in objects]
    block.append(f"HADVPPM_STATIC = {static_libraries}")
    block.append(f"override LIBS += {as_make_words(link_words(library_dir))} {if_static}")
    block += [f"{target}: {source}" for target, source in needs.items()]
    return with_blocks(text, "#", {len(split_lines(text)): block})
