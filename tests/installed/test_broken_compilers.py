"""./run delivers the rest when an optional compiler fails. Needs every optional part."""

import os
import shlex
import shutil

import checkout
from checkout import attempt, build_settings, run


def disabled(*parts):
    return [f"-D{part}=disabled" for part in parts]


class BrokenCompilers(checkout.FromACheckout):
    def setUp(self):
        self.programs = self.work / "bin"
        shutil.rmtree(self.programs, ignore_errors=True)
        self.programs.mkdir()

    def spoil(self, name, pattern, action=None):
        """The program works until its arguments match the pattern, so it passes every trial."""
        action = action or f"echo 'error: {name} is spoilt' >&2; exit 1"
        real = shlex.quote(shutil.which(name) or f"/usr/local/cuda/bin/{name}")
        script = f'#!/bin/sh\ncase "$*" in {pattern}) {action};; esac\nexec {real} "$@"\n'
        (self.programs / name).write_text(script)
        (self.programs / name).chmod(0o755)

    def attempt(self, *arguments, options):
        path = f"{self.programs}:{os.environ['PATH']}"
        settings = build_settings(*options, *checkout.FEW_ARCHITECTURES)
        return attempt("./run", *arguments, cwd=self.source, PATH=path, **settings)

    def succeed(self, *arguments, options):
        done = self.attempt(*arguments, options=options)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def test_install_leaves_out_each_part_that_fails_and_says_why(self):
        self.spoil("nvcc", "*-MF*")
        self.spoil("hipcc", "*-MF*", "kill -SEGV $$")
        self.spoil("gfortran", "*hadvppm_mpi*")
        prefix = self.work / "prefix"
        for _ in "at first", "and when nothing is left to build":
            said = self.succeed("install", prefix, options=[]).split("Left out")[1]
            self.assertIn("cuda: failed to build (error: nvcc is spoilt); see", said)
            self.assertIn("hip: failed to build", said)
            self.assertIn("mpi_fortran: failed to build (error: gfortran is spoilt)", said)
            self.assertEqual(len(said.splitlines()), 5, said)
        self.assertIn("scalar", run(prefix / "bin/hadvppm-bench", "--size", "8x8x1x1"))
        libraries = {path.name for path in prefix.glob("lib/**/*.so")}
        self.assertEqual(libraries, {"libhadvppm.so", "libhadvppm_fortran.so", "libhadvppm_mpi.so"})

    def test_the_tests_run_without_the_parts_that_fail(self):
        self.spoil("gfortran", "*puff.f90*")
        self.spoil("c++", "*/tests/*")
        self.spoil("ccache", "c++*/tests/*")
        options = disabled("cuda", "hip", "mpi", "python_tests")
        said = self.succeed("test", "C example", options=options)
        self.assertRegex(said, "fortran: failed to build")
        self.assertRegex(said, "fake_gpu: failed to build")
        self.assertTrue(said.endswith("1 passed, 0 failed\n"), said)

    def test_the_benchmark_runs_when_a_compiler_stops_meson(self):
        (self.programs / "nvcc").write_bytes(b"\x7fELF for another machine")
        (self.programs / "nvcc").chmod(0o755)
        options = ["-Dcuda=auto", *disabled("fortran", "mpi"), "-Dtests=false"]
        said = self.succeed("--size", "8x8x1x1", options=options)
        self.assertIn("cuda: failed to build", said)
        self.assertRegex(said, "scalar .* yes")

    def test_without_a_card_the_benchmark_calls_no_gpu_compiler(self):
        if any(map(os.path.exists, ["/dev/nvidiactl", "/dev/kfd", "/dev/dxg"])):
            self.skipTest("this machine has a card")
        for name in "nvcc", "hipcc":
            self.spoil(name, "*", f"touch {self.programs}/called")
        options = [*disabled("fortran", "mpi"), "-Dtests=false"]
        self.assertNotIn("Left out", self.succeed("--size", "8x8x1x1", options=options))
        self.assertFalse((self.programs / "called").exists())

    def test_a_part_that_is_required_is_not_left_out(self):
        self.spoil("gfortran", "*hadvppm*.f90*")
        options = ["-Dauto_features=disabled", "-Dfortran=enabled"]
        done = self.attempt("install", self.work / "never", options=options)
        self.assertEqual(done.returncode, 2)
        self.assertIn("gfortran is spoilt", done.stdout)
        self.assertFalse((self.work / "never").exists())

    def test_an_mpi_that_an_old_meson_cannot_use_is_named(self):
        version = run("meson", "--version").split(".")
        if (int(version[0]), int(version[1])) >= (1, 6):
            self.skipTest("this Meson finds MPICH")
        self.spoil("mpicc", "*--showme*")  # as MPICH's does
        options = [*disabled("cuda", "hip", "fortran"), "-Dtests=false"]
        path = f"{self.programs}:{os.environ['PATH']}"
        said = run("meson", "setup", self.work / "plain", *options, cwd=self.source, PATH=path)
        self.assertIn(f"{self.programs}/mpicc is not Open MPI", said)
