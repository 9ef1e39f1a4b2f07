"""A small offline model: releases a gas into WRF's weather, prints its budget, and draws it.

docs/tutorial.md builds it step by step.
"""

import argparse
import math
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import xarray as xr

import hadvppm

NEEDED = {"Times", "U", "V", "PH", "PHB", "P", "PB", "T", "QVAPOR", "MAPFAC_M", "XLAT", "XLONG"}
EMISSION = 1000.0  # g/s
LONGEST_STEP = 120.0  # s; the gas is released once in each
MIXED_LAYER = 1000.0  # m
DEPOSITION_VELOCITY = 0.005  # m/s


def read_frames(paths: list[Path]) -> list[xr.Dataset]:
    """One dataset for each output time, in order."""
    frames = {}
    for path in paths:
        wrf = xr.open_dataset(path, engine="netcdf4", decode_times=False)
        if missing := (NEEDED | {"DX", "DY"}) - {*wrf.variables, *wrf.attrs}:
            raise ValueError(f"{path} lacks {', '.join(sorted(missing))}; is it WRF output?")
        for n, stamp in enumerate(wrf.Times.values):
            time = np.datetime64(stamp.decode().replace("_", "T"))
            frames[time] = wrf[list(NEEDED)].isel(Time=n).assign_coords(time=time)
    return [frames[time] for time in sorted(frames)]


