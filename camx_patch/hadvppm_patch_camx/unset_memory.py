"""Finds where stock CAMx reads memory that it never set, which can make two runs differ."""

import re
from typing import List

from .digests import variable_named
from .fixed_form import Routine
from .hook_writing import setting_if
from .sources import Sources
from .text import Refusal


def has_fixed_rows(routine: Routine, array: str) -> bool:
    variable = variable_named(routine, array)
    return bool(variable and variable.extents[:-1] == ["mxlayer+1"])


def reads_unset_stack(sources: Sources) -> bool:
    """Says whether zadvec's sensitivities do, as in the public 7.20, and advises on the repair."""
    try:
        caller, solver = sources.routine("zadvec"), sources.routine("vrtslv")
    except Refusal:
        return False
    repairs = []
    if has_fixed_rows(caller, "sen1d") != has_fixed_rows(solver, "sens"):
        rows = "MXLAYER" if has_fixed_rows(solver, "sens") else "nlay"
        repairs.append(f"declare sen1d({rows}+1,MXFDDM)")
    if any(re.match(r"sen1d\(k\+1,isen\)=", statement.code) for statement in caller.statements):
        repairs.append("write sen1d(nlay+1,isen) wherever it says sen1d(k+1,isen)")
    if repairs:
        sources.advice.append(
            f"With DDM or HDDM, {caller.path} reads stack that was never set, so sensitivities "
            "can change from run to run, and such runs are left wholly to CAMx. To repair it, "
            f"{', '.join(repairs)}, and patch again."
        )
    return bool(repairs)


def unset_top_sensitivities(xyadvec: Routine) -> List[str]:
    """The releases that can read a top file zero pttop, but not the copy of an MPI rank."""
    names = xyadvec.names()
    if not {"lddm", "lhddm", "lmpi"} <= names:
        return []
    only_ranks = " .and. lmpi" if names & {"ltopcon", "lreadtop"} else ""
    return setting_if("(lddm .or. lhddm)" + only_ranks, {"unset_memory": "'pttop'"})


def unset_snow(diffus: Routine) -> List[str]:
    if not {"lsrfmod", "snowfrc"} <= diffus.names():
        return []
    return setting_if("lsrfmod", {"unset_memory": "'snowrat'"})
