"""The beginning of gpu-report.txt. BUILD names a build folder that has the CUDA module."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Report(unittest.TestCase):
    def test_it_names_the_card_driver_toolkit_and_commit(self):
        script = (
            '. scripts/build.sh; . scripts/gpu_report.sh; root=. build="$BUILD"; describe_machine'
        )
        with tempfile.TemporaryDirectory() as folder:
            for name, answer in {"nvidia-smi": "7.0, Tesla V100, 535.1", "git": "abc123"}.items():
                Path(folder, name).write_text(f"#!/bin/sh\necho '{answer}'\n")
                Path(folder, name).chmod(0o755)
            env = dict(os.environ, PATH=f"{folder}:{os.environ['PATH']}")
            said = subprocess.check_output(["sh", "-c", script], cwd=ROOT, env=env, text=True)
        self.assertIn("card: sm_70, Tesla V100, driver 535.1\n", said)
        self.assertIn("commit: abc123\n", said)
        self.assertRegex(said, r"toolkit: .*\d+\.\d+")
