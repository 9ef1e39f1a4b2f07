"""FC=ifx ./run install, with gcc 8 and an old CUDA. Variables name the compilers."""

import os
import sys
from pathlib import Path

import checkout

if not {"IFX", "OLD_GCC", "OLD_NVCC"} <= set(os.environ):
    print("IFX, OLD_GCC and OLD_NVCC are not set")
    sys.exit(77)


class OldCompilers(checkout.FromAPrefix):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.work / "bin").mkdir()
        nvcc = cls.work / "bin" / "nvcc"
        nvcc.write_text('#!/bin/sh\nexec "$OLD_NVCC" "$@"\n')
        nvcc.chmod(0o755)
        options = ["-Dcuda=enabled", "-Dnvidia_architectures=sm_70", "-Dhip=disabled"]
        path = f"{nvcc.parent}:{os.environ['PATH']}"
        compilers = {"CC": os.environ["OLD_GCC"], "FC": os.environ["IFX"], "PATH": path}
        cls.install("-Dfortran=enabled", "-Dmpi=disabled", *options, **compilers)

    def test_ifx_uses_the_compiled_module(self):
        # Conda's ifx has LLVM's OpenMP under libgomp's name. Link to the one that will be loaded.
        libgomp = f"-Wl,-rpath-link,{Path(os.environ['OLD_GCC']).parents[1] / 'lib'}"
        flags = self.flags("hadvppm-fortran")
        self.assert_builds_and_runs(os.environ["IFX"], "puff.f90", *flags, libgomp)

    def test_each_stage_has_camxs_bits(self):
        for name in "plumes", "columns/drained_advect", "columns/cb05_diffuse":
            step = checkout.ROOT / "tests" / "vectors" / f"{name}.step"
            self.assertIn("yes", checkout.run(self.prefix / "bin" / "hadvppm-bench", step))

    def test_the_cuda_module_loads(self):
        self.assert_module_answered("cuda", self.benchmark("cuda"))
