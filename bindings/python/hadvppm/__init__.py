"""Advection, diffusion and deposition for atmospheric models, with CAMx's bits on request."""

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
from ._transport import Budget, Weather

__version__: str = _library.hadvppm_version().decode()

__all__ = [
    "BadArgumentError",
    "BadFlowError",
    "Budget",
    "DeviceError",
    "HadvppmError",
    "NoBackendError",
    "NoMemoryError",
    "NotPositiveError",
    "Solver",
    "StepFile",
    "Timings",
    "Weather",
    "read_step_file",
    "write_step_file",
]
