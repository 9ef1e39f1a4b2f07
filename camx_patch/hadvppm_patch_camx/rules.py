"""The lines that we add to a makefile."""

import os
import re
import shlex
from pathlib import Path
from typing import Iterable, List, Optional

from .listings import Listing, logical_lines
from .text import ENCODING, Refusal, split_lines, with_blocks

ADDRESS = re.compile(r"^# hadvppm's rules for (.*?)\s*$", re.MULTILINE)
ACCEPTED = re.compile(r"^# hadvppm: the user has accepted (\w+)", re.MULTILINE)


def addressee(text: str) -> Optional[str]:
    """The name of the makefile that our block was written for. Version 0.1 gave none."""
    found = ADDRESS.search(text)
    return found.group(1) if found else None


def accepted_in(text: str) -> List[str]:
    return ACCEPTED.findall(text)


def printable_name(path: Path) -> str:
    return re.sub(r"[^\w.+-]", "?", path.name, flags=re.ASCII)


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


def check_rules(text: str, path: Path) -> None:
    lines = logical_lines(text)
    if not any(line.startswith("\t") and re.search(r"\$[({]LIBS\b", line) for line in lines):
        raise Refusal(
            f"{path} lists hadvppm.o, but has no link command that uses $(LIBS); "
            "put $(LIBS) at the end of the command that links the model, in this file"
        )
    if not any(re.match(r"\.f90\.o\s*:|%\.o\s*:\s*%\.f90", line) for line in lines):
        raise Refusal(
            f"{path} lists hadvppm.o, but has no rule that compiles .f90 files; "
            "copy its rule for .f files as `.f90.o:`, and add .f90 to .SUFFIXES"
        )


def link_lines(text: str, library_dir: str, static_libraries: str) -> List[str]:
    # Only a static link gets our OpenMP runtime by name: it could displace the model's own.
    if_static = "$(HADVPPM_STATIC)"
    if not any("LIBS" in line and "-static" in line.split() for line in logical_lines(text)):
        flags = "$(FC) $(FLGS) $(FLGS_OMP) $(LDFLAGS)"
        if_static = f"$(if $(filter -static -Bstatic,{flags}),{if_static})"
    return [
        f"HADVPPM_STATIC = {static_libraries}",
        f"override LIBS += {as_make_words(link_words(library_dir))} {if_static}",
    ]


def compile_lines(solver: Listing, glue: List[str], hooked: List[Listing]) -> List[str]:
    """glue is in the order in which it must be compiled, and goes beside the solver."""
    objects = [f"{solver.prefix}{Path(name).stem}.o" for name in glue]
    return [
        *(f"override {solver.variable} += {name}" for name in objects),
        *(f"{later}: {earlier}" for earlier, later in zip(objects, objects[1:])),
        *(f"{listing.prefix}{listing.stem}.o: {objects[-1]}" for listing in hooked),
        f"{objects[0]}: | hadvppm-check",
    ]


def check_lines(patcher: Path, makefile: str, accepted: Iterable[str]) -> List[str]:
    """The check runs in every build, because an edited file need not have a newer date."""
    command = ["python3", str(patcher), "--check", f"--makefile={makefile}", "."]
    if re.search(r"[\r\n]", "".join(command)):
        raise Refusal(f"a makefile cannot name {command[1]!r} or {makefile!r}; rename it")
    return [
        *(f"# hadvppm: the user has accepted {digest}" for digest in accepted),
        f"HADVPPM_CHECK = {as_make_words(command)}",
        ".PHONY: hadvppm-check",
        "hadvppm-check: ; @$(HADVPPM_CHECK)",
    ]


def with_rules(text: str, path: Path, rules: List[str]) -> str:
    address = f"# hadvppm's rules for {printable_name(path)}"
    return with_blocks(text, "#", {len(split_lines(text)): [address, *rules]})
