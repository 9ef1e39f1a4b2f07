"""Files as text that keeps every byte, and the marked blocks that we put into them."""

import hashlib
import re
from pathlib import Path
from typing import Dict, List

# Latin-1 maps each byte to one character, whatever the file's real encoding.
ENCODING = "latin-1"
BYTE_ORDER_MARK = "\xef\xbb\xbf"
BEGIN = re.compile(r"[!#] *hadvppm-patch-camx: begin (\w+)\s*$", re.IGNORECASE)
END = re.compile(r"[!#] *hadvppm-patch-camx: end\s*$", re.IGNORECASE)


class Refusal(Exception):
    """A reason to leave the tree as it is."""


def read_text(path: Path) -> str:
    text = path.read_bytes().decode(ENCODING)
    if "\0" in text:
        raise Refusal(f"{path} holds null bytes, as UTF-16 does; save it as plain text")
    if "\r" in text and "\n" not in text:
        raise Refusal(f"{path} ends its lines with CR alone; save it with LF or CRLF")
    return text


def split_lines(text: str) -> List[str]:
    # str.splitlines would also split at form feeds, and at some Latin-1 letters.
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def squeeze(text: str) -> str:
    return re.sub(r"[ \t\r\n\f\x1a]", "", text).lower()


def digest(text: str) -> str:
    """The same whatever the spacing, line ends and letter case."""
    return hashlib.sha256(squeeze(text).encode(ENCODING, "replace")).hexdigest()[:16]


def with_blocks(text: str, comment: str, blocks: Dict[int, List[str]]) -> str:
    """Inserts each block before the line with its index."""
    lines = split_lines(text)
    newline = "\r\n" if "\r\n" in text else "\n"
    for index, body in sorted(blocks.items(), reverse=True):
        begin = f"{comment} hadvppm-patch-camx: begin {digest(''.join(body))}"
        block = newline.join([begin, *body, f"{comment} hadvppm-patch-camx: end"])
        ends_open = index > 0 and not lines[index - 1].endswith("\n")
        lines.insert(index, newline + block if ends_open else block + newline)
    return "".join(lines)


def without_blocks(text: str, path: Path) -> str:
    kept: List[str] = []
    lines = iter(enumerate(split_lines(text), 1))
    for number, line in lines:
        begin = BEGIN.match(line)
        if not begin and not END.match(line):
            kept.append(line)
            continue
        body = ""
        for _, last in lines if begin else []:
            if END.match(last):
                break
            body += last
        if not begin or digest(body) != begin.group(1).lower() or not END.match(last):
            raise Refusal(
                f"{path}:{number}: the lines that this program added have been edited; "
                "move your edit outside the marks, or delete the whole marked block"
            )
        if kept and not last.endswith("\n"):
            kept[-1] = re.sub(r"\r?\n\Z", "", kept[-1])
    return "".join(kept)


def unpatched(path: Path) -> str:
    return without_blocks(read_text(path), path)


def is_marked(path: Path) -> bool:
    return b"hadvppm-patch-camx:" in path.read_bytes().lower()
