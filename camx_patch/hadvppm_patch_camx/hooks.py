"""The calls that go into CAMx's two routines."""

import re
import textwrap
from itertools import takewhile
from pathlib import Path
from typing import Dict, List, Set

from .fixed_form import Routine, find_routine
from .sources import Sources
from .text import Refusal, digest, with_blocks

GLUE = [
    "hadvppm_camx_records.f90",
    "hadvppm_camx_check.f90",
    "hadvppm_camx_grids.f90",
    "hadvppm_camx.f90",
]
# Of the line solver in CAMx 5.41, 6.00 and 7.20.
KNOWN_SOLVER = "b9e322ed1e8522f4"
DECLARATION = re.compile(
    r"(use|include|implicit|parameter\(|real|integer|logical|double|character|dimension|common"
    r"|save|data|external|intrinsic|#)([^=]*$|.*::|.*\)$)"
)
NEEDED_ARGUMENTS = (
    "m1 m2 m3 j0 ia iz ja jz ibcon igrd nspc nadv deltat dx dy windu windv depth mapscl conc fluxes"
)


def fixed_form(statement: str) -> List[str]:
    return textwrap.wrap(statement, 72, initial_indent=" " * 6, subsequent_indent="     &  ")


def patch_line_solver(text: str, path: Path, accepted: List[str]) -> str:
    routine = find_routine(text, "hadvppm", path)
    if len(routine.arguments) != 9:
        raise Refusal(
            f"{path}: hadvppm has {len(routine.arguments)} arguments, not 9, so it is another "
            "solver (CAMx 4 and PMCAMx have 12 or more); the library replaces "
            "that of CAMx 5.41 to 7.20"
        )
    found = digest(";".join(s.label + ":" + s.code for s in routine.statements))
    if found not in (KNOWN_SOLVER, *accepted):
        raise Refusal(
            f"{path}: the statements of hadvppm have digest {found}, not {KNOWN_SOLVER} as in "
            "CAMx 5.41, 6.00 and 7.20, so the solver has been altered. If its arithmetic is the "
            f"same, add --accept-solver {found} and run once with HADVPPM_CAMX=verify"
        )
    header, *body = routine.statements
    # Right after the declarations: a directive may stand before the first action.
    *_, last_declaration = header, *takewhile(lambda s: DECLARATION.match(s.code), body)
    arguments = ", ".join(routine.arguments[:8])
    blocks = {header.end: fixed_form("use hadvppm_camx, only: hadvppm_camx_line")}
    blocks.setdefault(last_declaration.end, []).extend(
        fixed_form(f"if (hadvppm_camx_line({arguments})) return")
    )
    return with_blocks(text, "!", blocks)


def find_label(routine: Routine, label: str, purpose: str) -> int:
    for index, statement in enumerate(routine.statements):
        if statement.label == label and statement.code == "continue":
            return index
    raise Refusal(f"{routine.path}: xyadvec has no `{label} continue`, {purpose}")


def find_map_power(routine: Routine, sweeps: List[str]) -> int:
    powers = {
        sum(int(power or 1) for power in re.findall(r"mapscl\([^()]*\)(?:\*\*(\d+))?", code))
        for code in sweeps
        if re.match(r"flux[12]=.*flxarr", code)
    }
    if len(powers) != 1 or max(powers) > 2:
        raise Refusal(
            f"{routine.path}: flux1 and flux2 in xyadvec must hold one power of mapscl, from 0 "
            f"to 2; found {sorted(powers) or 'no such lines'}"
        )
    return powers.pop()


def probing_test(names: Set[str]) -> str:
    tools: List[str] = [name for name in ("lddm", "lhddm", "lipr") if name in names]
    if "ltrace" in names:
        reactive = [name for name in ("rtrac", "rtcmc") if {name, "tectyp"} <= names]
        terms = ["ltrace"] + [f"tectyp .ne. {name}" for name in reactive]
        tools.append("(" + " .and. ".join(terms) + ")")
    return " .or. ".join(tools) or ".false."


def check_landmarks(routine: Routine, start: int, end: int) -> None:
    missing = [name for name in NEEDED_ARGUMENTS.split() if name not in routine.arguments]
    missing += [name for name in ("iout", "iadvct") if name not in routine.names()]
    if missing:
        raise Refusal(f"{routine.path}: xyadvec lacks the names {', '.join(missing)}")
    if not any("callhadvppm(" in s.code for s in routine.statements[start:end]):
        raise Refusal(f"{routine.path}: xyadvec does not call hadvppm between labels 100 and 300")
    for statement in routine.statements[start:-2]:
        if re.fullmatch(r"(if\(.*\))?return", statement.code):
            raise Refusal(f"{routine.path}:{statement.first + 1}: xyadvec returns before its end")


def patch_sweeps(text: str, path: Path) -> str:
    routine = find_routine(text, "xyadvec", path)
    statements, names = routine.statements, routine.names()
    start = find_label(routine, "100", "where the sweeps begin")
    end = find_label(routine, "300", "where the sweeps end")
    check_landmarks(routine, start, end)
    power = find_map_power(routine, [s.code for s in statements[start:end]])
    rank, i0, skipped = (name if name in names else "0" for name in ("iproc_id", "i0", "nrads"))
    edges = "merge(ibcon, 15, lmpi)" if "lmpi" in names else "ibcon"
    step = (
        f"if (hadvppm_camx_step(igrd, {rank}, iout, iadvct .eq. 3, {probing_test(names)}, {power}, "
        f"m1, m2, m3, {i0}, j0, ia, iz, ja, jz, {edges}, {skipped}, nspc, nadv, deltat, "
        "dx(j0+1), dy, windu, windv, depth, mapscl, conc, fluxes)) goto 300"
    )
    compare = f"call hadvppm_camx_compare(m1, m2, m3, {skipped}, nspc, conc, fluxes)"
    last = statements[-2] if statements[-2].code == "return" else statements[-1]
    use = "use hadvppm_camx, only: hadvppm_camx_step, hadvppm_camx_compare"
    blocks = {statements[0].end: use, statements[start].end: step, last.first: compare}
    return with_blocks(text, "!", {index: fixed_form(code) for index, code in blocks.items()})


def patch_routines(sources: Sources) -> Dict[Path, str]:
    solver, sweeps = sources.require("hadvppm"), sources.require("xyadvec")
    return {
        solver.path: patch_line_solver(solver.text, solver.path, sources.accepted),
        sweeps.path: patch_sweeps(sweeps.text, sweeps.path),
    }
