"""Vertical advection, and diffusion with deposition."""

from ctypes import sizeof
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


def _sensitivities(given: Arguments, values: Any) -> _raw.Sensitivities | None:
    if values is None:
        return None
    address = given.change_sensitivities(values)
    return _raw.Sensitivities(sizeof(_raw.Sensitivities), given.sizes["p"], address)


def deposition_planes(given: Arguments, plane: Any) -> int:
    """By default each species has the plane of its own number."""
    planes, species = given.sizes.setdefault("d", 1), given.sizes["s"]
    if plane is None and planes != species:
        raise BadArgumentError(
            f"deposited has {planes} planes for {species} species; "
            "give each species its plane, or -1, in deposition_plane"
        )
    if not planes and species:  # the library would take a count of 0 as one that is not known
        raise BadArgumentError("deposited has no planes; leave it out")
    return given.read("deposition_plane", np.arange(species) if plane is None else plane)


class Columns:
    """A part of Solver. Both calls run on the CPU, whatever the back end."""

    _handle: Handle
    _shape: Shape
    _labels: Labels

    def advect_vertically(
        self,
        conc: Any,
        *,
        dt: Any,
        depth: Any,
        entrainment: Any,
        above: Any,
        dilution: Any = 0,
        ppm: bool = False,
        skip: Any = None,
        sensitivities: Any = None,
        sensitivities_above: Any = 0,
    ) -> NDArray[np.float64]:
        """Advects conc, of shape ([species,] nz, ny, nx), in place for dt seconds.

        entrainment (m/s) is the air that goes DOWN through each layer's top, and dilution (m/s) the
        rate at which the layer thickens. above, ([species,] ny, nx), flows in through the top.
        depth (m) is from the start of the step. The method is implicit, unless ppm is true. Columns
        where skip, (ny, nx), is true are left alone.

        sensitivities, of shape ([species,] count, nz, ny, nx), are carried along.

        Returns the mass that crossed the top: ([species,] in/out).
        """
        given = Arguments(self._shape, Labels(self._labels, ground_first=True))
        address = given.change_conc(conc)
        raw_sensitivities = _sensitivities(given, sensitivities)
        if raw_sensitivities:
            raw_sensitivities.above = given.read("sensitivities_above", sensitivities_above)
        flow = _raw.VerticalFlow(
            size=sizeof(_raw.VerticalFlow),
            dt=_arrays.number("dt", dt, "s"),
            ppm=bool(ppm),
            skip=given.read_optional("skip", skip),
            depth=given.read("depth", depth),
            entrainment=given.read("entrainment", entrainment),
            dilution=given.read("dilution", dilution),
        )
        mass = given.totals(2)
        self._handle.call(
            library.hadvppm_advect_vertically_with_sensitivities,
            *(flow, address, given.sizes["s"], given.read("above", above), mass.ctypes.data),
            raw_sensitivities,
        )
        return mass

    def diffuse(
        self,
        conc: Any,
        *,
        dt: Any,
        depth: Any,
        pressure: Any,
        temperature: Any,
        kx: Any,
        ky: Any,
        kz: Any,
        skip: Any = None,
        deposition_velocity: Any = None,
        deposited: Any = None,
        deposition_plane: Any = None,
        sensitivities: Any = None,
    ) -> NDArray[np.float64]:
        """Diffuses conc in place for dt seconds: vertically, and then horizontally.

        pressure is in hPa, and temperature in K. kx, ky and kz (m2/s) belong to each cell's east,
        north and top face. skip and sensitivities are as for advect_vertically.

        deposition_velocity (m/s) is ([species,] ny, nx). deposited, of shape ([planes,] ny, nx),
        gains 0.01 times what lands on a square metre. That is CAMx's unit: mol/ha for a conc in
        umol/m3. Each species adds to its own plane, or to the one that deposition_plane gives it,
        where -1 is none.

        Returns the mass that was deposited, as conc times m3: ([species]).
        """
        given = Arguments(self._shape, Labels(self._labels, ground_first=True))
        address = given.change_conc(conc)
        raw_sensitivities = _sensitivities(given, sensitivities)
        mass = given.totals()
        deposition = None
        if deposited is None and deposition_plane is not None:
            raise BadArgumentError("deposition_plane is given without deposited")
        if deposition_velocity is not None or deposited is not None:
            deposition = _raw.Deposition(sizeof(_raw.Deposition), mass=mass.ctypes.data)
            if deposited is not None:
                axes = "yx" if getattr(deposited, "ndim", 0) == 2 else "dyx"
                if deposition_plane is None and np.shape(deposited)[:-2] == given.shape("s"):
                    axes, given.sizes["d"] = "syx", given.sizes["s"]  # so that labels are compared
                deposition.field = given.change("deposited", deposited, axes)
                deposition.plane = deposition_planes(given, deposition_plane)
                deposition.planes = given.sizes["d"]
            deposition.velocity = given.read("deposition_velocity", deposition_velocity)
        mixing = _raw.Mixing(
            size=sizeof(_raw.Mixing),
            dt=_arrays.number("dt", dt, "s"),
            skip=given.read_optional("skip", skip),
            depth=given.read("depth", depth),
            pressure=given.read("pressure", pressure),
            temperature=given.read("temperature", temperature),
            kx=given.read("kx", kx),
            ky=given.read("ky", ky),
            kz=given.read("kz", kz),
        )
        self._handle.call(
            library.hadvppm_diffuse_with_sensitivities,
            *(mixing, address, given.sizes["s"], deposition, raw_sensitivities),
        )
        return mass
