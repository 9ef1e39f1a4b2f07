"""Step files, through the library's reader and writer."""

import os
from ctypes import POINTER, c_char, sizeof
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from . import _arrays, _raw
from ._arguments import INPUTS, Arguments
from ._arrays import Floats
from ._choices import ORDERS, PERIODIC, STAGES, chosen, name_of
from ._columns import deposition_planes
from ._errors import BadArgumentError
from ._raw import check, count, library

# conc comes first, since it names the axes.
ARRAYS = [name for name in {"conc": 0, **INPUTS} if hasattr(_raw.StepFile, name) and name != "halo"]
FLAGS = ("flush_to_zero", "ppm", "wide_tallies", "camx_rules")


@dataclass(kw_only=True, eq=False)
class StepFile:
    """One call's inputs, named as Solver takes them, and optionally its results.

    stage is "horizontal_advection", "vertical_advection" or "diffusion". The arrays that it does
    not use are None. deposited and deposited_result hold 0.01 times what landed on a square metre.
    """

    stage: str = "horizontal_advection"
    conc: Floats
    depth: Floats
    dt: float
    dx: Floats
    dy: float
    map_scale: Floats | None = None
    halo: tuple[int, ...] = (0, 0, 0, 0)
    periodic: str = ""
    camx_rules: bool = False
    mass_map_power: int = 0
    wide_tallies: bool = False
    flush_to_zero: bool = False
    result: Floats | None = None
    # Horizontal advection
    u: Any = None
    v: Any = None
    substeps: Any = None
    order: str = "xy"
    boundary_mass: Any = None
    # Vertical advection; skip is also diffusion's
    skip: Any = None
    entrainment: Any = None
    dilution: Any = None
    above: Any = None
    ppm: bool = False
    top_mass: Any = None
    # Diffusion
    pressure: Any = None
    temperature: Any = None
    kx: Any = None
    ky: Any = None
    kz: Any = None
    deposition_velocity: Any = None
    deposition_plane: Any = None
    deposited: Any = None
    deposited_result: Any = None
    deposited_mass: Any = None


def _copied_arrays(raw: _raw.StepFile) -> dict[str, Any]:
    stored = Arguments((raw.nz, raw.ny, raw.nx))
    stored.sizes.update(s=raw.species, d=raw.deposition_planes)
    arrays = {}
    for name in ARRAYS:
        if address := getattr(raw, name):
            shape, dtype = stored.shape(INPUTS[name].axes), INPUTS[name].dtype
            memory = (c_char * (prod(shape) * dtype.itemsize)).from_address(address)
            arrays[name] = np.frombuffer(memoryview(memory), dtype).reshape(shape).copy()
    return arrays


def read_step_file(path: str | os.PathLike[str]) -> StepFile:
    pointer = POINTER(_raw.StepFile)()
    check(library.hadvppm_step_file_read(_raw.c_text("path", path), pointer))
    try:
        raw = pointer.contents
        flags: dict[str, Any] = {name: bool(getattr(raw, name)) for name in FLAGS}
        return StepFile(
            stage=name_of(raw.stage, STAGES),
            dt=raw.dt,
            dy=raw.dy,
            halo=tuple(raw.halo),
            periodic=name_of(tuple(raw.periodic), PERIODIC),
            mass_map_power=raw.mass_map_power,
            order=name_of(raw.order, ORDERS),
            **flags,
            **_copied_arrays(raw),
        )
    finally:
        library.hadvppm_step_file_free(pointer)


def write_step_file(path: str | os.PathLike[str], step: StepFile) -> None:
    """A failed write leaves what was at path as it was."""
    stage = chosen("stage", step.stage, STAGES)
    if stage == _raw.HORIZONTAL_ADVECTION and (step.result is None) != (step.boundary_mass is None):
        raise BadArgumentError("give result and boundary_mass together, or neither")
    shape = _arrays.real_array("conc", step.conc, None).shape
    if len(shape) not in (2, 3, 4):
        raise BadArgumentError(f"conc has shape {shape}; it needs ([species,] [nz,] ny, nx)")
    species, nz, ny, nx = (count("an axis of conc", n) for n in (1, 1, *shape)[-4:])
    given = Arguments((nz, ny, nx))
    planes = 0 if step.deposited is None else (1, 1, 1, *np.shape(step.deposited))[-3]
    given.sizes.update(s=species, d=planes)
    addresses = {name: given.read_optional(name, getattr(step, name)) for name in ARRAYS}
    if planes:
        addresses["deposition_plane"] = deposition_planes(given, step.deposition_plane)
    given.read("halo", step.halo)
    raw = _raw.StepFile(
        size=sizeof(_raw.StepFile),
        nx=nx,
        ny=ny,
        nz=nz,
        species=species,
        halo=tuple(given.arrays["halo"]),
        mass_map_power=count("mass_map_power", step.mass_map_power),
        dt=_arrays.number("dt", step.dt, "s"),
        dy=_arrays.number("dy", step.dy, "m"),
        stage=stage,
        order=chosen("order", step.order, ORDERS),
        periodic=chosen("periodic", step.periodic or None, PERIODIC),
        deposition_planes=planes,
        **{name: bool(getattr(step, name)) for name in FLAGS},
        **addresses,
    )
    check(library.hadvppm_step_file_write(_raw.c_text("path", path), raw))
