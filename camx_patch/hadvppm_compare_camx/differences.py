"""Says where two fields differ, and by how much."""

import math
from typing import Callable, List, Sequence


class Differences:
    """Those of one pair of files."""

    def __init__(self) -> None:
        self.remarks: List[str] = []  # on what is not a value of a field
        self.count = 0
        self.first = self.worst = ""
        self.worst_gap = -1.0

    def add_field(
        self, stock: Sequence[float], patched: Sequence[float], place: Callable[[int], str]
    ) -> None:
        """The fields' bytes differ. place names the value with that index."""

        def gap(index: int) -> float:
            size = abs(stock[index] - patched[index])
            return math.inf if math.isnan(size) else size

        def described(index: int) -> str:
            return f"{place(index)}: stock {stock[index]:.9g}, patched {patched[index]:.9g}"

        unequal = [
            index
            for index, (a, b) in enumerate(zip(stock, patched))
            if a != b and not (math.isnan(a) and math.isnan(b))
        ]
        if not unequal:
            self.remark("some zeros differ in their signs, or some NaNs in their bits")
            return
        self.count += len(unequal)
        self.first = self.first or described(unequal[0])
        # Species have scales far apart, so a gap is measured against its own field.
        scale = max(filter(math.isfinite, map(abs, stock)), default=0.0)
        worst = max(unequal, key=gap)
        relative = gap(worst) / scale if scale else math.inf
        if relative > self.worst_gap:
            self.worst_gap, self.worst = relative, described(worst)

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def lines(self) -> List[str]:
        if not self.count:
            return self.remarks
        return [
            *self.remarks,
            f"{self.count} values differ, by at most {self.worst_gap:.2e} of the largest value "
            "in their field",
            f"the first is {self.first}",
            f"the worst is {self.worst}",
        ]
