"""The classic advection tests, on one layer of unit cells."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

import hadvppm

Field = NDArray[np.float32]
Coordinates = NDArray[np.float64]

CELLS = 101
STEPS_PER_TURN = 628
ROW, COLUMN = np.indices((CELLS, CELLS))
DISTANCE = np.hypot(COLUMN - 50, ROW - 75)


def advected(start: Field, u: ArrayLike, v: ArrayLike, dt: float, steps: int) -> Field:
    conc = start[np.newaxis].copy()
    winds = [np.broadcast_to(wind, conc.shape).astype(np.float32) for wind in (u, v)]
    with hadvppm.Solver(conc.shape, dx=1, dy=1) as solver:
        for _ in range(steps):
            solver.step(conc, winds[0], winds[1], depth=1, dt=dt, substeps=1)
    return conc.reshape(start.shape)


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


def error_after_translation(shape: Callable[[Coordinates], Coordinates], cells: int) -> float:
    """The shape moves a quarter of the way along the diagonal, at Courant number 0.25."""
    y, x = (np.indices((cells, cells)) + 0.5) / cells
    start, exact = (shape(np.hypot(x - centre, y - centre)) for centre in (0.375, 0.625))
    return float(np.mean(abs(advected(start.astype(np.float32), 1, 1, 0.25, cells) - exact)))


def drained_cell() -> float:
    """What is left of 1 when the wind leaves a cell by both faces, at Courant number 0.75."""
    u = np.where(np.arange(9) < 4, -0.75, 0.75)
    return float(advected(np.ones((4, 9), dtype=np.float32), u, 0, 1, 1)[1, 4])
