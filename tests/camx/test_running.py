"""The patched stand-in model against the stock one."""

import csv
import os
import platform
import subprocess
import unittest
from pathlib import Path

from stand_in import VERSIONS, build, copy_model, edit, patch, patcher, run, scratch

ALWAYS, NEVER, THREE_STEPS = [True] * 6, [False] * 6, [True] * 3 + [False] * 3


def build_both(folder, version="6.00", flags="", change=None):
    tree = copy_model(folder / "tree", version)
    if change:
        edit(tree / "src" / "xyadvec.f", *change)
    stock = build(tree, flags).rename(folder / "stock")
    return stock, build(patch(tree), flags)


class Comparing(unittest.TestCase):
    def same_as_stock(self, namelist="", programs=None, **variables):
        stock, patched = programs or self.programs
        expected, actual = run(stock, namelist), run(patched, namelist, **variables)
        self.assertEqual((expected.status, actual.status), (0, 0), actual.log)
        self.assertTrue(actual.conc == expected.conc, actual.log)
        self.assertTrue(any(expected.mass))
        for ours, theirs in zip(actual.mass, expected.mass):
            self.assertAlmostEqual(ours, theirs, delta=1e-12 * abs(theirs))
        for line in "x advection", "y advection", "probed":
            self.assertEqual(actual.log.count(line), expected.log.count(line))
        return actual


class Modes(Comparing):
    @classmethod
    def setUpClass(cls):
        cls.programs = build_both(scratch(cls.addClassCleanup), flags="-fopenmp")

    def test_checked_is_the_default_and_goes_fast_after_three_steps(self):
        done = self.same_as_stock()
        self.assertEqual(done.own_lines("in sweeps"), THREE_STEPS)
        self.assertEqual(done.own_lines("elsewhere"), [True] * 2 + [False] * 4)
        self.assertEqual(len(done.said(": 0 of .* mass agrees")), 6)
        self.assertEqual(len(done.said(r"version \d.*, back end \w+ on CPU")), 1)

    def test_verify_never_compares_the_library_with_itself(self):
        done = self.same_as_stock(HADVPPM_CAMX="verify")
        self.assertEqual(done.own_lines("in sweeps"), ALWAYS)
        self.assertEqual(done.own_lines("elsewhere"), ALWAYS)
        self.assertEqual(len(done.said(": 0 of .* mass agrees")), 12)

    def test_fast_leaves_nothing_to_the_model(self):
        done = self.same_as_stock(HADVPPM_CAMX="fast")
        self.assertEqual(done.own_lines("in sweeps") + done.own_lines("elsewhere"), NEVER * 2)

    def test_off_is_stock_down_to_the_log(self):
        self.assertEqual(run(self.programs[1], HADVPPM_CAMX="off"), run(self.programs[0]))

    def test_subdomain_with_rows_to_its_south(self):
        for mode in "fast", "verify":
            done = self.same_as_stock("lmpi=T, rank=2", HADVPPM_CAMX=mode)
            self.assertEqual(done.said("differ[.]|own code"), [])

    def test_reactive_tracers_are_checked_and_then_fast(self):
        done = self.same_as_stock("ltrace=T, tectyp='RTRAC'")
        self.assertEqual(done.own_lines("in sweeps"), THREE_STEPS)
        self.assertEqual(len(done.said(": 0 of")), 12)

    def test_probing_tools_keep_the_sweeps_and_get_the_line_solver(self):
        for tool in "lipr=T", "lddm=T", "lhddm=T", "ltrace=T, tectyp='OSAT'":
            done = self.same_as_stock(tool)
            self.assertEqual(done.log.count("probed"), 12)
            self.assertEqual(done.own_lines("in sweeps"), THREE_STEPS)
            self.assertEqual(len(done.said("keep CAMx's own sweeps")), 1)

    def test_bott_is_untouched(self):
        done = self.same_as_stock("iadvct=2", HADVPPM_CAMX="fast")
        self.assertEqual(done.own_lines("in sweeps") + done.own_lines("elsewhere"), ALWAYS * 2)
        self.assertEqual(len(done.said("does not use PPM")), 1)

    def test_refused_steps_go_to_the_model_and_are_logged_once(self):
        done = self.same_as_stock("storm_step=4", HADVPPM_CAMX="fast")
        self.assertEqual(done.own_lines("in sweeps"), THREE_STEPS[::-1])
        self.assertEqual(len(done.said("grid 1 step .*Courant")), 1)

    def test_refused_grid_goes_to_the_model(self):
        done = self.same_as_stock("bad_map=T", HADVPPM_CAMX="fast")
        self.assertEqual(len(done.said("grid 2 .*map_scale")), 1)

    def test_changed_geometry_is_noticed(self):
        self.same_as_stock("regrid_step=5")

    def test_bad_settings_stop_through_the_models_error_routine(self):
        for name, value in [
            ("HADVPPM_CAMX", "quick"),
            ("HADVPPM_BACKEND", "abacus"),
            ("HADVPPM_BACKEND", "neon" if platform.machine() == "x86_64" else "avx2"),
        ]:
            done = run(self.programs[1], **{name: value})
            self.assertEqual((done.status, done.conc), (7, b""))
            self.assertTrue(done.said(f"ERROR.*{value}"), done.log)

    def test_ranks_share_one_file_of_timings(self):
        path = scratch(self.addCleanup) / "time, taken.csv"
        for rank in 1, 2:
            run(self.programs[1], f"rank={rank}", HADVPPM_TIMINGS=path)
        rows = list(csv.DictReader(path.read_text().splitlines()))
        self.assertEqual(
            [(int(row["rank"]), int(row["step"]), int(row["grid"])) for row in rows],
            [(rank, step, grid) for rank in (1, 2) for step in range(1, 7) for grid in (1, 2)],
        )
        self.assertTrue(all(0 < float(row["kernels_s"]) <= float(row["wall_s"]) for row in rows))

    def test_captured_steps_replay(self):
        for mode in "checked", "fast":
            folder = scratch(self.addCleanup) / "steps"
            self.same_as_stock("lmpi=T, rank=3", HADVPPM_CAPTURE=folder, HADVPPM_CAMX=mode)
            names = sorted(os.listdir(folder))
            self.assertEqual(names, ["grid1-rank3-step1.step", "grid2-rank3-step1.step"])
            self.assertEqual([replay(folder / name) for name in names], [0, 0])

    def test_unwritable_records_do_not_stop_the_run(self):
        nowhere = scratch(self.addCleanup) / "no" / "such"
        done = self.same_as_stock(HADVPPM_CAPTURE=nowhere, HADVPPM_TIMINGS=nowhere)
        self.assertEqual(len(done.said("no more")), 2)

    @unittest.skipUnless("HADVPPM_MODULE_DIR" in os.environ, "needs the GPU double")
    def test_on_the_gpu_double(self):
        path = scratch(self.addCleanup) / "timings.csv"
        done = self.same_as_stock(
            "lmpi=T, ltrace=T, tectyp='RTRAC'", HADVPPM_BACKEND="cuda:0", HADVPPM_TIMINGS=path
        )
        self.assertEqual(done.own_lines("in sweeps"), THREE_STEPS)
        self.assertTrue(done.said("back end cuda:0"))
        first = next(csv.DictReader(path.read_text().splitlines()))
        self.assertGreaterEqual(int(first["bytes_downloaded"]), 37 * 21 * 3 * 3 * 4)


