"""What the patcher does to a tree. Nothing is compiled."""

import ast
import hashlib
import shutil
import subprocess
import unittest
from pathlib import Path

from stand_in import ACCEPT, contents, copy_model, edit, patch, patcher, scratch

SOURCE = Path(__file__).parents[2] / "camx_patch"
# Each thing that the digest must see or ignore, and the statements that it is taken of.
SAMPLE_SOLVER = """\
C A comment
      Subroutine HADVPPM(n, dt, dx, c, u, b, a,
     &                   f, spare)
      real c(n)  ! a remark
\tdo 010 i = 2, n
        c(i) = c(i) / 6.
 010  continue
      print *, 'Done! '
      end
"""
SAMPLE_STATEMENTS = (
    b":subroutinehadvppm(n,dt,dx,c,u,b,a,f,spare);:realc(n);:do010i=2,n;:c(i)=c(i)/6.;"
    b"10:continue;:print*,'done!';:end"
)


def with_tabs(source):
    return source.replace(b"\n     &", b"\n\t1").replace(b"\n      ", b"\n\t")


AS_SAVED = {
    "CRLF": lambda source: source.replace(b"\n", b"\r\n"),
    "upper case": bytes.upper,
    "tabs": with_tabs,
    "Latin-1": lambda source: source.replace(b"\nc\n", b"\nc \xb5g/m\xb3 \x85 \x0c\n"),
    "byte-order mark": lambda source: b"\xef\xbb\xbf" + source,
    "no last line end": bytes.rstrip,
    "trailing comments": lambda source: source.replace(b"end do\n", b"end do ! it's done\n"),
}


def added_code(tree):
    sources = [(tree / "src" / name).read_bytes() for name in ("hadvppm.f", "xyadvec.f")]
    return [line for s in sources for line in s.splitlines() if b"patch-camx: begin" in line]


class OnACopy(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self.addCleanup)
        self.tree = copy_model(self.folder / "tree")
        self.solver, self.sweeps = self.tree / "src/hadvppm.f", self.tree / "src/xyadvec.f"

    def assert_round_trip(self, tree):
        before = contents(tree)
        after = contents(patch(tree))
        self.assertNotEqual(after, before)
        self.assertIn("patched already", patcher(tree, *ACCEPT).stdout)
        self.assertEqual(contents(tree), after)
        code = added_code(tree)
        self.assertEqual(patcher(tree, "--revert").returncode, 0)
        self.assertEqual(contents(tree), before)
        return code

    def assert_refused(self, cause, *options):
        before = contents(self.tree)
        done = patcher(self.tree, *(options or ACCEPT))
        self.assertEqual(done.returncode, 1)
        self.assertIn(cause, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(contents(self.tree), before)


class Patching(OnACopy):
    def test_sources_as_people_save_them_get_the_same_code_and_revert(self):
        expected = self.assert_round_trip(self.tree)
        for name, save in AS_SAVED.items():
            with self.subTest(name):
                tree = copy_model(self.folder / name)
                for path in tree.glob("src/*.f"):
                    path.write_bytes(save(path.read_bytes()))
                if name in ("CRLF", "byte-order mark", "no last line end"):
                    (tree / "Makefile").write_bytes(save((tree / "Makefile").read_bytes()))
                self.assertEqual(self.assert_round_trip(tree), expected)

    def test_edits_made_after_patching_outlast_the_revert(self):
        original = self.sweeps.read_text()
        change = ("crossing = 0\n", "crossing = 0\n      call mine\n")
        edit(patch(self.tree) / "src/xyadvec.f", *change)
        patcher(self.tree, "--revert")
        self.assertEqual(self.sweeps.read_text(), original.replace(*change))

    def test_edits_inside_the_marks_are_not_thrown_away(self):
        edit(patch(self.tree) / "src/xyadvec.f", "goto 300", "goto 301")
        self.assert_refused("have been edited", "--revert")
        self.assert_refused("have been edited")

    @unittest.skipUnless(shutil.which("patch"), "needs patch")
    def test_dry_run_prints_the_change_and_does_not_make_it(self):
        before = contents(self.tree)
        diff = patcher(self.tree, "--dry-run", *ACCEPT).stdout
        self.assertEqual(contents(self.tree), before)
        subprocess.run(["patch", "-sp1"], input=diff.encode("latin-1"), cwd=self.tree, check=True)
        self.assertEqual(contents(self.tree), contents(patch(copy_model(self.folder / "other"))))

    def test_altered_solver(self):
        edit(self.solver, ")/6", ")*0.16666667")
        self.assert_refused("has been altered")

    def test_the_digest_is_taken_as_it_was_for_the_real_solver(self):
        self.solver.write_text(SAMPLE_SOLVER)
        expected = hashlib.sha256(SAMPLE_STATEMENTS).hexdigest()[:16]
        self.assert_refused(f"digest {expected}, not b9e322ed1e8522f4")

    def test_version(self):
        self.assertRegex(patcher("--version").stdout, r"^hadvppm-patch-camx \d+\.\d+\.\d+\n$")

    def test_older_solver(self):
        edit(self.solver, "f, spare)", "f, spare, x, y, z)")
        self.assert_refused("has 12 arguments")

    def test_missing_landmarks(self):
        original = self.sweeps.read_bytes()
        for old, new, cause in [
            (" 300  ", " 301  ", "no `300 continue`"),
            ("windu", "east", "lacks the names windu"),
            ("(at+by)**2", "(at+by)", "found [1, 2]"),
            (" 300  ", "      if (lipr) return\n 300  ", "returns before its end"),
        ]:
            edit(self.sweeps, old, new)
            self.assert_refused(cause)
            self.sweeps.write_bytes(original)

    def test_utf16(self):
        self.sweeps.write_bytes(self.sweeps.read_text().encode("utf-16"))
        self.assert_refused("UTF-16")

    def test_cr_line_ends(self):
        for path in (self.sweeps, self.tree / "Makefile"):
            whole = path.read_bytes()
            path.write_bytes(whole.replace(b"\n", b"\r"))
            self.assert_refused("CR alone")
            path.write_bytes(whole)

    def test_a_users_file_with_one_of_our_names_is_kept(self):
        (self.tree / "src/hadvppm_camx.f90").write_text("! mine\n")
        self.assert_refused("did not write")

    def test_wrong_folder(self):
        self.assertIn("no makefile", patcher(self.tree / "src").stderr)
        self.assertIn("not a folder", patcher(self.tree / "Makefile").stderr)

    def test_python_3_6_can_read_it(self):
        for path in SOURCE.rglob("*.py*"):
            if path.suffix != ".pyc":
                self.assertTrue(ast.parse(path.read_text(), feature_version=(3, 6)).body)
