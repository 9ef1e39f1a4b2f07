"""The solver."""

import copy
import os
from collections.abc import Sequence
from ctypes import sizeof
from dataclasses import dataclass, fields
from typing import Any

from . import _arrays, _raw
from ._arguments import Arguments
from ._choices import PERIODIC, chosen
from ._columns import Columns
from ._errors import BadArgumentError
from ._handle import Handle
from ._horizontal import HorizontalAdvection
from ._raw import count, library
from ._shapes import Shape
from ._transport import Transport


@dataclass(frozen=True)
class Timings:
    """The seconds that one call took, the bytes that it moved, and the back end that did it.

    upload, kernels and download are each summed over batches, which overlap. staging is the copying
    between pageable memory and pinned buffers, both ways.
    """

    upload: float
    kernels: float
    download: float
    wall: float
    bytes_uploaded: int
    bytes_downloaded: int
    staging: float
    backend: str


class Solver(Transport, HorizontalAdvection, Columns):
    """Transports on one grid of ([nz,] ny, nx) cells, the boundary ring included.

    dx (a number, or one for each row) and dy are in metres; map_scale is (ny, nx).
    periodic is "x", "y" or "xy": such a direction has no ring, and its last face leads to its first
    cell. halo holds a subdomain's west, east, south and north widths, and origin its first column
    and row. device_memory bounds a GPU's buffers, in bytes, and node_rank, from 0, picks among a
    node's GPUs.

    camx_rules asks for CAMx's arithmetic, bit for bit, with its shortcuts and its leniency. Without
    it, the results are right for any model. A mass_map_power of 1 or 2 implies it. The last three
    arguments are hadvppm.h's other flags.

    Threads that share a solver take turns. A copy, or one that is unpickled, is a new solver with
    the same grid, options and prepared flow.
    """

    def __init__(
        self,
        shape: Sequence[int],
        *,
        dx: Any,
        dy: Any,
        map_scale: Any = None,
        periodic: str | None = None,
        backend: str | None = None,
        threads: int | None = None,
        halo: Any = 0,
        origin: Any = 0,
        camx_rules: bool = False,
        mass_map_power: int = 0,
        device_memory: int | None = None,
        node_rank: int | None = None,
        wide_tallies: bool = False,
        scratch_halos: bool = False,
        no_overlap: bool = False,
    ) -> None:
        if len(shape) not in (2, 3):
            raise BadArgumentError(f"shape is {tuple(shape)}; it needs (nz, ny, nx) or (ny, nx)")
        self._shape = tuple(map(count, ("nz", "ny", "nx")[-len(shape) :], shape))
        given = Arguments(self._shape)
        for name, value in {"dx": dx, "halo": halo, "origin": origin}.items():
            given.read(name, value, copy=True)
        given.read_optional("map_scale", map_scale, copy=True)
        grid = {
            **{"n" + axis: given.sizes[axis] for axis in "xyz"},
            **{name: tuple(given.arrays.pop(name).tolist()) for name in ("halo", "origin")},
            "dy": _arrays.number("dy", dy, "m"),
            "periodic": chosen("periodic", periodic or None, PERIODIC),
        }
        flags = {
            _raw.CAMX_RULES: camx_rules,
            _raw.WIDE_TALLIES: wide_tallies,
            _raw.SCRATCH_HALOS: scratch_halos,
            _raw.NO_OVERLAP: no_overlap,
        }
        options = {
            "backend": _raw.c_text("backend", backend or ""),
            "threads": count("threads", threads or 0),
            "mass_map_power": count("mass_map_power", mass_map_power),
            "device_memory": count("device_memory", device_memory or 0, bits=63),
            "node_rank": 0 if node_rank is None else 1 + count("node_rank", node_rank, bits=30),
            "flags": sum(flag for flag, wanted in flags.items() if wanted),
        }
        self._labels = given.labels
        self._handle = Handle(grid, given.arrays, options)

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __copy__(self) -> "Solver":
        return copy.deepcopy(self)

    def close(self) -> None:
        """Frees the solver and unpins its arrays. Closing twice does nothing."""
        self._handle.close()
        self._prepared = None

    def pin(self, array: Any) -> None:
        """Registers a long-lived array for direct transfer to a GPU, until unpin or close."""
        values = _arrays.own_memory("array", array)
        if fault := _arrays.fault_in_layout(values):
            raise BadArgumentError(f"array {fault}; {_arrays.copy_first('array')}")
        with self._handle.lock:
            self._handle.call(library.hadvppm_pin, values.ctypes.data, values.nbytes)
            self._handle.borrowed[values.ctypes.data] = values

    def unpin(self, array: Any) -> None:
        address = _arrays.own_memory("array", array).ctypes.data
        with self._handle.lock:
            self._handle.call(library.hadvppm_unpin, address)
            self._handle.borrowed.pop(address, None)

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def timings(self) -> Timings:
        """The timings of the last call that finished."""
        raw = _raw.Timings(sizeof(_raw.Timings))
        self._handle.call(library.hadvppm_last_timings, raw)
        values = {field.name: getattr(raw, field.name) for field in fields(Timings)}
        return Timings(**values | {"backend": raw.backend.decode()})

    @property
    def backend(self) -> str:
        """The one in use, such as "avx512" or "cuda:0"."""
        return os.fsdecode(self._handle.ask(library.hadvppm_backend))

    @property
    def backend_reason(self) -> str:
        """Why "auto" passed over a GPU, or the times that "fastest" measured. Often empty."""
        return os.fsdecode(self._handle.ask(library.hadvppm_backend_reason))

    @property
    def device_name(self) -> str:
        return os.fsdecode(self._handle.ask(library.hadvppm_device_name))

    @property
    def on_gpu(self) -> bool:
        return bool(self._handle.ask(library.hadvppm_on_gpu))
