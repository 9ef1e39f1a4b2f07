"""What the patcher does to a tree. Nothing is compiled."""

import ast
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from stand_in import ACCEPT, acceptance, contents, copy_model, edit, patch, patcher, scratch

SOURCE = Path(__file__).parents[2] / "camx_patch"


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

    def test_a_tree_with_nothing_known_is_refused_with_the_digests(self):
        self.assert_refused(ACCEPT[1], "--accept-solver", "0")

    def test_acceptance_outlasts_patching_again_but_not_a_revert(self):
        patched = contents(patch(self.tree))
        self.assertEqual(contents(patch(self.tree, accept=[])), patched)
        patcher(self.tree, "--revert")
        self.assertEqual(acceptance(self.tree), ACCEPT)

    def test_the_build_notices_an_edit_after_patching_whatever_its_date(self):
        def check():
            command = ["make", "-s", "FC=true", "model"]
            return subprocess.run(command, cwd=self.tree, capture_output=True, check=False)

        solver = patch(self.tree) / "src/vdiffimp.f"
        edit(solver, "One sub-step", "A sub-step")
        self.assertEqual(check().returncode, 0)
        edit(solver, "p = dt/h", "p = dt/max(h, 20.)")
        os.utime(solver, (0, 0))
        self.assertNotEqual(check().returncode, 0)
        self.assertRegex(check().stderr, b"(?s)patched again.*diffus stays with CAMx")
        patch(self.tree, accept=[])
        self.assertEqual(check().returncode, 0)
        self.assertNotIn("hadvppm", (self.tree / "src/diffus.f").read_text())

    def test_version(self):
        self.assertRegex(patcher("--version").stdout, r"^hadvppm-patch-camx \d+\.\d+\.\d+\n$")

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
        (self.tree / "src/hadvppm_raw.f90").write_text("! mine\n")
        self.assert_refused("did not write")

    def test_wrong_folder(self):
        self.assertIn("no makefile", patcher(self.tree / "src").stderr)
        self.assertIn("not a folder", patcher(self.tree / "Makefile").stderr)

    def test_python_3_6_can_read_it(self):
        for path in [*SOURCE.rglob("*.py"), *SOURCE.glob("*.in")]:
            self.assertTrue(ast.parse(path.read_text(), feature_version=(3, 6)).body)
