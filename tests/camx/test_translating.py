"""What the patcher makes of the invented mechanism, its solver and its driver. Nothing is built."""

import math
import random
import struct
import sys
import unittest

from stand_in import ACCEPT, contents, edit, patch, patcher
from test_patching import AS_SAVED, SOURCE, OnACopy

sys.path.insert(0, str(SOURCE))
from hadvppm_patch_camx import chemistry_expressions as op

LISTS = "src/hadvppm_camx_mechanisms.f"


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


class Real(float):
    """Python's operators have Fortran's order, so with these they are an independent reading."""

    def __add__(self, other):
        return Real(single(float(self) + other))

    def __sub__(self, other):
        return Real(single(float(self) - other))

    def __mul__(self, other):
        return Real(single(float(self) * other))

    def __truediv__(self, other):
        return Real(single(float(self) / other))

    def __neg__(self):
        return Real(-float(self))

    def __pos__(self):
        return self


FUNCTIONS = {
    "sqrt": lambda x: Real(single(math.sqrt(x))),
    "sign": lambda x, y: Real(math.copysign(x, y)),
    "min": min,
    "max": max,
}


def random_sum(draw, depth):
    def factor():
        inner = [random_sum(draw, depth - 1) for _ in range(2)] if depth else None
        forms = ["({})", "min({},{})", "max({},{})", "sign({},{})", "sqrt(max({},a*a))"]
        plain = draw.choice(["a", "b", "c", "<1.0>", "<.3>", "<2.5e-1>", "(-<7.>)"])
        return draw.choice(forms).format(*inner) if inner and draw.random() < 0.3 else plain

    def term():
        return factor() + "".join(draw.choice("**/") + factor() for _ in range(draw.randrange(4)))

    later = "".join(draw.choice("+-") + term() for _ in range(draw.randrange(3)))
    return draw.choice(["", "+", "-"]) + term() + later


def interpreted(text, variables):
    """Runs the operations as hadvppm_chemistry.h describes them."""
    code = op.Operations()
    result = code.store(op.parse(text, lambda name: op.Operand(op.PARAMETER, name)))
    known = {op.Operand(op.PARAMETER, name): value for name, value in variables.items()}
    named = {op.MIN: "min", op.MAX: "max", op.SIGN: "sign", op.SQRT: "sqrt"}
    x = Real(-0.0)
    for operation, operands in (step for statement in code.statements for step in statement):
        read = operands[1:] if operation >= op.STORE else operands
        values = [Real(single(float(a.name))) if a.kind == op.CONSTANT else known[a] for a in read]
        product = math.prod(values, start=Real(1))
        if operation in named:
            x = FUNCTIONS[named[operation]](x, *values)
        elif operation == op.STORE:
            known[operands[0]], x = x, Real(-0.0)
        elif operation > op.STORE:
            known[operands[0]] = product
        else:
            x = {op.MULTIPLY: x.__mul__, op.DIVIDE: x.__truediv__}.get(operation, x.__add__)(
                product
            )
    return known[result]


class Expressions(unittest.TestCase):
    def test_they_round_as_they_are_written(self):
        draw, compared = random.Random(1), 0
        for _ in range(300):
            text = random_sum(draw, 1 + draw.randrange(2))
            variables = {name: Real(single(draw.uniform(-3, 3))) for name in "abc"}
            names = {**FUNCTIONS, **variables, "real": lambda x: Real(single(x))}
            try:
                expected = eval(text.replace("<", "real(").replace(">", ")"), names)
            except ZeroDivisionError:
                continue
            actual = interpreted(text.replace("<", "").replace(">", ""), variables)
            self.assertEqual(actual.hex(), expected.hex(), text)
            compared += 1
        self.assertGreater(compared, 250)


