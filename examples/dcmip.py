"""Test 1-2 of DCMIP 2012: cells like Hadley's fold a layer of tracer, and unfold it in a day."""

import numpy as np
from numpy.typing import NDArray

import hadvppm

RADIUS, TOP, DAY = 6.37122e6, 12000.0, 86400.0  # m, m, s
SCALE_HEIGHT = 287.0 * 300 / 9.80616  # m
CELLS, RISE = 5, 0.15  # of the circulation; m/s
COLUMNS = 4  # nothing varies with longitude


def hadley(degrees: float) -> tuple[list[NDArray[np.float32]], list[float]]:
    """Returns a section at 0, 12 and 24 hours, and the last one's l1, l2 and maximum errors."""
    nz, spacing = round(60 / degrees), np.radians(degrees)
    height = (np.arange(nz).reshape(nz, 1, 1) + 0.5) * TOP / nz
    density = np.exp(-height / SCALE_HEIGHT)
    # A row beyond each pole is the boundary ring. No wind crosses the faces at the poles.
    latitude = (np.arange(-1, round(180 / degrees) + 1).reshape(-1, 1) + 0.5) * spacing - np.pi / 2
    width, face = abs(np.cos(latitude)), latitude + spacing / 2
    v = -RADIUS * RISE * np.pi / (CELLS * TOP) * np.cos(face) * np.sin(CELLS * face)
    v = v * np.cos(np.pi * height / TOP) / density

    def weather(time: float) -> hadvppm.Weather:
        return hadvppm.Weather(40 * width, v * np.cos(np.pi * time / DAY), TOP / nz, density)

    layer = np.where(abs(height - 3500) < 1500, 1 + np.cos(np.pi * (height - 3500) / 1500), 0) / 2
    tracer = np.tile(layer.astype(np.float32), (1, len(latitude), COLUMNS))
    sections = [tracer[:, 1:-1, 0].copy()]
    dy = RADIUS * spacing
    with hadvppm.Solver(tracer.shape, dx=dy * width.ravel(), dy=dy, periodic="x") as solver:
        for hour in range(24):
            solver.transport(tracer, 3600, weather(3600 * hour), weather(3600 * (hour + 1)))
            if hour in (11, 23):
                sections.append(tracer[:, 1:-1, 0].copy())

    exact, error = sections[0], abs(sections[-1] - sections[0])
    volume = width[1:-1, 0]
    norms = [(np.sum(volume * error**p) / np.sum(volume * exact**p)) ** (1 / p) for p in (1, 2)]
    return sections, [*norms, error.max() / exact.max()]
