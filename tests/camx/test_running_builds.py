"""The stand-in model as 6.00, under the flags and compilers of legacy models."""

import os
import re
import shutil
import subprocess
import unittest

from stand_in import (
    ALWAYS,
    COMPILER,
    SANITIZE,
    THREE_STEPS,
    Comparing,
    build,
    built,
    patcher,
    run,
    scratch,
)

TOOLS = "idmech=1", "lmpi=T, lddm=T", "ltrace=T, lptdepout=T", "ltrace=T, tectyp='RTRAC'"
# The model's own temporaries stay on the heap, so that a small stack tests only the glue.
LEGACY = {"flags": "-fno-automatic -fno-realloc-lhs", "glue_flags": "-fstack-arrays"}
INTEL = "-mcmodel=medium -align dcommons -extend-source -convert big_endian"


class Building(Comparing):
    def assert_works(self, programs, stack_kb=256):
        for tool in TOOLS:
            folder = scratch(self.addCleanup)
            records = {"HADVPPM_TIMINGS": folder / "timings.csv", "HADVPPM_CAPTURE": folder}
            done = self.same_as_stock(tool, programs, **records)
            self.assert_own(done)
            self.assertEqual(done.own("chemistry"), THREE_STEPS * ("idmech" in tool))
            self.assertIn("same bits", done.summary("line solver"))
            self.assertEqual(len(os.listdir(folder)), 7)
        # A field is larger than the small stack, as it is at continental sizes with 8 MB.
        for tool in TOOLS[1:3]:
            ran = run(programs.patched, f"{tool}, scale=5, steps=1", stack_kb, **records)
            self.assertEqual((ran.status, len(ran.said("summary,"))), (0, 1), ran.log)
            self.assertIn("same bits", ran.summary("diffus"))
        return done


class Flags(Building):
    def copy(self):
        tree = built("6.00", **LEGACY).patched.parent
        return shutil.copytree(tree, scratch(self.addCleanup) / "tree")

    def test_static_locals_and_no_reallocation_on_one_thread(self):
        self.assertIn("CPU, 1 thread", self.assert_works(built("6.00", **LEGACY)).summary("zadvec"))

    def test_the_glue_is_fortran_2003_without_a_warning(self):
        tree = self.copy()
        objects = re.findall(r"PARTS \+= \$\(SRC\)/(\w+)\.o", (tree / "Makefile").read_text())
        sources = {path.stem: path for path in tree.glob("src/hadvppm_*.f*")}
        self.assertCountEqual(objects, sources)
        self.assertEqual([name for name in objects if "camx" not in name], ["hadvppm_raw"])
        strict = "-std=f2003 -fsyntax-only -fopenmp -Wall -Wextra -Wno-compare-reals -Werror"
        command = [COMPILER, *strict.split(), "-Igas", *(sources[name] for name in objects)]
        done = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_reverted_tree_builds_stock(self):
        tree = self.copy()
        self.assertEqual(patcher(tree, "--revert").returncode, 0)
        self.assertEqual(run(build(tree, LEGACY["flags"])), run(built("6.00", **LEGACY).stock))

    @unittest.skipIf(SANITIZE, "sanitizers cannot link statically")
    def test_static_link(self):
        tree = self.copy()
        for flags in "-static", "-static -fopenmp":
            (tree / "model").unlink()
            programs = built("6.00", **LEGACY).stock, build(tree, flags)
            self.assert_own(self.same_as_stock("", programs, HADVPPM_BACKEND=""))


class Compilers(Building):
    def compiler(self, variable):
        return os.environ.get(variable) or self.skipTest(f"{variable} is not set")

    def test_gfortran_8(self):
        # conda's links against an older C library than the one that ours uses.
        how = {**LEGACY, "flags": LEGACY["flags"] + " -Wl,--allow-shlib-undefined"}
        self.assert_works(built("6.00", compiler=self.compiler("OLD_GFORTRAN"), **how))

    def test_flang(self):
        how = {"compiler": self.compiler("FLANG"), "dialect": "-fconvert=big-endian"}
        flags = "-ffp-contract=off -ffixed-line-length=132"
        # It keeps the model's own arrays on the stack.
        self.assert_works(built("6.00", flags, "-fno-automatic", **how), stack_kb=8192)

    def test_ifx_as_old_ifort_with_the_flags_that_give_the_same_bits(self):
        flags = "-fp-model source -no-fma -save -assume norealloc_lhs -heap-arrays"
        how = {"compiler": self.compiler("IFX"), "dialect": INTEL}
        self.assert_works(built("6.00", flags, "-no-heap-arrays", **how))

    def test_ifx_with_its_own_rounding_needs_close(self):
        programs = built("6.00", "-qopenmp", compiler=self.compiler("IFX"), dialect=INTEL)
        # Not against stock: under fast math, even idle hooks change how a routine is compiled.
        self.assert_own(run(programs.patched), ALWAYS)
        self.assert_own(run(programs.patched, HADVPPM_CAMX="close"))
