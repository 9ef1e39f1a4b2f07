"""Arrays of CuPy and PyTorch, on a real card. As a program, it exits with 77 if it must skip."""

import importlib.util
import os
import sys

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm

LIBRARIES = [name for name in ["cupy", "torch"] if importlib.util.find_spec(name)]
FIELDS = ["conc", "u", "v", "depth"]


@pytest.fixture(params=LIBRARIES)
def arrays(request):
    """The library's ways to the card, back from it, and onto a new stream."""
    library = importlib.import_module(request.param)
    if request.param == "cupy":
        return library.asarray, library.asnumpy, lambda: library.cuda.Stream(non_blocking=True)
    return (
        lambda values: library.as_tensor(values, device="cuda"),
        lambda tensor: tensor.cpu().numpy(),
        lambda: library.cuda.stream(library.cuda.Stream()),
    )


@pytest.mark.parametrize("names", [["conc"], FIELDS])
def test_a_step_waits_for_queued_work_and_gives_camxs_bits(solver, step, arrays, names):
    upload, download, new_stream = arrays
    given = {name: getattr(step, name) for name in [*FIELDS, "dt", "substeps"]}
    with new_stream():
        given |= {name: upload(-given[name]) for name in names}
        delay = upload(step.conc.ravel()[:1].repeat(2**24))
        for _ in range(200):
            delay += 1
        for name in names:  # their values are right only when the queue has run
            given[name] *= -1
        mass = solver.step(**given)
        assert_array_equal(download(given["conc"]), step.result)
    assert_allclose(mass, step.boundary_mass, rtol=1e-12)
    assert solver.timings.bytes_downloaded < step.conc.nbytes


def test_a_prepared_flow_carries_sensitivities(solver, step, arrays):
    upload, download, _ = arrays
    conc, sensitivities = upload(step.conc), upload(step.conc[:, None].copy())
    solver.prepare(upload(step.u), upload(step.v), upload(step.depth), step.dt, step.substeps)
    solver.step(conc, sensitivities=sensitivities)
    assert_array_equal([download(conc), download(sensitivities)[:, 0]], [step.result] * 2)


def test_an_unusable_array_is_named(solver, step, arrays):
    upload, _, _ = arrays
    with pytest.raises(hadvppm.BadArgumentError, match="not float32"):
        solver.step(upload(step.conc.astype(float)), 0, 0, 1, 1)
    with pytest.raises(hadvppm.BadArgumentError, match="needs it on the host"):
        solver.advect_vertically(upload(step.conc), dt=1, depth=1, entrainment=0, above=1)


def why_not():
    """What keeps these tests from running, and the exit status for that."""
    if not LIBRARIES:
        return "neither CuPy nor PyTorch is installed", 77
    try:
        if hadvppm.Solver((4, 4), dx=1, dy=1).on_gpu:
            return None
        reason = "the back end is not a GPU"
    except hadvppm.NoBackendError as error:
        reason = str(error)
    return reason, 1 if os.environ.get("REQUIRE_BACKEND") else 77


if __name__ == "__main__":
    if obstacle := why_not():
        print(obstacle[0])
        sys.exit(obstacle[1])
    sys.exit(pytest.main([__file__, "-q", "-p", "no:cacheprovider"]))
