"""Arrays that are already on the GPU, on the fake one. Its queued work waits until it is needed."""

import ctypes
import os
import pickle
from ctypes import byref, c_size_t, c_void_p
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm
from hadvppm._raw import library

# The module leads to the runtime that it is linked with.
RUNTIME = ctypes.CDLL(os.path.join(os.environ["HADVPPM_MODULE_DIR"], "hadvppm-cuda.so"))
FIELDS = ["conc", "u", "v", "depth"]


def new_stream():
    stream = c_void_p()
    assert RUNTIME.cudaStreamCreateWithFlags(byref(stream), 1) == 0
    return stream.value


def copy(to, source, size, stream=None):
    addresses = c_void_p(to), c_void_p(source)
    assert RUNTIME.cudaMemcpyAsync(*addresses, c_size_t(size), 4, c_void_p(stream)) == 0


def allocate(size):
    memory = c_void_p()
    assert RUNTIME.cudaMalloc(byref(memory), c_size_t(size)) == 0
    return memory.value


class OnGpu:
    """Holds NaN until the copy that is queued on its stream has run."""

    def __init__(self, values, stream=None, read_only=False, strides=None):
        self.template, self.stream = values, stream
        staged, self.address = allocate(values.nbytes), allocate(values.nbytes)
        copy(staged, values.ctypes.data, values.nbytes)
        assert RUNTIME.cudaStreamSynchronize(None) == 0
        copy(self.address, staged, values.nbytes, stream)
        self.layout = {
            "version": 3,
            "shape": values.shape,
            "typestr": values.dtype.str,
            "data": (self.address, read_only),
            "strides": strides,
        }

    def get(self):
        values = np.empty_like(self.template)
        copy(values.ctypes.data, self.address, values.nbytes, self.stream)
        assert RUNTIME.cudaStreamSynchronize(c_void_p(self.stream)) == 0
        return values


class ByInterface(OnGpu):
    """As Numba's arrays, and CuPy's."""

    @property
    def __cuda_array_interface__(self):
        return self.layout | {"stream": self.stream or 1}


class ByDlpack(OnGpu):
    """NumPy makes the capsule, from the device's address."""

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, stream=None, **options):
        if stream == 1:
            RUNTIME.cudaStreamSynchronize(c_void_p(self.stream))
        return np.asarray(SimpleNamespace(__array_interface__=self.layout)).__dlpack__(**options)


class LikePyTorch(ByDlpack):
    """Its interface is silent about streams, and its DLPack is the older kind."""

    @property
    def __cuda_array_interface__(self):
        return self.layout | {"version": 2}

    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream)


def fields_of(step, kind=ByInterface, names=FIELDS):
    given = {name: getattr(step, name) for name in [*FIELDS, "dt", "substeps"]}
    return given | {name: kind(given[name]) for name in names}


@pytest.mark.parametrize("kind", [ByInterface, ByDlpack, LikePyTorch])
@pytest.mark.parametrize("streams", ["default", "one", "each its own"])
def test_a_step_waits_for_its_arrays_and_copies_none(solver, step, kind, streams):
    shared = None if streams == "default" else new_stream()
    given = fields_of(step, lambda a: kind(a, new_stream() if "each" in streams else shared))
    mass = solver.step(**given)
    assert_array_equal(given["conc"].get(), step.result)
    assert_allclose(mass, step.boundary_mass, rtol=1e-12)
    assert solver.timings.bytes_uploaded + solver.timings.bytes_downloaded < step.u.nbytes


def test_the_flow_may_be_on_the_host_in_part(solver, step):
    given = fields_of(step, names=["conc", "v"])
    solver.step(**given | {"u": np.pad(step.u, [(0, 0), (0, 0), (1, 0)]).astype(float)})
    assert_array_equal(given["conc"].get(), step.result)


@pytest.mark.parametrize("names", [["conc"], ["conc", "u"], FIELDS, ["u", "v", "depth"]])
def test_a_prepared_flow_may_be_anywhere(solver, step, names):
    given = fields_of(step, lambda values: ByInterface(values, new_stream()), names)
    conc = given.pop("conc")
    assert_array_equal(solver.prepare(**given), step.substeps)
    solver.step(conc)
    assert_array_equal(conc.get() if "conc" in names else conc, step.result)


def test_one_direction_needs_one_wind(solver, step):
    given = fields_of(step, names=["conc"]) | {"v": None}
    solver.step(**given, order="x")
    solver.step(**fields_of(step, names=[]) | {"v": 0})
    assert_array_equal(given["conc"].get(), step.conc)


