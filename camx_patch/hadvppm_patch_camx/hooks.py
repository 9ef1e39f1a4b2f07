"""The calls that go into CAMx's routines."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Callable, Dict, Optional

from .fixed_form import Routine, find_routine
from .hook_writing import name_or, require_names, with_hooks
from .hooks_columns import has_wide_tallies, patch_diffusion, patch_vertical_advection
from .hooks_sweeps import patch_line_solver, patch_sweeps
from .known_code import reads_unset_stack
from .sources import Sources
from .text import Refusal

# In the order in which they must be compiled.
GLUE_PARTS = "call log compare verdicts check lines grids records summary offer sweeps columns"
GLUE = [*(f"hadvppm_camx_{part}.f90" for part in GLUE_PARTS.split()), "hadvppm_camx.f90"]


def patch_program(_sources: Sources, routine: Routine) -> str:
    require_names(routine, "", "iout")
    closing = re.compile(r"stop|end(program\w*)?|contains|(if\(.*\))?callmpi_finalize\(.*\)")
    *_, first = takewhile(lambda s: closing.fullmatch(s.code), reversed(routine.statements))
    summary = f"call hadvppm_camx_summarise(iout, {name_or(routine, 'iproc_id', '0')})"
    return with_hooks(routine, [(first.first, [summary])])


def routine_named(sources: Sources, name: str) -> Routine:
    source = sources.require(name)
    return find_routine(source.text, name, source.path)


def patch_routines(sources: Sources) -> Dict[Path, str]:
    """Only horizontal advection is required. What else is not recognised gets a note."""
    solver, sweeps = routine_named(sources, "hadvppm"), routine_named(sources, "xyadvec")
    texts = {solver.path: patch_line_solver(sources, solver)}

    def optional(
        name: str, patch: Callable[[Sources, Routine], str], loss: str
    ) -> Optional[Routine]:
        try:
            routine = routine_named(sources, name)
            texts[routine.path] = patch(sources, routine)
        except Refusal as refusal:
            sources.notes.append(f"{loss}: {refusal}")
            return None
        return routine

    diffusion = optional("diffus", patch_diffusion, "diffus is left to CAMx")
    advection = optional("zadvec", patch_vertical_advection, "zadvec is left to CAMx")
    optional("camx", patch_program, "runs will end without a summary")
    # The library has one width for both. That of diffus also sets the bits of an output file.
    tallying = diffusion or advection
    about_the_run = {"wide_tallies": ".true."} if tallying and has_wide_tallies(tallying) else {}
    if reads_unset_stack(sources) and {"lddm", "lhddm"} <= sweeps.names():
        about_the_run["reads_unset_stack"] = "lddm .or. lhddm"
    return {**texts, sweeps.path: patch_sweeps(sources, sweeps, about_the_run)}
