"""hadvppm-bench from its command line."""

import json
import os
import pty
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

VECTORS = Path(__file__).parents[1] / "vectors"


def bench(*words, **env):
    env = dict(os.environ, **env)
    command = [env["BENCH"], *words]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def report_of(*words, **env):
    done = bench("--json", *words, **env)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return json.loads(done.stdout)


def column(rows, key):
    return [row[key] for row in rows]


def check_transfers(test, row, up, down):
    """Besides the given bytes, a step moves only some small tables and totals."""
    test.assertTrue(up <= row["bytes_uploaded"] < 1.5 * up, row)
    test.assertTrue(down <= row["bytes_downloaded"] < 1.5 * down, row)
    transfers = row["upload_seconds"] + row["download_seconds"]
    test.assertLess(row["staging_seconds"], transfers)
    test.assertAlmostEqual(row["transfer_share"], transfers / (transfers + row["kernel_seconds"]))
    moved = row["copy_bytes_per_second"] * (transfers - row["staging_seconds"])
    test.assertAlmostEqual(moved / (row["bytes_uploaded"] + row["bytes_downloaded"]), 1, 4)


class Cpu(unittest.TestCase):
    def check_refused(self, words, cause, **env):
        done = bench(*words, **env)
        self.assertEqual((done.returncode, done.stdout), (2, ""), words)
        self.assertIn(cause, done.stderr)

    def test_each_stage_is_timed_and_its_figures_follow_from_the_times(self):
        report = report_of("--size", "22x12x4x3")
        columns = 20 * 10 * 3
        for table, rate, work in [
            ("results", "cell_sweeps_per_second", columns * 2 * (1 + 2 + 3 + 4)),
            ("vertical_advection", "cells_per_second", columns * 4),
            ("diffusion", "cells_per_second", columns * 4),
        ]:
            rows = report[table]
            self.assertEqual(rows[0]["backend"], "scalar")
            self.assertGreater(len(rows), 1)
            for row in rows:
                seconds = row["seconds_per_step"]
                self.assertIs(row["same_bits"], True)
                self.assertGreaterEqual(row["spread"], 0)
                self.assertAlmostEqual(row[rate] * seconds / work, 1, 4)
                ratio = rows[0]["seconds_per_step"] / seconds
                self.assertAlmostEqual(row["ratio_to_scalar"] / ratio, 1, 4)

    def test_stored_steps_replay_in_their_own_stage_and_subnormal_mode(self):
        for table, paths in [
            ("results", VECTORS.glob("tiny*.step")),
            ("vertical_advection", VECTORS.glob("columns/[!n]*_advect.step")),
            ("diffusion", VECTORS.glob("columns/*_diffuse.step")),
        ]:
            reports = [report_of("--backend", "cpu", path) for path in paths]
            self.assertGreater(len(reports), 1)
            for report in reports:
                self.assertEqual(report["reference"], "the file's stored result")
                self.assertEqual(column(report[table], "same_bits"), [True] * 2)

    def test_a_step_replays_under_the_rules_that_it_was_stored_with(self):
        # Version 3 ends its header with camx_rules. Other rules diffuse differently from CAMx.
        old = (VECTORS / "columns" / "cb05_diffuse.step").read_bytes()
        for camx_rules, status in (1, 0), (0, 1):
            version, rules = struct.pack("<i", 3), struct.pack("<i", camx_rules)
            with tempfile.NamedTemporaryFile() as file:
                file.write(old[:8] + version + old[12:104] + rules + old[104:])
                file.flush()
                self.assertEqual(bench("--backend", "scalar", file.name).returncode, status)

    def test_a_step_that_the_library_refuses_is_an_error(self):
        self.check_refused([VECTORS / "columns" / "not_positive_advect.step"], "column 9")

    def test_a_wrong_value_in_any_result_is_a_mismatch_and_a_cut_file_an_error(self):
        # A file ends with its masses. Before them come conc or the deposition field.
        for name, table, masses in [
            ("plumes.step", "results", 8),
            ("columns/cb05_advect.step", "vertical_advection", 0),
            ("columns/cb05_diffuse.step", "diffusion", 1),
        ]:
            whole = (VECTORS / name).read_bytes()
            species = int.from_bytes(whole[24:28], "little")
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / 'a "quoted" \\ name.step'
                for from_the_end in 1, 8 * masses * species + 4:
                    data = bytearray(whole)
                    data[-from_the_end] ^= 1
                    path.write_bytes(data)
                    done = bench("--json", path)
                    self.assertEqual(done.returncode, 1, (name, from_the_end))
                    report = json.loads(done.stdout)
                    self.assertIn(str(path), report["case"])
                    self.assertEqual(set(column(report[table], "same_bits")), {False})
                path.write_bytes(whole[:-1])
                self.check_refused([path], "bytes")

    def test_sizes_rise_from_a_subdomain_and_need_no_gpu(self):
        report = report_of("--sizes", "--size", "80x80x1x1", "--backend", "cpu")
        cases = [(row["size"], row["cells"], row["field"]) for row in report["sizes"][::2]]
        sizes = [("40x45x1x1", 1800), ("73x79x1x1", 5767), ("80x80x1x1", 6400)]
        self.assertEqual(cases, [(*size, f) for size in sizes for f in ("standard", "mostly zero")])
        self.assertEqual(column(report["sizes"], "same_bits"), [True] * 12)
        self.assertNotIn("overtaking", report)

    def test_a_shared_core_brings_a_warning(self):
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                report = report_of("--backend", "scalar", "--size", "200x200x1x8")
            finally:
                busy.kill()
        self.assertIn("other work took", report["warning"])

    def test_values_are_taken_in_any_case_and_with_blanks(self):
        report = report_of("--size", " 9X8x1X2\r", "--backend", " Scalar ", "--threads", " 1 ")
        self.assertEqual(report["case"], "standard, 9 x 8 x 1 cells, 2 species")
        self.assertEqual(column(report["results"], "backend"), ["scalar"])

    def test_version(self):
        self.assertEqual(bench("--version").stdout, f"hadvppm {os.environ['VERSION']}\n")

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
            (["--sizes", "a.step"], "no step file"),
            (["--sizes", "--transfers"], "only one of"),
            (["--transfers", VECTORS / "columns" / "cb05_advect.step"], "runs on the CPU"),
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
    def test_transfers_cover_every_kind_of_array_and_piece(self):
        report = report_of("--transfers", "--size", "12x10x2x3")
        self.assertEqual(set(column(report["link"], "memory")), {"pageable", "pinned"})
        for table in "steps", "mostly_zero":
            cpu, *gpu = report[table]
            self.assertEqual(column(report[table], "same_bits"), [True] * 5)
            self.assertEqual((cpu["mode"], cpu["transfer_share"]), ("CPU", None))
            self.assertTrue(all(row["share_of_limit"] > 0 for row in gpu))
            for row in gpu:
                ratio = cpu["seconds_per_step"] / row["seconds_per_step"]
                self.assertAlmostEqual(row["ratio_to_cpu"] / ratio, 1, 4)
        whole, *_ = pieces = report["pieces"]
        # There are 8 inner rows and 10 inner columns, and the layers take 3 and 4 sub-steps.
        self.assertEqual(column(pieces, "calls"), [1, 3, 6, (8 + 10) * (3 + 4) * 3])
        self.assertEqual(column(pieces, "same_bits"), [True] * 4)
        for row in pieces:
            for key, other in ("ratio_to_whole", whole), ("ratio_to_cpu", report["steps"][0]):
                ratio = row["seconds_per_step"] / other["seconds_per_step"]
                expected = ratio if other is whole else 1 / ratio
                self.assertAlmostEqual(row[key] / expected, 1, 4)

    def test_staging_and_bytes_are_shown_and_count_as_transfers(self):
        _, *on_host, resident = report_of("--transfers", "--size", "32x32x1x2")["steps"]
        field = 4 * 32 * 32
        self.assertGreater(on_host[0]["staging_seconds"], 0)
        for row in on_host:
            check_transfers(self, row, up=(2 + 3) * field, down=2 * field)
        self.assertEqual(resident["staging_seconds"], 0)
        self.assertLess(resident["bytes_uploaded"] + resident["bytes_downloaded"], field)

    def test_samples_are_scaled_up_to_the_whole_step(self):
        # By this clock, every timed run on a grid of odd width takes one second.
        clock = {"BENCH": os.environ["WITH_SLOW_CPU"]}
        lines = report_of("--transfers", "--size", "9x7x1x2", **clock)["pieces"][-1]
        self.assertEqual(round(lines["seconds_per_step"] / ((7 + 5) * 4)), 1)
        words = ["--sizes", "--size", "8x7x1x24", "--backend", "cuda"]
        scalar, cpu, *gpu = report_of(*words, **clock)["sizes"][:4]
        self.assertAlmostEqual(scalar["seconds_per_step"], 1000 + 100 * 24, delta=10)
        for row in gpu:
            for key, other in ("ratio_to_scalar", scalar), ("ratio_to_cpu", cpu):
                ratio = other["seconds_per_step"] / row["seconds_per_step"]
                self.assertAlmostEqual(row[key] / ratio, 1, 4)

    def test_the_reason_is_given_when_auto_passes_over_a_card(self):
        self.assertNotIn("backend_reason", report_of("--size", "9x9x1x1"))
        for backend in [], ["--backend", "auto"]:
            report = report_of("--size", "9x9x1x1", *backend, FAKE_GPU_NO_CODE="1")
            self.assertIn("cuda", report["backend_reason"])

    def test_fastest_says_which_back_end_won(self):
        report = report_of("--size", "9x9x2x1", "--backend", "fastest")
        self.assertIn("is the fastest", report["backend_reason"])

    def test_column_stages_name_the_cpu_that_runs_them(self):
        report = report_of("--size", "9x9x2x1", "--backend", "cuda")
        self.assertEqual(report["results"][1]["backend"], "cuda:0")
        for stage in "vertical_advection", "diffusion":
            self.assertIn("CPU", report[stage][1]["device"])

    def test_a_step_files_transfers_as_text(self):
        done = bench("--transfers", VECTORS / "small_7x5.step")
        self.assertIn("% of limit", done.stdout)
        self.assertEqual((done.returncode, done.stdout.count(" yes")), (0, 5 + 4))
        steps = done.stdout.split("One step")[1].split("The step in pieces")[0]
        self.assertRegex(
            steps, r"\narrays +up ms .* staging ms .*\nCPU( +-){8}\npageable( +[\d.]+){8}\n"
        )
        self.assertLessEqual(max(map(len, steps.splitlines())), 120)

    def test_a_gpu_overtakes_at_the_size_from_which_it_stays_ahead(self):
        # It wins on grids of even width, and the sizes below the one given are 40 and 73 wide.
        for largest, expected in [("42x45", "40x45"), ("74x79", "74x79"), ("41x45", None)]:
            words = ["--sizes", "--size", f"{largest}x1x1", "--backend", "cuda"]
            report = report_of(*words, BENCH=os.environ["WITH_SLOW_CPU"])
            self.assertEqual(column(report["sizes"][:4], "arrays"), ["host"] * 3 + ["device"])
            sizes = column(report["overtaking"], "size")
            self.assertEqual(sizes, [f"{expected}x1x1" if expected else "never"] * 4)


