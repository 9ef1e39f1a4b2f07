"""The life of the library's solver: made, shared by threads, copied, forked and freed."""

import os
import threading
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import c_void_p, sizeof
from typing import Any

from numpy.typing import NDArray

from . import _raw
from ._errors import BadArgumentError
from ._raw import check, library

_handles: "weakref.WeakSet[Handle]" = weakref.WeakSet()
_handles_lock = threading.Lock()
_held_for_fork = ExitStack()


def _wait_for_calls() -> None:
    """A child that was forked during another thread's call would find that call unfinished."""
    _held_for_fork.enter_context(_handles_lock)
    for handle in list(_handles):
        _held_for_fork.enter_context(handle.lock)


def _allow_calls() -> None:
    _held_for_fork.pop_all().close()


os.register_at_fork(
    before=_wait_for_calls, after_in_parent=_allow_calls, after_in_child=_allow_calls
)


def _free_upload(solver: c_void_p, uploads: set[int], address: int) -> None:
    uploads.remove(address)
    library.hadvppm_device_free(solver, address)


def _finalize(solver: c_void_p, uploads: set[int], borrowed: dict[object, object]) -> None:
    for address in list(uploads):
        _free_upload(solver, uploads, address)
    library.hadvppm_finalize(solver)
    solver.value = None
    borrowed.clear()


class Handle:
    """The three dictionaries hold the grid's numbers, its arrays, and the options."""

    def __init__(
        self, grid: dict[str, Any], arrays: dict[str, NDArray[Any]], options: dict[str, Any]
    ) -> None:
        self._settings = (grid, arrays, options)
        self.lock = threading.RLock()
        self.borrowed: dict[object, object] = {}  # what the library points to between calls
        self.has_flow = False
        self._uploads: set[int] = set()
        self._flow_uploads = ExitStack()
        self._solver = c_void_p()
        addresses = {name: array.ctypes.data for name, array in arrays.items()}
        check(
            library.hadvppm_init(
                self._solver,
                _raw.Grid(sizeof(_raw.Grid), **grid, **addresses),
                _raw.Options(sizeof(_raw.Options), **options),
            )
        )
        self._free = weakref.finalize(self, _finalize, self._solver, self._uploads, self.borrowed)
        # At exit, a daemon thread may still be inside a step.
        self._free.atexit = False
        with _handles_lock:
            _handles.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has a solver of its own."""
        self.ask(library.hadvppm_on_gpu)  # refuses one that is closed
        return Handle, self._settings

    def close(self) -> None:
        with self.lock:
            self._free()

    def ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self.lock:
            if not self._solver:
                raise BadArgumentError("the solver is closed")
            return function(self._solver, *arguments)

    def call(self, function: Callable[..., int], *arguments: Any) -> None:
        if status := self.ask(function, *arguments):
            check(status)

    def upload(self, array: NDArray[Any], until: ExitStack) -> int:
        """The address of a copy on the solver's GPU, which lasts until that stack closes."""
        memory = c_void_p()
        self.call(library.hadvppm_device_alloc, array.nbytes, memory)
        address = memory.value or 0
        self._uploads.add(address)
        until.callback(_free_upload, self._solver, self._uploads, address)
        self.copy(address, array.ctypes.data, array.nbytes)
        return address

    def copy(self, to: int, source: int, size: int) -> None:
        """Either address may be on the GPU. It waits only for the default stream."""
        copy = _raw.Copy(sizeof(_raw.Copy), to, source, size)
        self.call(library.hadvppm_device_copy, copy, None)

    def keep_flow(self, arrays: object, uploads: ExitStack) -> None:
        """Keeps the prepared flow's memory alive, and frees the last one's."""
        self._flow_uploads.close()
        self.borrowed["flow"], self._flow_uploads, self.has_flow = arrays, uploads, True
