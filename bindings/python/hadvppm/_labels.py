"""The names and coordinates of axes, which all the arrays of one call must agree on."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _units
from ._errors import BadArgumentError
from ._shapes import FACE_AXIS

# By each axis's letter. A name may go on, as in west_east_stag or isobaric1.
USUAL_NAMES = {
    "x": "x|nx|[rx]?long?|longitude|west_east|col|column",
    "y": "y|ny|[rx]?lat|latitude|south_north|row",
    "z": "z|nz|p?lev|level|lay|layer|bottom_top|height|altitude|isobaric|pressure",
    "s": "species",
    "c": "class|classes",
    "T": "time|tstep|valid_time",
}
MADE_UP_NAME = re.compile(r"(phony_)?dim_\d+")

Places = dict[str, str]  # the axis that each of an array's dimensions stands for


class Coordinate(NamedTuple):
    owner: str  # the argument that carries it
    name: str
    values: NDArray[Any]


def dimensions_of(value: Any) -> tuple[str, ...]:
    """The names of an xarray or netCDF variable's axes, unless all of them are made up."""
    names = getattr(value, "dims", getattr(value, "dimensions", ()))
    names = tuple(map(str, names)) if isinstance(names, tuple) else ()
    return () if all(map(MADE_UP_NAME.fullmatch, names)) else names


def in_order(array: NDArray[Any], value: Any, places: Places, axes: str) -> NDArray[Any]:
    """A view of value's array with these axes. Those that value lacks have length 1."""
    if not places:
        return array
    kept = [places.get(dimension) for dimension in dimensions_of(value)]
    array = array[(*(slice(None) if axis else 0 for axis in kept), ...)]
    kept = [axis for axis in kept if axis]
    array = array.transpose([kept.index(axis) for axis in axes if axis in kept])
    return array[(*(slice(None) if axis in kept else None for axis in axes), ...)]


def _usual_axis(name: str) -> str | None:
    for axis, names in USUAL_NAMES.items():
        if re.fullmatch(rf"({names})(s|\d+|_.*)?", name, re.IGNORECASE):
            return axis
    return None


def _coordinates_of(value: Any) -> dict[str, Any]:
    if hasattr(type(value), "group"):  # netCDF keeps each under the name of its dimension
        variables = value.group().variables
        return {name: variables[name] for name in value.dimensions if name in variables}
    return {str(name): each for name, each in getattr(value, "coords", {}).items()}


def _equal(ours: NDArray[Any], theirs: NDArray[Any]) -> bool:
    """Files hold the same coordinate in float32 and in float64."""
    if ours.shape == theirs.shape and "f" in (ours.dtype.kind, theirs.dtype.kind):
        numbers = {ours.dtype.kind, theirs.dtype.kind} <= set("iuf")
        return numbers and np.allclose(ours, theirs, rtol=1e-6, atol=0, equal_nan=True)
    return np.array_equal(ours, theirs)


def _mismatch(ours: Coordinate, theirs: Coordinate) -> BadArgumentError:
    return BadArgumentError(
        f"{ours.owner}'s coordinate {ours.name} does not match {theirs.owner}'s {theirs.name}; "
        "bring both to one grid with .sel() or .reindex_like(), or, if they are on one already, "
        f"use .drop_vars({ours.name!r})"
    )


def _check_faces(faces: Coordinate, cells: Coordinate) -> None:
    """Faces bear their cells' labels, or else each lies on the way to the next cell."""
    at, centres = faces.values, cells.values
    extra = len(at) - len(centres)  # 1 if they are staggered, and may be numbered from the first
    if _equal(at, centres):
        return
    if extra in (0, 1) and {at.dtype.kind, centres.dtype.kind} <= set("iuf"):
        centres = centres.astype(float)
        way = (at[extra:-1] - centres[:-1]) / np.diff(centres)
        if np.all((way > 0) & (way <= 1 if extra else way < 0.99)):
            return
    raise _mismatch(faces, cells)


