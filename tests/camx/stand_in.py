"""Copies, patches, builds and runs the stand-in model."""

import atexit
import functools
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

MODEL = Path(__file__).parent / "model"
PATCHER = os.environ["PATCHER"]
COMPILER = os.environ.get("COMPILER")
SANITIZE = os.environ.get("SANITIZE")
# The model is written as 6.00 is. These edits give it 7.20's differences.
AS_7_20 = [
    ("c7.20", "     "),
    ("!7.20 ", ""),
    ("igrd, xyordr,", "igrd,"),
    ("number, xyordr,", "number,"),
    ("*mapscl(at+by)**2", "*DBLE(mapscl(at+by))"),
    ("**2", ""),
    ("real*8 fluxtop", "real fluxtop"),
    ("real*8 fluxbot", "real fluxbot"),
]
ALWAYS, NEVER, THREE_STEPS = [True] * 6, [False] * 6, [True] * 3 + [False] * 3
STAGES = "xyadvec", "zadvec", "diffus"


def scratch(add_cleanup):
    folder = tempfile.TemporaryDirectory()
    add_cleanup(folder.cleanup)
    return Path(folder.name).resolve()


def edit(path, old, new):
    text = path.read_bytes().decode("latin-1")
    assert old in text, f"{path} lacks {old}"
    path.write_bytes(text.replace(old, new).encode("latin-1"))


def copy_model(tree, version="6.00"):
    shutil.copytree(MODEL, tree)
    if version == "7.20":
        for old, new in AS_7_20:
            paths = [path for path in tree.glob("src/*") if old in path.read_text()]
            assert paths, f"the model lacks {old}"
            for path in paths:
                edit(path, old, new)
        edit(tree / "src/zadvec.f", "deltat", "delt")
    return tree


def contents(tree):
    return {
        path.relative_to(tree): (path.is_symlink(), path.stat().st_mode, path.read_bytes())
        for path in tree.rglob("*")
        if path.is_file()
    }


def patcher(*arguments):
    command = [sys.executable, PATCHER, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="latin-1", check=False)


def compare(*arguments, python_options=()):
    program = Path(PATCHER).with_name("hadvppm-compare-camx")
    command = [sys.executable, *python_options, program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def acceptance(tree):
    """The stand-in's code is not CAMx's, so it needs the options that the patcher offers."""
    options = []
    for _ in "solvers", "chemistry's rates, which matter once its solver is accepted":
        offered = re.findall(r"--accept-solver \w+", patcher(tree, "--dry-run", *options).stderr)
        options += " ".join(sorted(set(offered))).split()
    return options


ACCEPT = acceptance(copy_model(scratch(atexit.register) / "tree"))


def patch(tree, accept=ACCEPT):
    done = patcher(tree, *accept)
    assert done.returncode == 0, done.stderr
    return tree


def build(tree, flags="", compiler=COMPILER, dialect=None, free_form=""):
    flags = f"-O0 {SANITIZE} {flags}" if SANITIZE else flags
    command = ["make", "-j2", f"FC={compiler}", f"EXTRA={flags}", f"FREE_FORM={free_form}"]
    command += [f"DIALECT={dialect}"] if dialect else []
    done = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return tree / "model"


class Programs(NamedTuple):
    stock: Path
    patched: Path


@functools.lru_cache(maxsize=None)
def built(version="7.20", flags="-fopenmp", glue_flags="", **how):
    folder = scratch(atexit.register)
    stock = build(copy_model(folder / "stock", version), flags, **how)
    tree = shutil.copytree(stock.parent, folder / "patched")
    patch(tree, acceptance(tree))
    return Programs(stock, build(tree, flags, free_form=glue_flags, **how))


def altered(*edits, flags="", accept=True):
    """The usual programs, with only these files (name, old, new) edited and compiled again."""
    folder = scratch(atexit.register)
    trees = [shutil.copytree(p.parent, folder / p.parent.name) for p in built()]
    for name, old, new in edits:
        (path,) = trees[0].glob("*/" + name)
        edit(path, old, new)
        shutil.copy(path, trees[1] / path.parent.name)
    patch(trees[1], acceptance(trees[1]) if accept else [])
    return Programs(*(build(tree, "-fopenmp " + flags, free_form="-O0") for tree in trees))


class Run(NamedTuple):
    status: int
    conc: bytes
    mass: tuple
    log: str
    screen: str

    def own(self, part):
        """For each step, whether the model's own code did any of it."""
        return [count != "0" for count in re.findall(rf"own {part}: (\d+)", self.log)]

    def said(self, text):
        return [line for line in self.log.splitlines() if re.match(f"hadvppm: .*{text}", line)]

    def summary(self, stage):
        """The stage's row with single spaces, and then its notes."""
        lines = self.log.partition("hadvppm: summary")[2].replace("\nhadvppm:   ", " ")
        return " ".join(" ".join(re.findall(rf"(?m)^hadvppm: {stage} (.*)", lines)).split())


def run(program, namelist="", stack_kb=None, **variables):
    limited = ["sh", "-c", f'ulimit -s {stack_kb} && exec "$0"'] if stack_kb else []
    variables = {"OMP_NUM_THREADS": "3", "HADVPPM_BACKEND": "cpu", **variables}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [*limited, program],
            input=f"&run {namelist} /\n",
            cwd=folder,
            env={**os.environ, **{name: str(value) for name, value in variables.items()}},
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        conc, mass, log = (Path(folder, n + ".out").read_bytes() for n in ["conc", "mass", "log"])
    totals = struct.unpack(f">{len(mass) // 8}d", mass)
    return Run(done.returncode, conc, totals, log.decode(), done.stdout)


run_stock = functools.lru_cache(maxsize=None)(run)


def progress(log):
    return [line for line in log.splitlines() if re.search("Done|probed", line)]


class Comparing(unittest.TestCase):
    def same_as_stock(self, namelist="", programs=None, **variables):
        stock, patched = programs or built()
        expected, actual = run_stock(stock, namelist), run(patched, namelist, **variables)
        self.assertEqual((expected.status, actual.status), (0, 0), actual.log)
        self.assertTrue(actual.conc == expected.conc, actual.log)
        self.assertTrue(any(expected.mass))
        for ours, theirs in zip(actual.mass, expected.mass):
            self.assertAlmostEqual(ours, theirs, delta=1e-12 * abs(theirs))
            # CAMx prints the sign of a zero.
            self.assertEqual(math.copysign(1, ours), math.copysign(1, theirs))
        self.assertEqual(progress(actual.log), progress(expected.log))
        return actual

    def assert_own(self, done, usual=THREE_STEPS, **others):
        """In which steps the model's own code ran, for each stage."""
        actual = {stage: done.own(stage) for stage in STAGES}
        self.assertEqual(actual, {**dict.fromkeys(STAGES, usual), **others}, done.log)
