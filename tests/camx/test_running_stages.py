"""The patched stand-in model with CAMx's options and probing tools."""

import functools
import re

from stand_in import ALWAYS, NEVER, STAGES, THREE_STEPS, Comparing, altered, built, run, run_stock


@functools.lru_cache(maxsize=None)
def as_7_32():
    """Its zadvec is told the kind of field, and takes a file's top values unscaled."""
    kind = "merge(merge(2, 3, tectyp == 'RTRAC'), 1, of_tracers), &\n"
    reads_top = "ltopcon .and. tectyp /= 'RTRAC', 3, &\n"
    is_gas = "merge(lsagas(s), s .le. ngaspc,\n     &  iflag .eq. 3)"
    first_action = "      own_zadvec = own_zadvec + 1\n"
    return altered(
        ("controls.f90", "lptdepout = .false.", "lptdepout = .false., lsagas(6) = .false."),
        ("driver.f90", "    ntrcls, ptconc,", "    lsagas, ntrcls, ptconc,"),
        ("driver.f90", "  if (bad_map)", "  lsagas(3::2) = .true.\n  if (bad_map)"),
        ("driver.f90", "edges, of_tracers,", "edges, &\n" + kind + reads_top),
        ("zadvec.f", "ibcon, losat,", "ibcon,\n     &  iflag, lreadtop, ngaspc,"),
        ("zadvec.f", "logical losat,", "integer iflag, ngaspc\n      logical lreadtop, losat,"),
        ("zadvec.f", first_action, first_action + "      losat = iflag .gt. 1\n"),
        ("zadvec.f", "'SA z", "\n     &  merge('RT', 'SA', iflag .eq. 2)//' z"),
        ("zadvec.f", "rhoscl(i,j)*", "\n     &  merge(1., rhoscl(i,j), lreadtop)*"),
        ("zadvec.f", "ltopcon .and. s .le. ngas", "lreadtop .and. " + is_gas),
        ("xyadvec.f", "implicit none", "implicit none\n      logical idle, lreadtop"),
        ("diffus.f", "implicit none", "implicit none\n      real idle, snowfrc"),
    )


class Taken(Comparing):
    def assert_taken(self, namelist, *arrays):
        """Alone, and after checks of these arrays too."""
        self.assert_own(self.same_as_stock(namelist, HADVPPM_CAMX="fast"), NEVER)
        done = self.same_as_stock(namelist)
        self.assert_own(done)
        for stage, array in arrays:
            self.assertEqual(len(done.said(f"{stage}: grid 2 .* {array}: 0 of")), 3, done.log)
        return done

    def test_subdomain_with_rows_to_its_south(self):
        self.assert_taken("lmpi=T, iproc_id=2", ("diffus", "deposition"))

    def test_vertical_ppm_and_top_values_from_a_file(self):
        self.assert_taken("lzppm=T")
        self.assert_taken("ltopcon=T")

    def test_top_values_as_7_32_takes_them(self):
        for tool in "", "lddm=T", "ltrace=T, tectyp='OSAT'", "ltrace=T, tectyp='RTRAC'":
            for options in tool, "ltopcon=T, " + tool:
                self.assert_own(self.same_as_stock(options, as_7_32(), HADVPPM_CAMX="fast"), NEVER)

    def test_tallies_of_mixed_width(self):
        edits = [(name, "real fluxbot", "real*8 fluxbot") for name in ("diffus.f", "vdiffimp.f")]
        self.assert_own(self.same_as_stock("", altered(*edits)))

    def test_sensitivities(self):
        checked = [(stage, "sensitivities") for stage in STAGES]
        for options in "lddm=T", "lhddm=T, lmpi=T, ltopcon=T", "lddm=T, lzppm=T":
            self.assert_taken(options, *checked)
        done = self.assert_taken("lddm=T, lddmcalc=F,T", *checked)
        self.assertEqual(done.said("grid 1 .*sensitivities"), [])

    def test_apportionment(self):
        for options in "", ", lmpi=T, lptdepout=T":
            done = self.assert_taken("ltrace=T, tectyp='OSAT'" + options, ("xyadvec", "tracers"))
            self.assertIn("12 passed", done.summary("zadvec"))

    def test_reactive_tracers(self):
        done = self.assert_taken("ltrace=T, tectyp='RTRAC', lmpi=T")
        self.assertEqual(len(done.said("deposition: 0 of")), 12)
        self.assertIn("12 passed", done.summary("xyadvec"))


