"""The source files that one makefile compiles, as the hooks see them."""

from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from .fixed_form import Routine, find_routine
from .listings import Listing, compiled_objects
from .text import Refusal, unpatched


class Source(NamedTuple):
    path: Path
    text: str  # without any lines of ours


class Sources:
    def __init__(self, makefile: Path, tree: Path, accepted: List[str]) -> None:
        self.makefile = makefile
        self.objects = compiled_objects(unpatched(makefile), tree)
        self.accepted = accepted  # digests that the user vouches for
        self.trusted: Dict[str, str] = {}  # those of them that a stage has, by stage
        self.notes: List[str] = []  # on what the patch lacks
        self.advice: List[str] = []  # on faults of CAMx's own
        self.generated: Dict[str, List[str]] = {}  # the lines of new source files, by file name
        self.found: Dict[Path, Listing] = {}

    def find(self, name: str) -> Optional[Source]:
        """The file that is compiled into name.o."""
        path = self.objects[name].source() if name in self.objects else None
        if not path:
            return None
        source = Source(path, unpatched(path))
        self.found[path] = self.objects[name]
        return source

    def require(self, name: str) -> Source:
        source = self.find(name)
        if source:
            return source
        if name not in self.objects:
            raise Refusal(
                f"{self.makefile} does not list {name}.o in a variable; list it beside the other "
                "objects, as CAMx's own Makefile does"
            )
        raise Refusal(
            f"{self.makefile} lists {name}.o, but {self.objects[name].folder} has no {name}.f; "
            "restore that file, or write its folder in the makefile as a plain path"
        )

    def routine(self, name: str) -> Routine:
        source = self.require(name)
        return find_routine(source.text, name, source.path)
