"""A wheel, built from the sdist, works in a clean environment. Needs hipcc."""

import shutil
import sys

import checkout
from checkout import ROOT, attempt, run

REPLAY = """
import sys, hadvppm
step = hadvppm.read_step_file(sys.argv[1])
grid = dict(dx=step.dx, dy=step.dy, map_scale=step.map_scale)
with hadvppm.Solver(step.u.shape, **grid, backend=sys.argv[2]) as solver:
    solver.step(step.conc, step.u, step.v, step.depth, step.dt, step.substeps)
    print(solver.backend, "same bits:", (step.conc == step.result).all())
"""


class Wheel(checkout.FromACheckout):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source = cls.source
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in [["init"], ["add", "."], [*author, "commit", "--message=test"]]:
            run("git", *command, cwd=source)
        chosen = ["-Dcuda=disabled", *checkout.FEW_ARCHITECTURES]
        chosen += [*checkout.AS_IN_CI, "-Db_ndebug=false"]
        options = [f"-Csetup-args={option}" for option in chosen]
        run(
            sys.executable, "-m", "build", f"-Cbuild-dir={checkout.BUILD_DIR}", *options, cwd=source
        )
        run(sys.executable, "-m", "venv", "--without-pip", cls.work / "venv")
        cls.python = cls.work / "venv" / "bin" / "python"
        pip = [sys.executable, "-m", "pip", "--python", cls.python]
        run(*pip, "install", "--no-compile", *source.glob("dist/*.whl"))
        shutil.rmtree(source)

    def replay(self, backend):
        step = ROOT / "tests" / "vectors" / "plumes.step"
        return attempt(self.python, "-c", REPLAY, step, backend, cwd=self.work).stdout

    def test_a_step_gives_camxs_bits(self):
        self.assertIn("same bits: True", self.replay("cpu"))

    def test_a_gpu_module_is_there_unless_it_was_left_out(self):
        self.assert_module_answered("hip", self.replay("hip"))
        self.assertIn("not in this build", self.replay("cuda"))

    def test_the_gpu_module_exports_only_our_names(self):
        (module,) = self.work.glob("venv/lib/*/site-packages/hadvppm/**/hadvppm-hip.so")
        self.assert_only_our_names_are_exported(module)

    def test_the_command_that_draws_names_what_it_lacks(self):
        said = attempt(self.python.with_name("hadvppm-plot"), "report.json").stdout
        self.assertIn("pip install matplotlib", said)

    def test_it_is_marked_as_typed(self):
        self.assertTrue(list(self.work.glob("venv/lib/*/site-packages/hadvppm/py.typed")))
