"""The timings and captured steps of the patched stand-in model."""

import csv
import os
import re
import subprocess

from stand_in import STAGES, Comparing, altered, built, run, scratch

RELEASED_HEADING = (
    "step,grid,rank,species,backend,upload_s,kernels_s,download_s,wall_s,bytes_uploaded,"
    "bytes_downloaded"
)


def replay(path):
    command = [os.environ["BENCH"], "--backend", "scalar", path]
    return subprocess.run(command, capture_output=True, check=False).returncode


class Timings(Comparing):
    def setUp(self):
        self.path = scratch(self.addCleanup) / "time, taken.csv"

    def rows(self):
        return list(csv.DictReader(self.path.read_text("utf-8-sig").splitlines()))

    def test_ranks_share_one_file(self):
        for rank in 1, 2:
            run(built().patched, f"iproc_id={rank}, lddm=T", HADVPPM_TIMINGS=self.path)
        self.assertTrue(self.path.read_text().startswith(RELEASED_HEADING + ","))
        self.assertEqual(
            [(int(r["rank"]), int(r["step"]), int(r["grid"]), r["stage"]) for r in self.rows()],
            [
                (r, s, g, stage)
                for r in (1, 2)
                for s in range(1, 7)
                for g in (1, 2)
                for stage in STAGES
            ],
        )
        for row in self.rows():
            self.assertTrue(0 < float(row["kernels_s"]) <= float(row["wall_s"]))
            self.assertEqual((row["species"], bool(row["camx_s"])), ("12", int(row["step"]) <= 3))

    def test_steps_that_the_model_does_are_there_too(self):
        run(built().patched, "lipr=T", HADVPPM_TIMINGS=self.path)
        sweeps = [r for r in self.rows() if (r["stage"], r["grid"]) == ("xyadvec", "1")]
        backends = [row["backend"] for row in sweeps]
        self.assertEqual(backends, ["camx+check"] * 2 + ["camx"] + ["camx+lines"] * 3)
        self.assertTrue(all(float(row["wall_s"]) > 0 for row in sweeps))

    def test_the_summarys_figures_follow_from_the_rows(self):
        done = run(built().patched, "lddm=T, steps=12, lzppm=T", HADVPPM_TIMINGS=self.path)
        savings = 0
        for stage in STAGES:
            rows = [row for row in self.rows() if row["stage"] == stage]
            checks = [float(row["camx_s"]) for row in rows if row["camx_s"]]
            spent, saved = map(float, done.summary(stage).split()[3:5])
            savings += saved
            self.assertAlmostEqual(spent + saved, sum(checks) * 4, delta=0.0011)
            work = sum(checks) + sum(float(row["wall_s"]) for row in rows)
            self.assertGreater(spent + 0.0005, work)
        took, stock = map(float, re.findall(r"([\d.]+) s\b", done.summary("The run")))
        self.assertAlmostEqual(stock - took, savings, delta=0.012)

    def test_a_released_file_keeps_its_rows_and_gets_a_new_heading(self):
        row = "1,1,0,3,avx2,0,1e-3,0,2e-3,0,0"
        for saved in f"{RELEASED_HEADING}\n{row}\n", f"\ufeff{RELEASED_HEADING}\r\n{row}":
            self.path.write_bytes(saved.encode())
            run(built().patched, HADVPPM_TIMINGS=self.path)
            self.assertTrue(self.path.read_bytes().startswith(saved.encode()))
            lines = self.path.read_text("utf-8-sig").splitlines()
            self.assertEqual(lines[1:3], [row, RELEASED_HEADING + ",stage,camx_s,staging_s"])
            self.assertEqual([line.count(",") for line in lines[3:]], [13] * 36)


class Captures(Comparing):
    def setUp(self):
        self.folder = scratch(self.addCleanup) / "steps"

    def test_first_steps_replay(self):
        ends = "-diffus.step", "-zadvec.step", ".step"
        for mode in "checked", "fast":
            folder = self.folder.with_name(mode)
            self.same_as_stock("lmpi=T, iproc_id=3", HADVPPM_CAPTURE=folder, HADVPPM_CAMX=mode)
            names = sorted(os.listdir(folder))
            self.assertEqual(names, [f"grid{g}-rank3-step1{end}" for g in (1, 2) for end in ends])
            self.assertEqual([replay(folder / name) for name in names], [0] * 6)

    def test_failed_checks_are_captured_with_the_models_results(self):
        programs = altered(("diffus.f", "0.01*fluxbot", "0.02*fluxbot"))
        self.same_as_stock("", programs, HADVPPM_CAPTURE=self.folder, HADVPPM_CAMX="verify")
        self.assertEqual(len(os.listdir(self.folder)), 4 + 12)
        self.assertEqual(replay(self.folder / "grid2-rank0-step4-diffus.step"), 1)

    def test_unwritable_records_do_not_stop_the_run(self):
        nowhere = self.folder / "no" / "such"
        done = self.same_as_stock(HADVPPM_CAPTURE=nowhere, HADVPPM_TIMINGS=nowhere)
        self.assertEqual(len(done.said("no more")), 2)
