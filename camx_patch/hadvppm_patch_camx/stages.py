"""The table of stages, and the patching of each one that is known."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple

from .hook_writing import entry_line, name_or, require_names, with_hooks
from .hooks_chemistry import patch_chemistry
from .hooks_columns import patch_diffusion, patch_vertical_advection
from .hooks_sweeps import patch_line_solver, patch_sweeps, watch_sweeps
from .known_code import UnknownCode
from .sources import Sources
from .text import Refusal


class Stage(NamedTuple):
    name: str
    switch: str  # HADVPPM_CAMX_<switch> sets its mode
    glue: str  # its files, glue/hadvppm_camx_<word>.f90; its hooks call the last
    patch: Callable[[Sources], Dict[Path, str]]  # returns the hooked files, or raises Refusal


STAGES = [
    Stage("xyadvec", "XYADVEC", "sweeps", patch_sweeps),
    Stage("zadvec", "ZADVEC", "columns", patch_vertical_advection),
    Stage("diffus", "DIFFUS", "columns", patch_diffusion),
    Stage("chemistry", "CHEMISTRY", "ebi chemistry", patch_chemistry),
    Stage("line solver", "XYADVEC", "lines", patch_line_solver),
]
# Every patched model has these, in the order in which they must be compiled.
COMMON_GLUE = (
    "arguments log compare stages outputs grids records dispatch transport lines sweeps compiler "
    "summary"
)


class Patch(NamedTuple):
    hooked: Dict[Path, str]
    glue: List[str]  # the names of its files, in order
    table: List[str]  # the lines of the module that tells the glue about the stages


# CAMx writes the logs of other ranks into the working folder, where the next run overwrites them.
# So their summaries go to the main log too. Its stubs for serial builds have no MPI_Gather.
GATHERING_VARIABLES = (
    "integer hadvppm_ranks, hadvppm_rank, hadvppm_error, hadvppm_status(MPI_STATUS_SIZE)"
)
MESSAGE = "hadvppm_camx_text, size(hadvppm_camx_text)*len(hadvppm_camx_text), MPI_CHARACTER"
GATHERING = [
    "if (lmpi .and. iproc_id .gt. 0) then",
    f"  call MPI_Send({MESSAGE}, 0, 0, MPI_COMM_WORLD, hadvppm_error)",
    "else if (lmpi) then",
    "  call MPI_Comm_size(MPI_COMM_WORLD, hadvppm_ranks, hadvppm_error)",
    "  do hadvppm_rank = 1, hadvppm_ranks - 1",
    f"    call MPI_Recv({MESSAGE}, hadvppm_rank, 0, MPI_COMM_WORLD, hadvppm_status, hadvppm_error)",
    "    call hadvppm_camx_log_summary()",
    "  end do",
    "end if",
]


def patch_program(sources: Sources) -> Dict[Path, str]:
    routine = sources.routine("camx")
    require_names(routine, "", "iout")
    closing = re.compile(r"stop|end(program\w*)?|contains|(if\(.*\))?callmpi_finalize\(.*\)")
    *_, first = takewhile(lambda s: closing.fullmatch(s.code), reversed(routine.statements))
    start = ["call hadvppm_camx_start_clock()"]
    summary = [f"call hadvppm_camx_summarise(iout, {name_or(routine, 'iproc_id', '0')})"]
    if {"lmpi", "iproc_id", "mpif"} <= routine.names() and "mpi_finalize" in first.code:
        start, summary = [GATHERING_VARIABLES, *start], summary + GATHERING
    hooks = [(entry_line(routine), start), (first.first, summary)]
    return {routine.path: with_hooks(routine, "summary", hooks)}


def table_module(trusted: Dict[str, str], reasons: Dict[str, str]) -> List[str]:
    def accepted(stage: Stage) -> str:
        return " and ".join(found for part, found in trusted.items() if part.startswith(stage.name))

    rows = [
        f'    "{stage.name}", "{stage.switch}", "{accepted(stage)}", '
        f'"{reasons.get(stage.name, "")}"' + (" &" if stage is STAGES[-1] else ", &")
        for stage in STAGES
    ]
    return [
        "!> A stage has a name, a switch, any accepted digest, and any reason to stay with CAMx.",
        "module hadvppm_camx_table",
        "  implicit none",
        f"  character(70), parameter :: stage_table({4 * len(STAGES)}) = [character(70) :: &",
        *rows,
        "  ]",
        "end module hadvppm_camx_table",
    ]


def patch_stages(sources: Sources) -> Patch:
    """A stage that cannot be taken gets a note, and blocks no other."""
    hooked: Dict[Path, str] = {}
    glue, reasons = COMMON_GLUE.split(), {}
    for stage in STAGES:
        try:
            hooked.update(stage.patch(sources))
            glue += stage.glue.split()
        except Refusal as refusal:
            sources.notes.append(f"{stage.name} stays with CAMx: {refusal}")
            reasons[stage.name] = "it is not patched, and hadvppm-patch-camx says why"
            if isinstance(refusal, UnknownCode):
                reasons[stage.name] = f"the patcher does not know its digest, {refusal.digest}"
    if not hooked:
        raise Refusal("\n  ".join(["no stage can be taken.", *sources.notes]))
    if "xyadvec" in reasons:
        hooked.update(watch_sweeps(sources))
    try:
        hooked.update(patch_program(sources))
    except Refusal as refusal:
        sources.notes.append(f"runs will end without a summary: {refusal}")
    files = [f"hadvppm_camx_{name}.f90" for name in dict.fromkeys(glue)]
    return Patch(hooked, files, table_module(sources.trusted, reasons))
