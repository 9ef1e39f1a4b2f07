"""Horizontal advection."""

from contextlib import ExitStack
from ctypes import sizeof
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _raw
from ._arguments import Arguments, address_of
from ._choices import ORDERS, chosen
from ._device_arrays import DEFAULT_STREAM
from ._errors import BadArgumentError, HadvppmError
from ._handle import Handle
from ._labels import Labels
from ._raw import count, library
from ._shapes import Shape
from ._tracers import tracers_for

FLOW_FIELDS = ("u", "v", "depth")
GPU_MAY_HOLD = ("conc", "sensitivities", *FLOW_FIELDS)

Work = dict[str, tuple[int, int, int | None]]  # each step's conc, species and boundary_mass


def _flow(
    given: Arguments,
    fields: tuple[Any, Any, Any],
    dt: Any,
    substeps: Any,
    order: str | None,
    copy: bool = False,
) -> _raw.Flow:
    u, v, depth = fields
    sweeps = chosen("order", order, ORDERS)
    return _raw.Flow(
        size=sizeof(_raw.Flow),
        dt=_arrays.number("dt", dt, "s"),
        substeps=given.read_optional("substeps", substeps, copy),
        depth=given.read("depth", depth, copy),  # first, as the faces are held to its coordinates
        u=None if sweeps == _raw.ORDER_Y else given.read("u", u, copy),
        v=None if sweeps == _raw.ORDER_X else given.read("v", v, copy),
        order=sweeps,
    )


def _stream_of(given: Arguments, name: str) -> int:
    return given.streams[name] or DEFAULT_STREAM


def _for_sensitivities(error: HadvppmError) -> HadvppmError:
    return type(error)(f"in the step of the sensitivities, {error}")


