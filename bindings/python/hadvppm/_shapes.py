"""Plain arrays of another shape than the library's: staggered and broadcast inputs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import BadArgumentError

Shape = tuple[int, ...]

# These inputs lie on each cell's high face along that axis, and the rest at its centre.
FACE_AXIS = {"u": "x", "kx": "x", "v": "y", "ky": "y", "kz": "z", "entrainment": "z"}


def _unstaggered(axis: str, faces: NDArray[Any], cells: Shape) -> NDArray[Any]:
    """The values on each cell's east (x), north (y) or top (z) face."""
    _, ny, nx = cells
    if axis != "z" and faces.shape[-2:] == (ny + 1, nx + 1):  # MCIP pads both winds to one shape
        return faces[..., :ny, 1:] if axis == "x" else faces[..., 1:, :nx]
    along = "zyx".index(axis) - 3
    if faces.ndim >= -along and faces.shape[along] == cells[along] + 1:
        return faces.swapaxes(along, 0)[1:].swapaxes(along, 0)
    return faces


def filled(name: str, target: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    staggered_axis = FACE_AXIS.get(name.split(".")[-1])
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
