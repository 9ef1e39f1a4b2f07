"""The patched stand-in model against the stock one: modes, verdicts and the summary."""

import array
import functools
import os
import platform
import re
import unittest
from pathlib import Path

from stand_in import (
    ALWAYS,
    NEVER,
    SANITIZE,
    STAGES,
    THREE_STEPS,
    Comparing,
    altered,
    built,
    compare,
    run,
    run_stock,
    scratch,
)

ROUTINES = "hadvppm.f xyadvec.f xfluxsa.f tridiag.f vrtslv.f zadvec.f vdiffimp.f diffus.f"
MPI_CONSTANTS = """\
      integer, parameter :: MPI_STATUS_SIZE = 5, MPI_CHARACTER = 1
      integer, parameter :: MPI_COMM_WORLD = 0
"""
# This ends the program. Three ranks run one after another, and leave their messages in $MAIL.
MPI_THROUGH_FILES = """\
      if (lmpi) call MPI_Finalize()
      stop
      end
      subroutine MPI_Finalize()
      end
      subroutine MPI_Comm_size(world, ranks, error)
      integer world, ranks, error
      ranks = 3
      end
      subroutine open_mail(rank)
      integer rank
      character(999) folder
      call get_environment_variable('MAIL', folder)
      open (20, file=trim(folder)//'/'//achar(48 + rank), access='stream')
      end
      subroutine MPI_Send(text, count, kind, to, tag, world, error)
      use controls, only: iproc_id
      integer count, kind, to, tag, world, error
      character text(count)
      call open_mail(iproc_id)
      if (to .eq. 0) write (20) text
      end
      subroutine MPI_Recv(text, count, kind, from, tag, world, status, error)
      integer count, kind, from, tag, world, status(*), error
      character text(count)
      call open_mail(from)
      read (20) text
      end
"""


def values(done):
    floats = array.array("f", done.conc)
    floats.byteswap()
    return floats


@functools.lru_cache(maxsize=None)
def fused():
    on_x86 = platform.machine() == "x86_64"
    if on_x86 and "fma" not in Path("/proc/cpuinfo").read_text().split():
        raise unittest.SkipTest("this processor has no fused multiply-add")
    touched = [(name, "end", "end") for name in ROUTINES.split()]
    return altered(*touched, flags="-O2 -ffp-contract=fast" + " -mfma" * on_x86)