def replay(path):
    command = [os.environ["BENCH"], "--backend", "scalar", path]
    return subprocess.run(command, capture_output=True, check=False).returncode


class Builds(Comparing):
    def build(self, **how):
        return build_both(scratch(self.addCleanup), **how)

    def test_each_version_passes_the_check_on_one_thread_and_reverts(self):
        for version in VERSIONS:
            stock, patched = programs = self.build(version=version)
            done = self.same_as_stock(programs=programs)
            self.assertEqual(done.own_lines("in sweeps"), THREE_STEPS, done.log)
            self.assertTrue(done.said("CPU, 1 thread"))
            self.assertEqual(patcher(patched.parent, "--revert").returncode, 0)
            self.assertEqual(run(build(patched.parent)), run(stock))

    @unittest.skipIf(os.environ.get("SANITIZE"), "sanitizers cannot link statically")
    def test_static_link(self):
        stock, _ = self.build()
        for flags in "-static", "-static -fopenmp":
            patched = build(patch(copy_model(scratch(self.addCleanup) / "tree")), flags)
            done = self.same_as_stock(programs=(stock, patched), HADVPPM_BACKEND="auto")
            self.assertEqual(done.own_lines("in sweeps"), THREE_STEPS)

    def test_fused_multiply_adds_are_caught_and_give_the_models_own_output(self):
        on_x86 = platform.machine() == "x86_64"
        if on_x86 and "fma" not in Path("/proc/cpuinfo").read_text().split():
            self.skipTest("this processor has no fused multiply-add")
        programs = self.build(flags="-ffp-contract=fast" + " -mfma" * on_x86)
        done = self.same_as_stock(programs=programs)
        self.assertEqual(done.own_lines("in sweeps") + done.own_lines("elsewhere"), ALWAYS * 2)
        self.assertEqual(len(done.said("fused multiply-adds")), 1)
        folder = scratch(self.addCleanup)
        done = self.same_as_stock(programs=programs, HADVPPM_CAMX="verify", HADVPPM_CAPTURE=folder)
        self.assertEqual(len(done.said(r": [1-9]\d* of \d+ values differ")), 12)
        self.assertEqual(len(os.listdir(folder)), 12)
        self.assertEqual(replay(folder / "grid2-rank0-step4.step"), 1)

    def test_other_boundary_mass_is_caught(self):
        done = self.same_as_stock(programs=self.build(change=("a(1)*dy*", "a(1)*dy*1.00001*")))
        self.assertTrue(done.said(": 0 of .* mass DIFFERS"))
        self.assertEqual(done.own_lines("in sweeps"), ALWAYS)
