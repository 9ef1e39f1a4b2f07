"""The classic advection tests, on one layer of unit cells."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

import hadvppm

Field = NDArray[np.float32]
Coordinates = NDArray[np.float64]

CELLS = 101
STEPS_PER_TURN = 628
ROW, COLUMN = np.indices((CELLS, CELLS))
DISTANCE = np.hypot(COLUMN - 50, ROW - 75)


def advected(
    start: Field, u: ArrayLike, v: ArrayLike, dt: float, steps: int, map_scale: float = 1
) -> Field:
    conc = start.copy()
    with hadvppm.Solver(conc.shape, dx=1, dy=1, map_scale=map_scale) as solver:
        solver.prepare(u, v, depth=1, dt=dt, substeps=1)
        for _ in range(steps):
            solver.step(conc)
    return conc


def cone() -> Field:
    return np.asarray(1 + 4 * np.maximum(0, 1 - DISTANCE / 15), dtype=np.float32)


def slotted_cylinder() -> Field:
    slot = (abs(COLUMN - 50) <= 2) & (ROW < 85)
    return np.where((DISTANCE <= 15) & ~slot, 5, 1).astype(np.float32)


def rotated(start: Field, turns: int) -> Field:
    return advected(start, 0.1 * (ROW - 50), -0.1 * (COLUMN - 50), 0.1, turns * STEPS_PER_TURN)


def swirled(start: Field) -> tuple[Field, Field]:
    """Stretched by a vortex, and then brought back by the same winds reversed."""
    # Winds taken from a stream function at the cells' corners have no divergence.
    wave = np.sin(np.pi * np.linspace(0, 1, CELLS + 1)) ** 2
    stream = CELLS / np.pi * np.outer(wave, wave)
    u, v = np.diff(stream[:, 1:], axis=0), -np.diff(stream[1:, :], axis=1)
    stretched = advected(start, u, v, 0.25, 600)
    return stretched, advected(stretched, -u, -v, 0.25, 600)


def hill(distance: Coordinates) -> Coordinates:
    return np.exp(-((distance / 0.08) ** 2))


def disc(distance: Coordinates) -> Coordinates:
    return (distance < 0.15).astype(np.float64)


def error_after_translation(
    shape: Callable[[Coordinates], Coordinates], cells: int, map_scale: float = 1
) -> float:
    """The shape moves a quarter of the way along the diagonal, at Courant number 0.25."""
    y, x = (np.indices((cells, cells)) + 0.5) / cells
    start, exact = (shape(np.hypot(x - centre, y - centre)) for centre in (0.375, 0.625))
    wind = 1 / map_scale  # one cell in unit time, since a cell is 1 / map_scale long
    result = advected(start.astype(np.float32), wind, wind, 0.25, cells, map_scale)
    return float(np.mean(abs(result - exact)))


def rotated_in_halves(start: Field, halo: int) -> Field:
    """One turn as two subdomains, west and east, whose halos are filled before each step.

    Only CAMx's rules accept a halo that is too thin.
    """
    cut = CELLS // 2
    u, v = np.asarray([0.1 * (ROW - 50), -0.1 * (COLUMN - 50)], dtype=np.float32)
    west, east = np.s_[:, : cut + halo], np.s_[:, cut - halo :]
    conc, grid = start.copy(), partial(hadvppm.Solver, dx=1, dy=1, camx_rules=True)
    with (
        grid(conc[west].shape, halo=(0, halo, 0, 0)) as in_west,
        grid(conc[east].shape, halo=(halo, 0, 0, 0)) as in_east,
    ):
        for _ in range(STEPS_PER_TURN):
            halves = conc[west].copy(), conc[east].copy()
            in_west.step(halves[0], u[west], v[west], depth=1, dt=0.1, substeps=1)
            in_east.step(halves[1], u[east], v[east], depth=1, dt=0.1, substeps=1)
            conc = np.hstack([halves[0][:, :cut], halves[1][:, halo:]])
    return conc


def hill_on_a_map(map_scale: float, camx_rules: bool) -> Field:
    """A hill of height 1, moved 50 cells along the diagonal with automatic sub-steps."""
    conc = hill(np.hypot(COLUMN - 25, ROW - 25) / CELLS).astype(np.float32)
    with hadvppm.Solver(
        conc.shape, dx=1, dy=1, map_scale=map_scale, camx_rules=camx_rules
    ) as solver:
        for _ in range(round(100 / map_scale)):
            solver.step(conc, u=1, v=1, depth=1, dt=0.5)
    return conc


def error_in_long_steps(steps: int, order: str) -> float:
    """The cone's largest error after a quarter turn in so many steps, over its height."""
    conc = cone()
    with hadvppm.Solver(conc.shape, dx=1, dy=1) as solver:
        solver.prepare(ROW - 50, 50 - COLUMN, depth=1, dt=np.pi / 2 / steps, order=order)
        for _ in range(steps):
            solver.step(conc)
    return float(abs(conc - np.rot90(cone())).max() / 4)