class Left(Comparing):
    def test_process_analysis_keeps_every_stage_and_gets_the_line_solver_once_checked(self):
        done = self.same_as_stock("lipr=T")
        self.assert_own(done, ALWAYS)
        self.assertEqual(done.own("lines in sweeps"), THREE_STEPS)
        self.assertEqual(len(done.said("lines in xyadvec: 0 of")), 4)
        for stage in STAGES:
            self.assertRegex(done.summary(stage), "^checked 0 12 .*because process analysis")
        self.assertIn("ran with the library", done.summary("line solver"))

    def test_bott_keeps_only_the_sweeps(self):
        for tool in "", ", lddm=T", ", ltrace=T":
            done = self.same_as_stock("iadvct=2" + tool)
            self.assertEqual([done.own("zadvec"), done.own("diffus")], [THREE_STEPS] * 2)
            self.assertRegex(done.summary("xyadvec"), " 0 12 .*does not use PPM.$")

    def test_other_options(self):
        for option, stage, own, reason in [
            ("lacm2=T", "diffus", ALWAYS, "ACM2"),
            ("lsrfmod=T", "diffus", ALWAYS, "surface model"),
            ("upwind_step=5", "zadvec", [True] * 3 + [False, True, False], "lvupsolv"),
            ("ltrace=T, iptcls=1,5", "xyadvec", ALWAYS, "out of order"),
        ]:
            done = self.same_as_stock(option)
            self.assert_own(done, **{stage: own})
            self.assertRegex(done.summary(stage), f"left calls to CAMx, because .*{reason}")

    def test_a_value_that_is_not_positive_ends_the_run_where_stock_does(self):
        for step, by_library in (2, False), (5, True):
            stock = run_stock(built().stock, f"negative_step={step}")
            done = run(built().patched, f"negative_step={step}")
            self.assertEqual((stock.status, done.status), (7, 7))
            self.assertTrue(done.conc == stock.conc)
            self.assertEqual(bool(done.said("ERROR.*Negative concentration.*layer")), by_library)

    def test_an_unknown_routine_blocks_no_other(self):
        done = self.same_as_stock(programs=altered(("diffus.f", "vdep", "vdry")))
        self.assert_own(done, diffus=ALWAYS)
        self.assertIn("not patched", done.summary("diffus"))

    def test_a_run_warns_once_of_heap_that_its_release_reads_unset(self):
        for programs, options, arrays in [
            (built(), "lsrfmod=T", []),
            (built(), "lddm=T", ["pttop"]),
            (as_7_32(), "lddm=T", []),
            (as_7_32(), "lhddm=T, lmpi=T, lsrfmod=T", ["pttop", "snowrat"]),
        ]:
            done = self.same_as_stock(options, programs)
            for text in done.log, done.screen:
                self.assertEqual(re.findall(r"WARNING: .* parts of (\w+)", text), arrays, options)

    def test_nothing_passes_where_sensitivities_would_read_unset_stack(self):
        faulty = "      integer, parameter :: mxlayer = 9, mxfddm = 2\n"
        faulty += "      real sen1d((MXLAYER+1),MXFDDM)\n      real fluxtop"
        programs = altered(("zadvec.f", "      real fluxtop", faulty))
        for mode in "checked", "fast":
            done = self.same_as_stock("lddm=T", programs, HADVPPM_CAMX=mode)
            self.assert_own(done, ALWAYS)
            self.assertNotIn("passed", done.log)
            self.assertRegex(done.screen, "WARNING: zadvec reads unset stack")
            self.assertIn("unset stack", done.summary("zadvec"))
        self.assert_own(self.same_as_stock("", programs))
