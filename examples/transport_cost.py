"""Times a sub-step of Solver.transport against the three stages, on a WRF file's weather."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import hadvppm
import wrf_tracer

SPECIES, DT = 40, 60.0  # s; on the tutorial's file, that is one sub-step


def ratios(ends: list[list[np.ndarray]], grid: dict[str, Any], rounds: int) -> dict[str, float]:
    """The calls take turns on one thread, and each keeps its least processor time."""
    shape = ends[0][2].shape

    def full(value: float, shape: tuple[int, ...] = shape) -> np.ndarray:
        return np.full(shape, value, np.float32)

    def weather_at(seconds: float) -> hadvppm.Weather:
        u, v, *air = (a + (b - a) * np.float32(seconds / 10800) for a, b in zip(*ends, strict=True))
        return hadvppm.Weather(u[..., 1:].copy(), v[:, 1:].copy(), *air)

    first = np.random.default_rng(1).uniform(1, 2, (SPECIES, *shape)).astype(np.float32)
    field, surface = first.copy(), (SPECIES, *shape[1:])
    now, soon, later = map(weather_at, (0, DT, 15 * DT))
    mixing: dict[str, Any] = {"kx": full(2000), "ky": full(2000), "kz": full(20)}
    mixing["deposition_velocity"] = full(0.005, surface)
    rise: dict[str, Any] = {"entrainment": full(0.05), "dilution": full(0), "ppm": True}
    air: dict[str, Any] = {"pressure": 800 * now.density, "temperature": full(280)}
    above, solver = full(1, surface), hadvppm.Solver(shape, **grid, backend="cpu", threads=1)

    def stages() -> int:
        solver.step(field, now.u, now.v, now.depth, DT, substeps=1)
        solver.advect_vertically(field, dt=DT, depth=now.depth, above=above, **rise)
        solver.diffuse(field, dt=DT, depth=now.depth, **air, **mixing)
        return 1

    def whole(dt: float, end: hadvppm.Weather) -> Callable[[], int]:
        return lambda: solver.transport(field, dt, now, end, above=above, **mixing).substeps

    calls = {"stages": stages, "1 minute": whole(DT, soon), "15 minutes": whole(15 * DT, later)}
    least = dict.fromkeys(calls, np.inf)
    for _ in range(rounds):
        for name, call in calls.items():
            field[...] = first
            began = time.process_time()
            substeps = call()
            least[name] = min(least[name], (time.process_time() - began) / substeps)
    bare = least.pop("stages")
    print(f"on {solver.backend}, the stages take {1e9 * bare / field.size:.2f} ns for each value")
    return {name: seconds / bare for name, seconds in least.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wrfout", type=Path, help="with outputs three hours apart")
    parser.add_argument("--rounds", type=int, default=50, help="default: 50")
    options = parser.parse_args()
    frames = wrf_tracer.on_common_ground(wrf_tracer.read_frames([options.wrfout])[:2])
    grid = {"dx": frames[0].DX, "dy": frames[0].DY, "map_scale": frames[0].MAPFAC_M.values}
    for name, ratio in ratios([*map(wrf_tracer.weather_of, frames)], grid, options.rounds).items():
        print(f"a sub-step in a call of {name} takes {ratio:.2f} times as long")


if __name__ == "__main__":
    main()
