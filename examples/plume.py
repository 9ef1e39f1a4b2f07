"""A stack's plume in three dimensions, with deposition. Prints its mass budget, and draws it."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import hadvppm

Field = NDArray[np.float32]

NZ, NY, NX = SHAPE = (12, 41, 60)
SIDE = 500.0  # m
DEPTH = np.linspace(40, 200, NZ).reshape(NZ, 1, 1)  # m
TOP = DEPTH.cumsum(axis=0)  # of each layer
VOLUME = SIDE * SIDE * DEPTH
STACK = (3, 20, 6)  # layer, row, column
EMISSION = 100.0  # g/s
DT, STEPS = 30.0, 240


def weather() -> hadvppm.Weather:
    """A west wind that grows with height. Air converges on the middle row, and so rises."""
    convergence = 5e-5  # 1/s
    north_faces = SIDE * (np.arange(NY).reshape(NY, 1) + 0.5 - NY // 2)
    density = 1.2 * np.exp(-TOP / 9000)
    return hadvppm.Weather(3 * (TOP / 100) ** 0.25, -convergence * north_faces, DEPTH, density)


def run() -> tuple[Field, dict[str, NDArray[np.float64]]]:
    """Returns conc in g/m3, and the budget in g after each step."""
    conc = np.zeros(SHAPE, dtype=np.float32)
    steady, gone, history = weather(), np.zeros(3), []
    with hadvppm.Solver(SHAPE, dx=SIDE, dy=SIDE) as solver:
        for _ in range(STEPS):
            conc[STACK] += EMISSION * DT / VOLUME[STACK[0], 0, 0]
            moved = solver.transport(
                conc,
                DT,
                steady,
                kx=200,
                ky=200,
                kz=40,
                deposition_velocity=0.02,
                concentrations=True,
            )
            outward = [-1, 1]  # each tally has what came in, and then what went out
            gone += moved.deposited, np.sum(moved.sides @ outward), moved.top @ outward
            history.append([np.sum(conc * VOLUME), *gone])
    names = ["in the air", "deposited", "left by the sides", "left by the top"]
    return conc, dict(zip(names, np.transpose(history), strict=True))


def draw(path: Path, conc: Field, budget: dict[str, NDArray[np.float64]]) -> None:
    figure, (side, ground, mass) = plt.subplots(1, 3, figsize=(13, 3.4), layout="constrained")
    x, y = (SIDE / 1000 * np.arange(1, n) for n in (NX, NY))
    section = 1e6 * conc[:, STACK[1], 1:-1]
    image = side.pcolormesh(x, np.append(0, TOP), section, vmax=100, cmap="magma_r")
    figure.colorbar(image, label="µg/m³", extend="max")
    side.set(title="Along the plume", xlabel="km east", ylabel="height, m")
    image = ground.pcolormesh(x, y, 1e6 * conc[0, 1:-1, 1:-1], cmap="magma_r")
    figure.colorbar(image, label="µg/m³")
    ground.set(title="At the ground", xlabel="km east", ylabel="km north")
    seconds = DT * np.arange(1, STEPS + 1)
    mass.stackplot(seconds / 60, *(grams / 1000 for grams in budget.values()), labels=list(budget))
    mass.plot(seconds / 60, EMISSION * seconds / 1000, "k--", label="emitted")
    mass.set(title="The budget", xlabel="minutes", ylabel="kg")
    mass.legend(loc="upper left")
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("plume.png"))
    output = parser.parse_args().output
    conc, budget = run()
    emitted = EMISSION * DT * STEPS
    for name, grams in {"emitted": emitted, **{name: budget[name][-1] for name in budget}}.items():
        print(f"{name:18}{grams / 1000:9.3f} kg")
    missing = 1 - sum(grams[-1] for grams in budget.values()) / emitted
    print(f"{'unaccounted for':18}{missing:9.1e} of what was emitted")
    draw(output, conc, budget)


if __name__ == "__main__":
    main()
