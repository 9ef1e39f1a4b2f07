"""Reads which objects a makefile lists, and where their sources are, without running it."""

import os
import re
from pathlib import Path
from typing import Dict, List, Match, NamedTuple, Optional

from .text import BYTE_ORDER_MARK, ENCODING, split_lines

ASSIGNMENT = re.compile(r"\s*(?:override\s+|export\s+)?(\w+)\s*:*[+?]?=\s*(.*?)\s*$")
WORD = re.compile(r"(?:\$\([^()]*\)|[^\s:])+")
INNERMOST_CALL = re.compile(r"\$[({]([^$(){}]*)[)}]")
DEEPEST_CALL = 20


class Listing(NamedTuple):
    variable: str  # that lists the object; empty in a rule
    prefix: str  # the object's folder, as the makefile writes it
    stem: str
    folder: Path

    def source(self) -> Optional[Path]:
        names = (self.folder / (self.stem + suffix) for suffix in (".f", ".F"))
        return next((path.resolve() for path in names if os.path.isfile(path)), None)


def logical_lines(text: str) -> List[str]:
    joined = re.sub(r"\\\r?\n", " ", text.replace(BYTE_ORDER_MARK, "", 1))
    return [line.partition("#")[0].rstrip() for line in split_lines(joined)]


def expand(text: str, values: Dict[str, str]) -> str:
    """What only make can work out, such as $(shell pwd), is taken to be the tree itself."""

    def value(call: Match[str]) -> str:
        name, _, argument = call.group(1).partition(" ")
        return argument if name in ("abspath", "realpath", "strip") else values.get(name, "./")

    for _ in range(DEEPEST_CALL):
        text = INNERMOST_CALL.sub(value, text)[:4096]  # a variable may hold itself
    return text


def all_listings(text: str, tree: Path) -> List[Listing]:
    lines = [(line, ASSIGNMENT.match(line)) for line in logical_lines(text)]
    values = {**os.environ, "PWD": "."}
    values.update((found.group(1), found.group(2)) for _, found in lines if found)
    listings = []
    for line, assignment in lines:
        variable, words = assignment.groups() if assignment else ("", line)
        for word in WORD.findall(words):
            named = re.fullmatch(r"(.*/)?([\w.+-]+)\.o", word)
            if named:
                prefix, stem = named.groups("")
                folder = os.fsdecode(expand(prefix, values).encode(ENCODING, "replace"))
                listings.append(Listing(variable, prefix, stem, tree / folder))
    return listings


def compiled_objects(text: str, tree: Path) -> Dict[str, Listing]:
    """By name, in lower case. The first listing of a name counts."""
    listings = reversed(all_listings(text, tree))
    return {listing.stem.lower(): listing for listing in listings if listing.variable}
