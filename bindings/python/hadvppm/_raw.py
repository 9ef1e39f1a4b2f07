"""hadvppm.h through ctypes, which releases the GIL during each call.

tests/python/test_abi.py holds every name here to the header.
"""

import ctypes
import operator
import os
from ctypes import POINTER, c_char_p, c_double, c_float, c_int32, c_size_t, c_uint64, c_void_p
from importlib import resources
from typing import Any, SupportsIndex

from . import _errors
from ._errors import BadArgumentError

MAX_SUBSTEPS = 1000
OK, BAD_ARGUMENT, BAD_FLOW, NO_MEMORY, NO_BACKEND, DEVICE_ERROR, NOT_POSITIVE = range(7)
NO_OVERLAP, SCRATCH_HALOS, WIDE_TALLIES, CAMX_RULES = 1, 2, 4, 8
ORDER_DEFAULT, ORDER_YX, ORDER_X, ORDER_Y, ORDER_ALTERNATING, ORDER_XY = range(6)
HORIZONTAL_ADVECTION, VERTICAL_ADVECTION, DIFFUSION = range(3)


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Grid(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_each(c_int32, "nx ny nz"),
        ("halo", c_int32 * 4),
        ("dy", c_float),
        *_each(c_void_p, "dx map_scale"),
        *_each(c_int32 * 2, "origin periodic"),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_char_p),
        *_each(c_int32, "threads mass_map_power"),
        ("device_memory", c_size_t),
        *_each(c_int32, "node_rank flags"),
    )


class Flow(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("dt", c_float),
        *_each(c_void_p, "substeps u v depth"),
        *_each(c_int32, "order reserved"),
    )


class Tracers(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_each(c_void_p, "values class_start weight"),
        *_each(c_int32, "classes reserved"),
    )


class VerticalFlow(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("dt", c_float),
        ("ppm", c_int32),
        *_each(c_void_p, "skip depth entrainment dilution"),
    )


class Mixing(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("dt", c_float),
        *_each(c_void_p, "skip depth pressure temperature kx ky kz"),
    )


class Deposition(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_each(c_void_p, "velocity field plane mass"),
        *_each(c_int32, "planes reserved"),
    )


class Sensitivities(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("count", c_int32), *_each(c_void_p, "values above"))


class Weather(ctypes.Structure):
    _fields_ = (("size", c_size_t), *_each(c_void_p, "u v depth density"))


class TransportStep(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("dt", c_float),
        ("concentrations", c_int32),
        *_each(POINTER(Weather), "start end"),
        *_each(c_void_p, "above kx ky kz deposition_velocity"),
    )


class Budget(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_each(c_void_p, "sides top deposited"),
        *_each(c_int32, "substeps reserved"),
    )


class Timings(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_each(c_double, "upload kernels download wall"),
        *_each(c_uint64, "bytes_uploaded bytes_downloaded"),
        ("staging", c_double),
        ("backend", ctypes.c_char * 24),
    )


class Copy(ctypes.Structure):
    _fields_ = (("size", c_size_t), *_each(c_void_p, "to from"), ("bytes", c_size_t))


class StepFile(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        *_each(c_int32, "nx ny nz species"),
        ("halo", c_int32 * 4),
        *_each(c_int32, "mass_map_power flush_to_zero"),
        *_each(c_float, "dt dy"),
        *_each(c_void_p, "substeps dx map_scale depth u v conc result boundary_mass"),
        *_each(c_int32, "stage order"),
        ("periodic", c_int32 * 2),
        *_each(c_int32, "ppm wide_tallies deposition_planes camx_rules"),
        *_each(c_void_p, "skip entrainment dilution above top_mass pressure temperature kx ky kz"),
        *_each(c_void_p, "deposition_velocity deposition_plane deposited deposited_result"),
        ("deposited_mass", c_void_p),
    )


library = ctypes.CDLL(
    os.environ.get("HADVPPM_LIBRARY", "").strip()
    or str(resources.files("hadvppm") / "lib" / "libhadvppm.so")
)


def _declare(name: str, result: type | None, *arguments: type) -> None:
    function = getattr(library, "hadvppm_" + name)
    function.restype = result
    function.argtypes = arguments


_STEP = (c_void_p, POINTER(Flow), c_void_p, c_int32, c_void_p)
_declare("init", c_int32, POINTER(c_void_p), POINTER(Grid), POINTER(Options))
_declare("finalize", None, c_void_p)
_declare("step", c_int32, *_STEP)
_declare("step_with_tracers", c_int32, *_STEP, POINTER(Tracers))
_declare("step_device", c_int32, *_STEP, c_void_p)
_declare("prepare", c_int32, c_void_p, POINTER(Flow), c_void_p)
_declare("prepare_device", c_int32, c_void_p, POINTER(Flow), c_void_p, c_void_p)
_declare(
    "advect_vertically_with_sensitivities",
    c_int32,
    *(c_void_p, POINTER(VerticalFlow), c_void_p, c_int32, c_void_p, c_void_p),
    POINTER(Sensitivities),
)
_declare(
    "diffuse_with_sensitivities",
    c_int32,
    *(c_void_p, POINTER(Mixing), c_void_p, c_int32, POINTER(Deposition)),
    POINTER(Sensitivities),
)
_declare("transport", c_int32, c_void_p, POINTER(TransportStep), c_void_p, c_int32, POINTER(Budget))
_declare("pin", c_int32, c_void_p, c_void_p, c_size_t)
_declare("unpin", c_int32, c_void_p, c_void_p)
_declare("device_alloc", c_int32, c_void_p, c_size_t, POINTER(c_void_p))
_declare("device_free", c_int32, c_void_p, c_void_p)
_declare("device_copy", c_int32, c_void_p, POINTER(Copy), POINTER(Copy))
_declare("last_timings", c_int32, c_void_p, POINTER(Timings))
_declare("backend", c_char_p, c_void_p)
_declare("backend_reason", c_char_p, c_void_p)
_declare("device_name", c_char_p, c_void_p)
_declare("on_gpu", c_int32, c_void_p)
_declare("version", c_char_p)
_declare("last_error", c_char_p)
_declare("step_file_read", c_int32, c_char_p, POINTER(POINTER(StepFile)))
_declare("step_file_write", c_int32, c_char_p, POINTER(StepFile))
_declare("step_file_free", None, POINTER(StepFile))

ERRORS: dict[int, type[_errors.HadvppmError]] = {
    BAD_ARGUMENT: BadArgumentError,
    BAD_FLOW: _errors.BadFlowError,
    NO_MEMORY: _errors.NoMemoryError,
    NO_BACKEND: _errors.NoBackendError,
    DEVICE_ERROR: _errors.DeviceError,
    NOT_POSITIVE: _errors.NotPositiveError,
}


def check(status: int) -> None:
    if status != OK:
        raise ERRORS[status](os.fsdecode(library.hadvppm_last_error()))


def count(name: str, value: SupportsIndex, bits: int = 31) -> int:
    """ctypes would wrap a large number round in silence."""
    number = operator.index(value)
    if not 0 <= number < 2**bits:
        raise BadArgumentError(f"{name} is {number}; it must be from 0 to {2**bits - 1}")
    return number


def c_text(name: str, text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise BadArgumentError(f"{name} holds a null character")
    return encoded
