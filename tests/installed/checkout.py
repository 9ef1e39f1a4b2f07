"""A throwaway checkout to install from."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# One architecture for each vendor keeps the builds short.
FEW_ARCHITECTURES = ["-Dnvidia_architectures=sm_80", "-Damd_architectures=gfx90a"]
HIDDEN = ["LD_LIBRARY_PATH", "PYTHONPATH", "BUILD_DIR", "BUILD_OPTIONS", "HADVPPM_BACKEND"]
# With these flags and a folder of this depth, ccache has the objects from CI's first build.
AS_IN_CI = ["-Dwerror=true"]
BUILD_DIR = Path("build-ci/user")
PUFF = "of the puff has left"


def attempt(*command, cwd=None, **settings):
    env = {name: value for name, value in os.environ.items() if name not in HIDDEN}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=cwd, env=env | settings, text=True, check=False, **pipes)


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}"
    return done.stdout


def build_settings(*options):
    return {"BUILD_DIR": str(BUILD_DIR), "BUILD_OPTIONS": " ".join([*AS_IN_CI, *options])}


class FromACheckout(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp()).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.work)
        cls.source = cls.work / "checkout"
        for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
            (cls.source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, cls.source / name)

    def users_project(self):
        project = shutil.copytree(ROOT / "examples", self.work / "user")
        return shutil.copytree(Path(__file__).with_name("user"), project, dirs_exist_ok=True)

    def assert_each_example_runs(self, folder):
        for name in "c", "static", "fortran", "mpi":
            self.assertIn(PUFF, run(folder / f"puff_{name}"))

    def assert_only_our_names_are_exported(self, library):
        table = "--extern-only" if library.suffix == ".a" else "--dynamic"
        names = run("nm", "-j", "--defined-only", table, library).split()
        self.assertTrue(names)
        self.assertEqual([name for name in names if not name.startswith("hadvppm_")], [])

    def assert_module_answered(self, vendor, output):
        """Only a loaded module can run a step, or report that there is no card."""
        self.assertRegex(output, rf"{vendor}:0|{vendor} could not find a device")


class FromAPrefix(FromACheckout):
    @classmethod
    def install(cls, *options, **settings):
        """Then the checkout goes, and the prefix moves."""
        first_place = cls.work / "first place"
        settings |= build_settings(*options)
        cls.output = run("./run", "install", first_place, cwd=cls.source, **settings)
        shutil.rmtree(cls.source)
        cls.prefix = first_place.rename(cls.work / "any prefix")

    def flags(self, *query):
        folder = str(self.prefix / "lib" / "pkgconfig")
        return shlex.split(run("pkg-config", "--cflags", "--libs", *query, PKG_CONFIG_PATH=folder))

    def assert_builds_and_runs(self, compiler, example, *flags):
        run(compiler, ROOT / "examples" / example, *flags, "-lm", "-o", "puff", cwd=self.work)
        self.assertIn(PUFF, run(self.work / "puff"))

    def benchmark(self, backend):
        bench = self.prefix / "bin" / "hadvppm-bench"
        return attempt(bench, "--size", "8x8x1x1", "--backend", backend).stdout
