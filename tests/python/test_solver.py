"""The solver, on the back end that HADVPPM_BACKEND names."""

import gc
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hadvppm
from hadvppm._raw import library


def flow(step):
    return step.u, step.v, step.depth, step.dt, step.substeps


@pytest.mark.parametrize("name", ["camx720", "floor", "halo_corner", "small_4x4", "unread"])
def test_a_step_gives_camxs_bits_and_mass(vectors, name):
    step = hadvppm.read_step_file(vectors / f"{name}.step")
    names = ["dx", "dy", "map_scale", "halo", "mass_map_power"]
    with hadvppm.Solver(step.u.shape, **{name: getattr(step, name) for name in names}) as solver:
        mass = solver.step(step.conc, *flow(step))
    assert_array_equal(step.conc, step.result)
    assert_allclose(mass, step.boundary_mass, rtol=1e-12)


def test_one_species_needs_no_axis(solver, step):
    mass = solver.step(step.conc[1], *flow(step))
    assert_array_equal(step.conc[1], step.result[1])
    assert mass.shape == (4, 2)
    assert_allclose(mass, step.boundary_mass[1], rtol=1e-12)


def test_no_species_is_no_work(solver, step):
    assert solver.step(step.conc[:0], *flow(step)).shape == (0, 4, 2)


def test_a_refusal_carries_the_librarys_message_and_changes_nothing(solver, step):
    before = step.conc.copy()
    step.u[1, 2, 3] = np.nan
    with pytest.raises(hadvppm.BadFlowError, match="u at column 3, row 2, layer 1"):
        solver.step(step.conc, *flow(step))
    assert_array_equal(step.conc, before)


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"backend": "mmx"}, hadvppm.BadArgumentError, "mmx"),
        ({"backend": "cpu\0x"}, hadvppm.BadArgumentError, "null character"),
        ({"backend": "hip:99"}, hadvppm.NoBackendError, "hip"),
        ({"threads": 2**32 + 1}, hadvppm.BadArgumentError, "threads is 4294967297"),
        ({"shape": (5,)}, hadvppm.BadArgumentError, "nz, ny, nx"),
        ({"shape": (1, 5, 3)}, hadvppm.BadArgumentError, "at least 4"),
        ({"shape": (1, -5, 5)}, hadvppm.BadArgumentError, "ny is -5"),
        ({"dx": [1, 2]}, hadvppm.BadArgumentError, r"dx has shape \(2,\)"),
        ({"dy": [1, 2]}, hadvppm.BadArgumentError, "one number"),
        ({"map_scale": np.ones((5, 4))}, hadvppm.BadArgumentError, "map_scale has shape"),
    ],
)
def test_a_bad_grid_or_option_is_named(change, error, words):
    with pytest.raises(error, match=words):
        hadvppm.Solver(**{"shape": (1, 5, 5), "dx": 1, "dy": 1} | change)


def test_a_back_end_is_named_in_any_case():
    with hadvppm.Solver((5, 5), dx=1, dy=1, backend=" Scalar\n") as solver:
        assert (solver.backend, solver.backend_reason) == ("scalar", "")


def test_scratch_halos_keep_the_owned_cells(vectors):
    step = hadvppm.read_step_file(vectors / "halo_inner.step")
    grid = {name: getattr(step, name) for name in ["dx", "dy", "map_scale", "halo", "camx_rules"]}
    with hadvppm.Solver(step.u.shape, **grid, scratch_halos=True, no_overlap=True) as solver:
        solver.step(step.conc, *flow(step))
    west, east, south, north = step.halo
    owned = np.s_[..., south:-north, west:-east]
    assert_array_equal(step.conc[owned], step.result[owned])


def test_a_closed_solver_says_so(solver, step):
    solver.close()
    with pytest.raises(hadvppm.BadArgumentError, match="closed"):
        solver.step(step.conc, *flow(step))


def test_timings_count_what_a_pinned_step_moves(solver, step):
    solver.pin(step.conc)
    solver.step(step.conc, *flow(step))
    solver.unpin(step.conc)
    assert_array_equal(step.conc, step.result)
    assert solver.timings.wall > 0
    assert solver.timings.backend == solver.backend
    assert solver.on_gpu == (os.environ.get("HADVPPM_BACKEND") == "cuda")
    assert solver.on_gpu == (solver.timings.bytes_downloaded >= step.conc.nbytes)
    assert solver.on_gpu == (solver.backend == "cuda:0") != solver.device_name.startswith("CPU")


def test_only_a_gpu_stages_pageable_memory(solver, step):
    solver.step(step.conc, *flow(step))
    assert (solver.timings.staging > 0) == solver.on_gpu


def test_a_pinned_array_lives_until_the_solver_closes(solver):
    array = np.ones(10_000, dtype=np.float32)
    watcher = weakref.ref(array)
    solver.pin(array)
    del array
    gc.collect()
    assert watcher() is not None
    solver.close()
    assert watcher() is None


def test_threads_may_share_a_solver(solver, step):
    copies = [step.conc.copy() for _ in range(6)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda conc: solver.step(conc, *flow(step)), copies))
    assert_array_equal(copies, [step.result] * 6)


def test_no_flow_is_prepared_between_conc_and_its_sensitivities(solver, step, monkeypatch):
    intruder = threading.Thread(target=solver.prepare, args=(0, 0, 1, 1))
    real_step = library.hadvppm_step_with_tracers
    real_call = solver._handle.call

    def call(function, *arguments):
        real_call(function, *arguments)
        if function is real_step:
            intruder.start()
            intruder.join(0.2)

    monkeypatch.setattr(solver._handle, "call", call)
    sensitivities = step.conc[:, np.newaxis].copy()
    solver.prepare(*flow(step))
    solver.step(step.conc, sensitivities=sensitivities)
    intruder.join()
    assert_array_equal(sensitivities[:, 0], step.result)


def test_python_runs_during_a_step():
    conc = np.ones((40, 40, 40), dtype=np.float32)
    conc[..., 20, 20] = 2
    seen_half_done = False
    with hadvppm.Solver(conc.shape, dx=1, dy=1, backend="scalar", threads=1) as solver:
        worker = threading.Thread(target=solver.step, args=(conc, 1, 1, 1, 10, 200))
        worker.start()
        while worker.is_alive():
            seen_half_done |= conc[0, 20, 20] != 2 and conc[-1, 20, 20] == 2
    assert seen_half_done


def test_importing_loads_no_gpu_module():
    script = "import hadvppm; print(open('/proc/self/maps').read())"
    maps = subprocess.check_output([sys.executable, "-B", "-c", script], text=True)
    assert "libhadvppm.so" in maps
    assert "hadvppm-cuda.so" not in maps and "hadvppm-hip.so" not in maps
