"""The hooks of vertical advection and diffusion, which replace the whole of their routines."""

import re
from typing import List

from .fixed_form import Routine
from .hook_writing import (
    DECLARATION,
    actions,
    entry_line,
    exit_line,
    handing_over,
    integers,
    leaving_if,
    leaving_options,
    plain,
    reals,
    require_names,
    setting_if,
    with_hooks,
    with_sensitivities,
)
from .known_code import require_known_solvers, warn_of_unknown
from .sources import Sources
from .text import Refusal

SHARED_ARGUMENTS = "m1 m2 m3 igrd losat nspc idfin depth press tempk conc fluxes"
SHARED = {**integers(finer_grid="idfin"), **reals(pressure="press", temperature="tempk")}
PROCESS_ANALYSIS = {"lipr": "process analysis works inside them"}


def has_wide_tallies(routine: Routine) -> bool:
    wide = r"(real\*8|real\((kind=)?8\)|doubleprecision).*flux(top|bot)"
    return any(re.match(wide, statement.code) for statement in routine.statements)


def with_offer(sources: Sources, routine: Routine, offer: List[str]) -> str:
    skipped = actions(routine)
    for statement in skipped:
        if DECLARATION.match(statement.code) and not re.match(r"#|[^:]*=", statement.code):
            raise Refusal(
                f"{routine.path}:{skipped[0].first + 1}: this seems to be {routine.name}'s first "
                "action, but declarations follow; move it after them"
            )
    offer += setting_if(".not. losat", {"fluxes": "hadvppm_doubles(fluxes)"})
    offer.append(f"if (hadvppm_camx_{routine.name}()) return")
    finish = exit_line(routine, skipped[0]), ["call hadvppm_camx_finish()"]
    warn_of_unknown(sources, routine, skipped, routine.name)
    return with_hooks(routine, [(entry_line(routine), offer), finish])


def patch_vertical_advection(sources: Sources, routine: Routine) -> str:
    names = routine.names()
    # In 7.20, deltat is another thing.
    dt = "delt" if "delt" in routine.arguments else "deltat"
    require_names(routine, f"{SHARED_ARGUMENTS} {dt} entrn dilut rhoscl ctop", "iout nsaspc")
    require_known_solvers(sources, routine, ["vrtslv", "vadvppm"])
    arguments = {
        **SHARED,
        **plain(dt=dt, progress="'  z advection ......'"),
        **reals(entrainment="entrn", dilution="dilut", density_ratio="rhoscl", top="ctop"),
    }
    if "lzppm" in names:
        arguments["ppm"] = "lzppm"
    offer = handing_over(routine, arguments)
    offer += setting_if("losat", {"species": "nsaspc", "progress": "'  SA z advection ...'"})
    if "ltopcon" in names:
        require_names(routine, "", "ngas densfac")
        offer += setting_if("ltopcon", {"top_gases": "ngas", "standard_density": "densfac"})
    offer += with_sensitivities(routine, sensitivities_top="ptrtop")
    offer += leaving_options(routine, PROCESS_ANALYSIS)
    if "lvupsolv" in routine.arguments:
        offer += leaving_if("any(lvupsolv)", "lvupsolv is set")
    return with_offer(sources, routine, offer)


def with_deposition_fields(routine: Routine) -> List[str]:
    field = reals(deposited="depfld1")
    of_species = {**field, "planes": "navspc", **integers(species_of_plane="lavmap")}
    tools = " .or. ".join(name for name in ("lptdepout", "lrtrc") if name in routine.names())
    lines = setting_if("ldepfld .and. .not. losat", of_species)
    if tools:
        of_tracers = {**field, "planes": "ndpspc1"}
        lines += setting_if(f"ldepfld .and. losat .and. ({tools})", of_tracers)
    return lines


def patch_diffusion(sources: Sources, routine: Routine) -> str:
    own = "deltat vdep rkx rky rkv ldepfld depfld1 ndpspc1 strz strxy"
    require_names(routine, f"{SHARED_ARGUMENTS} {own}", "iout nsaspc navspc lavmap")
    require_known_solvers(sources, routine, ["vdiffimp", "vdiffk"])
    arguments = {
        **SHARED,
        **plain(dt="deltat", progress="strz", more_progress="strxy"),
        **reals(kx="rkx", ky="rky", kz="rkv", velocity="vdep"),
    }
    surface = "the surface model works inside them"
    options = {**PROCESS_ANALYSIS, "lacm2": "this run uses ACM2", "lsrfmod": surface}
    offer = handing_over(routine, arguments)
    offer += setting_if("losat", {"species": "nsaspc"})
    offer += with_deposition_fields(routine)
    offer += with_sensitivities(routine)
    offer += leaving_options(routine, options)
    if "lsrfmodrt" in routine.names():
        offer += leaving_if("losat .and. lsrfmodrt", surface)
    return with_offer(sources, routine, offer)
