"""The hooks that take chemdriv through each layer twice, and the file of translated mechanisms."""

import re
from pathlib import Path
from typing import Dict, List, Tuple

from .chemistry_expressions import NUMBER
from .chemistry_lists import Mechanism, translate
from .chemistry_solver import Solver, digest_of, place_of, read_solver
from .fixed_form import Routine, Statement, read_statements, split_bracket, split_outside_brackets
from .hook_writing import falling_back, fixed_form, name_or, require_names, with_hooks
from .known_code import UnknownCode, require_known
from .sources import Sources
from .text import Refusal

Hooks = List[Tuple[int, List[str]]]

# The first pass may set these and call these, since doing so again changes nothing.
SET_AFRESH = (
    "nitsum sumit ltrapirr ichm jchm kchm avit tcell pcell convfac cldph aerph tchm wchm con rk "
    "ldchm ij alb ialb iozon ihaze iocean trn hght ctrns fcld iabov cldadj ipa_idx icsa_grid icell "
    "jcell kcell"
)
RATE_ROUTINES = ["ktherm", "khetero", "getznth", "kphoto"]
REPEATABLE = re.compile(
    rf"({'|'.join(SET_AFRESH.split())})(\(.*\))?=.*|call({'|'.join(RATE_ROUTINES)})\(.*\)"
    r"|callcamxerr\(\)|call(loaddm|hddmadj|loadcsa_sens)\(\.false\.,.*"
    r"|do(89i|90j|is|l)=.*,.*|(elseif\(.*\))?then|else|endif|enddo|goto89|write\(iout,.*"
)
ENDS_BRANCH = re.compile("else|endif")
# With these digests, the first pass and its routines set nothing that is needed later but the
# cell's species, rate constants and zenith angle, unless one of the switches is on.
KNOWN_FIRST_PASSES = [
    "14c62a32f48987ca",  # 5.41
    "719a018cd1a83a9e",  # 6.00
    "d09e846936c5dd0d",  # 6.50
    "c6918ce883f0e47f",  # 7.10 and 7.20
    "50d471d427fae23c",  # 7.32
]
SWITCHES_THAT_NEED_MORE = ["lddm", "lhddm", "lcsa", "lirr"]
WORDS_PER_STATEMENT = 100  # old compilers allow 19 continuation lines


def require_repeatable(routine: Routine, statements: List[Statement]) -> None:
    for_chem10 = False  # mechanism 10 is never translated, so it has one pass
    for statement in statements:
        code = statement.code
        for_chem10 = code == "if(idmech.eq.10)then" or (for_chem10 and not ENDS_BRANCH.match(code))
        if for_chem10:
            continue
        action = split_bracket(code[2:])[1] if code.startswith("if(") else code
        builds_on_itself = re.match(r"(?!con\(|rk\()(\w+)(\(.*\))?=.*\b\1\b", action)
        if statement.label or ";" in code or builds_on_itself or not REPEATABLE.fullmatch(action):
            raise Refusal(
                f"{routine.path}:{statement.first + 1}: this statement would run twice for each "
                "cell, which may not be safe; move it below the call of kphoto"
            )


def shortcut_hooks(sources: Sources, routine: Routine, first_pass: List[Statement]) -> Hooks:
    """These let the second pass skip what the first has stored."""
    called = [sources.routine(name) for name in RATE_ROUTINES]
    found = digest_of(first_pass + [s for r in called for s in read_statements(r.text)])
    try:
        require_known(sources, "chemistry's rates", found, KNOWN_FIRST_PASSES, [routine, *called])
    except UnknownCode:
        sources.notes.append(
            "chemistry works out rate constants twice, which is a little slower, since the "
            f"patcher does not know the code in or above {', '.join(RATE_ROUTINES)}. If that sets "
            f"only rk, con, zenith and ldark, add --accept-solver {found}"
        )
        return []

    def first(form: str) -> Statement:
        statement = next((s for s in first_pass if re.fullmatch(form, s.code)), None)
        if not statement:
            raise Refusal(f"{routine.path}: chemdriv does not load a cell as CAMx 5.41 to 7.32 do")
        return statement

    khetero, getznth, kphoto = (first(rf"(if\(.*\))?call{n}\(.*") for n in RATE_ROUTINES[1:])
    spans = [(first("dois=1,nrad"), khetero), (getznth, getznth), (kphoto, kphoto)]
    return [
        hook
        for top, bottom in spans
        for hook in [
            (top.first, ["if (.not. hadvppm_camx_recalls) then"]),
            (bottom.end, ["end if"]),
        ]
    ]


def air_values(routine: Routine) -> List[str]:
    forms = {name: rf"{name}={NUMBER}" for name in ("atm", "o2", "ch4", "h2")}
    places = [place_of(routine, "", form, f"plain value of {name}") for name, form in forms.items()]
    return [routine.statements[place].code.partition("=")[2] for place in places]


def routines_by_mechanism(routine: Routine, count: int) -> Dict[int, List[str]]:
    names: Dict[int, List[str]] = {}
    for before, call in zip(routine.statements, routine.statements[1:]):
        if "callebisolv(" not in call.code:
            continue
        test = re.fullmatch(r"(?:else)?if\(idmech\.eq\.(\d+)\)then", before.code)
        if not test or not call.code.startswith("call") or int(test.group(1)) in (10, *names):
            raise Refusal(
                f"{routine.path}:{call.first + 1}: each call of ebisolv must directly follow a "
                "test of its own, `if (idmech.eq.N) then`"
            )
        arguments = split_outside_brackets(call.code[len("callebisolv(") : -1], ",")
        names[int(test.group(1))] = arguments[:count]
    return names


