"""Step files, through the library's reader and writer."""

import os
from ctypes import POINTER, c_double, c_float, c_int32, sizeof
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _raw
from ._arrays import Floats, Shape
from ._errors import BadArgumentError
from ._raw import check, count, library


@dataclass(kw_only=True, eq=False)
class StepFile:
    """One step's inputs, named as Solver takes them, and optionally its results."""

    conc: Floats
    u: Floats
    v: Floats
    depth: Floats
    dt: float
    substeps: NDArray[np.int32]
    dx: Floats
    dy: float
    map_scale: Floats | None = None
    halo: tuple[int, ...] = (0, 0, 0, 0)
    mass_map_power: int = 0
    flush_to_zero: bool = False
    result: Floats | None = None
    boundary_mass: NDArray[np.float64] | None = None


def _copied(pointer: Any, *shape: int) -> NDArray[Any]:
    return np.ctypeslib.as_array(pointer, shape).copy()


def read_step_file(path: str | os.PathLike[str]) -> StepFile:
    pointer = POINTER(_raw.StepFile)()
    check(library.hadvppm_step_file_read(_raw.c_text("path", path), pointer))
    try:
        raw = pointer.contents
        cells = (raw.nz, raw.ny, raw.nx)
        return StepFile(
            conc=_copied(raw.conc, raw.species, *cells),
            u=_copied(raw.u, *cells),
            v=_copied(raw.v, *cells),
            depth=_copied(raw.depth, *cells),
            dt=raw.dt,
            substeps=_copied(raw.substeps, raw.nz),
            dx=_copied(raw.dx, raw.ny),
            dy=raw.dy,
            map_scale=_copied(raw.map_scale, raw.ny, raw.nx),
            halo=tuple(raw.halo),
            mass_map_power=raw.mass_map_power,
            flush_to_zero=bool(raw.flush_to_zero),
            result=_copied(raw.result, raw.species, *cells) if raw.result else None,
            boundary_mass=_copied(raw.boundary_mass, raw.species, 4, 2) if raw.result else None,
        )
    finally:
        library.hadvppm_step_file_free(pointer)


def _pointer_to(array: NDArray[Any], kind: Any = c_float) -> Any:
    """The pointer keeps the array alive."""
    return array.ctypes.data_as(POINTER(kind))


def _add_results(raw: _raw.StepFile, step: StepFile, shape: Shape) -> None:
    if step.result is None and step.boundary_mass is None:
        return
    if step.result is None or step.boundary_mass is None:
        raise BadArgumentError("give result and boundary_mass together, or neither")
    mass = _arrays.of_shape("boundary_mass", step.boundary_mass, (*shape[:-3], 4, 2))
    raw.result = _pointer_to(_arrays.floats("result", step.result, shape))
    raw.boundary_mass = _pointer_to(np.require(mass, np.float64, ["C", "A"]), c_double)


def write_step_file(path: str | os.PathLike[str], step: StepFile) -> None:
    """A failed write leaves what was at path as it was."""
    conc = _arrays.real_array("conc", step.conc)
    if conc.ndim not in (3, 4):
        raise BadArgumentError(f"conc has shape {conc.shape}; it needs ([species,] nz, ny, nx)")
    species, nz, ny, nx = (count("an axis of conc", n) for n in (1, *conc.shape)[-4:])
    cells = (nz, ny, nx)
    map_scale = 1 if step.map_scale is None else step.map_scale
    raw = _raw.StepFile(
        size=sizeof(_raw.StepFile),
        nx=nx,
        ny=ny,
        nz=nz,
        species=species,
        halo=tuple(_arrays.counts("halo", step.halo, (4,))),
        mass_map_power=count("mass_map_power", step.mass_map_power),
        flush_to_zero=bool(step.flush_to_zero),
        dt=_arrays.number("dt", step.dt),
        dy=_arrays.number("dy", step.dy),
        substeps=_pointer_to(_arrays.counts("substeps", step.substeps, (nz,)), c_int32),
        dx=_pointer_to(_arrays.floats("dx", step.dx, (ny,))),
        map_scale=_pointer_to(_arrays.floats("map_scale", map_scale, (ny, nx))),
        depth=_pointer_to(_arrays.floats("depth", step.depth, cells)),
        u=_pointer_to(_arrays.wind("u", step.u, cells)),
        v=_pointer_to(_arrays.wind("v", step.v, cells)),
        conc=_pointer_to(_arrays.floats("conc", conc, conc.shape)),
    )
    _add_results(raw, step, conc.shape)
    check(library.hadvppm_step_file_write(_raw.c_text("path", path), raw))