class Modes(Comparing):
    def test_checked_is_the_default_and_goes_fast_after_three_steps(self):
        done = self.same_as_stock()
        self.assert_own(done)
        self.assertEqual(done.own("lines"), THREE_STEPS)
        self.assertEqual(len(done.said("conc: 0 of .* mass agrees")), 18)
        self.assertEqual(len(done.said("grid . has passed the check")), 6)
        self.assertEqual(len(done.said(r"version \d.*, back end \w+ on CPU")), 1)

    def test_verify_never_compares_the_library_with_itself(self):
        done = self.same_as_stock(HADVPPM_CAMX="verify")
        self.assert_own(done, ALWAYS)
        self.assertEqual(done.own("lines") + done.own("lines in sweeps"), ALWAYS * 2)
        self.assertEqual(len(done.said("conc: 0 of .* mass agrees")), 36)
        self.assertIn("6 passed", done.summary("line solver"))

    def test_fast_leaves_nothing_to_the_model_and_claims_no_check(self):
        done = self.same_as_stock(HADVPPM_CAMX=" Fast\r")
        self.assert_own(done, NEVER)
        self.assertEqual(done.own("lines"), NEVER)
        for stage in STAGES:
            self.assertRegex(done.summary(stage), r"^fast 12 0 \S+ unknown none ")
        self.assertTrue(done.log.endswith("its gain is unknown.\n"))

    def test_off_is_stock_but_for_the_summary(self):
        done = self.same_as_stock(HADVPPM_CAMX="off")
        self.assertTrue(done.log.startswith(run_stock(built().stock, "").log))
        for stage in STAGES:
            self.assertRegex(done.summary(stage), "^off 0 12 .* because HADVPPM_CAMX is off.$")

    def test_each_stage_has_a_switch(self):
        for stage in STAGES:
            variable = f"HADVPPM_CAMX_{stage.upper()}"
            done = self.same_as_stock(**{variable: "OFF"})
            self.assert_own(done, **{stage: ALWAYS})
            self.assertIn(f"because {variable} is off", done.summary(stage))

    def test_refused_steps_go_to_the_model_and_are_logged_once(self):
        done = self.same_as_stock("storm_step=4, lzppm=T", HADVPPM_CAMX="fast")
        self.assert_own(done, NEVER, xyadvec=THREE_STEPS[::-1])
        self.assertEqual(len(done.said("grid 1 step .*Courant")), 1)
        self.assertRegex(done.summary("xyadvec"), "^fast 6 6 .*because .* refused")

    def test_refused_grid_goes_to_the_model(self):
        done = self.same_as_stock("bad_map=T, lzppm=T", HADVPPM_CAMX="fast")
        self.assertEqual(len(done.said("xyadvec: grid 2 .*map_scale")), 1)

    def test_changed_geometry_is_noticed(self):
        self.assert_own(self.same_as_stock("regrid_step=5"))

    def test_bad_settings_stop_through_the_models_error_routine(self):
        for name, value in [
            ("HADVPPM_CAMX", "quick"),
            ("HADVPPM_CAMX_DIFFUS", "no"),
            ("HADVPPM_BACKEND", "abacus"),
            ("HADVPPM_BACKEND", "neon" if platform.machine() == "x86_64" else "avx2"),
        ]:
            done = run(built().patched, **{name: value})
            self.assertEqual((done.status, done.conc), (7, b""))
            self.assertRegex(done.screen, f"ERROR.*{value}")
            self.assertTrue(done.said(f"ERROR.*{value}"), done.log)


@unittest.skipUnless("HADVPPM_MODULE_DIR" in os.environ, "needs the fake GPU")
class OnTheFakeGpu(Comparing):
    def test_the_default_times_both_and_the_summary_gives_the_times(self):
        done = self.same_as_stock(HADVPPM_BACKEND=" ")
        self.assert_own(done)
        self.assertRegex(done.summary("xyadvec"), r"with cuda:0 on .*, and \w+ on CPU")
        for grid in 1, 2:
            self.assertRegex(done.summary(f"On grid {grid},"), "is the fastest: .* ms, against")

    def test_the_summary_says_why_a_gpu_was_passed_over(self):
        done = self.same_as_stock(HADVPPM_BACKEND="", FAKE_GPU_NO_CODE=1)
        self.assertNotIn("cuda", done.summary("xyadvec"))
        self.assertRegex(done.summary("On grid 1,"), "cuda.* passed over: .")

    def test_tracers_are_said_to_run_on_the_cpu(self):
        for backend in "cuda:0", "":
            done = self.same_as_stock("ltrace=T", HADVPPM_BACKEND=backend)
            self.assert_own(done)
            self.assertNotIn("cuda", done.summary("xyadvec"))
            self.assertNotIn("being timed", done.log)

    def test_a_named_gpu_takes_the_sweeps_and_leaves_the_columns(self):
        for tool in "ltrace=T, tectyp='RTRAC'", "lddm=T":
            done = self.same_as_stock("lmpi=T, " + tool, HADVPPM_BACKEND="cuda:0")
            self.assert_own(done)
            self.assertEqual(done.said("not pinned"), [])
            self.assertIn("with cuda:0 on ", done.summary("xyadvec"))
            self.assertRegex(done.summary("diffus"), r"with \w+ on CPU")


