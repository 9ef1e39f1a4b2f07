"""The hooks of horizontal advection: in the line solver, and in xyadvec."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Dict, List

from .digests import has_wide_tallies, stage_digest
from .fixed_form import Routine, Statement
from .hook_writing import (
    PROCESS_ANALYSIS,
    Arguments,
    applicable,
    entry_line,
    exit_line,
    falling_back,
    handing_over,
    integers,
    last_action,
    name_or,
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
from .unset_memory import reads_unset_stack, unset_top_sensitivities

GRID_ARGUMENTS = "m1 m2 m3 j0 ia iz ja jz ibcon igrd nspc deltat dx dy depth mapscl conc"
FINISH = ["call hadvppm_camx_finish_xyadvec()"]


def line_solver(sources: Sources) -> Routine:
    routine = sources.routine("hadvppm")
    if len(routine.arguments) != 9:
        raise Refusal(
            f"{routine.path}: hadvppm has {len(routine.arguments)} arguments, not 9, so it is "
            "another solver (CAMx 4 and PMCAMx have 12 or more); use CAMx 5.41 to 7.32, whose "
            "solver the library replaces"
        )
    return routine


def patch_line_solver(sources: Sources) -> Dict[Path, str]:
    routine = line_solver(sources)
    found = stage_digest(routine, [], [routine], [])
    require_known(sources, "line solver", found, KNOWN["line solver"], [routine])
    count, _, _, conc, *_, flux, _ = routine.arguments
    solve = [
        f"real hadvppm_kept({count}, 4)",
        f"if (hadvppm_camx_line({', '.join(routine.arguments[:8])}, hadvppm_kept)) return",
    ]
    check = [f"call hadvppm_camx_check_line({count}, {conc}, {flux}, hadvppm_kept)"]
    hooks = [(entry_line(routine), solve), (last_action(routine).first, check)]
    return {routine.path: with_hooks(routine, "lines", hooks)}


def find_label(routine: Routine, label: str, purpose: str) -> int:
    for index, statement in enumerate(routine.statements):
        if statement.label == label and statement.code == "continue":
            return index
    raise Refusal(
        f"{routine.path}: xyadvec has no `{label} continue`, {purpose}; put that line back"
    )


def find_map_power(routine: Routine, sweeps: List[Statement]) -> int:
    powers = {
        sum(int(power or 1) for power in re.findall(r"mapscl\([^()]*\)(?:\*\*(\d+))?", s.code))
        for s in sweeps
        if re.match(r"flux[12]=.*flxarr", s.code)
    }
    if len(powers) != 1 or max(powers) > 2:
        raise Refusal(
            f"{routine.path}: flux1 and flux2 in xyadvec must hold one power of mapscl, from 0 "
            f"to 2, but found {sorted(powers) or 'no such lines'}; restore CAMx's own lines"
        )
    return powers.pop()


def with_apportionment(routine: Routine, solvers: List[Routine]) -> List[str]:
    names = routine.names()
    if "ltrace" not in names:
        return []
    reactive = [name for name in ("rtrac", "rtcmc") if {name, "tectyp"} <= names]
    condition = " .and. ".join(["ltrace"] + [f"tectyp .ne. {name}" for name in reactive])
    # xyadvec sees the classes' bounds through the module that it has in common with xfluxsa.
    known = {"ptconc", "isaptr", "ntrcls", "fluxmap", "usetracer"} <= names and any(
        {"iptcls", "nptcls", "usetracer"} <= solver.names() for solver in solvers
    )
    if not known:
        return falling_back({condition: "the patcher does not know this apportionment"})
    arguments = {
        "classes": "ntrcls",
        "weighted_species": "size(fluxmap, 1)",
        **reals(tracers="ptconc(isaptr)", weights="fluxmap"),
        **integers(first_tracer="iptcls", last_tracer="nptcls"),
    }
    return setting_if(condition, arguments)


def describing_grid(sources: Sources, routine: Routine, more: Arguments) -> List[str]:
    """The other stages of transport learn the grid from this, whoever does the sweeps."""
    require_names(routine, GRID_ARGUMENTS, "iout")
    arguments = {
        **plain(i0=name_or(routine, "i0", "0"), j0="j0", ia="ia", iz="iz", ja="ja", jz="jz"),
        "edges": "merge(ibcon, 15, lmpi)" if "lmpi" in routine.names() else "ibcon",
        **plain(dt="deltat", dy="dy"),
        **reals(dx="dx(j0+1)", map_scale="mapscl"),
        **more,
    }
    # The sweeps have no such tallies. With diffus's width, they can share its solver.
    with suppress(Refusal):
        if has_wide_tallies(sources.routine("diffus")):
            arguments["wide_tallies"] = ".true."
    if reads_unset_stack(sources) and {"lddm", "lhddm"} <= routine.names():
        arguments["reads_unset_stack"] = "lddm .or. lhddm"
    return handing_over(routine, arguments) + unset_top_sensitivities(routine)


def from_loop_limits(routine: Routine, sweeps: Statement) -> List[Statement]:
    """What comes before the limits only saves the top layer, and still runs when patched."""
    actions = routine.actions()
    tests = (n for n, s in enumerate(actions) if s.code == "if(.not.lmpi)then")
    first = next(tests, len(actions))
    return actions[first if first < actions.index(sweeps) else 0 :]


def patch_sweeps(sources: Sources) -> Dict[Path, str]:
    routine = sources.routine("xyadvec")
    start = find_label(routine, "100", "where the sweeps begin")
    sweeps = routine.statements[start : find_label(routine, "300", "where the sweeps end")]
    require_names(routine, "nadv windu windv fluxes", "iadvct")
    if not routine._replace(statements=sweeps).calls("hadvppm"):
        raise Refusal(
            f"{routine.path}: xyadvec does not call hadvppm between labels 100 and 300; "
            "put those labels around the sweeps"
        )
    solvers = [line_solver(sources)]
    solvers += [sources.routine(name) for name in ("xfluxsa", "yfluxsa") if routine.calls(name)]
    arguments = {
        "mass_map_power": str(find_map_power(routine, sweeps)),
        "fluxes": "hadvppm_doubles(fluxes)",
        **reals(u="windu", v="windv"),
        **integers(substeps="nadv"),
    }
    fallbacks = applicable(routine, PROCESS_ANALYSIS)
    fallbacks["iadvct .ne. 3"] = "this run does not use PPM"
    hook = [
        *describing_grid(sources, routine, arguments),
        *with_sensitivities(routine),
        *with_apportionment(routine, solvers),
        *falling_back(fallbacks),
        "if (hadvppm_camx_xyadvec()) goto 300",
    ]
    hooks = [(sweeps[0].end, hook), (exit_line(routine, sweeps[0]), FINISH)]
    found = stage_digest(routine, from_loop_limits(routine, sweeps[0]), solvers, fallbacks)
    require_known(sources, "xyadvec", found, KNOWN["xyadvec"], [routine, *solvers])
    return {routine.path: with_hooks(routine, "sweeps", hooks)}


def watch_sweeps(sources: Sources) -> Dict[Path, str]:
    """Hooks an xyadvec that stays with CAMx, for the sake of the line solver and the columns."""
    routine = sources.routine("xyadvec")
    hook = [*describing_grid(sources, routine, {}), "if (hadvppm_camx_xyadvec()) continue"]
    hooks = [(entry_line(routine), hook), (last_action(routine).first, FINISH)]
    return {routine.path: with_hooks(routine, "sweeps", hooks)}
