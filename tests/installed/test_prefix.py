"""An installation serves its users after it has moved, and the checkout is gone.

Needs every optional part.
"""

import shutil

import checkout
from checkout import PUFF, ROOT, attempt, run


class Prefix(checkout.FromAPrefix):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install("-Dauto_features=enabled", *checkout.FEW_ARCHITECTURES)

    def test_no_file_names_the_first_place(self):
        files = [path for path in self.prefix.rglob("*") if path.is_file()]
        self.assertGreater(len(files), 20)
        self.assertEqual([path for path in files if b"first place" in path.read_bytes()], [])

    def test_c_through_pkg_config(self):
        self.assert_builds_and_runs("cc", "puff.c", *self.flags("hadvppm"))

    def test_fortran_through_pkg_config(self):
        self.assert_builds_and_runs("gfortran", "puff.f90", *self.flags("hadvppm-fortran"))

    def test_mpi_through_pkg_config(self):
        self.assert_builds_and_runs("mpifort", "puff_mpi.f90", *self.flags("hadvppm-mpi-fortran"))

    def test_static_links(self):
        self.assert_builds_and_runs("cc", "puff.c", "-static", *self.flags("--static", "hadvppm"))
        flags = self.flags("--static", "hadvppm-fortran")
        self.assert_builds_and_runs("gfortran", "puff.f90", "-static", *flags)

    def test_the_installed_fortran_source(self):
        run("gfortran", "-c", self.prefix / "share/hadvppm/hadvppm_mod.f90", cwd=self.work)
        self.assert_builds_and_runs("gfortran", "puff.f90", "hadvppm_mod.o", *self.flags("hadvppm"))

    def test_cmake(self):
        project = shutil.copytree(ROOT / "examples", self.work / "user")
        shutil.copy(ROOT / "tests" / "installed" / "CMakeLists.txt", project)
        run("cmake", ".", f"-DCMAKE_PREFIX_PATH={self.prefix}", cwd=project)
        run("cmake", "--build", project)
        for name in ["c", "static", "fortran", "mpi"]:
            self.assertIn(PUFF, run(project / f"puff_{name}"))

    def test_the_benchmark_runs_and_finds_the_gpu_modules(self):
        self.assertRegex(self.benchmark("cpu"), "scalar .* yes")
        for vendor in ["cuda", "hip"]:
            self.assert_module_answered(vendor, self.benchmark(vendor))

    def test_the_patcher_points_a_model_at_the_prefix(self):
        model = shutil.copytree(ROOT / "tests" / "camx" / "model", self.work / "model")
        patcher = self.prefix / "bin" / "hadvppm-patch-camx"
        offers = attempt(patcher, model).stdout.split("--accept-solver ")[1:]
        run(patcher, model, *(f"--accept-solver={offer.split()[0]}" for offer in offers))
        run("make", cwd=model)
        self.assertIn(str(self.prefix), run("ldd", model / "model"))

    def test_only_hadvppm_names_are_exported(self):
        libraries = ["libhadvppm.so", "libhadvppm_mpi.so", "hadvppm/hadvppm-cuda.so"]
        for library in [*libraries, "hadvppm/hadvppm-hip.so", "libhadvppm.a"]:
            table = "--extern-only" if library.endswith(".a") else "--dynamic"
            names = run("nm", "-j", "--defined-only", table, self.prefix / "lib" / library).split()
            self.assertTrue(names)
            self.assertEqual([name for name in names if not name.startswith("hadvppm_")], [])
