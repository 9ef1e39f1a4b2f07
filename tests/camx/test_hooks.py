"""Which of CAMx's routines the patcher hooks, and what it says of them. Nothing is compiled."""

import re

from stand_in import ACCEPT, acceptance, edit, patcher
from test_patching import OnACopy

CALL = r"hadvppm_camx_(summarise|line\(|\w+\(\)\) (return|goto))"
HOOKED = {"CAMx", "hadvppm", "xyadvec", "zadvec", "diffus"}


class Hooks(OnACopy):
    def patch(self, accept=ACCEPT):
        """The routines whose work is then replaced, and the notes."""
        done = patcher(self.tree, *accept)
        self.assertEqual(done.returncode, 0, done.stderr)
        hooked = {p.stem for p in self.tree.glob("src/*.f") if re.search(CALL, p.read_text())}
        return hooked, done.stdout + done.stderr

    def test_what_is_not_recognised_is_left_with_a_note_and_blocks_nothing_else(self):
        for name, old, new, left, note in [
            ("diffus", "rkv", "kv", {"diffus"}, "diffus stays with CAMx: .* lacks the names rkv"),
            ("diffus", "call vdiffimp", "call mine", {"diffus"}, "does not call vdiffimp"),
            ("diffus", "real*8 fluxbot", "real fluxbot", {"diffus"}, "different widths"),
            ("diffus", "*deltat/dy/dy", "*deltat/dy**2", {"diffus"}, r"--accept-solver \w+"),
            ("zadvec", "      by =", "      if (losat) return\n      by =", {"zadvec"}, "returns"),
            ("zadvec", "      return", " 9    return", {"zadvec"}, "by a label"),
            ("zadvec", "      real c(", "      f(i) = i\n      real c(", {"zadvec"}, "follow"),
            ("vrtslv", "-0.99", "-0.9", {"zadvec"}, r"vrtslv.f.*altered.*--accept-solver \w+"),
            ("tridiag", "x(1)/pivot", "x(1)/b(1)", {"zadvec", "diffus"}, "tridiag.f.*altered"),
            ("hadvppm", ")/6", ")*0.1667", {"hadvppm", "xyadvec"}, "line solver stays with"),
            ("hadvppm", "f, spare)", "f, spare, x, y, z)", {"hadvppm", "xyadvec"}, "12 arguments"),
            ("xfluxsa", "1e-16", "1e-18", {"xyadvec"}, "xfluxsa.f.*altered"),
            ("xyadvec", " 300  ", " 301  ", {"xyadvec"}, "no `300 continue`"),
            ("xyadvec", "windu", "east", {"xyadvec"}, "lacks the names windu"),
            ("xyadvec", "(at+by)**2", "(at+by)**1", {"xyadvec"}, r"found \[1, 2\]"),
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

    def test_the_repair_of_sensitivities_is_given_only_where_it_applies(self):
        originals = {path: path.read_bytes() for path in self.tree.glob("src/*.f")}
        declare, move = "declare sen1d(nlay+1,MXFDDM)", "write sen1d(nlay+1,isen) wherever"
        for rows, solvers_rows, top, repairs in [
            ("(MXLAYER+1)", "n+1", "k+1", [declare, move]),  # 7.20
            ("nlay+1", "n+1", "k+1", [move]),
            ("(MXLAYER+1)", "n+1", "nlay+1", [declare]),
            ("nlay+1", "n+1", "nlay+1", []),
            ("(MXLAYER+1)", "(MXLAYER+1)", "nlay+1", []),  # 7.32
            ("nlay+1", "(MXLAYER+1)", "nlay+1", ["declare sen1d(MXLAYER+1,MXFDDM)"]),
        ]:
            caller, solver = self.tree / "src/zadvec.f", self.tree / "src/vrtslv.f"
            edit(caller, "      real c(", f"      real sen1d({rows}, MXFDDM)\n      real c(")
            edit(caller, "      by =", f"      sen1d({top},isen) = 0\n      by =")
            edit(solver, "      logical", f"      real sens({solvers_rows}, 2)\n      logical")
            said = self.patch(acceptance(self.tree))[1]
            self.assertEqual(re.findall(r"declare \S+\)|write \S+ wherever", said), repairs)
            patcher(self.tree, "--revert")
            for path, text in originals.items():
                path.write_bytes(text)

    def test_a_directive_stays_with_its_action_and_the_summary_comes_before_mpi_ends(self):
        edit(
            self.tree / "src/CAMx.f",
            "      stop",
            "      if (lmpi) call MPI_Finalize(i)\n      stop",
        )
        self.patch()
        self.assertIn("end\nc$omp atomic\n      own_lines", self.solver.read_text())
        self.assertRegex((self.tree / "src/CAMx.f").read_text(), "summarise.*\n.*\n.*MPI_Finalize")
