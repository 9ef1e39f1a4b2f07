"""Knows CAMx 5.41, 6.00 and 7.20 by the digests of their statements."""

import re
from pathlib import Path
from typing import List

from .fixed_form import Routine, Statement, digest_of, read_statements
from .sources import Sources
from .text import Refusal

LINE_SOLVER = "b9e322ed1e8522f4"
# Of whole files. A run's first steps need not reach every branch of these, so no check can
# stand in for knowing them.
COLUMN_SOLVERS = {
    "vrtslv": ["e5869e4294d73a6e", "9d4f31ea0c285e40"],
    "vadvppm": ["a41d41486c6d6cc7"],
    "tridiag": ["46dcc31553eb2383"],
    "vdiffimp": ["e4b8cf09d6915823"],
    "vdiffk": ["14accd3b3e9f2817"],
}
# Of the actions that the library's work replaces.
SKIPPED_CODE = {
    "xyadvec": ["b7ba3b612e9a1da8", "b0944cc6f37de1c1", "ec7face253b825b5"],
    "xfluxsa": ["302aeab5c245ed3c"],
    "yfluxsa": ["4a9a04ce0a739d69"],
    "zadvec": ["d7480e766c14ad67", "1d240063ab1bfb58", "96bc89c921a0d4d2"],
    "diffus": ["5162b09a6316d3aa", "f6748331b3a7c466", "9e4ea7136feccf75"],
}


def require_known(sources: Sources, path: Path, found: str, known: List[str]) -> None:
    if found not in (*known, *sources.accepted):
        raise Refusal(
            f"{path}: its statements have digest {found}, not {' or '.join(known)} as in "
            "CAMx 5.41 to 7.20, so the solver has been altered; if its arithmetic is the same, "
            f"add --accept-solver {found} and run once with HADVPPM_CAMX=verify"
        )


def require_known_solvers(sources: Sources, routine: Routine, solvers: List[str]) -> None:
    """Those that the routine calls, of which it must call one, and what they call."""
    called = [name for name in solvers if calls(routine.statements, name)]
    if not called:
        raise Refusal(
            f"{routine.path}: {routine.name} does not call {' or '.join(solvers)}, so its method "
            "is another; the library has only those of CAMx 5.41 to 7.20"
        )
    problems = []
    for name in (*called, "tridiag"):
        source = sources.require(name)
        found = digest_of(read_statements(source.text))
        try:
            require_known(sources, source.path, found, COLUMN_SOLVERS[name])
        except Refusal as problem:
            problems.append(str(problem))
    if problems:
        raise Refusal(". ".join(problems))


def calls(statements: List[Statement], name: str) -> bool:
    return any(f"call{name}(" in statement.code for statement in statements)


def warn_of_unknown(
    sources: Sources, routine: Routine, skipped: List[Statement], stage: str
) -> None:
    # The repair of 7.20's sensitivities changes only which row of sen1d is used.
    repaired = [s._replace(code=re.sub(r"sen1d\([^,()]*,", "sen1d(", s.code)) for s in skipped]
    if digest_of(repaired) not in SKIPPED_CODE[routine.name]:
        sources.notes.append(
            f"{routine.path}: the library replaces lines {skipped[0].first + 1} to "
            f"{skipped[-1].end}, which are not those of CAMx 5.41, 6.00 or 7.20. Any work of your "
            "own in them stops once the check has passed, unless it changes the results; move it "
            f"out, or run with HADVPPM_CAMX_{stage.upper()}=off"
        )


def reads_unset_stack(sources: Sources) -> bool:
    """As 7.20's zadvec does, in the public copy."""
    source = sources.find("zadvec")
    faults = r"real.*sen1d\(\(?mxlayer\+1\)?,mxfddm\).*|sen1d\(k\+1,isen\)=.*"
    statements = read_statements(source.text) if source else []
    lines = [str(s.first + 1) for s in statements if re.fullmatch(faults, s.code)]
    if source and lines:
        sources.notes.append(
            f"{source.path}:{lines[0]}: with DDM or HDDM, zadvec reads stack that was never set, "
            "so sensitivities can change from run to run, and when CAMx is patched. Such runs are "
            "left wholly to CAMx. To repair it, declare sen1d(nlay+1,MXFDDM), write "
            "sen1d(nlay+1,isen) wherever it says sen1d(k+1,isen), and patch again"
        )
    return bool(lines)
