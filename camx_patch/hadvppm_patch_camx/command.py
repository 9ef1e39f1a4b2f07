"""The command line."""

import argparse
import os
import sys
from pathlib import Path

from .changes import apply_all, as_diff
from .plan import Installation, plan_patch, plan_revert
from .text import Refusal


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="hadvppm-patch-camx",
        description="Puts hadvppm into a CAMx source tree. It changes all files or none.",
    )
    parser.add_argument("tree", metavar="CAMX_DIR", type=Path, help="the folder with the Makefile")
    parser.add_argument("--dry-run", action="store_true", help="print the diff; change nothing")
    parser.add_argument("--revert", action="store_true", help="take hadvppm out again")
    parser.add_argument(
        "--accept-solver", metavar="DIGEST", help="patch an altered line solver with this digest"
    )
    return parser.parse_args()


def say(line: str) -> None:
    sys.stdout.buffer.write(os.fsencode(line) + b"\n")


def run(given: argparse.Namespace, installed: Installation) -> None:
    tree = given.tree.resolve()
    if given.revert:
        changes = plan_revert(tree, installed)
    else:
        changes = plan_patch(tree, installed, given.accept_solver)
    if given.dry_run:
        sys.stdout.buffer.writelines(as_diff(change, tree) for change in changes)
        return
    apply_all(changes)
    for path, old, new in changes:
        verb = "added" if old is None else "removed" if new is None else "changed"
        say(f"{verb} {os.path.relpath(path, tree)}")
    state = "not patched" if given.revert else "patched already"
    say("Now rebuild CAMx as usual." if changes else f"Nothing to do: the tree is {state}.")


def main(installed: Installation) -> int:
    try:
        run(parse_arguments(), installed)
    except (Refusal, OSError) as problem:
        print(f"hadvppm-patch-camx: {problem}\nNothing was changed.", file=sys.stderr)
        return 1
    return 0
