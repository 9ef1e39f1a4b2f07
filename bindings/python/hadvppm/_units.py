"""Units: a quantity is converted, and a label that disagrees is refused."""

import re
import unicodedata
from typing import Any

from ._errors import BadArgumentError

# Applied in turn to a label in lower case, so that the usual spellings of a unit become one.
RESPELLINGS = {
    r"[\s*^.{}]": "",
    "\N{MINUS SIGN}": "-",
    r"per": "/",
    r"met(er|re)s?": "m",
    r"seconds?|secs?": "s",
    r"/s": "s-1",
    r"^(millibars?|mbar|mb|hectopascals?)$": "hpa",
    r"^(kelvins?|degk|degrees?_?k)$": "k",
    r"^(1|-|none|dimensionless|unitless)$": "",
}


def _spelling(label: str) -> str:
    label = unicodedata.normalize("NFKC", label).lower()
    for pattern, replacement in RESPELLINGS.items():
        label = re.sub(pattern, replacement, label)
    return label


def _own_unit(value: Any) -> Any:
    unit = getattr(value, "units", None)
    return getattr(value, "unit", None) if unit is None else unit


def is_quantity(value: Any) -> bool:
    """As made by pint (and so MetPy), astropy or unyt."""
    return hasattr(value, "to") and _own_unit(value) is not None


def label_of(value: Any) -> str:
    """The units of a quantity, or those that an xarray, netCDF or HDF5 variable is said to have."""
    label = value.attrs.get("units") if hasattr(value, "attrs") else _own_unit(value)
    if label is None:
        return ""
    return (label.decode(errors="replace") if isinstance(label, bytes) else str(label)).strip()


def bare(quantity: Any) -> Any:
    """pint wraps its array. The other kinds of quantity are arrays."""
    return getattr(quantity, "magnitude", quantity)


def converted(name: str, quantity: Any, unit: str | None) -> Any:
    if unit is None:
        raise BadArgumentError(
            f"{name} is in {_own_unit(quantity)}, but the array that it goes with has no units; "
            "give it as plain numbers, on that one's scale"
        )
    try:
        return bare(quantity.to(unit))
    except Exception as error:  # the libraries share no narrower class
        raise BadArgumentError(
            f"{name} is in {_own_unit(quantity)}, which does not convert to {unit or 'a number'}"
        ) from error


def check_label(name: str, label: str, unit: str | None) -> None:
    """Labels outlive arithmetic on their arrays, so they are too unsure to convert by."""
    if label and unit is not None and _spelling(label) != _spelling(unit):
        raise BadArgumentError(
            f"{name} is labelled {label!r}, but needs to be {f'in {unit}' if unit else 'a number'}"
            f"; convert its values if they need it, and set its units attribute to {unit!r}"
        )


def upward_sign(level: Any) -> int:
    """1 if a vertical coordinate grows with height, -1 if it falls, and 0 if it does not say."""
    unit = _spelling(label_of(level))
    if unit in ("pa", "hpa") or str(getattr(level, "positive", "")).lower() == "down":
        return -1
    return int(unit in ("m", "km"))
