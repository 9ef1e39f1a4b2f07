"""The build's list of this machine's cards, on a made-up machine."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
NEW_DRIVER = "echo '8.9, NVIDIA L40S, 550.54'; echo '12.0, NVIDIA GeForce RTX 5090, 570.1'"
OLD_DRIVER = """case $1 in *compute_cap*) echo 'not a valid field'; exit 2; esac
echo 'Tesla V100, 470.57'"""


def cards(nvidia_smi, root):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "nvidia-smi"
        program.write_text(f"#!/bin/sh\n{nvidia_smi}\n")
        program.chmod(0o755)
        return subprocess.check_output(
            ["sh", HERE.parents[1] / "kernels" / "gpu" / "cards.sh", root],
            env=dict(os.environ, PATH=f"{folder}:{os.environ['PATH']}"),
            text=True,
        ).splitlines()


class Cards(unittest.TestCase):
    def test_nvidia_cards_have_an_architecture_a_name_and_a_driver(self):
        self.assertEqual(
            cards(NEW_DRIVER, HERE),
            ["sm_89, NVIDIA L40S, driver 550.54", "sm_120, NVIDIA GeForce RTX 5090, driver 570.1"],
        )
        self.assertEqual(
            cards(OLD_DRIVER, HERE), ["unknown architecture, Tesla V100, driver 470.57"]
        )

    def test_amd_cards_are_listed_beside_a_driver_that_does_not_answer(self):
        found = cards("echo 'NVIDIA-SMI has failed, sorry'; exit 9", HERE / "amd_machine")
        self.assertEqual(
            [line.split(",")[0] for line in found], ["gfx1100", "gfx90a", "gfx1030", "gfx906"]
        )
