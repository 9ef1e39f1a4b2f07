"""Runs the classic advection tests, prints their figures, and draws them into a folder."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import accuracy_cases as cases
from accuracy_cases import Field


def draw_fields(path: Path, fields: dict[str, Field]) -> None:
    figure, axes = plt.subplots(1, len(fields), figsize=(9, 3), layout="constrained", sharey=True)
    for axis, (title, field) in zip(axes, fields.items(), strict=True):
        image = axis.imshow(field, origin="lower", vmin=1, vmax=5, cmap="magma_r")
        axis.set_title(title)
        print(f"{path.stem}, {title}: from {field.min():.8g} to {field.max():.8g}")
    figure.colorbar(image, ax=axes, label="concentration")
    figure.savefig(path, dpi=90)


def draw_convergence(path: Path) -> None:
    sizes = np.array([32, 64, 128, 256, 512])
    figure, axis = plt.subplots(figsize=(5, 3.6), layout="constrained")
    for name, shape, map_scale in [
        ("smooth hill", cases.hill, 1),
        ("the hill at map scale 1.1", cases.hill, 1.1),
        ("sharp disc", cases.disc, 1),
    ]:
        errors = [cases.error_after_translation(shape, int(size), map_scale) for size in sizes]
        order = np.log2(errors[-2] / errors[-1])
        axis.loglog(sizes, errors, "o-", label=f"{name}: order {order:.1f}")
        print(f"{name}: order {order:.1f}, errors", *(f"{error:.1e}" for error in errors))
    axis.set(xlabel="cells along a side", ylabel="mean absolute error")
    axis.set_xticks(sizes, labels=map(str, sizes))
    axis.set_xticks([], minor=True)
    axis.legend()
    figure.savefig(path, dpi=90)


def print_limits() -> None:
    for order in "xy", "alternating":
        errors = [cases.error_in_long_steps(steps, order) for steps in (160, 16, 4, 1)]
        print(f"160, 16, 4 and 1 steps in order {order}:", *(f"{error:.0%}" for error in errors))
    whole = cases.rotated(cases.cone(), 1)
    mass = np.sum(whole - 1, dtype=np.float64)
    for halo in 1, 2, 3, 4:
        error = cases.rotated_in_halves(cases.cone(), halo) - whole
        gained = error.sum(dtype=np.float64) / mass
        print(f"halo {halo}: largest error {abs(error).max():.2g}, mass gained {gained:.1e}")
    for map_scale in 1, 1.1, 1.5, 2:
        field = cases.hill_on_a_map(map_scale)
        print(f"a hill at map scale {map_scale}: from {field.min():.3g} to {field.max():.3g}")
    print(f"a cell drained from both sides: {cases.drained_cell():.3g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, start in {"cone": cases.cone(), "cylinder": cases.slotted_cylinder()}.items():
        turns = {"1 turn": cases.rotated(start, 1), "6 turns": cases.rotated(start, 6)}
        draw_fields(folder / f"{name}.png", {"start": start} | turns)
    stretched, restored = cases.swirled(cases.cone())
    swirl = {"start": cases.cone(), "stretched": stretched, "flow reversed": restored}
    draw_fields(folder / "swirl.png", swirl)
    draw_convergence(folder / "convergence.png")
    print_limits()


if __name__ == "__main__":
    main()
