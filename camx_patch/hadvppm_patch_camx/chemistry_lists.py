"""Translates a mechanism's generated routines into a list for hadvppm_chemistry.h.

It is strict: whatever it does not know, and whatever is read before it is set, is refused.
"""

import re
from itertools import takewhile
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import chemistry_expressions as op
from .chemistry_expressions import NUMBER, Operand, Operation, Untranslatable, Value
from .fixed_form import Routine, Statement
from .text import Refusal

AIR = ["m", "o2", "ch4", "h2"]
RATES_ARGUMENTS = ["ny", "nr", "yh", "h2o", *AIR, "rk", "r"]
SUMS_ARGUMENTS = ["ny", "nr", "r", "gain", "loss"]
GROUP_ARGUMENTS = ["y0", "y1", "yh", "h2o", *AIR, "ny", "rk", "r", "nr", "dt"]
STATES = {"y0": op.START, "yh": op.LAST_GUESS, "y1": op.NEXT_GUESS}
PASSED_OVER = re.compile(r"""implicitnone|include["'](camx\.prm|chmdat\.inc|ddmchm\.inc)["']""")
DECLARED = r"(?:y[01h]|gain|loss)\(ny\+1\)|rk?\(nr\)|[a-z]\w*"
OPERAND_KINDS, MOST_SPECIES = 8, 2000


class Mechanism(NamedTuple):
    words: List[int]
    constants: List[str]  # as they are spelt, so that the model's compiler converts them
    species: List[str]  # the variables that hold their numbers
    reactions: int  # the highest that is used