class Patching(OnACopy):
    def notes_after(self, name, old, new):
        path = self.tree / "gas" / name
        before = path.read_bytes()
        edit(path, old, new)
        done = patcher(self.tree, "--dry-run", *ACCEPT)
        path.write_bytes(before)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def test_what_is_not_known_leaves_the_mechanism_to_camx(self):
        rate = "rk(  1)*yh(lA)"
        for name, old, new, cause in [
            ("ebirxn1.f", rate, "rk(  1)*yh(lA)**2", r"ebirxn1.f:9: \( is not|\* is not"),
            ("ebirxn1.f", rate, "2*" + rate, "2 is not expected"),
            ("ebirxn1.f", rate, "1.d0*" + rate, "d0 is not expected"),
            ("ebirxn1.f", rate, f"exp({rate})", "exp is neither"),
            ("ebirxn1.f", rate, f"max(0., 1., {rate})", ", is not expected"),
            ("ebirxn1.f", rate, "(" * 60 + rate + ")" * 60, "over 50 deep"),
            ("ebirxn1.f", rate, "rk(  1)*yh(lA+1)", "yh has an index of an unknown form"),
            ("ebirxn1.f", "      r(  1) =", "c     r(  1) =", r"r\(1\) is read before it is set"),
            ("ebirxn1.f", "      rest =", "c     rest =", "rest is read before it is set"),
            ("ebirxn1.f", "      rest =", "c$    rest =", "no assignment"),
            ("ebirxn1.f", "      rest =", "      if (H2O.gt.0.) rest =", "no assignment"),
            ("ebirxn1.f", "H2, rest", "H2\n      real*8 rest", "no assignment"),
            ("ebirxn1.f", "H2, rest", "H2\n      integer rest", "it sets rest"),
            ("ebirxn1.f", "      return", "      rk(1) = 0.", r"it sets rk\(1\)"),
            ("ebirxn1.f", "      rest =", "      return\n      rest =", "no assignment"),
            ("ebirxn1.f", "M,O2,CH4,H2,rk", "O2,M,CH4,H2,rk", "no plain routine"),
            ("ebirate1.f", "= Gain(lD   )", "= Gain(lA   )", "another sum"),
            ("hr_hox1.f", "      return", "      call camxerr()", "no assignment"),
            ("hr_hox1.f", "      return", "      dt = dt/2.", "it sets dt"),
            ("hr_xo1.f", "iter = 2,3", "iter = 1,3,2", "is not expected"),
            ("hr_xo1.f", "      nit = 2\n", "      y1(lE) = fade\n      nit = 2\n", "fade is read"),
        ]:
            notes = self.notes_after(name, old, new)
            self.assertRegex(notes, f"mechanism 1 stays with CAMx: .*({cause})", new)
            self.assertNotIn("zadvec stays", notes)

    def test_an_edited_loop_is_unknown_and_other_edits_cost_nothing(self):
        for old, new in [
            ("max(YMIN, y1(l))", "max(YMIN, 2*y1(l))"),
            (".lt. RTOL", ".le. RTOL"),
            ("call hr_nox(y0", "call hr_nox(yh"),
            ("      gain = 0\n", "      gain = 1\n"),
            ("real rrxn", "real*8 rrxn"),
            ("dtuse*rrxn", "dtuse*rrxn + gain(1)"),
        ]:
            notes = self.notes_after("ebisolv.f", old, new)
            self.assertRegex(notes, "chemistry stays with CAMx: its code, in ebisolv.f", new)
        for old, new in [("1.e-17", "1.e-19"), ("totals, ldoirr", "totals, ldoirr, more")]:
            self.assertEqual(self.notes_after("ebisolv.f", old, new), "")

    def test_a_driver_that_cannot_go_through_a_layer_twice_stays(self):
        load = "            tcell = 270."
        for old, new, cause in [
            (load, "            conc(i,j,k,1) = 2*conc(i,j,k,1)\n" + load, "would run twice"),
            (load, "            if (k .gt. 1) goto 88\n" + load, "would run twice"),
            (load, "            call loaddm(.true., con)\n" + load, "would run twice"),
            (load, "            call emit(i, j)\n" + load, "would run twice"),
            (load, "            tcell = tcell + 1\n" + load, "would run twice"),
            (
                "            atm = 1.e6",
                "            if (k .gt. 1) return\n      atm = 1.e6",
                "nest",
            ),
            ("CH4 = 1.9", "CH4 = 1.9 + k", "plain value of ch4"),
        ]:
            notes = self.notes_after("chemdriv.f", old, new)
            self.assertRegex(notes, f"chemistry stays with CAMx: .*{cause}", new)

    def test_unknown_rate_constants_are_worked_out_twice(self):
        notes = self.notes_after("kphoto.f", "30.", "31.")
        self.assertRegex(notes, "rate constants twice")
        self.assertNotIn("stays", notes)
        zenith = "            call getznth"
        notes = self.notes_after("chemdriv.f", zenith, "            rk(2) = 2*rk(2)\n" + zenith)
        self.assertRegex(notes, "rate constants twice")

    def test_a_mechanism_that_is_edited_after_patching_stops_the_build(self):
        patch(self.tree)
        self.assertEqual(patcher(self.tree, "--check").returncode, 0)
        edit(self.tree / "gas/ebirate1.f", "0.250", "0.251")
        done = patcher(self.tree, "--check")
        self.assertEqual(done.returncode, 1)
        self.assertIn(LISTS + " must be patched again", done.stderr)
        self.assertIn("0.251", (patch(self.tree, []) / LISTS).read_text())

    def test_files_as_people_save_them_give_the_same_list(self):
        stock = contents(self.tree)
        expected = (patch(self.tree) / LISTS).read_text()
        for how, saved in AS_SAVED.items():
            self.assertEqual(patcher(self.tree, "--revert").returncode, 0)
            for name in (name for name in stock if name.match("gas/*.f")):
                (self.tree / name).write_bytes(saved(stock[name][2]))
            self.assertEqual((patch(self.tree) / LISTS).read_text(), expected, how)

    def test_a_list_past_the_librarys_limit_is_refused(self):
        many = "".join(f"      y1(lS{n}) = dt\n" for n in range(2001))
        notes = self.notes_after("hr_pan1.f", "      return", many)
        self.assertRegex(notes, "mechanism 1 stays with CAMx: .*over 2000")
