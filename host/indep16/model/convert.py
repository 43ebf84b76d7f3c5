"""Turns any numbers into 16-bit samples, buffer by buffer, keeping order and distinctness."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.model.viper import compiled

Samples = NDArray[np.uint16]
_TOP = 65535
_FINEST = 4096  # a longer buffer keeps apart only this many equal shares of its ranks
_FINE, _MERGED, _NOT_FINITE = range(3)


@partial(compiled, _nrt=False)
def _stretch(values: Any, count: int, codes: Samples, states: Any, owners: Any) -> None:
    """Fill flat `codes` from flat `values`, and say of each buffer how that went."""
    for buffer in range(len(states)):
        start = np.uint64(buffer * count)  # an unsigned index spares numba its test for negatives
        low = high = values[start]
        fraction = 0.0  # becomes NaN if a value is not finite
        for i in range(count):
            value = values[start + np.uint64(i)]
            low = value if value < low else low
            high = value if value > high else high
            fraction += value - np.floor(value)
        states[buffer] = _NOT_FINITE if np.isnan(fraction) else _FINE
        if np.isnan(fraction):
            continue

        # Whole numbers that fit are only shifted, so that they stay exact.
        if low == high or (fraction == 0 and high - low <= _TOP):
            for i in range(count):
                codes[start + np.uint64(i)] = np.int32(values[start + np.uint64(i)] - low)
            continue
        half = 0.5 if np.isinf(high - low) else 1.0
        span = half * high - half * low
        for i in range(count):
            share = (half * values[start + np.uint64(i)] - half * low) / span
            codes[start + np.uint64(i)] = np.int32(share * _TOP + 0.5)
        for i in range(count):
            owners[codes[start + np.uint64(i)]] = i
        for i in range(count):
            at = start + np.uint64(i)
            if values[start + np.uint64(owners[codes[at]])] != values[at]:
                states[buffer] = _MERGED


def _separated(values: NDArray[Any], codes: Samples) -> Samples:
    """Move codes apart, as little as will do, until distinct values have distinct codes."""
    count, order = values.shape[1], np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    rises = np.insert(ordered[:, 1:] != ordered[:, :-1], 0, False, axis=1)
    if count > _FINEST:
        shares = np.maximum.accumulate(rises * (np.arange(count) * _FINEST // count), axis=1)
        rises = np.diff(shares, prepend=0) > 0
    steps = np.cumsum(rises, axis=1)
    slack = np.maximum.accumulate(np.take_along_axis(codes, order, axis=1) - steps, axis=1)
    np.put_along_axis(codes, order, np.minimum(slack, _TOP - steps[:, -1:]) + steps, axis=1)
    return codes


def to_samples(values: NDArray[Any]) -> Samples:
    """Convert along the last axis. Raise FloatingPointError unless every value is finite."""
    if values.dtype.kind != "f" and values.dtype.itemsize <= 2:
        offset = np.uint16(0x8000 if values.dtype.kind == "i" else 0)
        return values.astype(np.uint16, order="C") ^ offset
    kind: type = np.float64
    if values.dtype.kind != "f" and values.size and max(-int(values.min()), values.max()) >> 53:
        # Beyond 53 bits a float would merge neighbours. The difference may wrap, but fits unsigned.
        values, kind = values - values.min(axis=-1, keepdims=True), np.uint64
    count = values.shape[-1]
    rows: NDArray[Any] = np.ascontiguousarray(values, kind).reshape(-1, count)
    rows.flags.writeable = False  # one compiled version then serves every caller
    codes, states = np.empty(rows.shape, np.uint16), np.empty(len(rows), np.uint8)
    _stretch(rows.reshape(-1), count, codes.reshape(-1), states, np.empty(_TOP + 1, np.int32))
    if states.any():
        if (states == _NOT_FINITE).any():
            raise FloatingPointError
        merged = np.flatnonzero(states)
        if count > _FINEST:
            merged = merged[[np.bincount(codes[at]).max() > count / 1024 for at in merged]]
        codes[merged] = _separated(rows[merged], codes[merged])
    return codes.reshape(values.shape)
