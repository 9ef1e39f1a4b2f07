"""A throwaway checkout to install from."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# One architecture for each vendor keeps the builds short.
FEW_ARCHITECTURES = ["-Dnvidia_architectures=sm_80", "-Damd_architectures=gfx90a"]
HIDDEN = ["LD_LIBRARY_PATH", "PYTHONPATH", "BUILD_DIR", "BUILD_OPTIONS"]


def attempt(*command, cwd=None, **settings):
    env = {name: value for name, value in os.environ.items() if name not in HIDDEN}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=cwd, env=env | settings, text=True, check=False, **pipes)


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}"
    return done.stdout


class FromACheckout(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.work)
        checkout = cls.work / "checkout"
        for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, checkout / name)
        cls.install_from(checkout)
        shutil.rmtree(checkout)

    def assert_module_answered(self, vendor, output):
        """Only a loaded module can run a step, or report that there is no card."""
        self.assertRegex(output, rf"{vendor}:0|{vendor} could not find a device")
