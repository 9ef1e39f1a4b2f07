"""CAMx's transport, with the same bits, on CPU vectors and GPUs."""

from ._errors import (
    BadArgumentError,
    BadFlowError,
    DeviceError,
    HadvppmError,
    NoBackendError,
    NoMemoryError,
    NotPositiveError,
)
from ._raw import library as _library
from ._solver import Solver, Timings
from ._step_files import StepFile, read_step_file, write_step_file

__version__: str = _library.hadvppm_version().decode()

__all__ = [
    "BadArgumentError",
    "BadFlowError",
    "DeviceError",
    "HadvppmError",
    "NoBackendError",
    "NoMemoryError",
    "NotPositiveError",
    "Solver",
    "StepFile",
    "Timings",
    "read_step_file",
    "write_step_file",
]
