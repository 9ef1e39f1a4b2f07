"""Drops the branches that run only in calls which a hook leaves to CAMx."""

import re
from typing import Iterable, Iterator, List, Set

from .fixed_form import Statement, split_bracket, split_outside_brackets, unbracketed
from .text import squeeze

# Each key is a condition of a hook. Its value is false in every call that the library then does.
IMPLIED = {"lipr": "ldoipts", "iadvct.ne.3": "iadvct.eq.2"}
# These can take effect although their branch does not run, or can hide the branch's end.
ALWAYS_KEPT = re.compile(r"#|include|data|entry|.*[;$]")
BRANCH = re.compile(r"(?:\w+:)?(if|elseif)(\(.*\))then\w*|(else(?!where)|endif)\w*")


class Construct:
    """An `if` construct that is being read."""

    def __init__(self, is_dead: bool) -> None:
        self.is_dead = is_dead  # it lies in a dropped branch
        self.is_dropping = is_dead
        self.is_open = False  # one of its conditions has been kept


def conjuncts(condition: str) -> Set[str]:
    """Returns what must all hold for the condition to hold, or nothing if that is not plain."""
    condition = unbracketed(condition)
    others = (split_outside_brackets(condition, f".{op}.") for op in ("or", "eqv", "neqv", "xor"))
    if re.search("['\"]", condition) or any(len(pieces) > 1 for pieces in others):
        return set()
    return set(map(unbracketed, split_outside_brackets(condition, ".and.")))


def live_statements(statements: List[Statement], fallbacks: Iterable[str]) -> Iterator[Statement]:
    """fallbacks are the conditions under which the hook leaves the call to CAMx."""
    conditions = [squeeze(condition) for condition in fallbacks]
    conditions += [IMPLIED[condition] for condition in conditions if condition in IMPLIED]
    impossible = [terms for terms in map(conjuncts, conditions) if terms]

    def is_false(condition: str) -> bool:
        return any(terms <= conjuncts(condition) for terms in impossible)

    constructs = [Construct(is_dead=False)]
    for statement in statements:
        code, inner = statement.code, constructs[-1]
        branch = BRANCH.fullmatch(code)
        keyword = branch and (branch.group(1) or branch.group(3))
        if ALWAYS_KEPT.match(code) or (keyword not in (None, "if") and len(constructs) == 1):
            yield statement
            continue
        if keyword == "if":
            inner = Construct(inner.is_dropping)
            constructs.append(inner)
        is_reached = not (inner.is_dead if branch else inner.is_dropping)
        if branch and branch.group(2):
            inner.is_dropping = inner.is_dead or is_false(branch.group(2))
            start = "elseif" if inner.is_open else "if"
            code = "" if inner.is_dropping else f"{start}{branch.group(2)}then"
            inner.is_open |= not inner.is_dropping
        elif branch:
            inner.is_dropping = inner.is_dead
            code = code if inner.is_open else ""
            if keyword == "endif":
                constructs.pop()
        elif code.startswith("if(") and is_false(split_bracket(code[2:])[0]):
            code = ""
        if is_reached and (code or statement.label):
            yield statement._replace(code=code)
