"""A whole step through a model's weather."""

from ctypes import pointer, sizeof
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _raw
from ._arguments import Arguments
from ._errors import BadArgumentError
from ._handle import Handle
from ._labels import Labels
from ._raw import library
from ._shapes import Shape


@dataclass(frozen=True, eq=False)
class Weather:
    """The weather at one time. Each field is (nz, ny, nx), or broadcasts to that.

    u and v (m/s) blow through each cell's east and north face, or are staggered. depth is in
    metres, and the air's density in any unit. The vertical wind follows from the air's mass.
    """

    u: Any
    v: Any
    depth: Any
    density: Any


@dataclass(frozen=True, eq=False)
class Budget:
    """The mass that one step moved: mixing ratio times density times m3, or concentration times m3.

    sides is ([species,] west/east/south/north, in/out), top is ([species,] in/out), and deposited
    is ([species]).
    """

    sides: NDArray[np.float64]
    top: NDArray[np.float64]
    deposited: NDArray[np.float64]
    substeps: int


def _weather(given: Arguments, when: str, weather: Weather) -> Any:
    if not isinstance(weather, Weather):
        raise BadArgumentError(
            f"{when} is a {type(weather).__name__}; give a hadvppm.Weather(u, v, depth, density)"
        )
    # The cells' fields come first, as the faces are held to their coordinates.
    names = ("depth", "density", "u", "v")
    addresses = {name: given.read(f"{when}.{name}", getattr(weather, name)) for name in names}
    return pointer(_raw.Weather(sizeof(_raw.Weather), **addresses))


class Transport:
    """A part of Solver. The call runs on the CPU, whatever the back end."""

    _handle: Handle
    _shape: Shape
    _labels: Labels

    def transport(
        self,
        field: Any,
        dt: Any,
        start: Weather,
        end: Weather | None = None,
        *,
        above: Any = None,
        kx: Any = None,
        ky: Any = None,
        kz: Any = None,
        deposition_velocity: Any = None,
        concentrations: bool = False,
    ) -> Budget:
        """Advects field in three dimensions, mixes it and deposits it, in place for dt seconds.

        field, of shape ([species,] nz, ny, nx), holds mixing ratios, or concentrations if that is
        true. It must be zero or more. Its outer ring says what flows in, and never changes.

        The weather goes linearly from start to end, or stays as it is if end is None. The call
        takes as many sub-steps as it needs.

        above, ([species,] ny, nx), flows in through the top; by default it is the highest layer's
        value. kx, ky and kz (m2/s) belong to each cell's east, north and top face, or are
        staggered. deposition_velocity (m/s) is ([species,] ny, nx).
        """
        given = Arguments(self._shape, Labels(self._labels, ground_first=True))
        address = given.change_conc(field, "field")
        given.units["density"] = _arrays.label(getattr(start, "density", None))
        step = _raw.TransportStep(
            size=sizeof(_raw.TransportStep),
            dt=_arrays.number("dt", dt, "s"),
            concentrations=bool(concentrations),
            start=_weather(given, "start", start),
            end=None if end is None else _weather(given, "end", end),
            above=given.read_optional("above", above),
            kx=given.read_optional("kx", kx),
            ky=given.read_optional("ky", ky),
            kz=given.read_optional("kz", kz),
            deposition_velocity=given.read_optional("deposition_velocity", deposition_velocity),
        )
        masses = given.totals(4, 2), given.totals(2), given.totals()
        budget = _raw.Budget(sizeof(_raw.Budget), *(mass.ctypes.data for mass in masses))
        self._handle.call(library.hadvppm_transport, step, address, given.sizes["s"], budget)
        return Budget(*masses, substeps=budget.substeps)