class Summary(Comparing):
    def test_it_ends_the_log_and_is_on_the_screen_for_one_rank(self):
        for rank, shown in (0, True), (1, True), (2, False):
            done = self.same_as_stock(f"iproc_id={rank}")
            summary = done.log[done.log.index("hadvppm: summary") :]
            self.assertEqual(summary in done.screen, shown)
        self.assertLessEqual(max(map(len, summary.splitlines())), 100)
        self.assertRegex(summary, r"The run took [\d.]+ s. Stock .* a gain of [\d.]+x.\n$")
        self.assertTrue(done.said("compiler: GCC") and done.said("flags: .*-fopenmp"))
        for stage in STAGES:
            self.assertRegex(
                done.summary(stage),
                r"^checked 6 6 [\d.]+ [-\d.]+ 6 passed, same bits ran with \w+ on CPU.* "
                r"accepted by its digest, \w{16}.$",
            )

    def test_the_report_on_two_runs_takes_its_facts_from_the_log(self):
        folders = [scratch(self.addCleanup), scratch(self.addCleanup)]
        for folder, done in zip(folders, [run_stock(built().stock, ""), run(built().patched)]):
            (folder / "run.out").write_text(done.log)
            (folder / "run.inst").write_bytes(done.conc)
        done = compare(*folders)
        self.assertEqual(done.returncode, 0, done.stdout)
        facts = r"equal.\n.*compiler: GCC.*-fopenmp.*diffus +checked.*6 passed.*digest, \w{16}"
        self.assertRegex(done.stdout, "(?s)^The runs agree: all 1 output files are " + facts)

    def test_under_mpi_the_main_log_gets_every_ranks_summary_and_so_does_the_report(self):
        folder, stock, patched = (scratch(self.addCleanup) for _ in range(3))
        (folder / "mpif.h").write_text(MPI_CONSTANTS)
        programs = altered(
            ("CAMx.f", "iproc_id\n", "iproc_id, lmpi\n"),
            ("CAMx.f", "implicit none\n", "implicit none\n      include 'mpif.h'\n"),
            ("CAMx.f", "      stop\n      end\n", MPI_THROUGH_FILES),
            flags=f"-I{folder}",
        )
        ranks = [
            run(programs.patched, f"lmpi=T, iproc_id={rank}, {more}", MAIL=folder)
            for rank, more in [(1, "lddm=T"), (2, "lacm2=T"), (0, "steps=0")]
        ]
        sent = "".join(done.log[done.log.index("hadvppm: summary") :] for done in ranks[:2])
        self.assertTrue(ranks[2].log.endswith("this process did no transport\n" + sent))
        self.assertEqual(ranks[2].screen, "")
        (patched / "run.out").write_text(ranks[2].log)
        for output in stock, patched:
            (output / "run.inst").write_bytes(ranks[0].conc)
        done = compare(stock, patched)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, "(?s)compiler: GCC.*of rank 1.*unset pttop.*of rank 2.*ACM2")


