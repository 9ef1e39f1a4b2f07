"""The hooks of horizontal advection: in the line solver, and in xyadvec."""

import re
from typing import List

from .fixed_form import Routine, digest_of, find_routine
from .hook_writing import (
    Arguments,
    actions,
    entry_line,
    exit_line,
    handing_over,
    integers,
    last_action,
    leaving_if,
    leaving_options,
    name_or,
    plain,
    reals,
    require_names,
    setting_if,
    with_hooks,
    with_sensitivities,
)
from .known_code import LINE_SOLVER, calls, require_known, warn_of_unknown
from .sources import Sources
from .text import Refusal

NEEDED_ARGUMENTS = (
    "m1 m2 m3 j0 ia iz ja jz ibcon igrd nspc nadv deltat dx dy windu windv depth mapscl conc fluxes"
)


def patch_line_solver(sources: Sources, routine: Routine) -> str:
    if len(routine.arguments) != 9:
        raise Refusal(
            f"{routine.path}: hadvppm has {len(routine.arguments)} arguments, not 9, so it is "
            "another solver (CAMx 4 and PMCAMx have 12 or more); use CAMx 5.41 to 7.20, whose "
            "solver the library replaces"
        )
    require_known(sources, routine.path, digest_of(routine.statements), [LINE_SOLVER])
    count, _, _, conc, *_, flux, _ = routine.arguments
    offer = [
        f"real hadvppm_kept({count}, 4)",
        f"if (hadvppm_camx_line({', '.join(routine.arguments[:8])}, hadvppm_kept)) return",
    ]
    check = [f"call hadvppm_camx_check_line({count}, {conc}, {flux}, hadvppm_kept)"]
    return with_hooks(routine, [(entry_line(routine), offer), (last_action(routine).first, check)])


def find_label(routine: Routine, label: str, purpose: str) -> int:
    for index, statement in enumerate(routine.statements):
        if statement.label == label and statement.code == "continue":
            return index
    raise Refusal(
        f"{routine.path}: xyadvec has no `{label} continue`, {purpose}; put that line back"
    )


def find_map_power(routine: Routine, sweeps: List[str]) -> int:
    powers = {
        sum(int(power or 1) for power in re.findall(r"mapscl\([^()]*\)(?:\*\*(\d+))?", code))
        for code in sweeps
        if re.match(r"flux[12]=.*flxarr", code)
    }
    if len(powers) != 1 or max(powers) > 2:
        raise Refusal(
            f"{routine.path}: flux1 and flux2 in xyadvec must hold one power of mapscl, from 0 "
            f"to 2, but found {sorted(powers) or 'no such lines'}; restore CAMx's own lines"
        )
    return powers.pop()


def with_apportionment(sources: Sources, routine: Routine) -> List[str]:
    names = routine.names()
    if "ltrace" not in names:
        return []
    reactive = [name for name in ("rtrac", "rtcmc") if {name, "tectyp"} <= names]
    condition = " .and. ".join(["ltrace"] + [f"tectyp .ne. {name}" for name in reactive])
    found = {name: sources.find(name) for name in ("xfluxsa", "yfluxsa")}
    sharing = [find_routine(s.text, name, s.path) for name, s in found.items() if s]
    # xyadvec sees the classes' bounds through the module that it has in common with these.
    known = {"ptconc", "isaptr", "ntrcls", "fluxmap", "usetracer"} <= names and any(
        {"iptcls", "nptcls", "usetracer"} <= other.names() for other in sharing
    )
    if not known:
        return leaving_if(condition, "the patcher does not know this apportionment")
    for other in sharing:
        warn_of_unknown(sources, other, actions(other), "xyadvec")
    arguments = {
        "classes": "ntrcls",
        "weighted_species": "size(fluxmap, 1)",
        **reals(tracers="ptconc(isaptr)", weights="fluxmap"),
        **integers(first_tracer="iptcls", last_tracer="nptcls"),
    }
    return setting_if(condition, arguments)


def patch_sweeps(sources: Sources, routine: Routine, about_the_run: Arguments) -> str:
    statements = routine.statements
    start = find_label(routine, "100", "where the sweeps begin")
    end = find_label(routine, "300", "where the sweeps end")
    require_names(routine, NEEDED_ARGUMENTS, "iout iadvct")
    sweeps = statements[start:end]
    if not calls(sweeps, "hadvppm"):
        raise Refusal(
            f"{routine.path}: xyadvec does not call hadvppm between labels 100 and 300; "
            "put those labels around the sweeps"
        )
    arguments = {
        **plain(i0=name_or(routine, "i0", "0"), j0="j0", ia="ia", iz="iz", ja="ja", jz="jz"),
        "edges": "merge(ibcon, 15, lmpi)" if "lmpi" in routine.names() else "ibcon",
        "mass_map_power": str(find_map_power(routine, [s.code for s in sweeps])),
        **plain(dt="deltat", dy="dy", fluxes="hadvppm_doubles(fluxes)"),
        **reals(dx="dx(j0+1)", map_scale="mapscl", u="windu", v="windv"),
        **integers(substeps="nadv"),
        **about_the_run,
    }
    offer = [
        *handing_over(routine, arguments),
        *with_sensitivities(routine),
        *with_apportionment(sources, routine),
        *leaving_options(routine, {"lipr": "process analysis works inside them"}),
        *leaving_if("iadvct .ne. 3", "this run does not use PPM"),
        "if (hadvppm_camx_xyadvec()) goto 300",
    ]
    finish = exit_line(routine, statements[start]), ["call hadvppm_camx_finish()"]
    warn_of_unknown(sources, routine, sweeps, "xyadvec")
    return with_hooks(routine, [(statements[start].end, offer), finish])
