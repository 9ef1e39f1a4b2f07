"""Plain arrays of another shape than the library's: staggered winds, and broadcast inputs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import BadArgumentError

Shape = tuple[int, ...]


def _unstaggered(axis: str, wind: NDArray[Any], cells: Shape) -> NDArray[Any]:
    """The wind through each cell's east (x) or north (y) face."""
    _, ny, nx = cells
    if wind.shape[-2:] == (ny + 1, nx + 1):  # MCIP pads both winds to one shape
        return wind[..., :ny, 1:] if axis == "x" else wind[..., 1:, :nx]
    if axis == "x" and wind.shape[-1:] == (nx + 1,):
        return wind[..., 1:]
    if axis == "y" and wind.shape[-2:-1] == (ny + 1,):
        return wind[..., 1:, :]
    return wind


def filled(name: str, target: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    staggered_axis = {"u": "x", "v": "y"}.get(name.split(".")[-1])
    if staggered_axis:
        source = _unstaggered(staggered_axis, source, target.shape)
    # NumPy's rule lays a profile along x, and only a difference in length would show it.
    length = target.shape[-1]
    if source.shape == (length,) and length > 1 and length in target.shape[:-2]:
        raise BadArgumentError(
            f"{name} has shape ({length},), which fits x and another axis of {target.shape}; "
            f"say which is meant with shape (1, 1, {length}) or ({length}, 1, 1)"
        )
    try:
        # What overflows becomes infinite, and the library names the cell if it reads that one.
        with np.errstate(all="ignore"):
            target[...] = source
    except ValueError:
        needed = f"{target.shape}, or a shape that broadcasts to that"
        if staggered_axis:
            needed += f", or one more face along {staggered_axis} if it is staggered"
        raise BadArgumentError(f"{name} has shape {source.shape}; it needs {needed}") from None
    if target.dtype.kind == "i" and np.count_nonzero(target != source):
        raise BadArgumentError(f"{name} is {source}; it needs whole numbers that fit 32 bits")
    return target
