"""./run gpu, with stand-ins for the build tools and for the programs that it runs."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODULE = "libhadvppm/hadvppm/hadvppm-cuda.so: CUSTOM_COMMAND"
STAND_INS = {
    "bin/nvidia-smi": "echo '7.0, Tesla V100, 535.1'",
    "bin/git": "echo abc123",
    "bin/meson": 'case $1 in --version) echo 1.9.0;; *) echo "meson $* $REQUIRE_BACKEND";; esac',
    "bin/ninja": f"case $* in *'-t targets'*) echo '{MODULE}';; esac",
    "bin/python3": '[ "$1" = -c ] || echo "python $HADVPPM_BACKEND $REQUIRE_BACKEND"',
    "bin/compute-sanitizer": "echo sanitized",
    "build-gpu/bench/hadvppm-bench": 'echo "bench $*"',
}


def report(changes, **variables):
    """The exit status, the report, and each line of its summary."""
    with tempfile.TemporaryDirectory() as folder:
        for name in "run", "kernels/gpu/cards.sh", *ROOT.glob("scripts/*"):
            copy = Path(folder, (ROOT / name).relative_to(ROOT))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy)
        for name, line in {**STAND_INS, **changes}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(f"#!/bin/sh\n{line}\n")
            Path(folder, name).chmod(0o755)
        Path(folder, "tests").mkdir()
        Path(folder, "build-gpu/kernels/gpu").mkdir(parents=True)
        Path(folder, "build-gpu/kernels/gpu/toolkits.txt").write_text("nvcc 12.4\n")
        env = {"PATH": f"{folder}/bin:{os.environ['PATH']}", **variables}
        done = subprocess.run(
            ["./run", "gpu"], cwd=folder, env=env, capture_output=True, check=False
        )
        text = Path(folder, "gpu-report.txt").read_text()
    return done.returncode, text, text.split("== Summary")[1].splitlines()[1:]


class Report(unittest.TestCase):
    def test_it_names_the_card_driver_toolkit_and_commit(self):
        status, text, summary = report({})
        self.assertIn("card: sm_70, Tesla V100, driver 535.1\n", text)
        self.assertIn("commit: abc123\n", text)
        self.assertIn("toolkit: nvcc 12.4\n", text)
        self.assertIn("--suite hardware --num-processes 1 1\n", text)
        self.assertIn("python cuda 1\n", text)
        self.assertEqual((status, summary[-1]), (0, "GPU checks passed"))

    def test_it_goes_on_after_a_failure(self):
        status, text, summary = report({"build-gpu/bench/hadvppm-bench": "echo wrong; exit 1"})
        self.assertRegex(summary[0], "FAILED .* self-test")
        self.assertRegex(summary[-2], "passed .* synccheck")
        self.assertIn("wrong\n", text)
        self.assertEqual((status, summary[-1]), (1, "GPU checks FAILED"))

    def test_it_keeps_to_its_time_and_lists_what_it_left(self):
        # The clock jumps to a second before the end, and then past it.
        clock = """[ "$1" = +%s ] || exit; echo >>calls
            case $(wc -l <calls) in 1) echo 0;; 2) echo 49;; *) echo 50;; esac"""
        hanging = {"bin/date": clock, "build-gpu/bench/hadvppm-bench": "exec sleep 100"}
        status, text, summary = report(hanging, GPU_MINUTES="1")
        self.assertEqual(status, 1)
        self.assertEqual(text.count("\n== "), 2, text)
        self.assertGreater(len(summary), 10)
        self.assertTrue(all("out of time" in line for line in summary[:-1]), summary)

    def test_only_the_want_of_a_program_may_skip_a_check(self):
        status, _, summary = report({"bin/python3": "exit 1"})
        self.assertEqual(status, 0)
        self.assertRegex("".join(summary), "skipped +cuda: Python")
        status, _, summary = report({"bin/python3": '[ "$1" = -c ] || exit 77'})
        self.assertEqual(status, 1)

    def test_it_fails_without_a_gpu(self):
        status, _, summary = report({"bin/ninja": ""})
        self.assertEqual(status, 1)
        self.assertIn("no GPU", summary[0])