def data_statements(name: str, kind: str, values: List[str]) -> List[str]:
    lines = [f"{kind}, save :: {name}({len(values)})"]
    for start in range(0, len(values), WORDS_PER_STATEMENT):
        part = values[start : start + WORDS_PER_STATEMENT]
        lines.append(f"data {name}({start + 1}:{start + len(part)}) / {', '.join(part)} /")
    return lines


def mechanisms_file(
    mechanisms: Dict[int, Mechanism], includes: List[str], solver: Solver, air: List[str]
) -> List[str]:
    """The included files hold the species' numbers, which are known only at run time."""
    declarations, offers = [], []
    for number, mechanism in mechanisms.items():
        words, constants = f"hadvppm_list{number}", f"hadvppm_constants{number}"
        declarations += data_statements(words, "integer", [str(w) for w in mechanism.words])
        declarations += data_statements(constants, "real", mechanism.constants)
        offers.append(
            f"if (hadvppm_number == {number}) call hadvppm_camx_offer_mechanism({words}, "
            f"{constants}, (/ {', '.join(mechanism.species)} /), {solver.settings}, "
            f"(/ {', '.join(air)} /), hadvppm_ngas, hadvppm_nreact)"
        )
    statements = [
        "subroutine hadvppm_mechanisms(hadvppm_number, hadvppm_ngas, hadvppm_nreact)",
        "use hadvppm_camx_chemistry, only: hadvppm_camx_offer_mechanism",
        "implicit none",
        *(f"include '{name}'" for name in includes),
        "integer :: hadvppm_number, hadvppm_ngas, hadvppm_nreact",
        *declarations,
        *offers,
        "end",
    ]
    return [line for statement in statements for line in fixed_form(statement)]


def translated_file(sources: Sources, routine: Routine, solver: Solver) -> List[str]:
    air, mechanisms, includes = air_values(routine), {}, []
    for number, names in routines_by_mechanism(routine, solver.routines).items():
        try:
            routines = [sources.routine(name) for name in names]
            mechanisms[number] = translate(routines, air, solver.groups_first)
        except Refusal as refusal:
            sources.notes.append(f"mechanism {number} stays with CAMx: {refusal}")
            continue
        includes = [s.code[8:-1] for s in routines[0].statements if s.code.startswith("include")]
    if not mechanisms:
        raise Refusal("no mechanism could be translated")
    return mechanisms_file(mechanisms, includes, solver, air)


def patch_chemistry(sources: Sources) -> Dict[Path, str]:
    routine = sources.routine("chemdriv")
    needed = "iout idsolv idebi idmech ngas nspec nreact dtchem con zenith"
    require_names(routine, "igrd dt water conc ia iz ja jz", needed)
    solver, statements = read_solver(sources), routine.statements
    layers = place_of(routine, "", "do91k=.*", "loop over layers with label 91")
    place_of(routine, "", "do90j=ja,jz", "loop from ja to jz with label 90")
    place_of(routine, "", "do89i=ia,iz", "loop from ia to iz with label 89")
    kphoto = place_of(routine, "", r"callkphoto\(.*\)", "call of kphoto")
    end = place_of(routine, "91", "continue", "label 91")
    first_pass = statements[layers + 1 : kphoto + 1]
    require_repeatable(routine, first_pass)
    depth = sum(s.code.endswith(")then") and s.code.startswith("if(") for s in first_pass)
    leaves = (re.search(r"(^|\))(return|goto91)$", s.code) for s in statements[layers:end])
    ends = [(s.label, s.code) for s in statements[end - 2 : end]]
    if (
        ends != [("89", "continue"), ("90", "continue")]
        or depth != sum(s.code == "endif" for s in first_pass)
        or any(leaves)
    ):
        raise Refusal(f"{routine.path}: chemdriv's loops do not nest as in CAMx 5.41 to 7.32")

    generated = translated_file(sources, routine, solver)
    shortcuts = shortcut_hooks(sources, routine, first_pass)

    def any_of(switches: List[str]) -> str:
        return " .or. ".join(s for s in switches if s in routine.names()) or ".false."

    may_recall = f".not. ({any_of(SWITCHES_THAT_NEED_MORE)})" if shortcuts else ".false."
    begin = [
        f"hadvppm_call = hadvppm_arguments(grid=igrd, rank={name_or(routine, 'iproc_id', '0')}, "
        "log_unit=iout, dt=dt, species=ngas, conc=hadvppm_reals(conc), ia=ia, iz=iz, ja=ja, jz=jz)",
        *falling_back({"idsolv /= IDEBI": "the solver is not EBI"}),
        "call hadvppm_mechanisms(idmech, ngas, nreact)",
        "call hadvppm_camx_begin_chemistry(ngas, nspec, nreact, dtchem, "
        f"{any_of(['ltrace', 'lirr'])}, {may_recall})",
    ]
    exchange = [
        "call hadvppm_camx_exchange_cell(i, j, water(i,j,k), zenith, rk, con)",
        "if (hadvppm_camx_stores) goto 89",
    ]
    hooks = [
        (statements[layers].first, begin),
        (statements[layers].end, ["do while (hadvppm_camx_next_pass())"]),
        *shortcuts,
        (statements[kphoto].end, exchange),
        (statements[end].first, ["end do"]),
        (statements[end].end, ["call hadvppm_camx_end_chemistry()"]),
    ]
    hooked = with_hooks(routine, "chemistry", hooks)
    sources.generated["hadvppm_camx_mechanisms.f"] = generated
    return {routine.path: hooked, sources.require("ebisolv").path: solver.hooked}
