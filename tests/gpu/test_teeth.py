"""The fake GPU notices when a barrier or an event wait is taken out."""

import os
import re
import subprocess
import unittest
from pathlib import Path

KERNELS = Path(__file__).parents[2] / "kernels" / "gpu"
ORDERING = re.compile(r"__syncthreads\(\)|GPU\((StreamWaitEvent|EventSynchronize)\)")


def passes_without(site):
    command = [os.environ["PIPELINE_TESTS"], "cuda"]
    env = dict(os.environ, FAKE_GPU_REMOVE=site)
    return subprocess.run(command, env=env, capture_output=True, check=False).returncode == 0


class Teeth(unittest.TestCase):
    def test_every_barrier_and_wait_is_needed(self):
        sites = [
            f"{path.name}:{number}"
            for path in sorted(KERNELS.rglob("*.*"))
            for number, line in enumerate(path.read_text().splitlines(), 1)
            if ORDERING.search(line)
        ]
        self.assertGreaterEqual(len(sites), 7)
        self.assertTrue(passes_without("nothing.h:1"))
        self.assertEqual([site for site in sites if passes_without(site)], [])
