"""One exception for each of the library's statuses."""


class HadvppmError(Exception):
    """Any failure. Its text is the library's message."""


class BadArgumentError(HadvppmError, ValueError):
    """A wrong shape, type, grid, option or step file."""


class BadFlowError(HadvppmError, ValueError):
    """An unusable time step, sub-step count, wind, depth or other weather."""


class NoMemoryError(HadvppmError, MemoryError):
    """The host or the GPU is out of memory."""


class NoBackendError(HadvppmError, RuntimeError):
    """A known back end that this machine or build lacks."""


class DeviceError(HadvppmError, RuntimeError):
    """The GPU failed, and conc is undefined."""


class NotPositiveError(HadvppmError, ArithmeticError):
    """Under CAMx's rules, implicit advection gave a value that is not above zero; conc holds it."""
