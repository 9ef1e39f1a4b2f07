"""Works out every change to a tree, before any is made."""

import os
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from .changes import Change
from .hooks import GLUE, patch_routines
from .listings import all_listings
from .makefiles import Makefiles, loose_text
from .rules import check_rules, compile_lines, link_lines, with_rules
from .sources import Sources
from .text import Refusal, is_marked, read_text, split_lines, unpatched, with_blocks

Texts = Dict[Path, Optional[str]]  # what each file should hold; None for no file


class Installation(NamedTuple):
    version: str
    module_source: Path
    glue_dir: Path
    library_dir: Path
    static_libraries: str


def changes_to(wanted: Texts) -> List[Change]:
    changes = [
        Change(path, read_text(path) if path.exists() else None, new)
        for path, new in wanted.items()
    ]
    return [change for change in changes if change.old != change.new]


def reverted(tree: Path, makefiles: Makefiles) -> Texts:
    """Goes by the marks alone, so it undoes the work of any version."""
    wanted: Texts = {path: unpatched(path) for path in makefiles.marked}
    for makefile in makefiles.required + makefiles.optional + makefiles.marked:
        for listing in all_listings(loose_text(makefile), tree):
            paths = [listing.source()]
            if listing.stem.lower() == "hadvppm":
                paths += sorted(listing.folder.resolve().glob("hadvppm_*.f90"))
            trusted = makefile in makefiles.required + makefiles.marked
            for path in filter(None, paths):
                ours = (trusted or tree in path.parents) and os.access(path, os.R_OK)
                if ours and path not in wanted and is_marked(path):
                    text = unpatched(path)
                    wanted[path] = text if text.strip() else None
    return wanted


def copied_in(source: Path, folder: Path) -> Texts:
    path = (folder / source.name).resolve()
    if path.exists() and unpatched(path).strip():
        raise Refusal(f"{path} holds text that this program did not write; move it away")
    lines = [line.rstrip("\r\n") for line in split_lines(read_text(source))]
    return {path: with_blocks("", "!", {0: lines})}


def patched(sources: Sources, installed: Installation) -> Texts:
    """Everything that one makefile needs, with the sources that were read and left as they are."""
    makefile, text = sources.makefile, unpatched(sources.makefile)
    check_rules(text, makefile)
    for name in "hadvppm", "xyadvec":
        sources.require(name)
    hooked, solver = patch_routines(sources), sources.objects["hadvppm"]
    glue = [installed.module_source, *(installed.glue_dir / name for name in GLUE)]
    wanted: Texts = {path: hooked.get(path) or unpatched(path) for path in sources.found}
    for source in glue:
        wanted.update(copied_in(source, solver.folder))
    rules = compile_lines(solver, glue, [sources.found[path] for path in hooked])
    rules += link_lines(text, str(installed.library_dir), installed.static_libraries)
    return {**wanted, makefile: with_rules(text, makefile, rules)}


def check_agreement(more: Texts, wanted: Texts, tree: Optional[Path]) -> None:
    for path, text in more.items():
        if wanted.get(path, text) != text:
            raise Refusal(
                f"two makefiles need different changes to {path}; "
                "make them compile the same transport routines"
            )
        if tree and path not in wanted and tree not in path.parents:
            raise Refusal(f"{path} is outside the tree; to patch it too, use --makefile")


def plan_patch(
    tree: Path, makefiles: Makefiles, installed: Installation, accepted: List[str], notes: List[str]
) -> List[Change]:
    wanted: Texts = {}
    refusals = []
    for makefile in makefiles.required + makefiles.optional:
        required = makefile in makefiles.required
        try:
            sources = Sources(makefile, tree, accepted)
            more = patched(sources, installed)
            check_agreement(more, wanted, None if required else tree)
        except Refusal as refusal:
            if required:
                raise
            refusals.append(refusal)
            notes.append(f"{makefile.name} is not patched, so it cannot build the model: {refusal}")
            continue
        wanted.update(more)
        notes.extend(sources.notes)
    if not wanted:
        raise refusals[0] if refusals else Refusal("name the makefile to patch with --makefile")
    if makefiles.leftovers:
        names = ", ".join(path.name for path in makefiles.leftovers)
        notes.append(f"not patched, as backups: {names}. To build with one, add --makefile NAME")
    return changes_to({**reverted(tree, makefiles), **wanted})


def plan_revert(tree: Path, makefiles: Makefiles) -> List[Change]:
    return changes_to(reverted(tree, makefiles))
