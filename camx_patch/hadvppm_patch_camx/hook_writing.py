"""What all hooks share: where they go in a routine, and how they are written."""

import re
from typing import Dict, Iterable, List, Tuple

from .fixed_form import Routine, Statement
from .text import Refusal, split_lines, with_blocks

Arguments = Dict[str, str]  # Fortran for components of the glue's hadvppm_arguments
Fallbacks = Dict[str, str]  # each condition under which CAMx does the call, with the reason

# Such a directive belongs to the action after it, as `c$omp parallel` does.
DIRECTIVE = re.compile(r"\s*[c*!](\$\w+|\w+\$)\s(?!\s*threadprivate)", re.IGNORECASE)
ARGUMENT_NAME = re.compile(r"\bhadvppm_(?:arguments|call|reals|doubles|integers|gases)\b")
GLUE_NAME = re.compile(r"\bhadvppm_camx_\w+")
PROCESS_ANALYSIS = {"lipr": "process analysis works inside them"}
SENSITIVITY_NAMES = {"lddm", "lhddm", "lddmcalc", "nddmsp", "ptconc", "isaptr"}


def fixed_form(statement: str) -> List[str]:
    """Breaks it between words, and never inside a string."""
    lines = [" " * 5 + re.sub(r"\S.*", "", statement)]
    for word in re.findall(r"(?:'[^']*'|\S)+", statement):
        if len(lines[-1]) + 1 + len(word) > 72:
            lines.append("     &  ")
        lines[-1] += " " + word
    return lines


def entry_line(routine: Routine) -> int:
    """The place for a new first action."""
    first = routine.actions()[0]
    last_declaration = routine.statements[routine.statements.index(first) - 1]
    lines = split_lines(routine.text)
    between = range(last_declaration.end, first.first)
    return next((index for index in between if DIRECTIVE.match(lines[index])), first.first)


def last_action(routine: Routine) -> Statement:
    """The `return` at the routine's end, or else the end."""
    *_, before_end, end = routine.statements
    return before_end if before_end.code == "return" else end


def exit_line(routine: Routine, after: Statement) -> int:
    """The place for a new last action, which every way on from that statement reaches."""
    last = last_action(routine)
    for statement in routine.statements[routine.statements.index(after) :]:
        returns = re.fullmatch(r"(if\(.*\))?return", statement.code)
        if returns if statement.first < last.first else statement.label:
            raise Refusal(
                f"{routine.path}:{statement.first + 1}: {routine.name} returns before its end, or "
                "by a label; make every way out pass a labelled `continue` before its last `return`"
            )
    return last.first


def require_names(routine: Routine, arguments: str, others: str) -> None:
    missing = [name for name in arguments.split() if name not in routine.arguments]
    missing += [name for name in others.split() if name not in routine.names()]
    if missing:
        raise Refusal(
            f"{routine.path}: {routine.name} lacks the names {', '.join(missing)}; "
            "if they were renamed, give them CAMx's own names again"
        )


def name_or(routine: Routine, name: str, otherwise: str) -> str:
    return name if name in routine.names() else otherwise


def plain(**expressions: str) -> Arguments:
    return expressions


def reals(**arrays: str) -> Arguments:
    return {component: f"hadvppm_reals({array})" for component, array in arrays.items()}


def integers(**arrays: str) -> Arguments:
    return {component: f"hadvppm_integers({array})" for component, array in arrays.items()}


def handing_over(routine: Routine, own: Arguments) -> List[str]:
    """Gives the glue the arguments that every stage has, and its own."""
    arguments = {
        "grid": "igrd",
        "rank": name_or(routine, "iproc_id", "0"),
        "log_unit": "iout",
        **plain(nx="m1", ny="m2", nz="m3", species="nspc"),
        "radicals": name_or(routine, "nrads", "0"),
        **reals(conc="conc", depth="depth"),
        **own,
    }
    listed = ", ".join(f"{component}={value}" for component, value in arguments.items())
    return [f"hadvppm_call = hadvppm_arguments({listed})"]


def setting_if(condition: str, arguments: Arguments) -> List[str]:
    settings = [f"  hadvppm_call%{component} = {value}" for component, value in arguments.items()]
    if len(settings) == 1:
        return [f"if ({condition}) {settings[0].strip()}"]
    return [f"if ({condition}) then", *settings, "end if"]


def falling_back(fallbacks: Fallbacks) -> List[str]:
    settings = (setting_if(c, {"fallback_reason": f"'{why}'"}) for c, why in fallbacks.items())
    return [line for setting in settings for line in setting]


def applicable(routine: Routine, fallbacks: Fallbacks) -> Fallbacks:
    """Keeps the conditions whose switches the routine has."""
    names = routine.names()
    return {c: why for c, why in fallbacks.items() if set(c.split(" .and. ")) <= names}


def with_sensitivities(routine: Routine, **more: str) -> List[str]:
    if not SENSITIVITY_NAMES | set(more.values()) <= routine.names():
        reason = "the patcher does not know these sensitivities"
        return falling_back(applicable(routine, {"lddm": reason, "lhddm": reason}))
    arguments = {"parameters": "nddmsp", **reals(sensitivities="ptconc(isaptr)", **more)}
    return setting_if("(lddm .or. lhddm) .and. lddmcalc(igrd)", arguments)


def with_hooks(routine: Routine, glue: str, hooks: Iterable[Tuple[int, List[str]]]) -> str:
    """Each hook's statements go before the line with its index. They call hadvppm_camx_<glue>."""
    hooks = list(hooks)
    written = " ".join(code for _, hook in hooks for code in hook)
    uses = [
        f"use hadvppm_camx_{module}, only: {', '.join(sorted(set(form.findall(written))))}"
        for module, form in [("arguments", ARGUMENT_NAME), (glue, GLUE_NAME)]
        if form.search(written)
    ]
    blocks: Dict[int, List[str]] = {}
    for index, hook in [(routine.statements[0].end, uses), *hooks]:
        blocks.setdefault(index, []).extend(line for code in hook for line in fixed_form(code))
    return with_blocks(routine.text, "!", blocks)
