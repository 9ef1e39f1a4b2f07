"""Which of CAMx's routines the patcher hooks, and what it says of them. Nothing is compiled."""

import hashlib
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from stand_in import ACCEPT, edit, patcher
from test_patching import SAMPLE_SOLVER, SAMPLE_STATEMENTS, SOURCE, OnACopy

sys.path.insert(0, str(SOURCE))
from hadvppm_patch_camx import fixed_form, known_code

HOOKED = {"CAMx", "hadvppm", "xyadvec", "zadvec", "diffus"}


class Hooks(OnACopy):
    def patch(self):
        """The routines that are then hooked, and the notes."""
        done = patcher(self.tree, *ACCEPT)
        self.assertEqual(done.returncode, 0, done.stderr)
        hooked = {p.stem for p in self.tree.glob("src/*.f") if "hadvppm_camx" in p.read_text()}
        return hooked, done.stdout + done.stderr

    def test_what_is_not_recognised_is_left_with_a_note_and_blocks_nothing_else(self):
        for name, old, new, left, note in [
            ("diffus", "rkv", "kv", {"diffus"}, "diffus is left to CAMx: .* lacks the names rkv"),
            ("diffus", "call vdiffimp", "call mine", {"diffus"}, "does not call vdiffimp"),
            ("zadvec", "      by =", "      if (losat) return\n      by =", {"zadvec"}, "returns"),
            ("zadvec", "      return", " 9    return", {"zadvec"}, "by a label"),
            (
                "zadvec",
                "      real*8 fluxtop",
                "      f(i) = i\n      real t",
                {"zadvec"},
                "follow",
            ),
            ("vrtslv", "-0.99", "-0.9", {"zadvec"}, r"vrtslv.f: .*altered.*--accept-solver \w+"),
            ("tridiag", "x(1)/pivot", "x(1)/b(1)", {"zadvec", "diffus"}, "tridiag.f: .*altered"),
            ("CAMx", "program CAMx", "program mine", {"CAMx"}, "without a summary"),
        ]:
            with self.subTest(new):
                path = self.tree / "src" / f"{name}.f"
                edit(path, old, new)
                hooked, notes = self.patch()
                self.assertEqual(hooked, HOOKED - left)
                self.assertRegex(notes, note)
                patcher(self.tree, "--revert")
                edit(path, new, old)

    def test_a_column_solvers_digest_is_of_its_whole_file_as_it_was_for_the_real_ones(self):
        (self.tree / "src/vrtslv.f").write_text(SAMPLE_SOLVER + "      block data\n      end\n")
        expected = hashlib.sha256(SAMPLE_STATEMENTS + b";:blockdata;:end").hexdigest()[:16]
        self.assertIn(f"digest {expected}, not e5869e4294d73a6e or 9d4f", self.patch()[1])

    def test_unknown_code_that_is_skipped_gets_a_warning(self):
        hooked, notes = self.patch()
        self.assertEqual(hooked, HOOKED)
        warned = re.findall(r"(\w+)\.f: the library replaces .* HADVPPM_CAMX_(\w+)=off", notes)
        stages = {
            "xyadvec": "XYADVEC",
            "xfluxsa": "XYADVEC",
            "zadvec": "ZADVEC",
            "diffus": "DIFFUS",
        }
        self.assertEqual(dict(warned), stages)

    def test_known_code_gets_none_even_when_its_sensitivities_are_repaired(self):
        known = SAMPLE_STATEMENTS.replace(b"c(i)=", b"sen1d(isen)=")
        for row, divisor, warnings in ("k+1", "6.", 0), ("nlay+1", "6.", 0), ("k+1", "7.", 1):
            text = SAMPLE_SOLVER.replace("c(i) =", f"sen1d({row},isen) =").replace("6.", divisor)
            routine = fixed_form.find_routine(text, "hadvppm", Path("sample.f"))
            sources = SimpleNamespace(notes=[])
            digests = {"hadvppm": [hashlib.sha256(known).hexdigest()[:16]]}
            with mock.patch.dict(known_code.SKIPPED_CODE, digests):
                known_code.warn_of_unknown(sources, routine, routine.statements, "xyadvec")
            self.assertEqual(len(sources.notes), warnings)

    def test_each_half_of_the_fault_in_sensitivities_is_named_with_its_repair(self):
        self.assertNotIn("never set", self.patch()[1])
        path = self.tree / "src/zadvec.f"
        for place, line in [
            ("      real*8 fluxtop\n", "      real sen1d((MXLAYER+1), MXFDDM)\n"),
            ("      by = m1*m2\n", "      sen1d(k+1,isen) = 0\n"),
        ]:
            edit(path, place, place + line)
            self.assertRegex(self.patch()[1], r"zadvec.f:\d+: .*never set.*sen1d\(nlay\+1,MXFDDM\)")
            edit(path, line, "")

    def test_a_directive_stays_with_its_action_and_the_summary_comes_before_mpi_ends(self):
        edit(
            self.tree / "src/CAMx.f",
            "      stop",
            "      if (lmpi) call MPI_Finalize(i)\n      stop",
        )
        self.patch()
        self.assertIn("end\nc$omp atomic\n      own_lines", self.solver.read_text())
        self.assertRegex((self.tree / "src/CAMx.f").read_text(), "summarise.*\n.*\n.*MPI_Finalize")