def test_what_was_sent_up_is_freed(solver, step, monkeypatch):
    free = Mock(wraps=library.hadvppm_device_free)
    monkeypatch.setattr(library, "hadvppm_device_free", free)
    given = fields_of(step, names=["conc", "u", "v"])
    flow = {name: value for name, value in given.items() if name != "conc"}
    solver.prepare(**flow)
    assert free.call_count == 0
    solver.step(**given)
    solver.prepare(**flow)
    with pytest.raises(hadvppm.BadFlowError):
        solver.prepare(**flow | {"depth": -1})
    assert free.call_count == 3
    solver.close()
    assert free.call_count == 4


def test_a_copy_of_the_solver_asks_for_a_flow_that_was_on_the_gpu(solver, step):
    solver.prepare(ByInterface(step.u), step.v, step.depth, step.dt)
    with pytest.raises(hadvppm.BadArgumentError, match="call prepare"):
        pickle.loads(pickle.dumps(solver)).step(step.conc)


@pytest.mark.parametrize("prepared", [False, True])
def test_sensitivities_may_be_on_a_stream_of_their_own(solver, step, prepared):
    given = fields_of(step, lambda values: ByInterface(values, new_stream()))
    conc = given.pop("conc")
    if prepared:
        solver.prepare(**given)
    sensitivities = ByInterface(step.conc[:, np.newaxis].copy(), new_stream())
    solver.step(conc, **{} if prepared else given, sensitivities=sensitivities)
    assert_array_equal([conc.get(), sensitivities.get()[:, 0]], [step.result] * 2)


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("stream", [lambda: None, new_stream], ids=["default", "own"])
@pytest.mark.parametrize("spoilt", ["conc", "sensitivities"])
def test_a_refusal_of_either_array_changes_neither(step, prepared, stream, spoilt):
    solver = hadvppm.Solver(step.u.shape, dx=step.dx, dy=step.dy, map_scale=step.map_scale)
    flow = fields_of(step, names=[])
    values = {"conc": flow.pop("conc").copy(), "sensitivities": step.conc[:, np.newaxis].copy()}
    values[spoilt][-1] = 1e36
    if prepared:
        solver.prepare(**flow)
    given = {name: ByInterface(array, stream()) for name, array in values.items()}
    start = "conc" if spoilt == "conc" else "in the step of the sensitivities"
    with pytest.raises(hadvppm.BadArgumentError, match=f"^{start}.*overflow"):
        solver.step(**given, **{} if prepared else flow)
    for name, array in values.items():
        assert_array_equal(given[name].get(), array)


def test_a_tensor_that_is_not_on_the_current_card_says_what_to_do(solver, step):
    conc = LikePyTorch(step.conc)
    conc.__dlpack__ = Mock(side_effect=BufferError("Can't export tensors on a different device"))
    with pytest.raises(hadvppm.BadArgumentError, match=r"different device.*torch.cuda.device"):
        solver.step(conc, 0, 0, 1, 1)


@pytest.mark.parametrize("kind", [ByInterface, ByDlpack])
@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("conc", lambda kind, conc: kind(conc.astype(np.float64)), "not float32"),
        ("conc", lambda kind, conc: kind(conc.view(np.int32)), "not float32"),
        ("conc", lambda kind, conc: kind(conc, read_only=True), "read-only.*cupy.array"),
        ("conc", lambda kind, conc: kind(conc, strides=conc.strides[::-1]), "not C-contiguous"),
        ("conc", lambda kind, conc: kind(conc[..., 1:].copy()), "conc has shape"),
        ("conc", lambda kind, conc: conc, "depth is on a GPU, but conc is not"),
        ("u", lambda kind, u: kind(u[:1]), "never copied, broadcast"),
        ("u", lambda kind, u: kind(np.pad(u, [(0, 0), (0, 0), (1, 0)])), "unstaggered"),
        ("u", lambda kind, u: kind(u * np.float32("nan")), "u at column"),
        ("substeps", lambda kind, n: kind(n.astype(np.float32)), "needs it on the host"),
    ],
)
def test_an_unusable_array_is_named(solver, step, kind, name, spoil, words):
    with pytest.raises(ValueError, match=words):
        solver.step(**fields_of(step) | {name: spoil(kind, getattr(step, name))})


def test_an_input_may_not_be_part_of_conc(solver, step):
    conc = ByInterface(step.conc[0])
    with pytest.raises(hadvppm.BadArgumentError, match="shares memory"):
        solver.step(conc, conc, 0, 1, 1)


def test_work_on_the_cpu_takes_no_array_on_the_gpu(solver, step):
    conc = ByInterface(step.conc)
    with pytest.raises(hadvppm.BadArgumentError, match="needs a GPU"):
        hadvppm.Solver(solver.shape, dx=1, dy=1, backend="cpu").step(conc, 0, 0, 1, 1)
    with pytest.raises(hadvppm.BadArgumentError, match="needs it on the host"):
        solver.advect_vertically(conc, dt=1, depth=1, entrainment=0, above=1)
    with pytest.raises(hadvppm.BadArgumentError, match="needs it on the host"):
        solver.step(conc, 0, 0, 1, 1, tracers=step.result, weight=1)
