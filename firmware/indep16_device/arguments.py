"""Checks on what callers pass in. Kernels trust their pointers, so these come first."""

from array import array
from io import BytesIO
from typing import TYPE_CHECKING

import micropython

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


class SampleGate:
    """Admits only arrays of `length` 16-bit samples, without allocating.

    MicroPython's arrays do not tell their type, so the gate finds it by experiment: it counts
    their bytes by writing them to a stream, and sees how one sample reads with its top bit set.
    """

    def __init__(self, length: int) -> None:
        self._length = length
        self._gauge = BytesIO(bytearray(2 * length))
        self._at_hand: Any = (type, len, array, memoryview, length, self._gauge)

    @micropython.viper
    def sign_flip(self, samples: object) -> int:
        """Return the bits to flip so that the samples order as unsigned numbers."""
        kind, size, array_type, view_type, length, gauge = self._at_hand
        if kind(samples) is not array_type and kind(samples) is not view_type:
            raise TypeError("samples must be an array('h'), an array('H'), a list or a tuple")
        if size(samples) != length:
            raise ValueError(f"expected {length} samples, got {size(samples)}")
        gauge.seek(0)
        if int(gauge.write(samples)) != 2 * int(length):
            raise TypeError("samples must be 16-bit: array('h') or array('H')")
        bits = ptr16(samples)  # type: ignore[arg-type]
        first = bits[0]
        bits[0] = 0x8000
        flip = int(samples[0]) >> 16  # type: ignore[index]
        bits[0] = first
        return flip & 0x8000

    def wipe(self) -> None:
        """Forget the samples last seen."""
        self._gauge.seek(0)
        for _ in range(self._length):
            self._gauge.write(b"\0\0")
