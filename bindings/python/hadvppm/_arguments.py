"""The arrays of one call, made ready for the library."""

from ctypes import addressof, c_char
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _labels, _shapes, _units
from ._device_arrays import DeviceView, on_device
from ._errors import BadArgumentError
from ._labels import Labels
from ._shapes import Shape

FLOAT32, FLOAT64, INT32 = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int32)


# The changed arrays' axes beside z, y and x.
AXES = {
    "s": "species",
    "p": "sensitivities",
    "t": "tracers",
    "d": "planes",
}


class Input(NamedTuple):
    axes: str  # also c for classes, e for their edges, and a digit for a length
    unit: str | None = None  # None stands for the unit of the array that follows
    dtype: np.dtype[Any] = FLOAT32
    unit_of: str = "conc"


INPUTS = {
    "dx": Input("y", "m"),
    "map_scale": Input("yx", ""),
    "halo": Input("4", "", INT32),
    "origin": Input("2", "", INT32),
    "u": Input("zyx", "m/s"),
    "v": Input("zyx", "m/s"),
    "depth": Input("zyx", "m"),
    "density": Input("zyx", unit_of="density"),
    "substeps": Input("z", "", INT32),
    "class_start": Input("e", "", INT32),
    "weight": Input("cs", ""),
    "skip": Input("yx", "", INT32),
    "entrainment": Input("zyx", "m/s"),
    "dilution": Input("zyx", "m/s"),
    "above": Input("syx"),
    "sensitivities_above": Input("spyx", unit_of="sensitivities"),
    "pressure": Input("zyx", "hPa"),
    "temperature": Input("zyx", "K"),
    "kx": Input("zyx", "m**2/s"),
    "ky": Input("zyx", "m**2/s"),
    "kz": Input("zyx", "m**2/s"),
    "deposition_velocity": Input("syx", "m/s"),
    "deposition_plane": Input("s", "", INT32),
    # Only step files read these.
    "conc": Input("szyx"),
    "result": Input("szyx"),
    "deposited": Input("dyx"),
    "deposited_result": Input("dyx"),
    "boundary_mass": Input("s42", None, FLOAT64),
    "top_mass": Input("s2", None, FLOAT64),
    "deposited_mass": Input("s", None, FLOAT64),
}


_Memory = c_char * 0


def address_of(array: Any) -> int:
    """It needs a contiguous, writable array, and takes a third of array.ctypes.data's time."""
    return addressof(_Memory.from_buffer(array))


