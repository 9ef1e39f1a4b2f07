"""Checks the CUDA module's machine code for an instruction that ptxas is known to get wrong.

From sm_90, ptxas fuses two integer minima or maxima into one VIMNMX3. Versions 12.6 to 13.3 drop
a minus sign on the way, though the PTX is right. The sweeps' loop counts are such expressions, so
no sweep may hold that instruction.

usage: check_machine_code.py MODULE NVCC
"""

import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

CUDA_MACHINE, FIRST_AFFECTED, SKIPPED = 190, 90, 77
INSTRUCTION_BYTES, OPCODE_BITS, VIMNMX3 = 16, 0x1FF, 0x00F
SWEEPS = 8  # two directions, periodic or not, in two subnormal modes
CONTROL = "__global__ void control(int *v) { v[0] = max(max(v[1], v[2]), v[3]); }"


def kernels(image):
    """Yields the architecture, name and code of each kernel in the cubins inside a file."""
    for found in re.finditer(b"\x7fELF\x02\x01\x01", image):
        elf = image[found.start() :]
        abi, machine, table, flags, size, count, names = struct.unpack_from(
            "<8xB9xH20xQI6xHHH", elf
        )
        if machine != CUDA_MACHINE:
            continue
        architecture = (flags >> 8 if abi >= 8 else flags) & 0xFF
        sections = [struct.unpack_from("<I20xQQ", elf, table + n * size) for n in range(count)]
        for name_at, offset, length in sections:
            first = sections[names][1] + name_at
            name = elf[first : elf.index(0, first)].decode()
            if name.startswith(".text."):
                yield architecture, name[len(".text.") :], elf[offset : offset + length]


def fused_extremes(code):
    opcodes = struct.iter_unpack(f"<H{INSTRUCTION_BYTES - 2}x", code)
    return sum(opcode & OPCODE_BITS == VIMNMX3 for (opcode,) in opcodes)


def compiled_control(nvcc):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "control.cu").write_text(CONTROL)
        subprocess.run([nvcc, "-cubin", "-arch=sm_90", "control.cu"], cwd=folder, check=True)
        return Path(folder, "control.cubin").read_bytes()


def main(module, nvcc):
    sweeps = [kernel for kernel in kernels(Path(module).read_bytes()) if "5sweepI" in kernel[1]]
    assert sweeps and len(sweeps) % SWEEPS == 0, f"found {len(sweeps)} sweeps in {module}"
    affected = [kernel for kernel in sweeps if kernel[0] >= FIRST_AFFECTED]
    if not affected:
        print(f"the module has no machine code for sm_{FIRST_AFFECTED} or later")
        return SKIPPED
    ((architecture, _, control),) = kernels(compiled_control(nvcc))
    assert (architecture, fused_extremes(control)) == (90, 1), "the control was not caught"
    faults = [
        f"{name} for sm_{architecture} holds {fused_extremes(code)} VIMNMX3"
        for architecture, name, code in affected
        if fused_extremes(code)
    ]
    return "\n".join(faults) or 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