def scaling_report(ranks, *words):
    command = [os.environ["MPIEXEC"], "-n", str(ranks), os.environ["BENCH"], "--json", *words]
    return json.loads(subprocess.check_output(command))


class Mpi(unittest.TestCase):
    def test_scaling_keeps_the_bits_and_splits_the_time(self):
        report = scaling_report(3, "--size", "30x41x2x3", "--backend", "cpu")
        self.assertEqual(column(report["strong"], "same_bits"), [True] * 3)
        self.assertEqual(column(report["weak"], "ranks"), [1, 2, 3])
        for row in report["strong"] + report["weak"]:
            parts = sum(row[f"{part}_seconds"] for part in ("computation", "packing", "waiting"))
            self.assertTrue(0 < parts <= row["seconds_per_step"])
        scalar_ms = float(report["scalar"].split()[0])
        for row in report["strong"]:
            ms = 1e3 * row["seconds_per_step"] * row["ratio_to_scalar"]
            self.assertAlmostEqual(ms, scalar_ms, 2)
        for table in "strong_ranks", "weak_ranks":
            self.assertEqual(column(report[table], "ranks"), [1, 2, 2, 3, 3, 3])
            self.assertEqual(column(report[table], "rank"), [0, 0, 1, 0, 1, 2])
            self.assertEqual(column(report[table], "upload_seconds"), [None] * 6)

    @unittest.skipUnless("HADVPPM_MODULE_DIR" in os.environ, "it needs the fake GPU")
    def test_each_rank_gives_its_card_and_its_transfers(self):
        report = scaling_report(2, "--size", "30x30x1x16", "--backend", "cuda")
        self.assertEqual(column(report["strong"], "same_bits"), [True] * 2)
        rows = report["weak_ranks"]
        self.assertEqual(column(rows, "backend"), ["cuda:0", "cuda:0", "cuda:1"])
        # A neighbour adds a halo of 13 rows, for 4 sub-steps. The flow is three more fields.
        for row, cells in zip(rows, [30 * 30, 30 * 43, 30 * 43], strict=True):
            check_transfers(self, row, up=4 * (16 + 3) * cells, down=4 * 16 * cells)
