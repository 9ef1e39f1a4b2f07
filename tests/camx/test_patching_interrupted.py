"""All files change or none, and the patcher says which, whatever goes wrong."""

import signal
import subprocess
import sys

from stand_in import ACCEPT, PATCHER, contents, copy_model, patch
from test_patching import OnACopy

# Runs the patcher, with an action before chosen calls of one function.
MISHAP = """
import errno, itertools, os, runpy, shutil, signal, sys, tempfile
def fail():
    raise OSError(errno.ENOSPC, "the disk is full")
def troubled(*arguments, real={function}, calls=itertools.count(1), **options):
    if next(calls) in {calls}:
        {action}
    return real(*arguments, **options)
{function} = troubled
signal.signal(signal.SIGINT, signal.default_int_handler)
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


class Interrupted(OnACopy):
    def setUp(self):
        super().setUp()
        self.stock = contents(self.tree)
        self.patched = contents(patch(copy_model(self.folder / "other")))

    def run_with(self, function, calls, action, *options):
        script = MISHAP.format(function=function, calls=calls, action=action)
        command = [sys.executable, "-c", script, PATCHER, self.tree, *ACCEPT, *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_a_signal_among_the_renames_does_not_stop_them(self):
        for name in "SIGHUP", "SIGINT", "SIGTERM", "SIGQUIT", "SIGXCPU", "SIGRTMIN + 1":
            is_patched = contents(self.tree) == self.patched
            options = ["--revert"] if is_patched else []
            done = self.run_with(
                "os.replace", [2], f"os.kill(os.getpid(), signal.{name})", *options
            )
            self.assertEqual(done.returncode, 0, name)
            self.assertIn("changed Makefile", done.stdout)
            self.assertEqual(contents(self.tree), self.stock if is_patched else self.patched)

    def test_an_interrupt_before_them_changes_nothing(self):
        done = self.run_with("signal.pthread_sigmask", [1], "os.kill(os.getpid(), signal.SIGINT)")
        self.assertEqual((done.returncode, contents(self.tree)), (1, self.stock))
        self.assertIn("Nothing was changed", done.stderr)

    def test_a_second_run_finishes_what_a_kill_cut_short(self):
        done = self.run_with("os.replace", [3], "os.kill(os.getpid(), signal.SIGKILL)")
        self.assertEqual(done.returncode, -signal.SIGKILL)
        self.assertLessEqual(self.patched.items(), contents(patch(self.tree)).items())

    def test_a_failed_write_undoes_the_others(self):
        for function in "shutil.copy2", "os.replace":
            done = self.run_with(function, [3], "fail()")
            self.assertEqual((done.returncode, contents(self.tree)), (1, self.stock))
            self.assertRegex(done.stderr, "disk is full; check .*\nNothing was changed")

    def test_a_failed_revert_puts_removed_files_back(self):
        patch(self.tree)
        done = self.run_with("os.replace", [3], "fail()", "--revert")
        self.assertEqual((done.returncode, contents(self.tree)), (1, self.patched))

    def test_what_cannot_be_undone_is_named(self):
        done = self.run_with("os.replace", [2, 3], "fail()")
        now = contents(self.tree)
        (changed,) = [path for path in now if now[path] != self.stock.get(path)]
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"could not be put back: {self.tree / changed}\n", done.stderr)
        self.assertNotIn("Nothing was changed", done.stderr)

    def test_output_that_cannot_be_written_is_no_failure_to_patch(self):
        with open("/dev/full", "wb") as full:
            command = [sys.executable, PATCHER, self.tree, *ACCEPT]
            done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertNotIn(b"Nothing was changed", done.stderr)
        self.assertEqual((done.returncode, contents(self.tree)), (0, self.patched))
