"""Turns any numbers into 16-bit samples, buffer by buffer, keeping order and distinctness."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.model.loops import stretch

Samples = NDArray[np.uint16]
_TOP = 65535
_FINEST = 4096  # a longer buffer keeps apart only this many equal shares of its ranks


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
    rounded = False
    if values.dtype.kind != "f" and values.size and max(-int(values.min()), values.max()) >> 53:
        # Beyond 53 bits a float would merge neighbours. The difference may wrap, but fits unsigned.
        values = (values - values.min(axis=-1, keepdims=True)).astype(np.uint64)
        rounded = bool(values.max() >> 53)
    count = values.shape[-1]
    rows = values.reshape(-1, count)
    codes, clashes = np.empty(rows.shape, np.uint16), np.empty(len(rows), bool)
    floats, owners = np.ascontiguousarray(rows, np.float64), np.empty(_TOP + 1, np.int32)
    if not stretch(floats, len(rows), count, codes, clashes, owners):
        raise FloatingPointError
    if rounded or clashes.any():
        merged = np.flatnonzero(clashes | rounded)
        if count > _FINEST:
            merged = merged[[np.bincount(codes[at]).max() > count / 1024 for at in merged]]
        codes[merged] = _separated(rows[merged], codes[merged])
    return codes.reshape(values.shape)
