"""Works out every change to a tree, before any is made."""

from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from .changes import Change
from .hooks import patch_line_solver, patch_sweeps
from .makefiles import find_makefiles, patch_makefile, source_of
from .text import Refusal, read_text, split_lines, with_blocks, without_blocks

GLUE = [
    "hadvppm_camx_records.f90",
    "hadvppm_camx_check.f90",
    "hadvppm_camx_grids.f90",
    "hadvppm_camx.f90",
]


class Installation(NamedTuple):
    module_source: str
    glue_dir: str
    library_dir: str
    static_libraries: str

    def sources(self) -> List[Path]:
        return [Path(self.module_source), *(Path(self.glue_dir, name) for name in GLUE)]


class Tree(NamedTuple):
    makefiles: List[Path]
    solver: Path
    sweeps: Path
    added: List[Path]  # in the order of Installation.sources


def unpatched(path: Path) -> str:
    return without_blocks(read_text(path), path)


def survey(root: Path, installed: Installation) -> Tree:
    if not root.is_dir():
        raise Refusal(f"{root} is not a folder")
    makefiles = sorted(find_makefiles(root))
    if not makefiles:
        raise Refusal(f"no makefile in {root} lists hadvppm.o; name the top of a CAMx source tree")
    sources = []
    for routine in "hadvppm", "xyadvec":
        named = [source_of(unpatched(path), routine, path, root) for path in makefiles]
        if len({path.parent.resolve() for path in named}) > 1:
            places = ", ".join(sorted({str(path) for path in named}))
            raise Refusal(f"the makefiles compile different copies of {routine}: {places}")
        sources.append(named[0])
    added = [(sources[0].parent / path.name).resolve() for path in installed.sources()]
    return Tree(makefiles, sources[0].resolve(), sources[1].resolve(), added)


def changes_to(wanted: Dict[Path, Optional[str]]) -> List[Change]:
    changes = [
        Change(path, read_text(path) if path.exists() else None, new)
        for path, new in wanted.items()
    ]
    return [change for change in changes if change.old != change.new]


def check_added_files(tree: Tree) -> None:
    for path in tree.added:
        if path.exists() and unpatched(path).strip():
            raise Refusal(f"{path} holds text that this program did not write; move it away")


def plan_patch(root: Path, installed: Installation, accepted: Optional[str]) -> List[Change]:
    tree = survey(root, installed)
    check_added_files(tree)
    wanted: Dict[Path, Optional[str]] = {
        tree.solver: patch_line_solver(unpatched(tree.solver), tree.solver, accepted),
        tree.sweeps: patch_sweeps(unpatched(tree.sweeps), tree.sweeps),
    }
    names = [path.name for path in installed.sources()]
    for path in tree.makefiles:
        wanted[path] = patch_makefile(
            unpatched(path), path, names, installed.library_dir, installed.static_libraries
        )
    for path, source in zip(tree.added, installed.sources()):
        lines = [line.rstrip("\r\n") for line in split_lines(read_text(source))]
        wanted[path] = with_blocks("", "!", {0: lines})
    return changes_to(wanted)


def plan_revert(root: Path, installed: Installation) -> List[Change]:
    tree = survey(root, installed)
    check_added_files(tree)
    wanted: Dict[Path, Optional[str]] = dict.fromkeys(tree.added)
    wanted.update({path: unpatched(path) for path in [tree.solver, tree.sweeps, *tree.makefiles]})
    return changes_to(wanted)
