"""hadvppm.h through ctypes, which releases the GIL during each call."""

import ctypes
import operator
import os
from ctypes import POINTER, c_char_p, c_double, c_float, c_int32, c_size_t, c_uint64, c_void_p
from importlib import resources
from typing import SupportsIndex

from ._errors import BY_STATUS, BadArgumentError


class Grid(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("nx", c_int32),
        ("ny", c_int32),
        ("nz", c_int32),
        ("halo", c_int32 * 4),
        ("dy", c_float),
        ("dx", c_void_p),
        ("map_scale", c_void_p),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_char_p),
        ("threads", c_int32),
        ("mass_map_power", c_int32),
        ("device_memory", c_size_t),
    )


class Flow(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("dt", c_float),
        ("substeps", c_void_p),
        ("u", c_void_p),
        ("v", c_void_p),
        ("depth", c_void_p),
    )


class Timings(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("upload", c_double),
        ("kernels", c_double),
        ("download", c_double),
        ("wall", c_double),
        ("bytes_uploaded", c_uint64),
        ("bytes_downloaded", c_uint64),
    )


class StepFile(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("nx", c_int32),
        ("ny", c_int32),
        ("nz", c_int32),
        ("species", c_int32),
        ("halo", c_int32 * 4),
        ("mass_map_power", c_int32),
        ("flush_to_zero", c_int32),
        ("dt", c_float),
        ("dy", c_float),
        ("substeps", POINTER(c_int32)),
        ("dx", POINTER(c_float)),
        ("map_scale", POINTER(c_float)),
        ("depth", POINTER(c_float)),
        ("u", POINTER(c_float)),
        ("v", POINTER(c_float)),
        ("conc", POINTER(c_float)),
        ("result", POINTER(c_float)),
        ("boundary_mass", POINTER(c_double)),
    )


library = ctypes.CDLL(
    os.environ.get("HADVPPM_LIBRARY") or str(resources.files("hadvppm") / "lib" / "libhadvppm.so")
)


def _declare(name: str, result: type | None, *arguments: type) -> None:
    function = getattr(library, "hadvppm_" + name)
    function.restype = result
    function.argtypes = arguments


_declare("init", c_int32, POINTER(c_void_p), POINTER(Grid), POINTER(Options))
_declare("step", c_int32, c_void_p, POINTER(Flow), c_void_p, c_int32, c_void_p)
_declare("finalize", None, c_void_p)
_declare("pin", c_int32, c_void_p, c_void_p, c_size_t)
_declare("unpin", c_int32, c_void_p, c_void_p)
_declare("last_timings", c_int32, c_void_p, POINTER(Timings))
_declare("backend", c_char_p, c_void_p)
_declare("device_name", c_char_p, c_void_p)
_declare("on_gpu", c_int32, c_void_p)
_declare("version", c_char_p)
_declare("last_error", c_char_p)
_declare("step_file_read", c_int32, c_char_p, POINTER(POINTER(StepFile)))
_declare("step_file_write", c_int32, c_char_p, POINTER(StepFile))
_declare("step_file_free", None, POINTER(StepFile))


def check(status: int) -> None:
    if status != 0:
        raise BY_STATUS[status](os.fsdecode(library.hadvppm_last_error()))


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
