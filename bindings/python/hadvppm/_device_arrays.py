"""Arrays in a GPU's memory, by the CUDA array interface or by DLPack."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._errors import BadArgumentError

DEFAULT_STREAM = 0  # as the library names it
LEGACY_STREAM = 1  # the same one, as both interfaces name it for CUDA

# By DLPack's device types: CUDA, ROCm, and CUDA's managed memory.
DEFAULT_STREAM_BY_DEVICE = {2: LEGACY_STREAM, 10: DEFAULT_STREAM, 13: LEGACY_STREAM}
DLPACK_FLOAT32 = (2, 32, 1)
DLPACK_READ_ONLY, DLPACK_COPIED = 1, 2


class DeviceView(np.ndarray[Any, Any]):
    """Lets NumPy reason about a layout. The values are out of the host's reach: never read them."""

    def __repr__(self) -> str:
        return f"<an array of shape {self.shape} on a GPU>"

    __str__ = __repr__


class Tensor(ctypes.Structure):
    """DLTensor, with which the older kind of capsule begins."""

    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class VersionedTensor(ctypes.Structure):
    """DLManagedTensorVersioned."""

    _fields_ = (
        ("version", c_uint32 * 2),
        ("manager_and_deleter", ctypes.c_void_p * 2),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _not_float32(name: str) -> BadArgumentError:
    return BadArgumentError(f"{name} is on a GPU, and is not float32; convert it first")


def _view(owner: object, address: int, read_only: bool, shape: Any, strides: Any) -> DeviceView:
    layout = {
        "version": 3,
        "typestr": "<f4",
        "data": (address, read_only),
        "shape": tuple(shape),
        "strides": tuple(strides) if strides else None,
    }
    return np.asarray(SimpleNamespace(__array_interface__=layout, owner=owner)).view(DeviceView)


def _from_dlpack(name: str, value: Any, stream: int, read_only: bool) -> DeviceView:
    """The producer makes this stream wait for its own. The capsule frees itself, with the view."""
    try:
        capsule = value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack 1.0
        capsule = value.__dlpack__(stream=stream)
    kind = _capsule_name(capsule)
    address = _capsule_address(capsule, kind)
    if kind == b"dltensor":
        tensor = Tensor.from_address(address)
    else:
        versioned = VersionedTensor.from_address(address)
        if versioned.version[0] != 1:
            raise BadArgumentError(f"{name} comes by DLPack {versioned.version[0]}, not by 1")
        tensor = versioned.tensor
        read_only |= bool(versioned.flags & (DLPACK_READ_ONLY | DLPACK_COPIED))
    if (tensor.code, tensor.bits, tensor.lanes) != DLPACK_FLOAT32:
        raise _not_float32(name)
    strides = [4 * step for step in tensor.strides[: tensor.ndim]] if tensor.strides else None
    shape = tensor.shape[: tensor.ndim]
    return _view(capsule, tensor.data + tensor.byte_offset, read_only, shape, strides)


def on_device(name: str, value: Any) -> tuple[DeviceView, int | None] | None:
    """A view of the array, and the stream on which it is ready, unless that is any stream."""
    interface = getattr(value, "__cuda_array_interface__", {})
    if interface.get("mask") is not None:
        raise BadArgumentError(f"{name} has a mask; give values to what it hides")
    stream = interface.get("stream")
    address, read_only = interface.get("data", (0, False))
    device = value.__dlpack_device__()[0] if hasattr(value, "__dlpack_device__") else None
    # PyTorch's interface names no stream even while its work is queued, so DLPack comes first.
    if stream is None and device in DEFAULT_STREAM_BY_DEVICE:
        try:
            view = _from_dlpack(name, value, DEFAULT_STREAM_BY_DEVICE[device], read_only)
        except BufferError as error:
            raise BadArgumentError(
                f"{name} cannot be shared ({error}); PyTorch shares only tensors of its current "
                f"card, so call inside `with torch.cuda.device({name}.device)`"
            ) from error
        return view, DEFAULT_STREAM
    if not interface:
        return None
    if np.dtype(interface["typestr"]) != np.float32:
        raise _not_float32(name)
    view = _view(value, address, read_only, interface["shape"], interface.get("strides"))
    return view, DEFAULT_STREAM if stream == LEGACY_STREAM else stream