class Labels:
    """What a call knows of its axes. The arrays that it changes come first, and set the order."""

    def __init__(self, known: "Labels | None" = None, ground_first: bool = False) -> None:
        # An axis's own coordinate is kept under its letter, and any other under its name.
        self._coordinates: dict[str, Coordinate] = dict(known._coordinates) if known else {}
        self._ground_first = ground_first
        self._own_names: Places = {}  # those of the changed arrays that are not usual ones
        self._fixed: set[str] = set()  # the axes whose order a changed array has set

    def places(self, name: str, value: Any, axes: str, changed: bool = False) -> Places:
        """A changed array has a stated layout, so it may give its axes any names. Others cannot."""
        dimensions = dimensions_of(value)
        if not dimensions or not set(axes) & set("szyx"):
            return {}
        found = {each: self._own_names.get(each) or _usual_axis(each) for each in dimensions}
        if changed:
            free = [axis for axis in axes if axis not in found.values()]
            unknown = [each for each in dimensions if not found[each]]
            if "s" not in axes:  # tracers and planes may be called species too
                unknown += [each for each in dimensions if found[each] == "s"]
            named = dict(zip(reversed(unknown), reversed(free), strict=False))
            self._own_names |= {each: axis for each, axis in named.items() if not found[each]}
            found |= named
        places: Places = {}
        lengths = dict(zip(dimensions, value.shape, strict=True))
        for dimension in sorted(dimensions, key=lambda each: lengths[each] == 1):
            axis = found[dimension]
            if axis and axis in axes and axis not in places.values():
                places[dimension] = axis
            elif lengths[dimension] != 1:
                usable = ", ".join(USUAL_NAMES[a].split("|")[0] for a in axes if a in USUAL_NAMES)
                raise BadArgumentError(
                    f"{name} has axes {dimensions}, but cannot vary along {dimension}; select one "
                    f"value of that, or rename it to the one of {usable} that it stands for"
                )
        for own, axis in self._own_names.items():
            for dimension in places.keys() - {own} if axis in "zyx" else ():
                if places[dimension] == axis and lengths[dimension] > 1:
                    raise BadArgumentError(
                        f"{name}'s axis {dimension} is in the place of the changed array's {own}; "
                        "if they are the same axis, rename one of them"
                    )
        return places

    def aligned(self, value: Any, places: Places) -> Any:
        """An input that has a changed array's labels in another order is put in that one's."""
        for dimension, index in getattr(value, "indexes", {}).items():
            if places.get(dimension) in self._fixed:
                wanted = self._coordinates[places[dimension]].values
                reordered = not _equal(np.asarray(index), wanted) and index.is_unique
                if reordered and _equal(np.sort(index), np.sort(wanted)):
                    value = value.sortby(dimension).isel({dimension: wanted.argsort().argsort()})
        return value

    def add(self, name: str, value: Any, places: Places, changed: bool = False) -> None:
        """Refuses coordinates that run the wrong way, or that differ from those seen before."""
        for key, variable in _coordinates_of(value).items():
            axes = "".join(sorted(places.get(each, "?") for each in dimensions_of(variable)))
            # Others, such as a pressure in each cell, may well change from one time to the next.
            if axes not in (*places.values(), "xy"):
                continue
            values = in_order(np.array(variable[:]), variable, places, axes)
            ours, slot = Coordinate(name, key, values), axes if key in places else "." + key
            self._check_direction(ours, variable, axes, places.get(key) or _usual_axis(key))
            if slot != FACE_AXIS.get(name.split(".")[-1]):
                self._agree(slot, ours)
                self._fixed.update([slot] if changed else [])
            elif slot in self._coordinates:
                _check_faces(ours, self._coordinates[slot])

    def agree_with(self, other: "Labels") -> None:
        for slot, coordinate in other._coordinates.items():
            self._agree(slot, coordinate)

    def _agree(self, slot: str, ours: Coordinate) -> None:
        theirs = self._coordinates.setdefault(slot, ours)
        if not _equal(ours.values, theirs.values):
            raise _mismatch(ours, theirs)

    def _check_direction(
        self, ours: Coordinate, variable: Any, axes: str, axis: str | None
    ) -> None:
        if not axis or axis not in axes or ours.values.dtype.kind not in "iuf":
            return
        if axis in "xy":
            sign, rule = 1, "columns go from west to east, and rows from south to north"
        elif axis == "z" and self._ground_first:
            sign, rule = _units.upward_sign(variable), "layer 0 is at the ground"
        else:
            return
        wrong = sign * np.diff(ours.values.astype(float), axis=axes.index(axis)) < 0
        # Longitudes may wrap round once, and a projected grid's latitudes may fall in places.
        if wrong.any() and (wrong.all() or (wrong.ndim == 1 and wrong.sum() > (axis == "x"))):
            remedy = f".sortby({ours.name!r}{'' if sign > 0 else ', ascending=False'})"
            if wrong.ndim > 1:
                remedy = ".isel() with slice(None, None, -1)"
            raise BadArgumentError(
                f"{ours.owner}'s {ours.name} {'decreases' if sign > 0 else 'increases'}, but "
                f"{rule}; put that axis of every array in order, as xarray's {remedy} does"
            )
