"""Admits only arrays of 16-bit samples, without allocating. Kernels trust their pointers."""

import sys
from array import array
from typing import Any

import micropython
from micropython import const

_UNFIT = const(-1)
_ITEMS = const(3)  # words into a list
_CODE = const(1)  # these two are words into an array or a memoryview, whose first is its type
_LENGTH = const(2)


@micropython.viper
def _signs_on_a_board(held: int, length: int) -> int:
    """MicroPython's arrays have no `typecode`, so read it from the object, as its C code does."""
    items = ptr32(ptr32(held << 2)[_ITEMS])
    signs = 0
    for channel in range(2):
        if items[channel] & 3:  # a small integer, a name or None, which is not in memory
            return _UNFIT
        header = ptr32(items[channel])
        if (header[0] != items[2] and header[0] != items[3]) or header[_LENGTH] != length:
            return _UNFIT
        code = header[_CODE] & 0x7F
        if code | 0x20 != 0x68:  # "H" or "h"
            return _UNFIT
        signs |= int(code == 0x68) << channel
    return signs


def _signs_on_a_pc(held: "list[Any]", length: int) -> int:
    views = [memoryview(own) for own in held[:2] if type(own) in held[2:]]
    codes = [own.format for own in views if own.shape == (length,) and own.contiguous]
    if len(codes) < 2 or not set(codes) <= {"h", "H"}:
        return _UNFIT
    return (codes[0] == "h") | (codes[1] == "h") << 1


def word_address(identity: int) -> int:
    """`id` gives an address below 2**31 as a small integer, whose sign is then bit 30."""
    return identity >> 2 if identity >= 0 else (identity >> 2) + (1 << 29)


class SampleGate:
    """With two arrays in `held`, `signs(handle, length)` is -1, or a bit for each signed one."""

    def __init__(self, length: int) -> None:
        self._length = length
        self.held: list[Any] = [None, None, array, memoryview]
        self.signs: Any = _signs_on_a_pc
        self.handle: Any = self.held
        if sys.implementation.name == "micropython":
            self.signs, self.handle = _signs_on_a_board, word_address(id(self.held))

    def sign_flip(self, samples: "Any") -> int:
        """Return the bits to flip so that the samples order as unsigned numbers."""
        held = self.held
        held[0] = held[1] = samples
        signs = self.signs(self.handle, self._length)
        held[0] = held[1] = None
        if signs != _UNFIT:
            return 0x8000 if signs else 0
        if type(samples) not in held[2:]:
            raise TypeError("samples must be an array('h'), an array('H'), a list or a tuple")
        if len(samples) != self._length:
            raise ValueError(f"expected {self._length} samples, got {len(samples)}")
        raise TypeError("samples must be 16-bit and adjacent: array('h') or array('H')")
