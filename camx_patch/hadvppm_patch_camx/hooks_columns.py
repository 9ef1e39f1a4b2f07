"""The hooks of vertical advection and diffusion, which replace the whole of their routines."""

import re
from pathlib import Path
from typing import Dict, List

from .digests import has_wide_tallies, stage_digest
from .fixed_form import DECLARATION, Routine
from .hook_writing import (
    PROCESS_ANALYSIS,
    Fallbacks,
    applicable,
    entry_line,
    exit_line,
    falling_back,
    handing_over,
    integers,
    plain,
    reals,
    require_names,
    setting_if,
    with_hooks,
    with_sensitivities,
)
from .known_code import KNOWN, require_known
from .sources import Sources
from .text import Refusal
from .unset_memory import unset_snow

SHARED_ARGUMENTS = "m1 m2 m3 igrd nspc idfin depth press tempk conc fluxes"
SHARED = {**integers(finer_grid="idfin"), **reals(pressure="press", temperature="tempk")}
SOLVERS = {"zadvec": ["vrtslv", "vadvppm"], "diffus": ["vdiffimp", "vdiffk"]}


def solvers_of(sources: Sources, routine: Routine) -> List[Routine]:
    called = [sources.routine(name) for name in SOLVERS[routine.name] if routine.calls(name)]
    if not called:
        raise Refusal(
            f"{routine.path}: {routine.name} does not call {' or '.join(SOLVERS[routine.name])}, "
            "so its method is another; the library has only those of CAMx 5.41 to 7.32"
        )
    if has_wide_tallies(routine) != has_wide_tallies(called[0]):
        raise Refusal(
            f"{routine.path}: {routine.name} and {called[0].name} give fluxtop or fluxbot "
            "different widths, so one misreads the other; declare it alike in both"
        )
    return [*called, sources.routine("tridiag")]


def replacing(
    sources: Sources, routine: Routine, hook: List[str], fallbacks: Fallbacks
) -> Dict[Path, str]:
    actions = routine.actions()
    for statement in actions:
        if DECLARATION.match(statement.code) and not re.match(r"#|[^:]*=", statement.code):
            raise Refusal(
                f"{routine.path}:{actions[0].first + 1}: this seems to be {routine.name}'s first "
                "action, but declarations follow; move it after them"
            )
    if has_wide_tallies(routine):
        hook.append("hadvppm_call%wide_tallies = .true.")
    hook += [*falling_back(fallbacks), f"if (hadvppm_camx_{routine.name}()) return"]
    finish = exit_line(routine, actions[0]), ["call hadvppm_camx_finish()"]
    solvers = solvers_of(sources, routine)
    found = stage_digest(routine, actions, solvers, fallbacks)
    require_known(sources, routine.name, found, KNOWN[routine.name], [routine, *solvers])
    return {routine.path: with_hooks(routine, "columns", [(entry_line(routine), hook), finish])}


def with_tallies(of_species: str) -> List[str]:
    return setting_if(of_species, {"fluxes": "hadvppm_doubles(fluxes)"})


def with_kind_of_field(routine: Routine) -> List[str]:
    """From 7.32, iflag is 1 for species, 2 for reactive tracers and 3 for apportionment."""
    apportionment = {"species": "nsaspc", "progress": "'  SA z advection ...'"}
    if "iflag" not in routine.arguments:
        require_names(routine, "losat", "")
        return setting_if("losat", apportionment) + with_tallies(".not. losat")
    return [
        *setting_if("iflag .gt. 1", apportionment),
        *setting_if("iflag .eq. 2", {"progress": "'  RT z advection ...'"}),
        *with_tallies("iflag .eq. 1"),
    ]


def with_top_file(routine: Routine) -> List[str]:
    if "lreadtop" in routine.arguments:
        require_names(routine, "iflag ngaspc", "densfac lsagas")
        from_file = plain(top_gases="ngaspc", standard_density="densfac", scales_top=".false.")
        # Only a probing tool allocates lsagas.
        gases = "if (lreadtop .and. iflag .eq. 3) call hadvppm_gases(nsaspc, lsagas)"
        return [*setting_if("lreadtop", from_file), gases]
    if "ltopcon" in routine.names():
        require_names(routine, "", "ngas densfac")
        return setting_if("ltopcon", plain(top_gases="ngas", standard_density="densfac"))
    return []


def patch_vertical_advection(sources: Sources) -> Dict[Path, str]:
    routine = sources.routine("zadvec")
    # From 6.50, deltat is the array of all grids' steps.
    dt = "delt" if "delt" in routine.arguments else "deltat"
    require_names(routine, f"{SHARED_ARGUMENTS} {dt} entrn dilut rhoscl ctop", "iout nsaspc")
    arguments = {
        **SHARED,
        **plain(dt=dt, progress="'  z advection ......'"),
        **reals(entrainment="entrn", dilution="dilut", density_ratio="rhoscl", top="ctop"),
    }
    if "lzppm" in routine.names():
        arguments["ppm"] = "lzppm"
    hook = [
        *handing_over(routine, arguments),
        *with_kind_of_field(routine),
        *with_top_file(routine),
        *with_sensitivities(routine, sensitivities_top="ptrtop"),
    ]
    fallbacks = applicable(routine, PROCESS_ANALYSIS)
    if "lvupsolv" in routine.arguments:
        fallbacks["any(lvupsolv)"] = "lvupsolv is set"
    return replacing(sources, routine, hook, fallbacks)


def with_deposition_fields(routine: Routine) -> List[str]:
    field = reals(deposited="depfld1")
    of_species = {**field, "planes": "navspc", **integers(species_of_plane="lavmap")}
    tools = " .or. ".join(name for name in ("lptdepout", "lrtrc") if name in routine.names())
    lines = setting_if("ldepfld .and. .not. losat", of_species)
    if tools:
        of_tracers = {**field, "planes": "ndpspc1"}
        lines += setting_if(f"ldepfld .and. losat .and. ({tools})", of_tracers)
    return lines


def patch_diffusion(sources: Sources) -> Dict[Path, str]:
    routine = sources.routine("diffus")
    own = "losat deltat vdep rkx rky rkv ldepfld depfld1 ndpspc1 strz strxy"
    require_names(routine, f"{SHARED_ARGUMENTS} {own}", "iout nsaspc navspc lavmap")
    arguments = {
        **SHARED,
        **plain(dt="deltat", progress="strz", more_progress="strxy"),
        **reals(kx="rkx", ky="rky", kz="rkv", velocity="vdep"),
    }
    hook = [
        *handing_over(routine, arguments),
        *setting_if("losat", {"species": "nsaspc"}),
        *with_tallies(".not. losat"),
        *with_deposition_fields(routine),
        *with_sensitivities(routine),
        *unset_snow(routine),
    ]
    surface = "the surface model works inside them"
    fallbacks = {
        **PROCESS_ANALYSIS,
        "lacm2": "this run uses ACM2",
        "lsrfmod": surface,
        "losat .and. lsrfmodrt": surface,
    }
    return replacing(sources, routine, hook, applicable(routine, fallbacks))
