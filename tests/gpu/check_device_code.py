"""Checks a GPU compiler's output for inexact arithmetic, and for the right way to divide by six.

It also looks for spills in AMD's objects. nvcc warns of its own as it builds.

usage: check_device_code.py cuda|hip SLOW_FLAG OBJECT OBJECT KEEPING_FLAG FLUSHING_FLAG COMPILE...

SLOW_FLAG names an architecture whose float64 may be slow.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

INEXACT = {
    # In PTX, an operation that names no rounding may be fused later.
    "cuda": r"\b(?:fma\.|mad\.\S*f32|(?:add|sub|mul)(?:\.ftz)?\.f32|\S*\.(?:approx|full))\S*",
    "hip": r"\bf(?:add|sub|mul|div) (?:contract|fast|afn|arcp|reassoc)|fmuladd|\.fma\.|!fpmath",
}
FLUSHING = {"cuda": r"\.ftz\.", "hip": r"preserve-sign"}
EMIT = {"cuda": ["-ptx"], "hip": ["--cuda-device-only", "-emit-llvm", "-S"]}
CONTROL = {"cuda": ["--use_fast_math"], "hip": ["-ffast-math"]}
EXACT_FLAGS = re.compile("fmad|prec-div|fp-contract|correctly-rounded")
FAST_FLOAT64 = {"cuda": "-arch=sm_80", "hip": "--offload-arch=gfx90a"}
ONE_SIXTH = "3FC5555555555555"


def compiled(command):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "kernels"
        done = subprocess.run(
            [*command, "-DSUBNORMAL_MODE=checked", "-o", output], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return output.read_text()


def check_amd_spills(built):
    # In each kernel's metadata, which is MessagePack, one byte of 0 follows the key.
    keys = rb"\.(?:private_segment_fixed_size|vgpr_spill_count)(.)"
    assert set(re.findall(keys, Path(built).read_bytes(), re.S)) == {b"\0"}, f"{built} spills"


def main(vendor, slow, first_object, second_object, keeping, flushing, *command):
    if vendor == "hip":
        check_amd_spills(first_object)
        check_amd_spills(second_object)
    fast = FAST_FLOAT64[vendor]
    for target, mode in (fast, keeping), (fast, flushing), (slow, keeping):
        code = compiled([*command, mode, target, *EMIT[vendor]])
        assert not re.search(INEXACT[vendor], code), set(re.findall(INEXACT[vendor], code))
        assert bool(re.search(FLUSHING[vendor], code)) == (mode == flushing), mode
        assert (ONE_SIXTH in code) == (target == fast), target
    careless = [word for word in command if not EXACT_FLAGS.search(word)]
    for flags in [], CONTROL[vendor]:
        code = compiled([*careless, *flags, fast, *EMIT[vendor]])
        assert re.search(INEXACT[vendor], code), f"the control {flags} was not caught"


if __name__ == "__main__":
    main(*sys.argv[1:])
