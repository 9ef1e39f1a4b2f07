"""Turns what users pass into the arrays that the library takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import BadArgumentError

Shape = tuple[int, ...]
Floats = NDArray[np.float32]


def unmasked(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if np.ma.is_masked(array):
        raise BadArgumentError(
            f"{name} has {np.count_nonzero(np.ma.getmask(array))} masked values; "
            f"give them values with {name}.filled(...)"
        )
    return np.asarray(array)


def real_array(name: str, value: ArrayLike) -> NDArray[Any]:
    # np.asarray would drop the masks of a netCDF variable, or of a list of masked arrays.
    as_array: Any = np.ma.asarray if isinstance(value, list | tuple) else np.asanyarray
    array = as_array(value)
    if array.dtype.kind not in "biuf":
        raise BadArgumentError(f"{name} has dtype {array.dtype}; it needs real numbers")
    return unmasked(name, array)


def of_shape(name: str, value: ArrayLike, shape: Shape) -> NDArray[Any]:
    """A single number fills the shape."""
    array = real_array(name, value)
    if array.shape not in (shape, ()):
        raise BadArgumentError(f"{name} has shape {array.shape}; it needs {shape}")
    return np.broadcast_to(array, shape)


def floats(name: str, value: ArrayLike, shape: Shape) -> Floats:
    # What overflows becomes infinite, and the library names the cell if it is one that it reads.
    with np.errstate(all="ignore"):
        return np.require(of_shape(name, value, shape), np.float32, ["C", "A"])


def number(name: str, value: ArrayLike) -> float:
    array = real_array(name, value)
    if array.size != 1:
        raise BadArgumentError(f"{name} has shape {array.shape}; it needs to be one number")
    return float(array.item())


def counts(name: str, value: ArrayLike, shape: Shape) -> NDArray[np.int32]:
    array = of_shape(name, value, shape)
    with np.errstate(all="ignore"):
        whole = array.astype(np.int32, order="C")
    if not np.array_equal(whole, array):
        raise BadArgumentError(f"{name} is {array}; it needs whole numbers that fit 32 bits")
    return whole


def wind(name: str, value: ArrayLike, shape: Shape) -> Floats:
    """The wind through each cell's east (u) or north (v) face."""
    nz, ny, nx = shape
    array = real_array(name, value)
    staggered = (nz, ny, nx + 1) if name == "u" else (nz, ny + 1, nx)
    # MCIP pads both staggered winds to one shape.
    if array.shape in (staggered, (nz, ny + 1, nx + 1)):
        array = array[:, :ny, 1:] if name == "u" else array[:, 1:, :nx]
    elif array.shape not in (shape, ()):
        raise BadArgumentError(
            f"{name} has shape {array.shape}; it needs {shape}, or {staggered} if it is staggered"
        )
    return floats(name, array, shape)


def usable_in_place(name: str, value: object) -> Floats:
    """The caller's own memory, never a copy."""
    remedy = f'make a copy first, with {name} = np.array({name}, dtype=np.float32, order="C")'
    if not isinstance(value, np.ndarray):
        raise BadArgumentError(f"{name} is a {type(value).__name__}, not a NumPy array; {remedy}")
    array = unmasked(name, value)
    faults = {
        "is not in this machine's byte order": not array.dtype.isnative,
        f"has dtype {array.dtype}, not float32": array.dtype != np.float32,
        "is not C-contiguous": not array.flags.c_contiguous,
        "is not aligned": not array.flags.aligned,
    }
    for fault, found in faults.items():
        if found:
            raise BadArgumentError(f"{name} {fault}; {remedy}")
    return array


def concentrations(value: object, shape: Shape) -> Floats:
    conc = usable_in_place("conc", value)
    if not conc.flags.writeable:
        raise BadArgumentError("conc is read-only; make a copy first, with conc = conc.copy()")
    if conc.ndim > len(shape) + 1 or conc.shape[-len(shape) :] != shape:
        raise BadArgumentError(
            f"conc has shape {conc.shape}; it needs {shape}, or a species axis before those"
        )
    return conc