class Verdicts(Comparing):
    def test_other_rounding_fails_checked_and_both_remedies_are_on_the_screen(self):
        done = self.same_as_stock(programs=fused())
        self.assert_own(done, ALWAYS)
        self.assertEqual(done.own("lines"), ALWAYS)
        for text in done.log, done.screen:
            self.assertEqual(len(re.findall("failed the check: .* only by rounding", text)), 4)
            self.assertRegex(text, "(?s)HADVPPM_CAMX=close.*-ffp-contract=off.*-no-fma.*-Mnofma")
        self.assertNotIn("passed", done.log)

    def test_other_rounding_passes_close_and_its_size_is_logged(self):
        for tool in "", "lddm=T", "ltrace=T, lptdepout=T":
            done = run(fused().patched, tool, HADVPPM_CAMX="close")
            self.assert_own(done)
            self.assertEqual(done.own("lines"), THREE_STEPS)
            for part in (*STAGES, "line solver"):
                self.assertRegex(done.summary(part), r"passed, to \d\.\dE-0[678] ")
        gaps = map(float.__sub__, values(done), values(run(fused().stock, tool)))
        self.assertTrue(0 < max(map(abs, gaps)) < 1e-2)

    @unittest.skipIf(SANITIZE, "many builds, for no new path through the glue")
    def test_small_real_changes_fail_close_and_cost_only_their_own_stage(self):
        for stages, tool, *change in [
            (["xyadvec"], "", "hadvppm.f", "(2./3.)", "0.669"),
            (["xyadvec"], "", "xyadvec.f", "a(1)*width*", "a(1)*width*1.001*"),
            (["xyadvec"], "ltrace=T", "xfluxsa.f", "f(i) = (", "f(i) = 1.001*("),
            (["zadvec"], "", "vrtslv.f", "k .ge. n - 1", "k .ge. n"),
            (["zadvec"], "lddm=T", "zadvec.f", "ptrtop(i,j,f,s)", "ptrtop(i,j,f,s)*1.01"),
            (["diffus"], "", "diffus.f", "0.01*fluxbot", "0.01001*fluxbot"),
            (["diffus"], "", "diffus.f", "fluxes(s,11) - total", "fluxes(s,11) - total*1.001"),
            (["zadvec", "diffus"], "", "tridiag.f", "x(1)/pivot", "x(1)/pivot*1.0001"),
        ]:
            with self.subTest(change):
                done = self.same_as_stock(tool, altered(change), HADVPPM_CAMX="close")
                self.assert_own(done, **dict.fromkeys(stages, ALWAYS))
                for stage in stages:
                    self.assertRegex(done.screen, f"{stage} failed .* by more than rounding")
                    self.assertRegex(done.summary(stage), "1 of 1 FAILED .* by more than rounding")

    def test_a_line_solver_that_differs_only_outside_the_sweeps_is_not_replaced(self):
        change = "x = abs(wind(i)*dt/width)", "x = min(abs(wind(i)*dt/width), 1.)"
        done = self.same_as_stock(programs=altered(("hadvppm.f", *change)))
        self.assert_own(done)
        self.assertEqual(done.own("lines"), ALWAYS)
        self.assertRegex(done.summary("line solver"), "FAILED .* stays with CAMx")


class AcceptedCode(Comparing):
    """Step n takes 297 + n seconds, so steps 13 and 25 are the first of an hour."""

    def checked_steps(self, done, part):
        return [step for step, own in enumerate(done.own(part), 1) if own]

    def test_it_is_checked_again_in_every_simulated_hour(self):
        done = self.same_as_stock("steps=26, lzppm=T")
        for part in (*STAGES, "lines"):
            self.assertEqual(self.checked_steps(done, part), [1, 2, 3, 13, 25], part)
        self.assertNotIn("in doubt", done.log)

    def test_after_a_late_failure_camx_takes_over_and_the_doubt_has_a_time(self):
        floor = "      if (deltat .gt. 315) rkv = max(rkv, 100.)\n      rho = press"
        programs = altered(("diffus.f", "      rho = press", floor))
        done = run(programs.patched, "steps=27, lzppm=T")
        self.assertEqual(self.checked_steps(done, "diffus"), [1, 2, 3, 13, 25, 26, 27])
        self.assertEqual(self.checked_steps(done, "zadvec"), [1, 2, 3, 13, 25])
        hours = sum(range(298, 298 + 13)) / 3600
        for text in done.screen, done.log:
            self.assertEqual(text.count(f"in doubt from {hours:.2f} hours into the run"), 2)
        self.assertIn("1 of 9 FAILED", done.summary("diffus"))

    def test_what_is_not_accepted_stays_with_camx_and_costs_nothing_else(self):
        edits = [("xyadvec.f", "crossing = 0", "crossing = 0.")]
        done = self.same_as_stock(programs=altered(*edits, accept=False))
        self.assert_own(done, xyadvec=ALWAYS)
        self.assertEqual(done.own("lines in sweeps"), THREE_STEPS)
        self.assertRegex(done.summary("xyadvec"), r"0 12 .* does not know its digest, \w{16}")
