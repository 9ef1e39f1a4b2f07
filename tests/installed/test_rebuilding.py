"""A build folder that is used again, as after `git pull`. Needs Fortran and MPI."""

import gzip

import checkout


class Rebuilding(checkout.FromACheckout):
    def installed_mpi_module(self):
        settings = checkout.build_settings("-Dcuda=disabled", "-Dhip=disabled")
        checkout.run("./run", "install", self.work / "prefix", cwd=self.source, **settings)
        return gzip.decompress(
            (self.work / "prefix/include/hadvppm/hadvppm_mpi_mod.mod").read_bytes()
        )

    def test_a_changed_fortran_type_reaches_the_module_that_uses_it(self):
        self.assertNotIn(b"newcomer", self.installed_mpi_module())
        part = self.source / "fortran" / "hadvppm_mod" / "step_arguments.f90"
        end = "end type step_arguments"
        part.write_text(part.read_text().replace(end, f"integer :: newcomer = 0\n{end}"))
        self.assertIn(b"newcomer", self.installed_mpi_module())
