"""The digests of CAMx's own code, and the rule that no other code is replaced unasked."""

import os
from typing import Iterable, List

from .fixed_form import Routine
from .sources import Sources
from .text import Refusal

# docs/camx_reference.md says what a digest covers.
KNOWN = {
    "line solver": ["2b41d72ba7e60fc0"],
    "xyadvec": [
        "8322e7b8e452ee4d",  # 5.41
        "8050f57003e84da1",  # 6.00 and 6.50
        "6db5008d14df567b",  # 7.10 to 7.32
    ],
    "zadvec": [
        "05d38cc3e53e679e",  # 5.41
        "ca5eefc4c9cb4b33",  # 6.00
        "6172526801180525",  # 6.00 with 6.50's order of loops, as a release between may have it
        "d9a4bd276adfe585",  # 6.50 with 6.00's order of loops
        "8794fcc9cae8e81a",  # 6.50
        "a955f3e0502d3a66",  # 7.10
        "4047f32f9b2103a0",  # 7.20
        "a0c1ea2a3d5b2aec",  # 7.20 with its sensitivities repaired
        "4235b672cd110e06",  # 7.32
    ],
    "diffus": [
        "362a1674b8728de8",  # 5.41
        "b3fa94993caec8c6",  # 6.00
        "5af9ad7cc545b37e",  # 6.50
        "7c598c42273764fb",  # 7.10
        "c561edc5adce2124",  # 7.20 and 7.32
    ],
}


class UnknownCode(Refusal):
    def __init__(self, found: str, routines: Iterable[Routine]) -> None:
        self.digest = found
        names = ", ".join(os.path.basename(routine.path) for routine in routines)
        super().__init__(
            f"its code, in {names}, is not that of CAMx 5.41 to 7.32: it has been altered, or is "
            "from another release. If it computes the same, and does no other work that you need, "
            f"add --accept-solver {found}"
        )


def require_known(
    sources: Sources, stage: str, found: str, known: Iterable[str], routines: List[Routine]
) -> None:
    """No check can stand in for this, since the checked calls need not reach an edit."""
    if found in known:
        return
    if found not in sources.accepted:
        raise UnknownCode(found, routines)
    sources.trusted[stage] = found