class HorizontalAdvection:
    """A part of Solver."""

    _handle: Handle
    _shape: Shape
    _labels: Labels
    _prepared_labels: Labels
    _prepared: dict[str, Any] | None = None  # prepare's arguments, for a copy of the solver

    def step(
        self,
        conc: Any,
        u: Any = None,
        v: Any = None,
        depth: Any = None,
        dt: Any = None,
        substeps: Any = None,
        *,
        order: str | None = None,
        sensitivities: Any = None,
        tracers: Any = None,
        class_start: Any = None,
        class_sizes: Any = None,
        weight: Any = None,
    ) -> NDArray[np.float64]:
        """Advects conc, of shape ([species,] nz, ny, nx), in place for dt seconds.

        u and v (m/s) blow through each cell's east and north face, or are staggered. depth is in
        metres. substeps is one count, or one for each layer; None takes as many as are needed.

        order is "xy", "yx", "x", "y" or "alternating". "xy" takes all x sub-steps before all y.
        "alternating" goes x y, y x, x y and so on, which keeps a long dt accurate. It is the
        default, but with given substeps or CAMx's rules that is "xy". A direction that is not swept
        needs no wind.

        With none of these, the flow is the prepared one.

        sensitivities, of shape ([species,] count, nz, ny, nx), are carried along. So are tracers,
        (count, nz, ny, nx), each with its fraction of its class's fluxes. Class g is the tracers
        class_start[g]:class_start[g + 1], or the next class_sizes[g], and has weight[g, s] of
        species s. By default, all are one class of the only species.

        Returns the mass that crossed the boundary: ([species,] west/east/south/north, in/out).
        """
        given = Arguments(
            self._shape, Labels(self._labels), GPU_MAY_HOLD if tracers is None else ()
        )
        address = given.change_conc(conc)
        mass = given.totals(4, 2)
        work: Work = {"conc": (address, given.sizes["s"], address_of(mass))}
        if sensitivities is not None:
            address = given.change_sensitivities(sensitivities)
            planes = count("the number of sensitivities", given.sizes["s"] * given.sizes["p"])
            work["sensitivities"] = (address, planes, None)
        flow = raw_tracers = None
        if not (tracers is class_start is class_sizes is weight is None):
            raw_tracers = tracers_for(given, tracers, class_start, class_sizes, weight)
        if not (u is v is depth is dt is substeps is None):
            flow = _flow(given, (u, v, depth), dt, substeps, order)
        elif order is not None:
            raise BadArgumentError("order is part of a flow; give it with the winds, or to prepare")
        elif not self._handle.has_flow:
            raise BadArgumentError("no flow is prepared; give u, v, depth and dt, or call prepare")

        # One lock spans both calls, or another thread could prepare a new flow between them.
        with self._handle.lock:
            if flow is None:
                given.labels.agree_with(self._prepared_labels)
            if given.streams:
                self._step_on_gpu(given, flow, work)
            else:
                self._step_on_host(given, flow, work, raw_tracers)
        return mass

    def prepare(
        self,
        u: Any = None,
        v: Any = None,
        depth: Any = None,
        dt: Any = None,
        substeps: Any = None,
        *,
        order: str | None = None,
    ) -> NDArray[np.int32]:
        """Checks a flow once, for any number of calls of step(conc). Returns its sub-steps.

        Arrays on the host are copied. Those on a GPU must stay unchanged while they are in use.
        """
        given = Arguments(self._shape, Labels(self._labels), FLOW_FIELDS)
        flow = _flow(given, (u, v, depth), dt, substeps, order, copy=True)
        used = np.zeros(given.shape("z"), np.int32)
        with self._handle.lock, ExitStack() as uploads:
            if given.streams:
                stream = _stream_of(given, next(iter(given.streams)))
                self._gather_on_gpu(given, flow, uploads, stream)
                self._handle.call(library.hadvppm_prepare_device, flow, used.ctypes.data, stream)
            else:
                self._handle.call(library.hadvppm_prepare, flow, used.ctypes.data)
            self._handle.keep_flow(given.arrays, uploads.pop_all())
            self._prepared = None if given.streams else dict(given.arrays, dt=flow.dt, order=order)
            self._prepared_labels = given.labels
        return used

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if self._prepared:
            self.prepare(**self._prepared)
            self._prepared_labels = state["_prepared_labels"]

    def _step_on_host(
        self, given: Arguments, flow: _raw.Flow | None, work: Work, tracers: _raw.Tracers | None
    ) -> None:
        first = (library.hadvppm_step_with_tracers, flow, *work["conc"], tracers)
        if "sensitivities" not in work:
            self._handle.call(*first)
            return
        # The second call may be refused for its own values, and then nothing must have changed.
        before = {n: given.arrays[n].copy() for n in given.arrays.keys() & {"conc", "tracers"}}
        self._handle.call(*first)
        try:
            self._handle.call(library.hadvppm_step, flow, *work["sensitivities"])
        except HadvppmError as error:
            for name, values in before.items():
                given.arrays[name][...] = values
            raise _for_sensitivities(error) from None

    def _step_on_gpu(self, given: Arguments, flow: _raw.Flow | None, work: Work) -> None:
        for name in work.keys() - given.streams.keys():
            raise BadArgumentError(
                f"{next(iter(given.streams))} is on a GPU, but {name} is not; put both in one place"
            )

        def step(name: str) -> None:
            stream = _stream_of(given, name)
            self._handle.call(library.hadvppm_step_device, flow, *work[name], stream)

        conc, stream = given.arrays["conc"], _stream_of(given, "conc")
        with ExitStack() as uploads:
            if flow:
                self._gather_on_gpu(given, flow, uploads, stream)
            if "sensitivities" not in work or conc.size == 0:
                step("conc")
                return
            # As on the host, a refusal of the sensitivities must leave conc as it was.
            address = conc.ctypes.data
            if stream != DEFAULT_STREAM:
                # There may be no flow on the GPU to wait with, but any values will do.
                fields = dict.fromkeys(FLOW_FIELDS, address)
                self._wait_for(stream, _raw.Flow(sizeof(_raw.Flow), dt=1, **fields))
            before = self._handle.upload(conc, uploads)
            step("conc")
            try:
                step("sensitivities")
            except HadvppmError as error:
                self._handle.copy(address, before, conc.nbytes)
                raise _for_sensitivities(error) from None

    def _gather_on_gpu(
        self, given: Arguments, flow: _raw.Flow, uploads: ExitStack, stream: int
    ) -> None:
        """Sends up the flow's fields that are on the host, and makes all ready on that stream."""
        fields = [name for name in FLOW_FIELDS if name in given.arrays]
        for name in fields - given.streams.keys():
            setattr(flow, name, self._handle.upload(given.arrays[name], uploads))
        for other in {given.streams.get(name) for name in fields} - {None, stream}:
            self._wait_for(other, flow)

    def _wait_for(self, stream: int | None, flow: _raw.Flow) -> None:
        """A step of no species scans the flow on its stream, and so waits for that.

        It may refuse values that are still on their way; the real call checks them again.
        """
        self._handle.ask(library.hadvppm_step_device, flow, None, 0, None, stream)