def on_common_ground(frames: list[xr.Dataset]) -> list[xr.Dataset]:
    """A nest that follows a storm moves between outputs, so each is cut to what they all cover."""
    shape = frames[0].XLAT.shape
    middle = frames[len(frames) // 2].isel(south_north=shape[0] // 2, west_east=shape[1] // 2)
    distances = [
        abs(f.XLAT - middle.XLAT.item()) + abs(f.XLONG - middle.XLONG.item()) for f in frames
    ]
    places = np.array([np.unravel_index(each.values.argmin(), shape) for each in distances])
    if max(each.min() for each in distances) > 1e-3:
        raise ValueError("the outputs are not on one grid, or the nest moves too far in this time")
    ny, nx = shape - np.ptp(places, axis=0)
    return [
        frame.isel(
            south_north=slice(j, j + ny),
            south_north_stag=slice(j, j + ny + 1),
            west_east=slice(i, i + nx),
            west_east_stag=slice(i, i + nx + 1),
        )
        for frame, (j, i) in zip(frames, places - places.min(axis=0), strict=True)
    ]


def weather_of(frame: xr.Dataset) -> list[np.ndarray]:
    """u, v, each layer's depth, and the density of dry air."""
    pressure = frame.P + frame.PB
    temperature = (frame["T"] + 300) * (pressure / 1e5) ** (2 / 7)
    density = pressure / (287 * temperature * (1 + 1.608 * frame.QVAPOR))
    depth = (frame.PH + frame.PHB).diff("bottom_top_stag") / 9.81
    return [field.values for field in (frame.U, frame.V, depth, density)]


def run(
    frames: list[xr.Dataset], seconds: np.ndarray, duration: float, source: tuple[int, ...]
) -> tuple[np.ndarray, dict[str, list[float]]]:
    """Returns each column's load in g/m2, and the budget in g after each step."""
    fields = [np.stack(each) for each in zip(*map(weather_of, frames), strict=True)]

    def weather_at(time: float) -> hadvppm.Weather:
        weights = [np.interp(time, seconds, unit) for unit in np.eye(len(frames))]
        return hadvppm.Weather(*(np.tensordot(weights, field, 1) for field in fields))

    grid = {"dx": frames[0].DX, "dy": frames[0].DY, "map_scale": frames[0].MAPFAC_M.values}
    area = grid["dx"] * grid["dy"] / grid["map_scale"] ** 2
    conc = np.zeros(frames[0].P.shape, dtype=np.float32)  # g/m3
    times = np.linspace(0, duration, math.ceil(duration / LONGEST_STEP) + 1)
    dt, gone, history = times[1], np.zeros(3), []
    with hadvppm.Solver(conc.shape, **grid) as solver:
        for start, end in pairwise(map(weather_at, times)):
            conc[source] += EMISSION * dt / (area * start.depth)[source]
            kz = np.where(start.depth.cumsum(axis=0) < MIXED_LAYER, 50, 1)
            moved = solver.transport(
                conc,
                dt,
                start,
                end,
                above=0,
                kx=2000,
                ky=2000,
                kz=kz,
                deposition_velocity=DEPOSITION_VELOCITY,
                concentrations=True,
            )
            gone += moved.deposited, moved.sides[:, 1].sum(), moved.top[1]
            history.append([np.sum(conc * end.depth * area), *gone])
    names = ["in the air", "deposited", "left by the sides", "left by the top"]
    return np.sum(conc * end.depth, axis=0), dict(zip(names, np.transpose(history), strict=True))


def draw(
    path: Path, frame: xr.Dataset, load: np.ndarray, budget: dict[str, list[float]], hours: float
) -> None:
    figure, (ground, mass) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    longitude, latitude = np.unwrap(frame.XLONG.values, period=360), frame.XLAT.values
    image = ground.pcolormesh(longitude, latitude, 1e3 * load, cmap="magma_r")
    figure.colorbar(image, label="mg/m²")
    some = np.s_[:: max(1, len(load) // 16), :: max(1, load.shape[1] // 16)]
    u, v = frame.U.values[0, :, 1:], frame.V.values[0, 1:, :]
    ground.quiver(longitude[some], latitude[some], u[some], v[some], color="steelblue", alpha=0.6)
    ground.set(title=f"Each column after {hours:g} h", xlabel="longitude", ylabel="latitude")
    ground.locator_params(nbins=5)
    times = np.linspace(0, hours, len(budget["deposited"]) + 1)[1:]
    mass.stackplot(times, np.array([*budget.values()]) / 1000, labels=list(budget))
    mass.plot(times, EMISSION * 3.6 * times, "k--", label="emitted")
    mass.set(title="The budget", xlabel="hours", ylabel="kg")
    mass.legend(loc="upper left")
    figure.savefig(path, dpi=90)


def simulate(options: argparse.Namespace) -> dict[str, list[float]]:
    frames = read_frames(options.wrfout)
    if not 0 <= options.time < len(frames):
        raise ValueError(f"--time needs an output from 0 to {len(frames) - 1}")
    frames, duration = frames[options.time :], 3600 * options.hours
    seconds = np.array([(f.time - frames[0].time).values / np.timedelta64(1, "s") for f in frames])
    if not 0 < duration < math.inf:
        raise ValueError("--hours must be above zero")
    if len(frames) == 1:
        print("There is one output time, so the weather is held steady.")
    elif duration > seconds[-1]:
        raise ValueError(f"the weather ends after {seconds[-1] / 3600:g} hours; lower --hours")
    used = np.searchsorted(seconds, duration) + 1
    frames = on_common_ground(frames[:used])

    nz, ny, nx = frames[0].P.shape
    column, row = options.at or (nx // 2, ny // 2)
    # The outer ring is the boundary condition: gas there would flow in for ever.
    if not (0 < column < nx - 1 and 0 < row < ny - 1):
        raise ValueError(f"--at needs a column from 1 to {nx - 2} and a row from 1 to {ny - 2}")
    if not 0 <= options.layer < nz:
        raise ValueError(f"--layer needs a layer from 0 to {nz - 1}")
    load, budget = run(frames, seconds[:used], duration, (options.layer, row, column))
    draw(options.output, frames[-1], load, budget, options.hours)
    return budget


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wrfout", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, default=Path("tracer.png"))
    parser.add_argument("--hours", type=float, default=3, help="default: 3")
    parser.add_argument("--time", type=int, default=0, help="the output to start at, from 0")
    parser.add_argument("--layer", type=int, default=0, help="the source's layer, from 0")
    parser.add_argument("--at", type=int, nargs=2, metavar=("COLUMN", "ROW"), help="from 0")
    options = parser.parse_args()
    try:
        budget = simulate(options)
    except (OSError, ValueError, hadvppm.HadvppmError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    emitted = EMISSION * 3600 * options.hours
    for name, grams in {"emitted": emitted, **{name: budget[name][-1] for name in budget}}.items():
        print(f"{name:18}{grams / 1000:10.3f} kg")
    missing = 1 - sum(grams[-1] for grams in budget.values()) / emitted
    print(f"{'unaccounted for':18}{missing:10.1e} of what was emitted; see {options.output}")


if __name__ == "__main__":
    main()
