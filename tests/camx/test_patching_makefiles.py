"""Which makefiles the patcher takes, and what it reads from them and writes to them."""

import difflib
import os
import shutil
import subprocess
import sys
import tarfile

from stand_in import ACCEPT, contents, copy_model, edit, patch, patcher
from test_patching import SOURCE, OnACopy

sys.path.insert(0, str(SOURCE))
from hadvppm_patch_camx import rules, text

BACKUPS = [
    *("Makefile" + end for end in [".orig", ".bak2", "~", ".~1~", "_old", " copy", " (1)", ",v"]),
    *("Makefile" + end for end in [".20140402", ".6may13", ".r17", ".OLD", ".openMPI.save"]),
    *["#Makefile#", ".Makefile.swp", "._Makefile", "old_Makefile", "Makefile_BASE_123", "old.mk"],
]


class Makefiles(OnACopy):
    def setUp(self):
        super().setUp()
        self.makefile = self.tree / "Makefile"
        self.rules = self.makefile.read_text()

    def add(self, name, old="-O2", new="-O1"):
        (self.tree / name).write_text(self.rules.replace(old, new))
        return self.tree / name

    def patched_makefiles(self):
        files = filter(os.path.isfile, self.tree.iterdir())
        return {path.name for path in files if b"-lhadvppm" in path.read_bytes()}

    def test_backups_and_leftovers_are_left_alone(self):
        for name in BACKUPS:
            self.add(name)
        shutil.copy(self.makefile, self.tree / "Makefile.friday")
        with tarfile.open(self.tree / "Makefile.tar", "w") as archive:
            archive.add(self.makefile)
        lines = self.rules.splitlines(keepends=True)
        (self.tree / "Makefile.mine").write_text("".join(difflib.ndiff(lines, lines[1:])))
        (self.tree / "Makefile.folder").mkdir()
        (self.tree / "Makefile.gone").symlink_to("nowhere")
        (self.tree / "Makefile.loop").symlink_to("Makefile.loop")
        self.assert_round_trip(self.tree)
        self.assertRegex(patcher(self.tree, *ACCEPT).stderr, "Makefile.orig.*--makefile")
        self.assertEqual(self.patched_makefiles(), {"Makefile"})

    def test_a_backup_of_the_patched_makefile_outlasts_the_revert(self):
        shutil.copy(patch(self.tree) / "Makefile", self.tree / "Makefile.bak")
        self.assertIn("patched already", patcher(self.tree, *ACCEPT).stdout)
        patcher(self.tree, "--revert")
        self.assertEqual(self.patched_makefiles(), {"Makefile.bak"})

    def test_alternatives_are_patched_and_a_named_one_stays_patched(self):
        for name in "Makefile.openMPI", "Makefile.pg_64bit", "Makefile.2014", "rules":
            self.add(name)
        before = contents(self.tree)
        patcher(self.tree, *ACCEPT, "--makefile", "Makefile.2014", "--makefile", "rules")
        self.assertIn("patched already", patcher(self.tree, *ACCEPT).stdout)
        self.assertEqual(len(self.patched_makefiles()), 5)
        patcher(self.tree, "--revert")
        self.assertEqual(contents(self.tree), before)
        self.assert_refused("does not list hadvppm.o", "--makefile", "absent")

    def test_an_alternative_that_cannot_be_patched_blocks_nothing(self):
        other = copy_model(self.folder / "other")
        before = contents(other)
        self.add("Makefile.32bit", "./src", "/no/such/folder")
        self.add("Makefile.64bit", "./src", str(other / "src"))
        self.add("Makefile.openMPI", " $(LIBS)", "")
        self.assert_round_trip(self.tree)
        notes = patcher(self.tree, *ACCEPT).stderr
        self.assertEqual(notes.count("is not patched, so it cannot build"), 3)
        self.assertEqual((self.patched_makefiles(), contents(other)), ({"Makefile"}, before))

    def test_each_makefile_gets_its_own_copy_of_a_routine_patched(self):
        self.add("Makefile.32bit")
        (self.tree / "mods").mkdir()
        mine = self.tree / "mods/xyadvec.f"
        shutil.copy(self.sweeps, mine)
        edit(self.makefile, "$(SRC)/xyadvec.o", "./mods/xyadvec.o")
        self.assert_round_trip(self.tree)
        self.assertIn("\n./mods/xyadvec.o: ", (patch(self.tree) / "Makefile").read_text())
        self.assertIn("goto 300", mine.read_text())
        self.assertEqual(mine.read_text(), self.sweeps.read_text())

    def test_a_routine_that_is_no_longer_listed_is_reverted(self):
        original = self.sweeps.read_text()
        (patch(self.tree) / "xyadvec.f").write_text(original)
        self.makefile.write_text(
            self.makefile.read_text().replace("$(SRC)/xyadvec.o", "xyadvec.o", 1)
        )
        patcher(self.tree, "--revert")
        self.assertEqual(self.sweeps.read_text(), original)

    def test_revert_after_the_makefile_was_put_back_by_hand(self):
        before = contents(self.tree)
        (patch(self.tree) / "Makefile").write_text(self.rules)
        patcher(self.tree, "--revert")
        self.assertEqual(contents(self.tree), before)

    def test_ways_to_name_the_top_folder(self):
        for top in [
            "$(shell pwd)/",
            "${CURDIR}/",
            "$(PWD)/",
            "$(abspath ../tree)/",
            "$(dir $(realpath $(lastword $(MAKEFILE_LIST))))",
        ]:
            self.add("Makefile", "SRC = ./src", f"TOP := {top}\nSRC = $(TOP)src")
            self.assertIn("+++ b/src/xyadvec.f", patcher(self.tree, "--dry-run", *ACCEPT).stdout)

    def test_the_makefile_that_make_reads_must_be_fit(self):
        self.add("Makefile.32bit")
        for old, new, cause in [
            (" $(LIBS)", "", "uses $(LIBS)"),
            (".f90.o:", ".f95.o:", "no rule that compiles .f90"),
            ("./src", "./gone", "has no hadvppm.f"),
            ("./src", "$(SRC)$(SRC)x", "has no hadvppm.f"),
            ("xyadvec.o", "sweeps.o", "does not list xyadvec.o"),
        ]:
            self.add("Makefile", old, new)
            self.assert_refused(cause)

    def test_links_stay_links_and_every_makefile_is_patched_once(self):
        (self.tree / "Makefile").rename(self.tree / "Makefile.64bit")
        (self.tree / "Makefile").symlink_to("Makefile.64bit")
        shutil.copy(self.tree / "Makefile", self.tree / "Makefile.openMPI")
        self.sweeps.rename(self.tree / "mine.f")
        self.sweeps.symlink_to("../mine.f")
        self.assert_round_trip(self.tree)
        patch(self.tree)
        self.assertTrue(self.sweeps.is_symlink() and (self.tree / "Makefile").is_symlink())
        for path in self.tree.glob("Makefile*"):
            self.assertEqual(path.read_text().count("-lhadvppm"), 1)

    def test_a_tree_of_links_to_another_is_refused_and_neither_changes(self):
        before = contents(self.tree)
        mine = self.folder / "mine"
        shutil.copytree(self.tree, mine, copy_function=os.symlink)
        for own_copy in "Makefile", "src/hadvppm.f", "src/xyadvec.f":
            done = patcher(mine, *ACCEPT)
            self.assertEqual((done.returncode, contents(self.tree)), (1, before))
            self.assertRegex(done.stderr, "outside .*zadvec.f.*put a copy in the link's place")
            (mine / own_copy).unlink()
            shutil.copy(self.tree / own_copy, mine / own_copy)
        for name in "src/zadvec.f", "src/diffus.f", "src/CAMx.f", "gas/chemdriv.f", "gas/ebisolv.f":
            (mine / name).unlink()
            shutil.copy(self.tree / name, mine / name)
        self.assert_round_trip(mine)
        patch(mine)
        self.assertEqual(contents(self.tree), before)

    def test_a_tree_of_links_to_a_patched_one_builds_and_cannot_revert_it(self):
        patched = contents(patch(self.tree))
        shutil.copytree(self.tree, self.folder / "mine", copy_function=os.symlink)
        subprocess.run(["make", "-s", "FC=true", "model"], cwd=self.folder / "mine", check=True)
        self.assertEqual(patcher(self.folder / "mine", "--revert").returncode, 1)
        self.assertEqual(contents(self.tree), patched)

    def test_the_librarys_folder_stays_text_through_make_and_the_shell(self):
        for folder in ["/my lib", "/a'b\"c", "/$(shell false)`false`;", "/a#b\\#c", "/caf\xe9"]:
            words = rules.as_make_words(rules.link_words(folder))
            makefile = f"LIBS += {words}\nall:\n\t@printf '%s\\n' $(LIBS)\n".encode("latin-1")
            printed = os.fsdecode(subprocess.check_output(["make", "-sf-"], input=makefile))
            self.assertEqual(printed, f"-L{folder}\n-Wl,-rpath,{folder}\n-lhadvppm\n")
        self.assertRaises(text.Refusal, rules.link_words, "/a:b")