class Translator:
    """A cell's parameters are its water, and then its rate constants."""

    def __init__(self, air: List[str], groups_first: bool) -> None:
        self.air = {name: Operand(op.CONSTANT, value) for name, value in zip(AIR, air)}
        self.groups_first = groups_first
        self.code = op.Operations()
        self.shared: Dict[str, Value] = {}  # rates, gains and losses
        self.species: List[str] = []
        self.reactions = 0
        self.set_by_groups: Set[str] = set()
        self.euler_is_read: Set[str] = set()
        self.arguments: List[str] = []
        self.types: Dict[str, str] = {}
        self.locals: Dict[str, Value] = {}

    def element(self, text: str) -> Tuple[str, str]:
        array, index = text[:-1].split("(")
        by_reaction = array in ("r", "rk")
        if array not in self.arguments or self.types.get(array) != "real":
            raise Untranslatable(f"{array} is not one of its real arguments")
        if not re.fullmatch(r"[1-9]\d{0,3}" if by_reaction else r"l\w+", index):
            raise Untranslatable(f"{text} has an index of an unknown form")
        if index in self.types:
            raise Untranslatable(f"{index} is a local variable, not a species")
        if by_reaction:
            self.reactions = max(self.reactions, int(index))
        elif index not in self.species:
            self.species.append(index)
        if len(self.species) > MOST_SPECIES:
            raise Untranslatable(f"the mechanism has over {MOST_SPECIES} species")
        return array, index

    def value_of(self, name: str) -> Value:
        array, index = self.element(name) if "(" in name else ("", "")
        if array == "y1" and index not in self.set_by_groups:
            if self.groups_first:
                raise Untranslatable(f"{name} is read before it is set")
            self.euler_is_read.add(index)
        if array in STATES:
            return Operand(STATES[array], index)
        if array == "rk":
            return Operand(op.PARAMETER, index)
        if name in (*STATES, "r", "rk", "gain", "loss"):
            raise Untranslatable(f"{name} has an index of an unknown form")
        if not array and self.types.get(name) != "real":
            raise Untranslatable(f"{name} is neither a real variable nor a known function")
        known = self.shared if array else self.locals
        if name not in known:
            raise Untranslatable(f"{name} is read before it is set")
        return known[name]

    def assign(self, code: str, mask: Optional[List[Operand]]) -> None:
        """With a mask, y1 changes only where the first of the two is above the second."""
        found = re.fullmatch(r"([a-z]\w*(?:\(\w+\))?)=(.*)", code)
        if not found:
            raise Untranslatable("it is no assignment, and no loop of a known form")
        target, text = found.groups()
        if set(re.findall(r"\b(?:gain|loss)\(\w+\)", text)) - {target}:
            raise Untranslatable("it reads another sum")  # species that a run lacks share theirs
        value = op.parse(text, self.value_of)
        array, index = self.element(target) if "(" in target else ("", "")
        if array == "y1":
            self.set_next_guess(index, value, mask)
        elif array in ("gain", "loss"):
            self.shared[target] = value  # worked out beside its Euler update, if that is needed
        elif array == "r" and self.arguments == RATES_ARGUMENTS:
            self.shared[target] = self.code.store(value)
        elif self.types.get(target) == "real" and target not in self.arguments:
            is_work = isinstance(value, Operand) and value.kind != op.NEXT_GUESS
            self.locals[target] = value if is_work else self.code.store(value)
        else:
            raise Untranslatable(f"it sets {target}")

    def set_next_guess(self, species: str, value: Value, mask: Optional[List[Operand]]) -> None:
        # The old solver gives the Euler update to any species that the groups leave at zero.
        floor = value.first if isinstance(value, op.Chain) and value.rest[-1][0] == "max" else None
        has_floor = isinstance(floor, Operand) and floor.kind == op.CONSTANT
        if self.groups_first and not (has_floor and float(getattr(floor, "name", 0)) > 1.2e-38):
            raise Untranslatable("the value has no floor above zero")
        target = Operand(op.NEXT_GUESS, species)
        if mask:
            kept = self.code.operand(self.value_of(f"y1({species})"))
            chosen = [*self.code.accumulate(value), (op.SELECT, [*mask, kept])]
            self.code.statements.append([*chosen, (op.STORE, [target])])
        else:
            self.code.store(value, target)
        self.set_by_groups.add(species)

    def declares(self, code: str) -> bool:
        names = re.fullmatch(rf"(real|integer)((?:{DECLARED})(?:,(?:{DECLARED}))*)", code)
        constant = re.fullmatch(rf"parameter\((\w+)=({NUMBER})\)", code)
        if names:
            declared = re.sub(r"\(.*?\)", "", names.group(2)).split(",")
            self.types.update(dict.fromkeys(declared, names.group(1)))
        elif constant:
            self.locals[constant.group(1)] = Operand(op.CONSTANT, constant.group(2))
        return bool(names or constant or PASSED_OVER.fullmatch(code))

    def read(self, routine: Routine, arguments: List[str]) -> None:
        self.arguments, self.types = arguments, {}
        given = {"h2o": Operand(op.PARAMETER, "0"), "dt": Operand(op.STEP_LENGTH, "0"), **self.air}
        self.locals = {name: value for name, value in given.items() if name in arguments}
        self.at = routine.statements[0]
        body = routine.statements[1:-1]
        try:
            if routine.arguments != arguments or routine.statements[-1].code == "contains":
                raise Untranslatable(f"it is no plain routine of {', '.join(arguments)}")
            while body and self.declares(body[0].code):
                body.pop(0)
            self.run(body[:-1] if body and body[-1].code == "return" else body)
        except Untranslatable as problem:
            raise Refusal(f"{routine.path}:{self.at.first + 1}: {problem}") from None

    def run(self, body: List[Statement]) -> None:
        """Loops are unrolled. nit counts their rounds, and may be raised where a test holds."""
        nit, raised_nit, mask = None, 0, None
        statements = iter(body)
        for self.at in statements:
            count = re.fullmatch(r"nit=(\d)", self.at.code)
            test = re.fullmatch(rf"if\((y1\(\w+\))\.gt\.({NUMBER})\)nit=(\d)", self.at.code)
            loop = re.fullmatch(r"doiter=(\d),(\d|nit)", self.at.code)
            if count:
                nit, raised_nit, mask = int(count.group(1)), 0, None
            elif test and nit is not None and not mask and int(test.group(3)) > nit:
                tested = self.code.store(self.value_of(test.group(1)))
                raised_nit, mask = int(test.group(3)), [tested, Operand(op.CONSTANT, test.group(2))]
            elif loop and loop.group(2) != "nit":
                self.repeat(statements, int(loop.group(1)), int(loop.group(2)), 0, None)
            elif loop and nit is not None:
                self.repeat(statements, int(loop.group(1)), nit, raised_nit, mask)
            else:
                self.assign(self.at.code, None)

    def repeat(
        self,
        statements: Iterator[Statement],
        first: int,
        last: int,
        last_under_mask: int,
        mask: Optional[List[Operand]],
    ) -> None:
        body = list(takewhile(lambda s: s.code != "enddo", statements))
        for count in range(first, max(last, last_under_mask) + 1):
            before = dict(self.locals)
            for self.at in body:
                self.assign(self.at.code, mask if count > last else None)
        if last_under_mask >= first:  # what a masked round sets has no one value afterwards
            self.locals = {name: x for name, x in self.locals.items() if before.get(name) is x}

    def euler_updates(self) -> List[List[Operation]]:
        """Of all species but those that a group sets without looking at them."""
        earlier, self.code.statements = self.code.statements, []
        for species in self.species:
            if species in self.euler_is_read or species not in self.set_by_groups:
                gain = self.code.operand(self.shared.get(f"gain({species})", op.ZERO))
                loss = self.code.accumulate(self.shared.get(f"loss({species})", op.ZERO))
                update = op.EULER, [Operand(op.NEXT_GUESS, species), gain]
                self.code.statements.append([*loss, update])
        updates, self.code.statements = self.code.statements, earlier
        return updates


