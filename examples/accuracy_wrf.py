"""Measures what Solver.transport promises, between the first two times of a WRF file."""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

import hadvppm
import wrf_tracer

UNIFORM, BLOCK, PUFF = range(3)


def first_fields(shape: tuple[int, ...]) -> np.ndarray:
    """Mixing ratios of 1 everywhere, of 1 in a block amid zeros, and of a smooth puff."""
    nz, ny, nx = shape
    k, j, i = np.indices(shape)
    across = np.hypot(i - nx / 3, j - 2 * ny / 3)
    block = (across < nx / 6) & (k < nz / 2)
    return np.array([1 + 0 * k, block, np.exp(-((across / 4) ** 2) - (k / 4) ** 2)], np.float32)


def mixing_for(layers: int, deposition_velocity: Any) -> dict[str, Any]:
    kz = np.where(np.arange(layers) < 5, 50, 1).reshape(-1, 1, 1)
    return {"kx": 2000, "ky": 2000, "kz": kz, "deposition_velocity": deposition_velocity}


def carried(
    frames: list[xr.Dataset], dt: float, mixing: bool
) -> tuple[np.ndarray, dict[str, float]]:
    """Returns the puff's mass in each inner cell at the end, and the other figures."""
    ends = list(zip(*map(wrf_tracer.weather_of, frames), strict=True))
    duration = (frames[1].time - frames[0].time).values / np.timedelta64(1, "s")
    weathers = [
        hadvppm.Weather(*(a + (b - a) * np.float32(fraction) for a, b in ends))
        for fraction in np.linspace(0, 1, round(duration / dt) + 1)
    ]
    grid = {"dx": frames[0].DX, "dy": frames[0].DY, "map_scale": frames[0].MAPFAC_M.values}
    area = grid["dx"] * grid["dy"] / grid["map_scale"].astype(float) ** 2
    field = first_fields(frames[0].P.shape)

    def mass(weather: hadvppm.Weather) -> np.ndarray:
        return np.asarray(field * (area * weather.depth * weather.density))[..., 1:-1, 1:-1]

    options = mixing_for(len(field[0]), np.reshape([0, 0, 0.005], (3, 1, 1)))
    at_first = mass(weathers[0]).sum(axis=(1, 2, 3))
    expected, substeps, drift, least = at_first.copy(), 0, 0.0, 0.0
    with hadvppm.Solver(field.shape[1:], **grid) as solver:
        for start, end in pairwise(weathers):
            budget = solver.transport(field, dt, start, end, **options if mixing else {})
            expected += (budget.sides.sum(axis=1) + budget.top) @ [1, -1] - budget.deposited
            substeps += budget.substeps
            drift = max(drift, abs(field[UNIFORM] - 1).max(), field[BLOCK].max() - 1)
            least = min(least, field.min())
    at_last = mass(weathers[-1])
    unaccounted = max(abs(at_last.sum(axis=(1, 2, 3)) - expected) / at_first)
    figures = {"sub-steps": substeps, "drift": drift, "least": least, "unaccounted": unaccounted}
    return at_last[PUFF], figures


def calm_error(frame: xr.Dataset, dt: float, duration: float) -> float:
    """With no wind, how far a release in one cell ends from where steps of 15 s take it."""
    _, _, depth, density = wrf_tracer.weather_of(frame)
    calm, masses = hadvppm.Weather(0, 0, depth, density), []
    with hadvppm.Solver(depth.shape, dx=frame.DX, dy=frame.DY) as solver:
        for step in dt, 15:
            field = np.zeros(depth.shape, np.float32)
            field[0, 20, 20] = 1
            for _ in range(round(duration / step)):
                solver.transport(field, step, calm, **mixing_for(len(depth), 0.005))
            masses.append(field * depth * density)
    return float(abs(masses[0] - masses[1]).sum() / masses[1].sum())


def report(frames: list[xr.Dataset]) -> None:
    for mixing in False, True:
        reference, _ = carried(frames, 15, mixing)
        for dt in 60, 900, 10800:
            puff, figures = carried(frames, dt, mixing)
            figures["from 15 s steps"] = abs(puff - reference).sum() / reference.sum()
            print(f"{mixing=}, {dt=}:", ", ".join(f"{k} {v:.3g}" for k, v in figures.items()))
    for dt, duration in (60, 60), (60, 900), (900, 900), (60, 10800), (900, 10800), (10800, 10800):
        error = calm_error(frames[0], dt, duration)
        print(f"calm air, {dt=}, {duration=}: from 15 s steps {error:.2g}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wrfout", type=Path, help="with outputs three hours apart")
    report(wrf_tracer.on_common_ground(wrf_tracer.read_frames([parser.parse_args().wrfout])[:2]))
