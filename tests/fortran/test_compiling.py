"""The installed sources, compiled on their own with the flags that models use.

COMPILER is gfortran, ifx or flang, and BUILD is a finished build.
"""

import os
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ["BUILD"]).resolve()
COMPILER = os.environ.get(os.environ.get("COMPILER_VARIABLE", "COMPILER"))
MODULES = [BUILD / "fortran/hadvppm_mod.f90", BUILD / "fortran/hadvppm_mpi_mod.f90"]

# "legacy" is static locals, temporaries on the stack, and no allocation on assignment.
FLAGS = {
    "GNU": {
        "standard": "-std=f2003 -Wall -Wextra -Wrealloc-lhs-all -Werror",
        "legacy": "-O2 -fno-automatic -fstack-arrays -fno-realloc-lhs",
        "wide": "-fdefault-real-8 -fdefault-integer-8 -fcheck=all -ffpe-trap=invalid,zero,overflow",
        # conda's links against an older C library than the one that ours use.
        "link": "-Wl,--allow-shlib-undefined",
    },
    "ifx": {
        "standard": "-stand f03 -warn errors",
        "legacy": "-O2 -save -no-heap-arrays -assume norealloc_lhs",
        "wide": "-O0 -r8 -i8 -check bounds,pointers -fpe0",
        "link": "-static-intel",
    },
    "flang": {
        "standard": "-pedantic",
        "legacy": "-O2 -fno-automatic -fstack-arrays",
        "wide": "-fdefault-real-8 -fdefault-integer-8",
        "link": "",
    },
}
DEFAULT_REALS = """
program default_reals
  use hadvppm_mod
  type(hadvppm_solver) :: solver
  real :: conc(4, 4, 1, 1)
  call hadvppm_step(solver, conc)
end program
"""


def limit_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))


class Compiling(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        version = subprocess.check_output([COMPILER, "--version"], text=True)
        self.flags = next(flags for name, flags in FLAGS.items() if name in version)

    def try_compiling(self, kind, *words):
        flags = f"{self.flags[kind]} {os.environ.get('SANITIZE', '')}".split()
        command = [COMPILER, *flags, *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def compile(self, kind, *words):
        built = self.try_compiling(kind, *words)
        self.assertEqual(built.returncode, 0, built.stderr)

    def compile_modules(self, kind, modules):
        for source in [*modules, TESTS / "fortran/stored_steps.f90"]:
            self.compile(kind, "-c", source)

    def link(self, kind, program, *libraries, last_flag=""):
        libraries = [BUILD / name for name in (*libraries, "libhadvppm/libhadvppm.so")]
        paths = [f"-Wl,-rpath,{library.parent}" for library in libraries]
        paths += [*self.flags["link"].split(), *last_flag.split()]
        self.compile(kind, TESTS / program, *self.folder.glob("*.o"), *libraries, *paths)
        return self.folder / "a.out"

    def run_program(self, *command):
        return subprocess.run(
            command, cwd=TESTS, preexec_fn=limit_stack, capture_output=True, text=True, check=False
        )

    def check_runs(self, *command):
        ran = self.run_program(*command)
        self.assertEqual(ran.returncode, 0, ran.stderr)


class Alone(Compiling):
    def test_both_modules_are_fortran_2003(self):
        for module in MODULES:
            self.compile("standard", "-c", module)

    def test_the_flags_of_legacy_models_give_the_same_results(self):
        self.compile_modules("legacy", MODULES[:1])
        self.check_runs(self.link("legacy", "fortran/continental.f90"))
        self.check_runs(self.link("legacy", "fortran/column_tests.f90"))
        self.check_runs(self.link("legacy", "fortran/sweep_tests.f90"))
        # At -O2, ifx spends most of a minute on this program's small loops.
        self.check_runs(self.link("legacy", "fortran/transport_tests.f90", last_flag="-O1"))
        program = self.link("legacy", "fortran/module_tests.f90")
        self.check_runs(program)
        stopped = self.run_program(program, "fail")
        self.assertEqual(stopped.returncode, 1)
        self.assertIn("hadvppm: dt ", stopped.stderr)

    def test_default_kinds_of_8_bytes_give_the_same_results_or_a_compile_error(self):
        self.compile_modules("wide", MODULES[:1])
        self.check_runs(self.link("wide", "fortran/module_tests.f90"))
        self.check_runs(self.link("wide", "fortran/column_tests.f90"))
        self.check_runs(self.link("wide", "fortran/sweep_tests.f90"))
        self.check_runs(self.link("wide", "fortran/transport_tests.f90"))
        (self.folder / "user.f90").write_text(DEFAULT_REALS)
        self.assertIn("hadvppm_step", self.try_compiling("wide", "-c", "user.f90").stderr.lower())


class OverMpi(Compiling):
    def test_the_flags_of_legacy_models_give_the_same_results(self):
        self.compile_modules("legacy", MODULES)
        libraries = ["libhadvppm/mpi/libhadvppm_mpi.so", "tests/mpi/libworld.so"]
        program = self.link("legacy", "mpi/module_tests.f90", *libraries)
        self.check_runs(os.environ["MPIEXEC"], "-n", "2", program)


if __name__ == "__main__":
    if not COMPILER:
        sys.exit(77)
    unittest.main()