def with_few_work_values(statements: List[List[Operation]]) -> List[Operation]:
    """Drops what nothing reads, and reuses the place of a work value after its last use."""
    places: Dict[Operand, Operand] = {}
    free: List[Operand] = []
    backwards: List[Operation] = []

    def placed(x: Operand) -> Operand:
        if x.kind == op.WORK and x not in places:
            places[x] = free.pop() if free else Operand(op.WORK, str(len(places)))
        return places.get(x, x)

    for *leading, (code, (target, *read)) in reversed(statements):
        if target.kind == op.WORK and target not in places:
            continue
        written = placed(target)
        if target.kind == op.WORK:
            free.append(places.pop(target))
        backwards.append((code, [written, *map(placed, read)]))
        backwards += [(code, [*map(placed, read)]) for code, read in reversed(leading)]
    return backwards[::-1]


def translate(routines: List[Routine], air: List[str], groups_first: bool) -> Mechanism:
    """The routines are those of the rates, of their sums, and of each group, in order.

    air holds the values of M, O2, CH4 and H2. groups_first is the order of CAMx 5.41 and 6.00.
    """
    translator = Translator(air, groups_first)
    translator.read(routines[0], RATES_ARGUMENTS)
    translator.read(routines[1], SUMS_ARGUMENTS)
    statements = translator.code.statements
    before_groups = len(statements)
    for group in routines[2:]:
        translator.read(group, GROUP_ARGUMENTS)
    statements[before_groups:before_groups] = translator.euler_updates()

    constants: Dict[str, int] = {}
    species = {name: index for index, name in enumerate(translator.species)}

    def word(x: Operand) -> int:
        if x.kind == op.CONSTANT:
            return OPERAND_KINDS * constants.setdefault(x.name, len(constants))
        return x.kind + OPERAND_KINDS * (species[x.name] if x.name in species else int(x.name))

    operations = with_few_work_values(statements)
    words = [number for code, operands in operations for number in (code, *map(word, operands))]
    return Mechanism(words, list(constants), translator.species, translator.reactions)
