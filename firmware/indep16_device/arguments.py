"""Checks on what callers pass in."""

from array import array
from typing import TYPE_CHECKING

from .layout.outcomes import CERTAIN

if TYPE_CHECKING:
    from typing import Any

_SEQUENCES = (list, tuple)


def require_integer(name: str, value: int, low: int, high: int) -> int:
    if not isinstance(value, int):
        raise TypeError(f"{name} must be an integer from {low} to {high}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}")
    return value


def require_alpha(alpha: int, name: str = "alpha") -> int:
    return require_integer(
        name + " (parts per billion, so 5% is 5 * PERCENT)", alpha, 1, CERTAIN // 2
    )


def as_samples(values: "Any") -> "Any":
    """A list or a tuple as a new array of the type that holds it; anything else as it is."""
    if not isinstance(values, _SEQUENCES):
        return values
    lowest = -0x8000 if values and min(values) < 0 else 0
    for value in values:
        require_integer("each sample", value, lowest, lowest + 0xFFFF)
    return array("h" if lowest else "H", values)
