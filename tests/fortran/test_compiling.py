"""The module's source, compiled on its own with the flags that models use."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).parents[1]
MODULE = TESTS.parent / "fortran" / "hadvppm_mod.f90"
LIBRARY = Path(os.environ["LIBRARY"]).parent
DEFAULT_REALS = """
program default_reals
  use hadvppm_mod
  type(hadvppm_solver) :: solver
  real :: conc(4, 4, 1, 1)
  call hadvppm_step(solver, conc)
end program
"""


class Compiling(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def compile(self, *words):
        command = [os.environ["COMPILER"], MODULE, *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_default_kinds_of_8_bytes_give_the_same_results(self):
        sources = [TESTS / "fortran" / name for name in ("stored_steps.f90", "module_tests.f90")]
        flags = ["-std=f2008", "-fdefault-real-8", "-fdefault-integer-8", "-fcheck=all"]
        flags += ["-ffpe-trap=invalid,zero,overflow", *os.environ["SANITIZE"].split()]
        built = self.compile(*sources, *flags, f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-lhadvppm")
        self.assertEqual(built.returncode, 0, built.stderr)
        program = self.folder / "a.out"
        self.assertEqual(subprocess.run([program], cwd=TESTS, check=False).returncode, 0)
        stopped = subprocess.run([program, "fail"], cwd=TESTS, capture_output=True, check=False)
        self.assertNotEqual(stopped.returncode, 0)
        self.assertIn(b"hadvppm: dt ", stopped.stderr)

    def test_a_double_precision_array_is_a_compile_error(self):
        (self.folder / "user.f90").write_text(DEFAULT_REALS)
        self.assertEqual(self.compile("-c", "user.f90").returncode, 0)
        self.assertIn("hadvppm_step", self.compile("-c", "user.f90", "-fdefault-real-8").stderr)
