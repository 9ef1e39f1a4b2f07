"""Trees that earlier releases patched. The marks and their digests are as they wrote them."""

import shutil

from stand_in import contents, copy_model, edit, patch, patcher
from test_patching import OnACopy

IN_SOLVER = """\
! hadvppm-patch-camx: begin e4fc5714e8659510
      use hadvppm_camx, only: hadvppm_camx_line
! hadvppm-patch-camx: end
"""
IN_SWEEPS = """\
! hadvppm-patch-camx: begin 01c33fa4ca970ecf
      if (hadvppm_camx_step(igrd, iproc_id, iout, iadvct .eq. 3, lddm
     &  .or. lhddm .or. lipr .or. (ltrace .and. tectyp .ne. rtrac .and.
     &  tectyp .ne. rtcmc), 2, m1, m2, m3, i0, j0, ia, iz, ja, jz,
     &  merge(ibcon, 15, lmpi), nrads, nspc, nadv, deltat, dx(j0+1), dy,
     &  windu, windv, depth, mapscl, conc, fluxes)) goto 300
! hadvppm-patch-camx: end
"""
IN_MAKEFILE = """\
# hadvppm-patch-camx: begin 03bb55f18b79f1e4
override PARTS += $(SRC)/hadvppm_camx_grids.o
override LIBS += -L/opt/lib -Wl,-rpath,/opt/lib -lhadvppm
$(SRC)/hadvppm.o $(SRC)/xyadvec.o: $(SRC)/hadvppm_camx.o
# hadvppm-patch-camx: end
"""
IN_PROGRAM = """\
! hadvppm-patch-camx: begin b0a1a27138bbe862
      call hadvppm_camx_summarise(iout, iproc_id)
! hadvppm-patch-camx: end
"""
IN_DIFFUSION = """\
! hadvppm-patch-camx: begin 4d036fefdf4de464
      use hadvppm_camx, only: hadvppm_arguments, hadvppm_call,
     &   hadvppm_camx_diffus, hadvppm_camx_finish, hadvppm_doubles,
     &   hadvppm_integers, hadvppm_reals
! hadvppm-patch-camx: end
"""
ADDED_FILE = """\
! hadvppm-patch-camx: begin b043504bee3b64ad
module released
end module
! hadvppm-patch-camx: end
"""


def with_backup(tree):
    shutil.copy(tree / "Makefile", tree / "Makefile.orig")
    return tree


class FirstRelease(OnACopy):
    def setUp(self):
        super().setUp()
        self.stock = contents(with_backup(self.tree))
        edit(self.solver, "spare)\n", "spare)\n" + IN_SOLVER)
        edit(self.sweeps, " 100  continue\n", " 100  continue\n" + IN_SWEEPS)
        # That version patched backups too.
        for path in self.tree.glob("Makefile*"):
            path.write_text(path.read_text() + IN_MAKEFILE)
        for name in "mod", "camx", "camx_check", "camx_grids", "camx_records":
            (self.tree / f"src/hadvppm_{name}.f90").write_text(ADDED_FILE)

    def test_revert_restores_every_byte(self):
        self.assertEqual(patcher(self.tree, "--revert").returncode, 0)
        self.assertEqual(contents(self.tree), self.stock)

    def test_an_upgrade_gives_what_a_fresh_patch_does(self):
        fresh = patch(with_backup(copy_model(self.folder / "fresh")))
        self.assertEqual(contents(patch(self.tree)), contents(fresh))


class SecondRelease(FirstRelease):
    """It hooked the vertical stages and the program too, and had more glue."""

    def setUp(self):
        super().setUp()
        edit(self.tree / "src/CAMx.f", "      stop", IN_PROGRAM + "      stop")
        edit(self.tree / "src/diffus.f", "strxy)\n", "strxy)\n" + IN_DIFFUSION)
        for name in "call", "columns", "offer", "summary", "verdicts":
            (self.tree / f"src/hadvppm_camx_{name}.f90").write_text(ADDED_FILE)
