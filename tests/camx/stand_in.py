"""Copies, patches, builds and runs the stand-in model."""

import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MODEL = Path(__file__).parent / "model"
PATCHER = os.environ["PATCHER"]
# The model is written as 6.00 is. These edits give it the other versions' differences.
VERSIONS = {
    "5.41": [
        ("fluxes, iproc_id)", "fluxes, tarray2, iproc_id)"),
        ("real deltat,", "real tarray2(2), deltat,"),
        ("fluxes, rank)", "fluxes, [0.0, 0.0], rank)"),
    ],
    "6.00": [],
    "7.20": [
        ("igrd, xyordr,", "igrd,"),
        ("number, xyordr,", "number,"),
        ("*mapscl(2,j)**2", "*DBLE(mapscl(2,j))"),
        ("**2", ""),
    ],
}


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
    for old, new in VERSIONS[version]:
        (path,) = [path for path in tree.glob("src/*") if old in path.read_text()]
        edit(path, old, new)
    return tree


def contents(tree):
    return {
        path.relative_to(tree): (path.is_symlink(), path.stat().st_mode, path.read_bytes())
        for path in tree.rglob("*")
        if path.is_file()
    }


def patcher(*arguments, program=PATCHER):
    command = [sys.executable, program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="latin-1", check=False)


def acceptance():
    """The stand-in's solver is not CAMx's, so it needs the option that its refusal offers."""
    return re.search(r"--accept-solver \w+", patcher(MODEL, "--dry-run").stderr).group().split()


ACCEPT = acceptance()


def patch(tree, program=PATCHER):
    done = patcher(tree, *ACCEPT, program=program)
    assert done.returncode == 0, done.stderr
    return tree


def build(tree, flags=""):
    flags = shlex.join([*flags.split(), *os.environ.get("SANITIZE", "").split()])
    command = ["make", "-j8", f"FC={os.environ['COMPILER']}", f"EXTRA={flags}"]
    done = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return tree / "model"


class Run(NamedTuple):
    status: int
    conc: bytes
    mass: tuple
    log: str

    def own_lines(self, where):
        """For each step, whether the model's own solver did any."""
        return [count != "0" for count in re.findall(rf"own lines {where}: (\d+)", self.log)]

    def said(self, text):
        return [line for line in self.log.splitlines() if re.match(f"hadvppm: .*{text}", line)]


def run(program, namelist="", **variables):
    variables = {"OMP_NUM_THREADS": "3", "HADVPPM_BACKEND": "cpu", **variables}
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            program,
            input=f"&run {namelist} /\n".encode(),
            cwd=folder,
            env={**os.environ, **{name: str(value) for name, value in variables.items()}},
            stdout=subprocess.DEVNULL,
            check=False,
        )
        conc, mass, log = (Path(folder, n + ".out").read_bytes() for n in ["conc", "mass", "log"])
    return Run(done.returncode, conc, struct.unpack(f">{len(mass) // 8}d", mass), log.decode())
