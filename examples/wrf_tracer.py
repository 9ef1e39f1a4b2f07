"""Releases a tracer into the winds of a WRF output file, advects it, and draws it."""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from netCDF4 import Dataset
from numpy.typing import NDArray
from tqdm import tqdm

import hadvppm

GRAVITY = 9.81
LONGEST_STEP = 60.0  # s


@dataclass
class Layer:
    """One layer at one time. The winds and depth keep a layer axis."""

    u: NDArray[Any]
    v: NDArray[Any]
    depth: NDArray[Any]
    map_scale: NDArray[Any]
    longitude: NDArray[Any]
    latitude: NDArray[Any]
    dx: float
    dy: float


def read_layer(path: Path, time: int, layer: int) -> Layer:
    with Dataset(path) as wrf:
        needed = {"U", "V", "PH", "PHB", "MAPFAC_M", "XLONG", "XLAT", "DX", "DY"}
        if missing := needed - {*wrf.variables, *wrf.ncattrs()}:
            raise ValueError(f"{path} lacks {', '.join(sorted(missing))}; is it WRF output?")
        times, layers = wrf["U"].shape[:2]
        if not (0 <= time < times and 0 <= layer < layers):
            raise ValueError(f"{path} has times 0 to {times - 1} and layers 0 to {layers - 1}")
        geopotential = wrf["PH"][time, layer : layer + 2] + wrf["PHB"][time, layer : layer + 2]
        return Layer(
            u=wrf["U"][time, layer : layer + 1],
            v=wrf["V"][time, layer : layer + 1],
            depth=np.diff(geopotential, axis=0) / GRAVITY,
            map_scale=wrf["MAPFAC_M"][time],
            longitude=wrf["XLONG"][time],
            latitude=wrf["XLAT"][time],
            dx=wrf.getncattr("DX"),
            dy=wrf.getncattr("DY"),
        )


def released(shape: tuple[int, ...], at: list[int] | None) -> NDArray[np.float32]:
    _, ny, nx = shape
    column, row = at or (nx // 2, ny // 2)
    if not (0 < column < nx - 1 and 0 < row < ny - 1):
        raise ValueError(f"--at needs a column from 1 to {nx - 2} and a row from 1 to {ny - 2}")
    j, i = np.indices((ny, nx))
    conc = np.zeros(shape, dtype=np.float32)
    puff = np.exp(-((np.hypot(i - column, j - row) / max(2, min(nx, ny) / 16)) ** 2))
    # The outer ring is the boundary condition: tracer there would flow in for ever.
    conc[0, 1:-1, 1:-1] = puff[1:-1, 1:-1]
    return conc


def advect(conc: NDArray[np.float32], met: Layer, hours: float) -> float:
    """Returns the share of the tracer that left the domain."""
    if not 0 < hours < math.inf:
        raise ValueError("--hours must be above zero")
    steps = math.ceil(hours * 3600 / LONGEST_STEP)
    at_first = np.sum(conc * met.depth * met.dx * met.dy / met.map_scale**2, dtype=np.float64)
    gone = 0.0
    with hadvppm.Solver(conc.shape, dx=met.dx, dy=met.dy, map_scale=met.map_scale) as solver:
        for _ in tqdm(range(steps), desc=f"on {solver.backend}", unit="step"):
            gone += solver.step(conc, met.u, met.v, met.depth, hours * 3600 / steps)[:, 1].sum()
    return float(gone / at_first)


def draw(path: Path, met: Layer, fields: dict[str, NDArray[np.float32]]) -> None:
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.4), layout="constrained", sharey=True)
    longitude = np.unwrap(np.asarray(met.longitude), period=360)
    some = np.s_[:: max(1, longitude.shape[0] // 16), :: max(1, longitude.shape[1] // 16)]
    u, v = met.u[0, :, 1:][some], met.v[0, 1:, :][some]
    for axis, (title, field) in zip(axes, fields.items(), strict=True):
        image = axis.pcolormesh(longitude, met.latitude, field[0], vmin=0, cmap="magma_r")
        axis.quiver(longitude[some], met.latitude[some], u, v, color="steelblue", alpha=0.6)
        axis.set(title=title, xlabel="longitude")
        axis.locator_params(nbins=5)
        figure.colorbar(image, ax=axis)
    axes[0].set_ylabel("latitude")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wrfout", type=Path)
    parser.add_argument("--output", type=Path, default=Path("tracer.png"))
    parser.add_argument("--hours", type=float, default=2, help="default: 2")
    parser.add_argument("--time", type=int, default=0, help="whose winds are used; from 0")
    parser.add_argument("--layer", type=int, default=0, help="from 0")
    parser.add_argument("--at", type=int, nargs=2, metavar=("COLUMN", "ROW"), help="from 0")
    options = parser.parse_args()
    try:
        met = read_layer(options.wrfout, options.time, options.layer)
        start = released(met.depth.shape, options.at)
        conc = start.copy()
        gone = advect(conc, met, options.hours)
        draw(options.output, met, {"release": start, f"after {options.hours:g} h": conc})
    except (OSError, ValueError, hadvppm.HadvppmError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    print(f"{gone:.1%} of the tracer left the domain; see {options.output}")


if __name__ == "__main__":
    main()
