"""Reads fixed-form Fortran as statements, with lines of any length."""

import re
from itertools import takewhile
from pathlib import Path
from typing import List, NamedTuple, Set, Tuple

from .text import BYTE_ORDER_MARK, Refusal, split_lines, squeeze

CODE = re.compile(r"""(?:[^!'"]|'[^']*'?|"[^"]*"?)*""")
TABBED = re.compile(r"([ 0-9]{0,5})\t([1-9]?)(.*)", re.DOTALL)
CONDITIONAL = re.compile(r"[cC*!]\$(?=[ 0-9]{3}|[ 0-9]*\t)")  # OpenMP compiles such a line
DECLARATION = re.compile(
    r"\$?(use|include|implicit|parameter\(|real|integer|logical|double|character|complex|type\("
    r"|dimension|allocatable|common|equivalence|namelist|save|data|external|intrinsic|#)"
    r"([^=]*$|.*::|.*\)$)"
)


class Statement(NamedTuple):
    label: str
    code: str  # in lower case, without spaces or comments; `$` marks what only OpenMP compiles
    first: int  # the index of its first line
    end: int  # and of the line after its last


class Routine(NamedTuple):
    name: str
    path: Path
    text: str  # of its whole file
    arguments: List[str]
    statements: List[Statement]  # from `subroutine` or `program` to `end`

    def names(self) -> Set[str]:
        return {name for s in self.statements for name in re.findall(r"[a-z]\w*", s.code)}

    def declarations(self) -> List[Statement]:
        return list(takewhile(lambda s: DECLARATION.match(s.code), self.statements[1:]))

    def actions(self) -> List[Statement]:
        return self.statements[1 + len(self.declarations()) :]

    def calls(self, name: str) -> bool:
        return any(f"call{name}(" in statement.code for statement in self.statements)


def is_comment(line: str) -> bool:
    before_mark = len(line) - len(line.lstrip(" \t"))
    starts_with_mark = line[before_mark:].startswith("!") and line[:6] != "     !"
    return not squeeze(line) or line[0] in "cC*" or starts_with_mark


def read_statements(text: str) -> List[Statement]:
    statements: List[Statement] = []
    for index, line in enumerate(split_lines(text.replace(BYTE_ORDER_MARK, "", 1))):
        sentinel = "$" if CONDITIONAL.match(line) else ""
        if sentinel:
            line = "  " + line[2:]
        if is_comment(line):
            continue
        tabbed = TABBED.match(line)
        label, mark, rest = tabbed.groups() if tabbed else (line[:5], line[5:6], line[6:])
        if line.startswith("#"):
            label, mark, rest = "", "", line
        code = sentinel + squeeze(CODE.findall(rest)[0])
        if squeeze(mark) not in ("", "0") and statements:
            last = statements[-1]
            statements[-1] = last._replace(code=last.code + code, end=index + 1)
        else:
            statements.append(Statement(squeeze(label).lstrip("0"), code, index, index + 1))
    return statements


def find_routine(text: str, name: str, path: Path) -> Routine:
    statements = read_statements(text)
    header_form = rf"(?:recursive)?subroutine{name}\((.*)\)|program{name}"
    for start, statement in enumerate(statements):
        header = re.fullmatch(header_form, statement.code)
        if not header:
            continue
        arguments = (header.group(1) or "").split(",")
        for end in range(start, len(statements)):
            if re.fullmatch(rf"end((subroutine|program)({name})?)?|contains", statements[end].code):
                return Routine(name, path, text, arguments, statements[start : end + 1])
        raise Refusal(f"{path}: {name} has no end; if the file is cut short, restore it")
    raise Refusal(f"{path} does not hold {name} in fixed form; restore CAMx's own file")


def split_outside_brackets(code: str, separator: str) -> List[str]:
    pieces: List[str] = []
    for piece in code.split(separator):
        if pieces and pieces[-1].count("(") > pieces[-1].count(")"):
            pieces[-1] += separator + piece
        else:
            pieces.append(piece)
    return pieces


def split_bracket(code: str) -> Tuple[str, str]:
    """Returns what the opening bracket holds, and what follows it."""
    depth = 0
    for index, letter in enumerate(code if code.startswith("(") else ""):
        depth += (letter == "(") - (letter == ")")
        if depth == 0:
            return code[1:index], code[index + 1 :]
    return "", code


def unbracketed(code: str) -> str:
    inside, rest = split_bracket(code)
    return unbracketed(inside) if inside and not rest else code
