"""Works out every change to a tree, before any is made."""

import os
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from .changes import Change
from .listings import all_listings
from .makefiles import Makefiles, loose_text
from .rules import accepted_in, check_lines, check_rules, compile_lines, link_lines, with_rules
from .sources import Sources
from .stages import patch_stages
from .text import Refusal, is_marked, read_text, unpatched, with_blocks

Texts = Dict[Path, Optional[str]]  # what each file should hold; None for no file


class Installation(NamedTuple):
    version: str
    patcher: Path
    bindings: Path  # the source of the module hadvppm_raw
    glue_dir: Path
    library_dir: Path
    static_libraries: str


class Plan(NamedTuple):
    changes: List[Change]
    notes: List[str]  # on what the patch lacks
    advice: List[str]  # on faults of CAMx's own


def changes_to(wanted: Texts) -> List[Change]:
    changes = [
        Change(path, read_text(path) if path.exists() else None, new)
        for path, new in wanted.items()
    ]
    return [change for change in changes if change.old != change.new]


def changes_within(tree: Path, makefiles: Makefiles, wanted: Texts) -> List[Change]:
    """Refuses to change a file outside the tree, since another tree may build from it.

    The exception is a folder that a makefile names outright, if the user has named that makefile
    or had it patched before. A link out of the tree is never followed.
    """
    named_folders = {
        listing.folder.resolve()
        for makefile in makefiles.named + makefiles.marked
        for listing in all_listings(loose_text(makefile), tree)
        if tree not in Path(os.path.normpath(listing.folder / listing.stem)).parents
    }
    changes = changes_to(wanted)
    paths = [change.path for change in changes]
    outside = [str(p) for p in paths if tree not in p.parents and p.parent not in named_folders]
    if outside:
        raise Refusal(
            f"these lie outside {tree}, and a change could break another tree: "
            f"{', '.join(outside)}. Where a symbolic link leads there, put a copy in the link's "
            "place. Where the makefile names that folder, confirm it with --makefile NAME"
        )
    return changes


def reverted(tree: Path, makefiles: Makefiles) -> Texts:
    """Goes by the marks alone, so it undoes the work of any version."""
    wanted: Texts = {path: unpatched(path) for path in makefiles.marked}
    for makefile in makefiles.required + makefiles.optional + makefiles.marked:
        for listing in all_listings(loose_text(makefile), tree):
            paths = [listing.source()]
            if listing.stem.lower() == "hadvppm":
                added = sorted(listing.folder.glob("hadvppm_*.f*"))
                paths += [path.resolve() for path in added if path.suffix in (".f", ".f90")]
            trusted = makefile in makefiles.required + makefiles.marked
            for path in filter(None, paths):
                ours = (trusted or tree in path.parents) and os.access(path, os.R_OK)
                if ours and path not in wanted and is_marked(path):
                    text = unpatched(path)
                    wanted[path] = text if text.strip() else None
    return wanted


def added_file(path: Path, lines: List[str]) -> Texts:
    if path.exists() and unpatched(path).strip():
        raise Refusal(f"{path} holds text that this program did not write; move it away")
    return {path.resolve(): with_blocks("", "!", {0: lines})}


def patched(sources: Sources, name_in_tree: str, installed: Installation) -> Texts:
    """Everything that one makefile needs, with the sources that were read and left as they are."""
    makefile, text = sources.makefile, unpatched(sources.makefile)
    check_rules(text, makefile)
    for name in "hadvppm", "xyadvec":
        sources.require(name)
    patch, solver = patch_stages(sources), sources.objects["hadvppm"]
    added = {
        "hadvppm_raw.f90": read_text(installed.bindings).splitlines(),
        "hadvppm_camx_table.f90": patch.table,
        **{name: read_text(installed.glue_dir / name).splitlines() for name in patch.glue},
        **sources.generated,
    }
    wanted: Texts = {path: patch.hooked.get(path) or unpatched(path) for path in sources.found}
    for name, lines in added.items():
        wanted.update(added_file(solver.folder / name, lines))
    rules = [
        *compile_lines(solver, list(added), [sources.found[path] for path in patch.hooked]),
        *link_lines(text, str(installed.library_dir), installed.static_libraries),
        *check_lines(installed.patcher, name_in_tree, sources.trusted.values()),
    ]
    return {**wanted, makefile: with_rules(text, makefile, rules)}


def check_agreement(more: Texts, wanted: Texts) -> None:
    for path, text in more.items():
        if wanted.get(path, text) != text:
            raise Refusal(
                f"two makefiles need different changes to {path}; "
                "make them compile the same routines"
            )


def plan_patch(
    tree: Path, makefiles: Makefiles, installed: Installation, accepted: List[str]
) -> Plan:
    wanted: Texts = {}
    notes: List[str] = []
    advice: List[str] = []
    refusals = []
    unused = set(accepted)
    accepted = accepted + [d for path in makefiles.marked for d in accepted_in(loose_text(path))]
    for makefile in makefiles.required + makefiles.optional:
        try:
            sources = Sources(makefile, tree, accepted)
            more = patched(sources, os.path.relpath(makefile, tree), installed)
            check_agreement(more, wanted)
            changes_within(tree, makefiles, more)
        except Refusal as refusal:
            if makefile in makefiles.required:
                raise
            refusals.append(refusal)
            notes.append(f"{makefile.name} is not patched, so it cannot build the model: {refusal}")
            continue
        wanted.update(more)
        notes += sources.notes
        advice += sources.advice
        unused -= set(sources.trusted.values())
    if not wanted:
        raise refusals[0] if refusals else Refusal("name the makefile to patch with --makefile")
    notes += [f"no stage needs the accepted digest {digest}" for digest in sorted(unused)]
    if makefiles.others:
        names = ", ".join(path.name for path in makefiles.others)
        notes.append(f"not patched: {names}. To build with one of them, add --makefile NAME")
    changes = changes_within(tree, makefiles, {**reverted(tree, makefiles), **wanted})
    return Plan(changes, notes, advice)


def plan_revert(tree: Path, makefiles: Makefiles) -> Plan:
    return Plan(changes_within(tree, makefiles, reverted(tree, makefiles)), [], [])


def require_current(tree: Path, name: str, installed: Installation) -> None:
    """Every build asks this, since the hooks would skip an edit that was made after patching.

    The makefile keeps the name that it gives itself, so a tree of links to a patched one builds.
    """
    makefile = (tree / name).resolve()
    sources = Sources(makefile, tree, accepted_in(loose_text(makefile)))
    stale = changes_to(patched(sources, name, installed))
    if stale:
        names = ", ".join(os.path.relpath(change.path, tree) for change in stale)
        problem = (
            f"the sources, or hadvppm, have changed since {tree} was patched, so {names} must be "
            f"patched again. Run `{installed.patcher} {tree}`, and then build"
        )
        raise Refusal("\n  ".join([problem, *sources.notes]))
