"""Recognises ebisolv by its loop of iterations, and puts the look-up before that loop."""

import re
from typing import List, NamedTuple

from .chemistry_expressions import NUMBER
from .digests import variable_named
from .fixed_form import Routine, Statement
from .hook_writing import require_names, with_hooks
from .known_code import require_known
from .sources import Sources
from .text import Refusal, digest

# Any update goes with any test, since a release between 6.00 and 6.50 may mix them.
UPDATES = [
    "58367cf90b7a3ff0",  # the groups first, up to 6.00
    "8540812d96072abd",  # Euler first
    "3aef36b789b9e3a5",  # Euler first, and a fifth group, from 6.50
]
TESTS = [
    "7b8598994ae7f84b",  # up to 6.00
    "4078e00ed4c7eab7",  # 6.50 and 7.10
    "599cdc62a2832296",  # from 7.20
]
SURROUNDINGS = "adfd5da04c4aae62"
# Outside the loop, these set what it assumes or read what it leaves behind.
NEAR_THE_LOOP = re.compile(
    r"\b(yh|rrxn|gain|loss|[ar]err|abserr|relerr|iter)\b|^(ny|dtmx|dtuse)=|\(ny\+1\)|\(ldoirr\)"
)
LIMITS = ["rtol", "atol", "ymin", "ymax"]
REALS = "rtol atol ymin ymax y0 y1 yh gain loss rrxn rerr dtuse h2o atm o2 ch4 h2"
ROUTINES = ["ebirxn", "ebirate", "hr_hox", "hr_nox", "hr_nxy", "hr_pan", "hr_xo"]


class Solver(NamedTuple):
    hooked: str
    routines: int  # how many of its first arguments are a mechanism's routines
    groups_first: bool
    settings: str  # the test, the most iterations and the limits, as arguments in Fortran


def place_of(routine: Routine, label: str, form: str, what: str) -> int:
    """The index of the only such statement."""
    places = [
        index
        for index, statement in enumerate(routine.statements)
        if statement.label == label and re.fullmatch(form, statement.code)
    ]
    if len(places) != 1:
        raise Refusal(f"{routine.path}: {routine.name} does not have exactly one {what}")
    return places[0]


def constant(routine: Routine, name: str, form: str) -> str:
    place = place_of(routine, "", rf"parameter\({name}={form}\)", f"plain value of {name.upper()}")
    return routine.statements[place].code[:-1].partition("=")[2]


def digest_of(statements: List[Statement]) -> str:
    return digest(";".join(f"{s.label}:{s.code}" for s in statements))


def read_solver(sources: Sources) -> Solver:
    routine = sources.routine("ebisolv")
    require_names(routine, "h2o atm o2 ch4 h2 nirrrxn ldoirr", "istep ichm jchm rk")
    statements = routine.statements
    first = place_of(routine, "", "doiter=1,mxiter", "loop over ITER")
    end = place_of(routine, "200", "continue", "label 200")
    euler = place_of(routine, "100", "continue", "label 100")
    groups = [n for n in range(first, end) if statements[n].code.startswith("callhr_")]
    count = len(groups) + 2
    loops = [n for n in range(first, euler) if statements[n].code == "dol=1,ny"]
    if not (groups and loops and euler < end) or routine.arguments[:count] != ROUTINES[:count]:
        raise Refusal(f"{routine.path}: ebisolv's loop is not that of Hertel's groups and Euler's")

    test_begins = max(euler, groups[-1]) + 1
    update = digest_of(statements[loops[0] : test_begins])
    test = digest_of(statements[first : loops[0]] + statements[test_begins:end])
    # What follows the first return is the report of a failure, for which CAMx has iterated.
    leaves = next((n for n in range(end, len(statements)) if statements[n].code == "return"), -1)
    outside = statements[1 + len(routine.declarations()) : first] + statements[end:leaves]
    types = [getattr(variable_named(routine, name), "type", "") for name in REALS.split()]
    near = digest(digest_of([s for s in outside if NEAR_THE_LOOP.search(s.code)]) + ",".join(types))
    known = [digest(u + t + SURROUNDINGS) for u in UPDATES for t in TESTS]
    require_known(sources, "chemistry", digest(update + test + near), known, [routine])

    counts_failures = "noconv" in routine.names()
    limits = ", ".join(constant(routine, name, NUMBER) for name in LIMITS)
    most_iterations = constant(routine, "mxiter", r"\d{1,9}")
    look_up = [
        "if (hadvppm_camx_look_up(ichm, jchm, istep, dtuse, H2O, atm, O2, CH4, H2, rk, y0, y1, yh, "
        "ldoirr .and. nirrrxn > 0)) then",
        "  noconv = 0" if counts_failures else "  lcnvrg = .true.",
        "  goto 200",
        "end if",
    ]
    compare = "if (hadvppm_camx_compares) call hadvppm_camx_compare_step(ichm, jchm, istep, y1, yh)"
    hooks = [(statements[first].first, look_up), (statements[end].end, [compare])]
    settings = f"{int(counts_failures)}, {most_iterations}, (/ {limits} /)"
    return Solver(with_hooks(routine, "chemistry", hooks), count, groups[0] < euler, settings)
