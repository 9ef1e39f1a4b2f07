"""Checks a GPU compiler's output for inexact arithmetic and spills, and prints its registers.

usage: check_device_code.py cuda|hip COMPILE... -- TARGETS... -- KEEPING_FLAG FLUSHING_FLAG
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
REPORT = {
    "cuda": ["-c", "-Xptxas", "-v"],
    "hip": ["--cuda-device-only", "-c", "-Rpass-analysis=kernel-resource-usage"],
}
SPILLS = {
    "cuda": r"(\d+) bytes (?:spill|stack frame)",
    "hip": r"(?:VGPRs Spill|ScratchSize \[bytes/lane\]): (\d+)",
}
REGISTERS = {"cuda": r"Used (\d+) registers", "hip": r" VGPRs: (\d+)"}


def compile_kernels(command):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "kernels"
        done = subprocess.run(
            [*command, "-DSUBNORMAL_MODE=checked", "-o", output], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return output.read_bytes().decode("latin-1"), done.stderr


def main(vendor, *words):
    first, second = (n for n, word in enumerate(words) if word == "--")
    command, targets, modes = words[:first], words[first + 1 : second], words[second + 1 :]
    emit = [targets[0], *EMIT[vendor]]
    for flushes, mode in enumerate(modes):
        code, _ = compile_kernels([*command, mode, *emit])
        assert not re.search(INEXACT[vendor], code), set(re.findall(INEXACT[vendor], code))
        assert bool(re.search(FLUSHING[vendor], code)) == bool(flushes), mode
        _, report = compile_kernels([*command, mode, *targets, *REPORT[vendor]])
        spills = set(re.findall(SPILLS[vendor], report))
        assert spills == {"0"}, f"{mode}: spills of {spills}"
        print(mode, "most registers:", max(map(int, re.findall(REGISTERS[vendor], report))))
    careless = [word for word in command if not EXACT_FLAGS.search(word)]
    for flags in [], CONTROL[vendor]:
        code, _ = compile_kernels([*careless, *flags, *emit])
        assert re.search(INEXACT[vendor], code), f"the control {flags} was not caught"


if __name__ == "__main__":
    main(*sys.argv[1:])
