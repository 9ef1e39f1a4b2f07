"""The command line."""

import argparse
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Iterable

from .changes import Change, HalfDone, apply_all, as_diff
from .makefiles import find_makefiles
from .plan import Installation, plan_patch, plan_revert, require_current
from .text import Refusal

PROGRAM = "hadvppm-patch-camx"
OUTPUT, ERRORS = 1, 2
ALL_SIGNALS = set(range(1, signal.NSIG)) - {32, 33}  # the C library keeps those two
WRITE_REMEDY = "check the permissions, the free space and your quota, and run this again"


def parse_arguments(version: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Puts hadvppm into a CAMx source tree. It changes all files or none.",
    )
    parser.add_argument("tree", metavar="CAMX_DIR", type=Path, help="the folder with the Makefile")
    parser.add_argument("--dry-run", action="store_true", help="print the diff; change nothing")
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--revert", action="store_true", help="take hadvppm out again")
    task.add_argument("--check", action="store_true", help="fail if it must be patched again")
    for option, metavar, purpose in [
        ("--accept-solver", "DIGEST", "replace the unknown stage with this digest"),
        ("--makefile", "NAME", "patch this makefile in CAMX_DIR too, whatever its name"),
    ]:
        parser.add_argument(
            option, metavar=metavar, action="append", default=[], help=f"{purpose}; repeatable"
        )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {version}")
    return parser.parse_args()


def write(descriptor: int, pieces: Iterable[bytes]) -> None:
    with open(descriptor, "wb", closefd=False) as stream:
        stream.writelines(pieces)


def say(descriptor: int, *lines: str) -> None:
    """The exit status tells what happened to the tree, even if nobody is listening."""
    with suppress(OSError):
        write(descriptor, (line.encode(errors="surrogateescape") + b"\n" for line in lines))


def describe(change: Change, tree: Path) -> str:
    verb = "added" if change.old is None else "removed" if change.new is None else "changed"
    return f"{verb} {os.path.relpath(change.path, tree)}"


def run(given: argparse.Namespace, installed: Installation) -> None:
    tree = given.tree.resolve()
    makefiles = find_makefiles(tree, given.makefile)
    if given.check:
        found = makefiles.marked or makefiles.required + makefiles.optional
        for name in given.makefile or [os.path.relpath(makefile, tree) for makefile in found]:
            require_current(tree, name, installed)
        return
    if given.revert:
        changes, notes, advice = plan_revert(tree, makefiles)
    else:
        accepted = [digest.strip().lower() for digest in given.accept_solver]
        changes, notes, advice = plan_patch(tree, makefiles, installed, accepted)
    if given.dry_run:
        write(OUTPUT, (as_diff(change, tree) for change in changes))
    else:
        # From here to the exit takes milliseconds, and no signal may cut it short.
        signal.pthread_sigmask(signal.SIG_BLOCK, ALL_SIGNALS)
        apply_all(changes)
        state = "not patched" if given.revert else "patched already"
        last = "Now rebuild CAMx as usual." if changes else f"Nothing to do: the tree is {state}."
        say(OUTPUT, *(describe(change, tree) for change in changes), *dict.fromkeys(advice), last)
    say(ERRORS, *(f"note: {note}" for note in dict.fromkeys(notes)))


def main(installed: Installation) -> int:
    outcome = "Nothing was changed."
    try:
        run(parse_arguments(installed.version), installed)
        return 0
    except Refusal as refusal:
        problem = str(refusal)
    except OSError as error:
        problem = f"{error}; {WRITE_REMEDY}"
    except HalfDone as stuck:
        problem = f"{stuck.__context__}; {WRITE_REMEDY}"
        outcome = f"These were changed, and could not be put back: {stuck}"
    except KeyboardInterrupt:
        problem = "interrupted; run this again"
    say(ERRORS, f"{PROGRAM}: {problem}", outcome)
    return 1
