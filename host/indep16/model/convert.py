"""Turns any numbers into 16-bit samples, buffer by buffer, keeping order and distinctness."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.model.viper import compiled

Samples = NDArray[np.uint16]
_TOP = 65535


@compiled
def _separate(values: NDArray[Any], codes: Samples) -> None:
    """Move codes apart, as little as will do, until distinct values have distinct codes."""
    order = np.empty(16, np.int64)
    for i in range(16):
        place = 0
        for j in range(16):
            place += values[j] < values[i] or (values[j] == values[i] and j < i)
        order[place] = i
    moved = np.zeros(16, np.int64)
    for k in range(1, 16):
        rises = values[order[k]] > values[order[k - 1]]
        moved[k] = max(np.int64(codes[order[k]]), moved[k - 1] + 1) if rises else moved[k - 1]
    ceiling = _TOP
    for k in range(15, 0, -1):
        ceiling = min(ceiling, moved[k])
        codes[order[k]] = ceiling
        ceiling -= values[order[k]] > values[order[k - 1]]


@compiled
def _stretch(values: NDArray[Any], codes: Samples) -> bool:
    """Fill `codes` from flat `values`; stop and return False at one that is not finite."""
    for start in range(0, len(values), 16):
        at = np.uint64(start)  # an unsigned index spares numba its test for negative ones
        low = high = values[at]
        fraction = 0.0  # becomes NaN if a value is not finite
        for i in range(16):
            value = values[at + np.uint64(i)]
            low = value if value < low else low
            high = value if value > high else high
            fraction += value - np.floor(value)
        if np.isnan(fraction):
            return False

        # Whole numbers that fit are only shifted, so that they stay exact.
        if low == high or (fraction == 0 and high - low <= _TOP):
            for i in range(16):
                codes[at + np.uint64(i)] = np.int32(values[at + np.uint64(i)] - low)
            continue
        half = 0.5 if np.isinf(high - low) else 1.0
        span = half * high - half * low
        for i in range(16):
            share = (half * values[at + np.uint64(i)] - half * low) / span
            codes[at + np.uint64(i)] = np.int32(share * _TOP + 0.5)

        equal_codes = equal_values = 0
        for i in range(16):
            for j in range(16):
                equal_codes += codes[at + np.uint64(i)] == codes[at + np.uint64(j)]
        if equal_codes > 16:
            for i in range(16):
                for j in range(16):
                    equal_values += values[at + np.uint64(i)] == values[at + np.uint64(j)]
            if equal_values < equal_codes:
                _separate(values[start : start + 16], codes[start : start + 16])
    return True


def to_samples(values: NDArray[Any]) -> Samples:
    """Convert an array of shape (..., 16). Raise FloatingPointError unless it is finite."""
    if values.dtype.kind != "f" and values.dtype.itemsize <= 2:
        offset = np.uint16(0x8000 if values.dtype.kind == "i" else 0)
        return values.astype(np.uint16, order="C") ^ offset
    kind: type = np.float64
    if values.dtype.kind != "f" and values.size and max(-int(values.min()), values.max()) >> 53:
        # Beyond 53 bits a float would merge neighbours. The difference may wrap, but fits unsigned.
        values, kind = values - values.min(axis=-1, keepdims=True), np.uint64
    codes = np.empty(values.shape, np.uint16)
    flat: NDArray[Any] = np.ascontiguousarray(values, kind).reshape(-1)
    flat.flags.writeable = False  # one compiled version then serves every caller
    if not _stretch(flat, codes.reshape(-1)):
        raise FloatingPointError
    return codes
