"""Axes: named ones are put in the library's order, and staggered ones are cut to the cells'."""

import re
import warnings
from typing import Any

from numpy.typing import NDArray

from ._errors import BadArgumentError, InputWarning

Shape = tuple[int, ...]

# By each axis's letter. A name may go on, as in west_east_stag or isobaric1.
USUAL_NAMES = {
    "x": "n?x|r?lon|longitude|west_east|col|column",
    "y": "n?y|r?lat|latitude|south_north|row",
    "z": "n?z|p?lev|level|lay|layer|bottom_top|height|altitude|isobaric",
    "s": "species",
    "T": "time|tstep",
}
MADE_UP_NAME = re.compile(r"(phony_)?dim_\d+")


def _usual_axis(dimension: str) -> str | None:
    for axis, names in USUAL_NAMES.items():
        if re.fullmatch(rf"({names})(s|\d+|_.*)?", dimension, re.IGNORECASE):
            return axis
    return None


def dimensions_of(value: Any) -> tuple[str, ...]:
    """The names of an xarray or netCDF variable's axes."""
    names = getattr(value, "dims", getattr(value, "dimensions", ()))
    return tuple(map(str, names)) if isinstance(names, tuple) else ()


def check_directions(name: str, value: Any) -> None:
    for dimension, index in getattr(value, "indexes", {}).items():
        sideways = _usual_axis(str(dimension)) in ("x", "y")
        if sideways and len(index) > 1 and index.is_monotonic_decreasing:
            warnings.warn(
                f"{name}'s {dimension} decreases, but a positive wind blows towards higher "
                f"indices; use .sortby({dimension!r}) on every array",
                InputWarning,
                stacklevel=1,
            )


def arranged(
    name: str, array: NDArray[Any], dimensions: tuple[str, ...], axes: str, learnt: dict[str, str]
) -> NDArray[Any]:
    """A view with these axes. Unknown names keep their order, in the last places that are free.

    An array that has all its axes adds their names to learnt, for the call's later arrays.
    """
    known = [learnt.get(dimension) or _usual_axis(dimension) for dimension in dimensions]
    if not any(known) and len(dimensions) != len(axes):
        return array
    source = {axis: n for n, axis in enumerate(known) if axis and axis in axes}
    unknown = [n for n, axis in enumerate(known) if not axis]
    free = [axis for axis in axes if axis not in source]
    source.update(zip(reversed(free), reversed(unknown), strict=False))
    surplus = [n for n in range(array.ndim) if n not in source.values()]
    for n in surplus:
        if array.shape[n] != 1:
            raise BadArgumentError(
                f"{name} has axes {dimensions}, but cannot vary along {dimensions[n]}; "
                "select one value of that"
            )
    if len(source) == len(axes):
        named = {dimensions[n]: axis for axis, n in source.items()}
        learnt.update({key: named[key] for key in named if not MADE_UP_NAME.fullmatch(key)})
    in_order = array.transpose(surplus + [source[axis] for axis in axes if axis in source])
    places = [slice(None) if axis in source else None for axis in axes]
    return in_order[(*[0] * len(surplus), *places, ...)]


def staggered_shape(name: str, cells: Shape) -> Shape:
    nz, ny, nx = cells
    return (nz, ny, nx + 1) if name == "u" else (nz, ny + 1, nx)


def unstaggered(name: str, wind: NDArray[Any], cells: Shape) -> NDArray[Any]:
    """The wind through each cell's east (u) or north (v) face."""
    _, ny, nx = cells
    if wind.shape[-2:] == (ny + 1, nx + 1):  # MCIP pads both winds to one shape
        return wind[..., :ny, 1:] if name == "u" else wind[..., 1:, :nx]
    if name == "u" and wind.shape[-1:] == (nx + 1,):
        return wind[..., 1:]
    if name == "v" and wind.shape[-2:-1] == (ny + 1,):
        return wind[..., 1:, :]
    return wind


def check_lone_axis(name: str, given: Shape, shape: Shape) -> None:
    """NumPy's rule lays a profile along x, and only a difference in length would show it."""
    length = shape[-1]
    if given == (length,) and length > 1 and length in shape[:-2]:
        warnings.warn(
            f"{name} has shape ({length},), and is taken to vary along x; say which is meant "
            f"with shape (1, 1, {length}) or ({length}, 1, 1)",
            InputWarning,
            stacklevel=1,
        )
