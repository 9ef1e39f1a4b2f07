"""Apportionment tracers."""

from ctypes import sizeof
from typing import Any

import numpy as np

from . import _arrays, _raw
from ._arguments import Arguments
from ._errors import BadArgumentError


def tracers_for(
    given: Arguments, values: Any, class_start: Any, class_sizes: Any, weight: Any
) -> _raw.Tracers:
    if values is None:
        raise BadArgumentError("class_start, class_sizes or weight is given without tracers")
    address = given.change("tracers", values, "t" + given.cell_axes)
    count, species = given.sizes["t"], given.sizes["s"]
    if class_sizes is not None:
        if class_start is not None:
            raise BadArgumentError("give class_start or class_sizes, not both")
        class_start = np.append(0, _arrays.real_array("class_sizes", class_sizes, "").cumsum())
        if class_start[-1] != count:
            raise BadArgumentError(f"class_sizes adds up to {class_start[-1]}, not {count} tracers")
    starts = _arrays.real_array(
        "class_start", (0, count) if class_start is None else class_start, ""
    )
    # The library takes the number of tracers from the last item.
    if starts.ndim != 1 or starts.size < 2 or starts[-1] != count:
        raise BadArgumentError(
            f"class_start is {starts}; it needs each class's first tracer, and then {count}, "
            "which is the number of tracers"
        )
    given.sizes.update(c=starts.size - 1, e=starts.size)
    if weight is None and species != 1:
        raise BadArgumentError(
            f"conc has {species} species; say how much of each belongs to each class in weight, "
            f"of shape {given.shape('cs')}"
        )
    return _raw.Tracers(
        size=sizeof(_raw.Tracers),
        values=address,
        class_start=given.read("class_start", starts, copy=True),
        weight=given.read("weight", 1 if weight is None else weight, axes="c" + given.species_axis),
        classes=given.sizes["c"],
    )
