"""What a stage's digest notices, and what it overlooks."""

import hashlib
import sys
import unittest
from pathlib import Path

from test_patching import SOURCE

sys.path.insert(0, str(SOURCE))
from hadvppm_patch_camx import digests, fixed_form

FALLBACKS = ["lipr", "iadvct .ne. 3", "losat .and. lsrfmodrt"]
SAMPLE = """\
C A comment
      Subroutine MIX(n, c,
     &               h)
      use grid
      real c(n,MXSPEC), h(n), spare(9)  ! a remark
      real*8 fluxbot
      real, parameter :: mu = 0.5
\tdo 010 i = 2, n
        if (lipr .and. i .gt. 3) then
          spare(1) = 1
        else
          c(i,1) = c(i,1)*mu/h(i)**2
        endif
c$      h(i) = 1
 010  continue
      flux1 = c(1,1)*fluxbot
      end
      block data
      end
"""
# This is written out, since any change to it would lose the digests of CAMx's own code.
ESSENCE = (
    "c,real,n,:;fluxbot,real;h,real,:;real,parameter::mu=0.5;:do010i=2,n;"
    ":c(i,1)=c(i,1)*mu/h(i)**2;:$h(i)=1;10:continue;:flux1=c(1,1)*fluxbot;:end;:blockdata;:end"
)
BEFORE_FLUX = "      flux1 ="


def digest_of(text):
    routine = fixed_form.find_routine(text, "mix", Path("mix.f"))
    return digests.stage_digest(routine, routine.actions(), [], FALLBACKS)


def added(*statements):
    return BEFORE_FLUX, "".join(f"      {s}\n" for s in statements) + BEFORE_FLUX


class Digests(unittest.TestCase):
    def assert_effect(self, noticed, edits):
        for old, new in edits:
            self.assertIn(old, SAMPLE)
            changed = digest_of(SAMPLE.replace(old, new)) != digest_of(SAMPLE)
            self.assertEqual(changed, noticed, new)

    def test_it_is_taken_as_it_was_for_camx(self):
        self.assertEqual(digest_of(SAMPLE), hashlib.sha256(ESSENCE.encode()).hexdigest()[:16])

    def test_it_overlooks_what_cannot_change_the_replaced_work(self):
        edits = [
            ("MXSPEC", "MXSPEC+MXTRSP"),
            ("spare(9)", "spare(9,2), more(3)"),
            ("real*8 fluxbot", "real fluxbot"),
            ("use grid", "use grid\n      use more"),
            ("**2", "**2."),
            ("c(1,1)*fluxbot", "DBLE(c(1,1)*fluxbot)"),
            (
                "spare(1) = 1",
                "if (i .gt. 4) then\n      c = 0\n      else\n      h = 0\n      endif",
            ),
            added("if (ldoipts) c = 0"),
            added("if (iadvct .eq. 2) then", "c = 0", "end if"),
            added("if (lsrfmodrt .and. (n .gt. 1 .or. x) .and. (losat)) c = 0"),
        ]
        self.assert_effect(False, edits)

    def test_it_notices_all_else(self):
        edits = [
            ("c(n,MXSPEC)", "c(n+1,MXSPEC)"),
            ("h(n),", "h(0:n),"),
            ("real c(", "real*8 c("),
            ("0.5", "0.6"),
            ("use grid", "use grid, only: h => depth"),
            ("use grid", "use grid\n      save"),
            ("use grid", "use grid\n      equivalence (spare, flux1)"),
            ("spare(9)", "spare(9)/9*0./"),
            ("**2", "**2.1"),
            ("c(1,1)*fluxbot", "DBLE(c(1,1))*fluxbot"),
            ("c$      h(i) = 1", "c$      h(i) = 2"),
            ("lipr .and.", "lipr .or."),
            ("lipr .and.", ".not. lipr .and."),
            ("lipr .and.", "x .eqv. lipr .and."),
            ("        else\n", "        else if (i .gt. 2) then\n"),
            ("spare(1) = 1", "spare(1) = 1; endif; c = 0; if (lipr) then"),
            ("spare(1) = 1", "include 'mine.inc'"),
            ("spare(1) = 1", "data h /1./"),
            ("block data", "block data\n      common /mine/ x"),
            added("if (losat) c = 0"),
            added("if (iadvct .eq. 3) c = 0"),
            added("if (name .eq. 'a.and.lipr.and.b') c = 0"),
            added("if (lipr) then", "else", "c = 0", "end if"),
            added("if (lipr) h = 0; c = 0"),
        ]
        self.assert_effect(True, edits)
