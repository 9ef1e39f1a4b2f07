"""Reads fixed-form Fortran as statements, with lines of any length."""

import re
from pathlib import Path
from typing import List, NamedTuple, Set

from .text import BYTE_ORDER_MARK, Refusal, digest, split_lines, squeeze

CODE = re.compile(r"""(?:[^!'"]|'[^']*'?|"[^"]*"?)*""")
TABBED = re.compile(r"([ 0-9]{0,5})\t([1-9]?)(.*)", re.DOTALL)


class Statement(NamedTuple):
    label: str
    code: str  # in lower case, without spaces or comments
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


def is_comment(line: str) -> bool:
    before_mark = len(line) - len(line.lstrip(" \t"))
    starts_with_mark = line[before_mark:].startswith("!") and line[:6] != "     !"
    return not squeeze(line) or line[0] in "cC*" or starts_with_mark


def read_statements(text: str) -> List[Statement]:
    statements: List[Statement] = []
    for index, line in enumerate(split_lines(text.replace(BYTE_ORDER_MARK, "", 1))):
        if is_comment(line):
            continue
        tabbed = TABBED.match(line)
        label, mark, rest = tabbed.groups() if tabbed else (line[:5], line[5:6], line[6:])
        if line.startswith("#"):
            label, mark, rest = "", "", line
        code = squeeze(CODE.findall(rest)[0])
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


def digest_of(statements: List[Statement]) -> str:
    return digest(";".join(s.label + ":" + s.code for s in statements))
