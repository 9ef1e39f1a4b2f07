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
    """The flags and the folder's depth are those of CI's first build, so ccache has the objects."""
    return {"BUILD_DIR": "build-ci/user", "BUILD_OPTIONS": " ".join(["-Dwerror=true", *options])}


class FromACheckout(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp()).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.work)
        cls.source = cls.work / "checkout"
        for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
            (cls.source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, cls.source / name)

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
