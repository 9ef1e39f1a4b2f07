"""The patched stand-in model with its invented mechanism."""

import re
import shutil

from stand_in import (
    ALWAYS,
    NEVER,
    THREE_STEPS,
    Comparing,
    Programs,
    altered,
    build,
    built,
    edit,
    run,
    run_stock,
    scratch,
)

ON = "idmech=1"


def counts(done, what):
    return [int(count) for count in re.findall(rf"own {what}: (\d+)", done.log)]


class Chemistry(Comparing):
    def assert_solved(self, own, namelist="", programs=None, **variables):
        done = self.same_as_stock(f"{ON} {namelist}", programs, **variables)
        self.assertEqual(done.own("chemistry"), own, done.log)
        return done

    def test_it_is_checked_three_times_and_then_taken(self):
        done = self.assert_solved(THREE_STEPS)
        self.assertEqual(len(done.said("chemistry: grid 1 step .: 0 of 64 cell steps")), 3)
        self.assertRegex(
            done.summary("chemistry"), "^checked 6 6 .* 6 passed, same bits .*3 threads"
        )

    def test_any_threads_and_instruction_set_give_stocks_bits(self):
        for threads, backend in (1, "cpu"), (2, "scalar"), (5, "cuda"):
            how = {"OMP_NUM_THREADS": threads, "HADVPPM_BACKEND": backend, "HADVPPM_CAMX": "off"}
            self.assert_solved(NEVER, HADVPPM_CAMX_CHEMISTRY="fast", **how)

    def test_its_own_switch(self):
        done = self.assert_solved(ALWAYS, HADVPPM_CAMX_CHEMISTRY="off")
        self.assert_own(done)
        self.assertIn("HADVPPM_CAMX_CHEMISTRY is off", done.summary("chemistry"))
        done = self.assert_solved(ALWAYS, HADVPPM_CAMX_CHEMISTRY="verify")
        self.assertIn("12 passed, same bits", done.summary("chemistry"))

    def test_rates_are_integrated_from_the_last_guess(self):
        self.assert_solved(THREE_STEPS, "ltrace=T")

    def test_rate_constants_are_worked_out_once_unless_more_is_set_with_them(self):
        once = counts(run_stock(built().stock, ON), "rates")
        self.assertEqual(counts(self.assert_solved(NEVER, HADVPPM_CAMX="fast"), "rates"), once)
        done = self.assert_solved(NEVER, "lddm=T", HADVPPM_CAMX="fast")
        self.assertEqual(counts(done, "rates"), [2 * count for count in once])

    def test_camx_solves_a_cell_that_is_stiff_or_not_a_number(self):
        for water in "1e9", "NaN":
            own = [False] * 5 + [True]
            spoiled = f"spoiled_step=6, spoiled_water={water}"
            done = self.assert_solved(own, spoiled, HADVPPM_CAMX="fast")
            self.assertLess(counts(done, "chemistry")[5], 2000)

    def test_other_solvers_and_mechanisms_stay(self):
        for namelist, reason in ("idmech=1, idsolv=1", "not EBI"), ("idmech=2", "not translated"):
            self.assertIn(reason, self.same_as_stock(namelist).summary("chemistry"))

    def test_a_failure_is_camxs_own(self):
        programs = altered(("ebisolv.f", "dtuse .lt. 1.e-5", "istep .gt. 0"))
        namelist = f"{ON}, spoiled_step=5, spoiled_water=1e9"
        stock, done = (run(program, namelist, OMP_NUM_THREADS=1) for program in programs)
        self.assertEqual((stock.status, done.status), (7, 7))
        self.assertIn("No convergence", stock.log.splitlines()[-1])
        self.assertEqual(done.log.splitlines()[-1], stock.log.splitlines()[-1])

    def test_the_old_solver_with_its_order_and_its_test(self):
        text = (built().stock.parent / "gas/ebisolv.f").read_text()
        euler, groups, test = re.search(
            r"(?s)( +do l = 1, ny\n +y1.*? 100 +continue\n)(.*?) +call hr_xo.*?\n(.*?200\n)", text
        ).groups()
        loop = text[text.index(euler) : text.index(test) + len(test)]
        old_loop = f"""\
          y1(:ny) = 0
{groups}          do l = 1, ny
            if (y1(l) .gt. 0) cycle
{euler.partition(chr(10))[2]}\
          lcnvrg = all(abs(1 - y1(:ny)/yh(:ny)) .lt. RTOL .and. abs(y1(:ny) - yh(:ny)) .lt. ATOL)
          if (lcnvrg) goto 200
"""
        programs = altered(
            ("ebisolv.f", loop, old_loop),
            ("ebisolv.f", "noconv .gt. 0", ".not. lcnvrg"),
            ("ebisolv.f", "l, noconv\n", "l\n      logical lcnvrg\n"),
            ("ebisolv.f", "1.e-7", "1.e-5"),
        )
        self.assert_solved(THREE_STEPS, "ltrace=T", programs)

    def test_accepted_rates_that_keep_a_state_fail_the_check(self):
        drifting = "      rk(1) = rk(1) + mod(own_rate_constants, 7)/6\n      rk(8) ="
        done = run(altered(("kphoto.f", "      rk(8) =", drifting)).patched, ON, OMP_NUM_THREADS=1)
        self.assertIn("the two passes' inputs differ", done.log)
        self.assertEqual(done.own("chemistry"), ALWAYS)

    def behind_the_patchers_back(self, name, old, new):
        tree = shutil.copytree(built().patched.parent, scratch(self.addCleanup) / "tree")
        edit(tree / "Makefile", "@$(HADVPPM_CHECK)", "")
        edit(tree / name, old, new)
        return Programs(built().stock, build(tree, "-fopenmp"))

    def test_another_coefficient_fails_even_close_and_camx_takes_over(self):
        programs = self.behind_the_patchers_back("src/hadvppm_camx_mechanisms.f", "0.700", "0.707")
        done = self.assert_solved(ALWAYS, "", programs, HADVPPM_CAMX="close")
        self.assertRegex(done.summary("chemistry"), "FAILED.*more than rounding")
        self.assert_own(done)

    def test_other_rounding_passes_only_close(self):
        name = "src/hadvppm_camx_mechanisms.f"
        programs = self.behind_the_patchers_back(name, "0.700", ".70000005")
        done = self.assert_solved(ALWAYS, "", programs)
        self.assertRegex(done.summary("chemistry"), "FAILED.*only by rounding")
        done = run(programs.patched, ON, HADVPPM_CAMX="close")
        self.assertEqual(done.own("chemistry"), THREE_STEPS)