class Arguments:
    """Gives the address of each array, and keeps it alive. Changed arrays are named first.

    Numbers, and plain arrays that are ready, take a short way through: it keeps small steps cheap.
    """

    def __init__(
        self, shape: Shape, labels: Labels | None = None, gpu_may_hold: tuple[str, ...] = ()
    ) -> None:
        self.labels = labels or Labels()
        self._cells = nz, ny, nx = shape if len(shape) == 3 else (1, *shape)
        self.sizes = {"z": nz, "y": ny, "x": nx, "2": 2, "4": 4}
        self.cell_axes = "zyx" if len(shape) == 3 else "yx"  # of the changed arrays
        self.species_axis = ""
        self.arrays: dict[str, NDArray[Any]] = {}
        self.streams: dict[str, int | None] = {}  # of each array that is on a GPU
        self._gpu_may_hold = gpu_may_hold
        self._changed: list[tuple[int, int]] = []  # each one's first address, and its end
        self.units: dict[str, str] = {}  # of the arrays whose unit is the user's choice

    def shape(self, axes: str) -> Shape:
        return self._cells if axes == "zyx" else tuple(map(self.sizes.__getitem__, axes))

    def totals(self, *each: int) -> NDArray[np.float64]:
        return np.zeros((self.sizes["s"], *each) if self.species_axis else each)

    def change_conc(self, value: Any, name: str = "conc") -> int:
        """Its shape settles the species, and whether one species or one layer has an axis."""
        array = value if type(value) is np.ndarray else self._own_memory(name, value, "conc")
        if array.ndim > 3:
            self.cell_axes = "zyx"
        elif array.ndim == 2 and self.sizes["z"] == 1:
            self.cell_axes = "yx"
        if array.ndim > len(self.cell_axes):
            self.species_axis = "s"
        else:
            self.sizes["s"] = 1
        return self._change(name, value, array, self.species_axis + self.cell_axes)

    def change(self, name: str, value: Any, axes: str) -> int:
        return self._change(name, value, self._own_memory(name, value, name), axes)

    def change_sensitivities(self, value: Any) -> int:
        return self.change("sensitivities", value, self.species_axis + "p" + self.cell_axes)

    def read(self, name: str, value: Any, copy: bool = False, axes: str = "") -> int:
        """A name may say what the input is part of, as start.depth does."""
        usual_axes, unit, dtype, unit_of = INPUTS[name.split(".")[-1]]
        axes = axes or usual_axes
        shape, kind = self.shape(axes), type(value)
        if (kind is int or (kind is float and dtype is FLOAT32)) and abs(value) < 2**31:
            self.arrays[name] = array = np.empty(shape, dtype)
            array.fill(value)
            return address_of(array)
        if kind is not np.ndarray or (value.dtype is not dtype and value.dtype.kind not in "biuf"):
            unit = (self.units.get(unit_of) or None) if unit is None else unit
            value = self._unwrapped(name, value, axes, unit)
            if name in self.streams:
                return self._read_on_gpu(name, value, shape)
        if value.shape == shape and value.dtype == dtype and not copy:
            flags = value.flags
            if flags.c_contiguous and flags.aligned:
                address = address_of(value) if flags.writeable else value.ctypes.data
                if not self._is_changed(address, value):
                    self.arrays[name] = value
                    return address
        self.arrays[name] = array = _shapes.filled(name, np.empty(shape, dtype), value)
        return address_of(array)

    def read_optional(self, name: str, value: Any, copy: bool = False) -> int | None:
        return None if value is None else self.read(name, value, copy)

    def _is_changed(self, address: int, array: NDArray[Any]) -> bool:
        for first, end in self._changed:  # noqa: SIM110 (a generator is slower)
            if address < end and first < address + array.nbytes:
                return True
        return False

    def _device_view(self, name: str, value: Any) -> DeviceView | None:
        inner = _arrays.contents(value)
        found = None if isinstance(inner, np.ndarray) else on_device(name, inner)
        if found and name not in self._gpu_may_hold:
            raise BadArgumentError(
                f"{name} is on a GPU, but this call needs it on the host; copy it there first"
            )
        if not found:
            return None
        view, self.streams[name] = found
        return view

    def _unwrapped(self, name: str, value: Any, axes: str, unit: str | None) -> NDArray[Any]:
        # A step file only reads its conc, but that names the axes as a call's conc does.
        places = self.labels.places(name, value, axes, changed=name == "conc")
        value = self.labels.aligned(value, places)
        self.labels.add(name, value, places)
        array: NDArray[Any] | None = self._device_view(name, value)
        if array is None:
            array = _arrays.real_array(name, value, unit)
        else:
            _units.check_label(name, _arrays.label(value), unit)
        return _labels.in_order(array, value, places, axes)

    def _own_memory(self, name: str, value: Any, role: str) -> NDArray[Any]:
        self.units[role] = _arrays.label(value)
        view = self._device_view(name, value)
        return _arrays.own_memory(name, value) if view is None else view

    def _change(self, name: str, value: Any, given: NDArray[Any], axes: str) -> int:
        array = given
        if value is not given:
            places = self.labels.places(name, value, axes, changed=True)
            self.labels.add(name, value, places, changed=True)
            array = _labels.in_order(given, value, places, axes)
        # An axis that is new to the call takes its length from this array.
        lengths = tuple(map(self.sizes.setdefault, axes, array.shape))
        if array.ndim != len(axes) or lengths != array.shape:
            fixed = "szyx" if self._changed else "zyx"
            needed = ", ".join(str(self.sizes[a]) if a in fixed else AXES[a] for a in axes)
            raise BadArgumentError(f"{name} has shape {given.shape}; it needs ({needed})")
        if array.dtype != FLOAT32 or not array.flags.carray:
            _refuse_to_change(name, value, array)
        if lengths[0] >= 2**31 or lengths[1] >= 2**31:
            raise BadArgumentError(f"{name} has shape {lengths}; each length must fit 32 bits")
        address = address_of(array)
        if self._changed and self._is_changed(address, array):
            raise BadArgumentError(f"{name} shares memory with another array that is changed")
        self._changed.append((address, address + array.nbytes))
        self.arrays[name] = array
        return address

    def _read_on_gpu(self, name: str, array: NDArray[Any], shape: Shape) -> int:
        fault = _arrays.fault_in_layout(array)
        if array.shape != shape and (1, *array.shape) != shape:
            fault = f"has shape {array.shape}"
        elif self._is_changed(array.ctypes.data, array):
            fault = "shares memory with an array that is changed"
        if fault:
            raise BadArgumentError(
                f"{name} {fault}. Arrays on a GPU are never copied, broadcast or unstaggered: "
                f"give a contiguous one of shape {shape}"
            )
        self.arrays[name] = array
        return array.ctypes.data


def _refuse_to_change(name: str, value: Any, array: NDArray[Any]) -> None:
    fault = _arrays.fault_in_layout(array)
    if fault is None and type(array) is DeviceView:
        raise BadArgumentError(
            f"{name} is read-only, as all of JAX's arrays are; copy it to one that can change, "
            f"as cupy.array({name}) does"
        )
    if fault is None:
        raise BadArgumentError(f"{name} is read-only; make a copy first, with {name}.copy()")
    if type(array) is DeviceView:
        remedy = "make a contiguous copy first"
    elif _labels.dimensions_of(value):
        remedy = 'put z, y and x last with .transpose(), and then use .astype("float32", order="C")'
    else:
        remedy = _arrays.copy_first(name)
    raise BadArgumentError(f"{name} {fault}; {remedy}")
