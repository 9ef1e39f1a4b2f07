"""An installation serves its users after it has moved, and the checkout is gone.

Needs every optional part but HIP, whose module the wheel's test installs.
"""

import shutil

import checkout
from checkout import ROOT, attempt, run


class Prefix(checkout.FromAPrefix):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install("-Dauto_features=enabled", "-Dhip=disabled", *checkout.FEW_ARCHITECTURES)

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
        project = self.users_project()
        run("cmake", ".", f"-DCMAKE_PREFIX_PATH={self.prefix}", cwd=project)
        run("cmake", "--build", project)
        self.assert_each_example_runs(project)

    def test_the_packages_and_the_citation_give_the_librarys_version(self):
        version = run(self.prefix / "bin" / "hadvppm-bench", "--version").split()[1]
        packages = list(self.prefix.glob("lib/pkgconfig/*.pc"))
        self.assertEqual(len(packages), 4)
        for path in [*packages, ROOT / "CITATION.cff"]:
            self.assertIn(f"version: {version}", path.read_text().lower().splitlines())

    def test_the_benchmark_runs_and_finds_the_gpu_module(self):
        self.assertRegex(self.benchmark("cpu"), "scalar .* yes")
        self.assert_module_answered("cuda", self.benchmark("cuda"))

    def test_the_patcher_points_a_model_at_the_prefix(self):
        model = shutil.copytree(ROOT / "tests" / "camx" / "model", self.work / "model")
        patcher = self.prefix / "bin" / "hadvppm-patch-camx"
        offers = attempt(patcher, model).stdout.split("--accept-solver ")[1:]
        run(patcher, model, *(f"--accept-solver={offer.split()[0]}" for offer in offers))
        run("make", cwd=model)
        self.assertIn(str(self.prefix), run("ldd", model / "model"))
        self.assertIn("STOCK_DIR", run(patcher.with_name("hadvppm-compare-camx"), "--help"))

    def test_only_hadvppm_names_are_exported(self):
        for name in "libhadvppm.so", "libhadvppm.a", "libhadvppm_mpi.so", "hadvppm/hadvppm-cuda.so":
            self.assert_only_our_names_are_exported(self.prefix / "lib" / name)
