"""The arguments that are chosen by name."""

from typing import TypeVar

from . import _raw
from ._errors import BadArgumentError

Meaning = TypeVar("Meaning")

ORDERS = {
    "": _raw.ORDER_DEFAULT,
    "xy": _raw.ORDER_XY,
    "yx": _raw.ORDER_YX,
    "x": _raw.ORDER_X,
    "y": _raw.ORDER_Y,
    "alternating": _raw.ORDER_ALTERNATING,
}
PERIODIC = {"": (0, 0), "x": (1, 0), "y": (0, 1), "xy": (1, 1)}
STAGES = {
    "horizontal_advection": _raw.HORIZONTAL_ADVECTION,
    "vertical_advection": _raw.VERTICAL_ADVECTION,
    "diffusion": _raw.DIFFUSION,
}


def chosen(name: str, text: str | None, choices: dict[str, Meaning]) -> Meaning:
    """In any letter case, and with any blanks around it. None is the first choice."""
    if text is None:
        return next(iter(choices.values()))
    try:
        return choices[text.strip().lower()]
    except (AttributeError, KeyError):
        names = ", ".join(repr(choice) for choice in choices if choice)
        raise BadArgumentError(f"{name} is {text!r}; use one of {names}") from None


def name_of(meaning: Meaning, choices: dict[str, Meaning]) -> str:
    return next(name for name in choices if choices[name] == meaning)
