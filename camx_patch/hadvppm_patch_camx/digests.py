"""Digests of routines, which overlook only what cannot change the work that the library replaces.

That is layout, comments, a few spellings, the branches that a hook leaves to CAMx, names that only
those branches use, and the upper bound of an array's last dimension.
"""

import re
from typing import Iterable, Iterator, List, NamedTuple, Optional, Set

from .branches import live_statements
from .fixed_form import (
    Routine,
    Statement,
    read_statements,
    split_bracket,
    split_outside_brackets,
    unbracketed,
)
from .text import digest

TYPE = re.compile(
    r"(?:real|integer|logical|doubleprecision|character|complex)(?:\*\d+|\*?\([^()]*\))?"
)
WITHOUT_EFFECT = re.compile(r"""use\w+|include['"][^;]*|implicitnone""")
TALLIES = "fluxtop", "fluxbot"  # the library has both of their widths
WIDE_TYPES = "real*8", "real(8)", "real(kind=8)", "doubleprecision"


class Variable(NamedTuple):
    name: str
    type: str
    attributes: List[str]
    extents: List[str]


def declared_variables(code: str) -> Optional[List[Variable]]:
    """Returns None unless this is a type declaration without values."""
    typed = TYPE.match(code)
    if not typed:
        return None
    listed, _, entities = code[typed.end() :].rpartition("::")
    attributes = split_outside_brackets(listed, ",")[1:]
    shapes = [a[len("dimension") :] for a in attributes if a.startswith("dimension(")]
    attributes = sorted(a for a in attributes if not a.startswith("dimension("))
    variables = []
    for entity in split_outside_brackets(entities, ","):
        name, bracket, more = entity.partition("(")
        shape, rest = split_bracket(bracket + more or "".join(shapes))
        if rest or not re.fullmatch(r"[a-z]\w*", name):
            return None
        extents = [unbracketed(e) for e in split_outside_brackets(shape, ",")] if shape else []
        variables.append(Variable(name, typed.group(), attributes, extents))
    return variables


def variable_named(routine: Routine, name: str) -> Optional[Variable]:
    declared = (declared_variables(statement.code) or [] for statement in routine.declarations())
    return next((v for variables in declared for v in variables if v.name == name), None)


def has_wide_tallies(routine: Routine) -> bool:
    tallies = (variable_named(routine, name) for name in TALLIES)
    return any(tally and tally.type in WIDE_TYPES for tally in tallies)


def relevant_declarations(routine: Routine, used: Set[str]) -> Iterator[str]:
    for statement in routine.declarations():
        variables = declared_variables(statement.code)
        if variables is None and not WITHOUT_EFFECT.fullmatch(statement.code):
            yield statement.code
        for name, kind, attributes, extents in variables or []:
            if name in TALLIES and kind in WIDE_TYPES:
                kind = "real"
            last_lower_bound = [extent.rpartition(":")[0] + ":" for extent in extents[-1:]]
            if name in used:
                yield ",".join([name, kind, *attributes, *extents[:-1], *last_lower_bound])


def respelt(code: str) -> str:
    code = re.sub(r"\*\*2\.0*(?!\w)", "**2", code).replace("vdiffimp(", "vdiffk(")
    widened = re.fullmatch(r"(flux[12]=)dble(\(.*\))", code)
    if widened and not split_bracket(widened.group(2))[1]:
        return widened.group(1) + widened.group(2)[1:-1]
    return re.sub(r"^(fluxes\(.*\+)dble\((fluxtmp\([^()]*\))\)$", r"\1\2", code)


def essence(routine: Routine, replaced: List[Statement], fallbacks: Iterable[str]) -> List[str]:
    """Returns the replaced statements that matter, their declarations, and the rest of the file."""
    live = list(live_statements(replaced, fallbacks))
    # A keyword runs into the name after it, as in `do10i=1,n`, so it is taken off.
    words = {word for statement in live for word in re.findall(r"\w+", statement.code)}
    starts = (re.sub(r"^(do\d*|call|return|goto)", "", word) for word in words)
    own = range(routine.statements[0].first, routine.statements[-1].end)
    rest = [statement for statement in read_statements(routine.text) if statement.first not in own]
    return [
        *sorted(relevant_declarations(routine, words.union(starts))),
        *(f"{statement.label}:{respelt(statement.code)}" for statement in live + rest),
    ]


def stage_digest(
    routine: Routine, replaced: List[Statement], solvers: List[Routine], fallbacks: Iterable[str]
) -> str:
    """One digest covers caller and solvers, since each assumes the other's layout of arrays."""
    lines = essence(routine, replaced, fallbacks)
    for solver in solvers:
        lines += [",".join(solver.arguments), *essence(solver, solver.actions(), fallbacks)]
    return digest(";".join(lines))
