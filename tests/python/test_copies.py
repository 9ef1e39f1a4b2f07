"""Solvers that are copied, pickled, sent to workers or forked."""

import copy
import gc
import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hadvppm


def stepped(solver, conc):
    solver.step(conc)
    return conc


@pytest.fixture
def prepared(solver, step):
    solver.prepare(step.u, step.v, step.depth, step.dt, step.substeps)
    return solver


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda solver: pickle.loads(pickle.dumps(solver))]
)
def test_a_copy_outlives_its_original(prepared, step, duplicate):
    step.dx[:] = step.map_scale[:] = step.u[:] = np.nan
    twin = duplicate(prepared)
    prepared.close()
    gc.collect()
    assert_array_equal(stepped(twin, step.conc), step.result)


def test_a_copy_keeps_its_options():
    twin = copy.copy(hadvppm.Solver((5, 6), dx=1, dy=1, backend="scalar", origin=(10, 20)))
    assert (twin.backend, twin.shape) == ("scalar", (5, 6))
    with pytest.raises(hadvppm.BadFlowError, match=r"column 1\d, row 2\d"):
        twin.step(np.ones((5, 6), np.float32), np.nan, 0, 1, 1)


def test_a_closed_solver_is_not_copied(solver):
    solver.close()
    with pytest.raises(hadvppm.BadArgumentError, match="closed"):
        copy.copy(solver)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_is_sent_a_solver(prepared, step, method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert_array_equal(pool.submit(stepped, prepared, step.conc).result(), step.result)


def test_a_child_forked_during_a_step_can_use_the_solver():
    conc = np.ones((10, 40, 40), dtype=np.float32)
    conc[0, 20, 20] = 2
    with hadvppm.Solver(conc.shape, dx=1, dy=1, backend="scalar", threads=1) as solver:
        busy = threading.Thread(target=solver.step, args=(conc, 1, 1, 1, 10, 200))
        busy.start()
        while conc[0, 20, 20] == 2 and busy.is_alive():
            pass
        child = multiprocessing.get_context("fork").Process(
            target=solver.step, args=(conc, 1, 1, 1, 0.1)
        )
        child.start()
        child.join(60)
        child.kill()
        busy.join()
    assert child.exitcode == 0
