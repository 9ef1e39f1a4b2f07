"""hadvppm-bench from its command line."""

import json
import os
import pty
import subprocess
import tempfile
import unittest
from pathlib import Path

VECTORS = Path(__file__).parents[1] / "vectors"


def bench(*words, **env):
    command = [os.environ["BENCH"], *words]
    env = dict(os.environ, **env)
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


class Cpu(unittest.TestCase):
    def check_refused(self, words, cause, **env):
        done = bench(*words, **env)
        self.assertEqual((done.returncode, done.stdout), (2, ""), words)
        self.assertIn(cause, done.stderr)

    def test_the_figures_follow_from_the_times(self):
        rows = json.loads(bench("--size", "22x12x4x3", "--json").stdout)["results"]
        self.assertEqual(rows[0]["backend"], "scalar")
        self.assertGreater(len(rows), 1)
        cell_sweeps = 20 * 10 * 3 * 2 * (1 + 2 + 3 + 4)
        for row in rows:
            seconds = row["seconds_per_step"]
            self.assertIs(row["same_bits"], True)
            self.assertAlmostEqual(row["cell_sweeps_per_second"] * seconds / cell_sweeps, 1, 4)
            ratio = rows[0]["seconds_per_step"] / seconds
            self.assertAlmostEqual(row["ratio_to_scalar"] / ratio, 1, 4)

    def test_stored_steps_replay_in_their_own_subnormal_mode(self):
        for name in "tiny.step", "tiny_ftz.step":
            done = bench("--backend", "cpu", "--threads", "1", VECTORS / name)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            self.assertEqual(done.stdout.count("yes"), 2)

    def test_one_wrong_bit_is_a_mismatch_and_a_cut_file_an_error(self):
        data = bytearray((VECTORS / "plumes.step").read_bytes())
        species = int.from_bytes(data[24:28], "little")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / 'a "quoted" \\ name.step'
            data[-64 * species - 4] ^= 1
            path.write_bytes(data)
            done = bench("--json", path)
            self.assertEqual(done.returncode, 1)
            report = json.loads(done.stdout)
            self.assertIn(str(path), report["case"])
            self.assertEqual({row["same_bits"] for row in report["results"]}, {False})
            path.write_bytes(data[:-1])
            self.check_refused([path], "bytes")

    def test_bad_arguments_are_named(self):
        for words, cause in [
            (["--size", "3x4x1x1"], "NXxNYxNZxSPECIES"),
            (["--size", "9x9x9"], "NXxNYxNZxSPECIES"),
            (["--size", "99999x99999x99x99"], "too large"),
            (["--threads", "0"], "--threads"),
            (["--size"], "needs a value"),
            (["--fast"], "--fast"),
            (["--size", "9x9x1x1", "--backend", "mmx"], "mmx"),
            (["absent.step"], "absent.step"),
            (["--suite", "a.step"], "one of them"),
        ]:
            self.check_refused(words, cause)

    def test_transfers_say_why_there_is_no_gpu(self):
        words = ["--transfers", "--size", "9x9x1x1"]
        self.check_refused(words, "not in this build", HADVPPM_MODULE_DIR=str(VECTORS))

    def test_a_terminal_sees_progress(self):
        screen, terminal = pty.openpty()
        command = [os.environ["BENCH"], "--size", "9x9x1x1"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        self.assertIn(b"making the case", os.read(screen, 100))
        os.close(screen)
        os.close(terminal)


class Gpu(unittest.TestCase):
    def test_transfers_cover_every_kind_of_array(self):
        done = bench("--transfers", "--size", "12x10x1x3", "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual({row["memory"] for row in report["link"]}, {"pageable", "pinned"})
        self.assertEqual([row["same_bits"] for row in report["steps"]], [True] * 4)
        self.assertTrue(all(row["share_of_limit"] > 0 for row in report["steps"]))
        self.assertIn("% of limit", bench("--transfers", "--size", "12x10x1x1").stdout)


class Mpi(unittest.TestCase):
    def test_scaling_keeps_the_bits_and_splits_the_time(self):
        command = [os.environ["MPIEXEC"], "-n", "3", os.environ["BENCH"], "--json"]
        report = json.loads(subprocess.check_output([*command, "--size", "30x41x2x3"]))
        self.assertEqual([row["same_bits"] for row in report["strong"]], [True] * 3)
        self.assertEqual([row["ranks"] for row in report["weak"]], [1, 2, 3])
        for row in report["strong"] + report["weak"]:
            parts = sum(row[f"{part}_seconds"] for part in ("computation", "packing", "waiting"))
            self.assertTrue(0 < parts <= row["seconds_per_step"])
