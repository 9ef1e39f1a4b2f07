"""Runs the classic advection tests, prints their figures, and draws them into a folder."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import accuracy_cases as cases
import dcmip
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


def print_long_steps() -> None:
    for order in "xy", "alternating":
        errors = [cases.error_in_long_steps(steps, order) for steps in (160, 16, 4, 1)]
        print(f"160, 16, 4 and 1 steps in order {order}:", *(f"{error:.0%}" for error in errors))


def print_camxs_shortcuts() -> None:
    whole = cases.rotated(cases.cone(), 1)
    mass = np.sum(whole - 1, dtype=np.float64)
    for halo in 1, 2, 3, 4:
        error = cases.rotated_in_halves(cases.cone(), halo) - whole
        gained = error.sum(dtype=np.float64) / mass
        print(f"halo {halo}: largest error {abs(error).max():.2g}, mass gained {gained:.1e}")
    for camx_rules in False, True:
        hills = [cases.hill_on_a_map(map_scale, camx_rules) for map_scale in (1, 1.1, 1.5, 2)]
        ranges = ", ".join(f"{hill.min():.3g} to {hill.max():.3g}" for hill in hills)
        print(f"a hill at map scales 1, 1.1, 1.5 and 2, with {camx_rules=}: {ranges}")


def draw_hadley(path: Path) -> None:
    results = {degrees: dcmip.hadley(degrees) for degrees in (2, 1, 0.5)}
    for degrees, (_, errors) in results.items():
        print(f"DCMIP 1-2 at {degrees} degrees: l1, l2, max", *(f"{e:.3f}" for e in errors))
    figure, axes = plt.subplots(1, 3, figsize=(9, 2.6), layout="constrained", sharey=True)
    for axis, hours, section in zip(axes, (0, 12, 24), results[1][0], strict=True):
        image = axis.imshow(section, "magma_r", vmax=1, origin="lower", extent=(-90, 90, 0, 12))
        axis.set(title=f"{hours} hours", xlabel="latitude", aspect="auto")
    axes[0].set_ylabel("height, km")
    figure.colorbar(image, ax=axes, label="mixing ratio")
    figure.savefig(path, dpi=90)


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
    print_long_steps()
    print_camxs_shortcuts()
    draw_hadley(folder / "hadley.png")


if __name__ == "__main__":
    main()
