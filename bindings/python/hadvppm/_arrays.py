"""Finds the plain array inside what a user passes."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _units
from ._errors import BadArgumentError

Floats = NDArray[np.float32]


def contents(value: Any) -> Any:
    """An xarray variable may hold any kind of array."""
    return value.data if hasattr(type(value), "dims") and hasattr(type(value), "values") else value


def label(value: Any) -> str:
    return _units.label_of(contents(value)) or _units.label_of(value)


def unmasked(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if np.ma.is_masked(array):
        raise BadArgumentError(
            f"{name} has {np.count_nonzero(np.ma.getmask(array))} masked values; "
            f"give them values with {name}.filled(...)"
        )
    return np.asarray(array)


def _refuse_undecoded(name: str, array: NDArray[Any], attributes: Any) -> None:
    """xarray moves these attributes away when it applies them, and h5py never applies them."""
    found = [key for key in ("_FillValue", "missing_value") if key in attributes]
    found = [key for key in found if np.isin(array, attributes[key]).any()]
    packing = {"scale_factor": 1, "add_offset": 0}
    found += [key for key, plain in packing.items() if attributes.get(key, plain) != plain]
    if found:
        raise BadArgumentError(
            f"{name} is not decoded by its {found[0]}; apply that, as xarray.decode_cf does, "
            "and give values to what is then masked"
        )


def _stacked(name: str, items: Any, unit: str | None) -> NDArray[Any]:
    """np.array alone would drop the items' units and masks."""
    if not set(map(type, items)) <= {int, float}:
        items = [real_array(name, item, unit) for item in items]
        if len({item.shape for item in items}) > 1:
            raise BadArgumentError(f"{name} holds items of different shapes")
    return np.array(items)


def real_array(name: str, value: Any, unit: str | None) -> NDArray[Any]:
    """The values in that unit, where None stands for a unit that is not known."""
    inner = contents(value)
    if isinstance(inner, list | tuple):
        inner = _stacked(name, inner, unit)
    elif isinstance(inner, datetime.timedelta):
        inner = np.timedelta64(inner)
    elif _units.is_quantity(inner):
        inner = _units.converted(name, inner, unit)
    else:
        _units.check_label(name, _units.label_of(value), unit)
    # NumPy's conversion of a dask array drops its mask.
    array = unmasked(name, np.asanyarray(inner.compute() if hasattr(inner, "compute") else inner))
    if array.dtype.kind == "m" and unit == "s" and np.can_cast(array.dtype, "m8[ns]", "same_kind"):
        array = np.asarray(array / np.timedelta64(1, "s"))
    if array.dtype.kind not in "biuf":
        found = "is None" if value is None else f"has dtype {array.dtype}"
        raise BadArgumentError(f"{name} {found}; it needs real numbers")
    _refuse_undecoded(name, array, getattr(value, "attrs", {}))
    return array


def number(name: str, value: Any, unit: str) -> float:
    if type(value) in (float, np.float32, np.float64) or (
        type(value) is int and abs(value) < 2**63
    ):
        return float(value)
    array = real_array(name, value, unit)
    if array.size != 1:
        raise BadArgumentError(f"{name} has shape {array.shape}; it needs to be one number")
    return float(array.item())


def own_memory(name: str, value: Any) -> NDArray[Any]:
    """The caller's own array, never a copy, whatever its units."""
    inner = _units.bare(contents(value))
    # A variable that is still in its file gives a new array whenever it is asked.
    if isinstance(inner, np.ndarray) and inner is _units.bare(contents(value)):
        _refuse_undecoded(name, inner, getattr(value, "attrs", {}))
        return unmasked(name, inner)
    if hasattr(value, "compute"):
        raise BadArgumentError(f"{name} is not in memory; use {name} = {name}.compute() first")
    raise BadArgumentError(
        f"{name} is a {type(value).__name__}, not a NumPy array; {copy_first(name)}"
    )


def copy_first(name: str) -> str:
    return f'make a copy first, with {name} = np.array({name}, dtype=np.float32, order="C")'


def fault_in_layout(array: NDArray[Any]) -> str | None:
    """What keeps the library from using this memory as it is."""
    if not array.dtype.isnative:
        return "is not in this machine's byte order"
    if array.dtype != np.float32:
        return f"has dtype {array.dtype}, not float32"
    if not array.flags.c_contiguous:
        return "is not C-contiguous"
    return None if array.flags.aligned else "is not aligned"
