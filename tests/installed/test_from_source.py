"""A user's project holds hadvppm's source, and builds it. Needs Fortran and MPI."""

import gzip
import json
import re
import shutil

import checkout
from checkout import run

WITHOUT_GPUS = ["-Dcuda=disabled", "-Dhip=disabled"]


class InMeson(checkout.FromACheckout):
    def test_a_subproject_provides_each_library_and_is_optimised_in_a_debug_build(self):
        project = self.users_project()
        (project / "subprojects").mkdir()
        self.source.rename(project / "subprojects" / "hadvppm")
        options = [option.replace("-D", "-Dhadvppm:") for option in WITHOUT_GPUS]
        run("meson", "setup", "build", "--buildtype=debug", *options, cwd=project)
        commands = json.loads((project / "build" / "compile_commands.json").read_text())
        levels = {each["file"]: re.findall(r" -O(\w)", each["command"])[-1] for each in commands}
        self.assertEqual({level for name, level in levels.items() if "/kernels/" in name}, {"3"})
        self.assertEqual(levels["../puff.c"], "0")

        # Optimising would take most of this test's time, and the other builds do it.
        run("meson", "configure", "build", "-Dc_args=-O0 -g0", cwd=project)
        run("ninja", "-C", "build", cwd=project)
        self.assert_each_example_runs(project / "build")
        self.assertNotIn("libhadvppm", run("ldd", project / "build" / "puff_static"))


class InCMake(checkout.FromACheckout):
    def test_a_subdirectory_is_built_and_installed_and_follows_a_change_to_its_source(self):
        project = self.users_project()
        build, prefix = project / "build", self.work / "prefix"
        ours = self.source / checkout.BUILD_DIR.parent
        options = {
            "CMAKE_INSTALL_PREFIX": prefix,
            "CMAKE_C_COMPILER_LAUNCHER": "ccache" if shutil.which("ccache") else "",
            "HADVPPM_OPTIONS": " ".join([*checkout.AS_IN_CI, *WITHOUT_GPUS]),
            "FROM_SOURCE": f"{self.source};{ours}",
        }
        run("cmake", "-S", project, "-B", build, *(f"-D{key}={it}" for key, it in options.items()))

        def installed_mpi_module():
            run("cmake", "--build", build, "--target", "install")
            return gzip.decompress((prefix / "include/hadvppm/hadvppm_mpi_mod.mod").read_bytes())

        self.assertNotIn(b"newcomer", installed_mpi_module())
        self.assert_each_example_runs(build)
        # Meson by itself would not recompile the module that uses this type.
        part = self.source / "fortran" / "hadvppm_mod" / "step_arguments.f90"
        end = "end type step_arguments"
        part.write_text(part.read_text().replace(end, f"integer :: newcomer = 0\n{end}"))
        self.assertIn(b"newcomer", installed_mpi_module())
