"""The solver."""

import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_void_p, sizeof
from dataclasses import dataclass, fields
from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _raw
from ._arrays import Floats
from ._errors import BadArgumentError
from ._raw import check, count, library


@dataclass(frozen=True)
class Timings:
    """Of one step, in seconds. The first three are each summed over batches, which overlap."""

    upload: float
    kernels: float
    download: float
    wall: float
    bytes_uploaded: int
    bytes_downloaded: int


def _finalize(handle: c_void_p, pinned: dict[int, Floats]) -> None:
    library.hadvppm_finalize(handle)
    pinned.clear()


class Solver:
    """Advects on one grid of (nz, ny, nx) cells, the boundary ring included.

    dx (a number, or one for each row) and dy are in metres; map_scale is (ny, nx). halo holds a
    subdomain's west, east, south and north widths. device_memory bounds a GPU's buffers, in bytes.
    Threads that share a solver take turns.
    """

    def __init__(
        self,
        shape: Sequence[int],
        *,
        dx: ArrayLike,
        dy: ArrayLike,
        map_scale: ArrayLike | None = None,
        backend: str | None = None,
        threads: int | None = None,
        halo: ArrayLike = 0,
        mass_map_power: int = 0,
        device_memory: int | None = None,
    ) -> None:
        if len(shape) != 3:
            raise BadArgumentError(f"shape is {tuple(shape)}; it needs to be (nz, ny, nx)")
        nz, ny, nx = (count(name, n) for name, n in zip(("nz", "ny", "nx"), shape, strict=True))
        widths = _arrays.floats("dx", dx, (ny,))
        scales = None if map_scale is None else _arrays.floats("map_scale", map_scale, (ny, nx))
        grid = _raw.Grid(
            size=sizeof(_raw.Grid),
            nx=nx,
            ny=ny,
            nz=nz,
            halo=tuple(_arrays.counts("halo", halo, (4,))),
            dy=_arrays.number("dy", dy),
            dx=widths.ctypes.data,
            map_scale=None if scales is None else scales.ctypes.data,
        )
        options = _raw.Options(
            size=sizeof(_raw.Options),
            backend=_raw.c_text("backend", backend or ""),
            threads=count("threads", threads or 0),
            mass_map_power=count("mass_map_power", mass_map_power),
            device_memory=count("device_memory", device_memory or 0, bits=63),
        )
        self._shape = (nz, ny, nx)
        self._turn = threading.Lock()
        self._pinned: dict[int, Floats] = {}  # so that none is freed while it is pinned
        self._handle = c_void_p()
        check(library.hadvppm_init(self._handle, grid, options))
        self._finalizer = weakref.finalize(self, _finalize, self._handle, self._pinned)
        # At exit, a daemon thread may still be inside a step.
        self._finalizer.atexit = False

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the solver and unpins its arrays. Closing twice does nothing."""
        with self._turn:
            self._finalizer()

    @contextmanager
    def _open_handle(self) -> Iterator[c_void_p]:
        with self._turn:
            if not self._finalizer.alive:
                raise BadArgumentError("the solver is closed")
            yield self._handle

    def step(
        self,
        conc: Floats,
        u: ArrayLike,
        v: ArrayLike,
        depth: ArrayLike,
        dt: ArrayLike,
        substeps: ArrayLike | None = None,
    ) -> NDArray[np.float64]:
        """Advects conc, of shape ([species,] nz, ny, nx), in place for dt seconds.

        u and v (m/s) blow through each cell's east and north face, or are staggered. depth is in
        metres. substeps is one count, or one for each layer; None keeps |Courant| <= 0.5.

        Returns the mass that crossed the boundary: ([species,] west/east/south/north, in/out).
        """
        values = _arrays.concentrations(conc, self._shape)
        given = (
            _arrays.wind("u", u, self._shape),
            _arrays.wind("v", v, self._shape),
            _arrays.floats("depth", depth, self._shape),
        )
        inputs = [field.copy() if np.may_share_memory(field, values) else field for field in given]
        steps = None if substeps is None else _arrays.counts("substeps", substeps, self._shape[:1])
        flow = _raw.Flow(
            sizeof(_raw.Flow),
            _arrays.number("dt", dt),
            None if steps is None else steps.ctypes.data,
            *(field.ctypes.data for field in inputs),
        )
        species = count("species", prod(values.shape[:-3]))
        mass = np.zeros((*values.shape[:-3], 4, 2))
        with self._open_handle() as handle:
            check(library.hadvppm_step(handle, flow, values.ctypes.data, species, mass.ctypes.data))
        return mass

    def pin(self, array: Floats) -> None:
        """Registers a long-lived array for direct transfer to a GPU, until unpin or close."""
        values = _arrays.usable_in_place("array", array)
        with self._open_handle() as handle:
            check(library.hadvppm_pin(handle, values.ctypes.data, values.nbytes))
            self._pinned[values.ctypes.data] = values

    def unpin(self, array: Floats) -> None:
        address = _arrays.usable_in_place("array", array).ctypes.data
        with self._open_handle() as handle:
            check(library.hadvppm_unpin(handle, address))
            self._pinned.pop(address, None)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self._shape

    @property
    def timings(self) -> Timings:
        """Of the last step."""
        raw = _raw.Timings(sizeof(_raw.Timings))
        with self._open_handle() as handle:
            check(library.hadvppm_last_timings(handle, raw))
        return Timings(*(getattr(raw, field.name) for field in fields(Timings)))

    @property
    def backend(self) -> str:
        """The one in use, such as "avx512" or "cuda:0"."""
        with self._open_handle() as handle:
            return os.fsdecode(library.hadvppm_backend(handle))

    @property
    def device_name(self) -> str:
        with self._open_handle() as handle:
            return os.fsdecode(library.hadvppm_device_name(handle))

    @property
    def on_gpu(self) -> bool:
        with self._open_handle() as handle:
            return bool(library.hadvppm_on_gpu(handle))
