"""Fortran's real expressions as operations of hadvppm_chemistry.h, in the written order."""

import re
from typing import Callable, List, NamedTuple, Optional, Tuple, Union

CONSTANT, PARAMETER, STEP_LENGTH, START, LAST_GUESS, NEXT_GUESS, WORK = range(7)
ADD, ADD_PRODUCT, MULTIPLY, DIVIDE, SQRT, MIN, MAX, SIGN, SELECT = range(1, 10)
STORE, PRODUCT, PRODUCT3, EULER = range(10, 14)

NUMBER = r"(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?"
TOKEN = re.compile(rf"{NUMBER}|(?:y[01h]|gain|loss|rk|r)\(\w+\)|[a-z]\w*|.")
FUNCTIONS = {"sqrt": SQRT, "min": MIN, "max": MAX, "sign": SIGN}
DEEPEST_BRACKETS = 50


class Untranslatable(Exception):
    """What the lists cannot express, or what has no defined value."""


class Operand(NamedTuple):
    kind: int
    name: str  # a constant as it is spelt, a species, or a number from 0


class Chain:
    """The first value, and then each operator or function in turn, with its other argument."""

    def __init__(self, first: "Value", rest: List[Tuple[str, "Value"]]) -> None:
        self.first, self.rest = first, rest


Value = Union[Operand, Chain]
Operation = Tuple[int, List[Operand]]
ONE, ZERO = Operand(CONSTANT, "1.0"), Operand(CONSTANT, "0.0")


def negative(constant: Operand) -> Operand:
    return Operand(CONSTANT, constant.name[1:] if constant.name[0] == "-" else "-" + constant.name)


def chained(first: Value, rest: List[Tuple[str, Value]]) -> Value:
    return Chain(first, rest) if rest else first


def parse(text: str, value_of: Callable[[str], Value]) -> Value:
    tokens = ["", *reversed(TOKEN.findall(text))]

    def expect(wanted: str) -> None:
        if tokens[-1] != wanted:
            raise Untranslatable(f"{tokens[-1] or 'the end'} is not expected there")
        tokens.pop()

    def factor(depth: int) -> Value:
        token = tokens[-1]
        if depth > DEEPEST_BRACKETS:
            raise Untranslatable(f"brackets are over {DEEPEST_BRACKETS} deep")
        if re.fullmatch(NUMBER, token):
            return Operand(CONSTANT, tokens.pop())
        if token[:1].isalpha() and (token not in FUNCTIONS or tokens[-2] != "("):
            return value_of(tokens.pop())
        function = tokens.pop() if token in FUNCTIONS else ""
        expect("(")
        value = whole_sum(depth + 1)
        if function == "sqrt":
            value = Chain(value, [(function, ONE)])
        elif function:
            expect(",")
            value = Chain(value, [(function, whole_sum(depth + 1))])
        expect(")")
        return value

    def term(depth: int) -> Value:
        first, rest = factor(depth), []
        while tokens[-1] in ("*", "/"):
            rest.append((tokens.pop(), factor(depth)))
        return chained(first, rest)

    def whole_sum(depth: int) -> Value:
        sign = tokens.pop() if tokens[-1] in ("+", "-") else "+"
        first, rest = term(depth), []
        if sign == "-" and isinstance(first, Operand) and first.kind == CONSTANT:
            first = negative(first)
        elif sign == "-":
            first = Chain(first, [("*", negative(ONE))])
        while tokens[-1] in ("+", "-"):
            rest.append((tokens.pop(), term(depth)))
        return chained(first, rest)

    result = whole_sum(0)
    expect("")
    return result


def plain_factors(value: Value) -> List[Operand]:
    """Empty unless the value is an operand, or a product of operands."""
    steps = [("*", value.first), *value.rest] if isinstance(value, Chain) else [("*", value)]
    factors = [x for operator, x in steps if operator == "*" and isinstance(x, Operand)]
    return factors if len(factors) == len(steps) else []


def as_term(sign: str, value: Value) -> Optional[Operation]:
    """One operation that adds or subtracts the value. A factor of 1 or -1 rounds nothing."""
    factors = plain_factors(value)
    scale = factors.pop(0) if len(factors) > 1 and factors[0].kind == CONSTANT else ONE
    if len(factors) not in (1, 2):
        return None
    code = ADD if len(factors) == 1 else ADD_PRODUCT
    return code, [negative(scale) if sign == "-" else scale, *factors]


class Operations:
    """Each work value is written once here, and is given its place later."""

    def __init__(self) -> None:
        self.statements: List[List[Operation]] = []  # the last operation of each has the target
        self.work_values = 0

    def store(self, value: Value, target: Optional[Operand] = None) -> Operand:
        if not target:
            self.work_values += 1
            target = Operand(WORK, str(self.work_values))
        factors = plain_factors(value)
        if len(factors) in (2, 3):
            statement = [(PRODUCT if len(factors) == 2 else PRODUCT3, [target, *factors])]
        else:
            statement = [*self.accumulate(value), (STORE, [target])]
        self.statements.append(statement)
        return target

    def operand(self, value: Value) -> Operand:
        return value if isinstance(value, Operand) else self.store(value)

    def accumulate(self, value: Value) -> List[Operation]:
        """Leaves the value in the accumulator. What it needs besides is stored first."""
        if isinstance(value, Operand):
            return [(ADD, [ONE, value])]
        term = as_term("+", value)
        if term:
            return [term]
        first, rest = value.first, value.rest
        operator, second = rest[0]
        if operator in ("+", "*", "min", "max") and isinstance(first, Operand):
            first, rest = second, [(operator, first), *rest[1:]]  # this saves a work value
        operations = self.accumulate(first)
        for operator, other in rest:
            if operator in ("+", "-"):
                scale = negative(ONE) if operator == "-" else ONE
                operations.append(as_term(operator, other) or (ADD, [scale, self.store(other)]))
            else:
                code = {"*": MULTIPLY, "/": DIVIDE, **FUNCTIONS}[operator]
                operations.append((code, [] if code == SQRT else [self.operand(other)]))
        return operations
