"""Detectors for what misleads a test on buffers of 16 rows.

Each takes a table of shape (rows, features): its `values`, or their `places` from `levels`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.int64]
Flags = NDArray[np.bool_]
_CHANCE_REPEATS = 0.001  # fewer expected than this, and a repeated row is a copy
_STEPWISE_SHARE = 0.9


def as_buffers(values: NDArray[Any]) -> NDArray[Any]:
    """As (buffers, features, 16), without the rows left over."""
    return values[: len(values) // 16 * 16].reshape(-1, 16, values.shape[1]).swapaxes(1, 2)


def levels(values: Floats) -> Places:
    """Each value's place among its column's distinct values."""
    order = np.argsort(values, axis=0)
    ordered = np.take_along_axis(values, order, axis=0)
    places = np.zeros(values.shape, np.int64)
    np.put_along_axis(places, order[1:], np.cumsum(ordered[1:] != ordered[:-1], axis=0), axis=0)
    return places


def _first_equal(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each row, the first that equals it."""
    whole = np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel()
    _, first, kind = np.unique(whole, return_index=True, return_inverse=True)
    return first[kind]


def repeated_rows(values: Floats) -> tuple[Flags, Flags]:
    """The rows equal to an earlier one, and those of them that can only be copies.

    A repeat may be chance, if its values are common or the columns few. It may also be a resting
    state that the channels share, which is real dependence: that row stands out by its count.
    """
    places = levels(values)
    first = _first_equal(places)
    repeated = first != np.arange(len(first))
    counts = np.bincount(first)
    resting = counts[first] > 3 * np.median(counts[counts > 0])
    expected = np.full(repeated.sum(), len(first) ** 2 / 2)
    with np.errstate(under="ignore"):
        for column in places.T if repeated.any() else ():
            expected *= np.bincount(column)[column[repeated]] / len(column)
    copies = repeated & ~resting
    copies[repeated] &= expected < _CHANCE_REPEATS
    return repeated, copies


def twin_columns(places: Places) -> NDArray[np.int64]:
    """For each column, the first that orders the rows exactly alike, or exactly in reverse."""
    mirrored = places.max(axis=0) - places
    lead = np.take_along_axis(places - mirrored, (places != mirrored).argmax(axis=0)[None], axis=0)
    return _first_equal(np.where(lead > 0, mirrored, places).T)


def tied_share(values: Floats) -> Floats:
    """The share of neighbours in each sorted buffer that are equal."""
    ordered = np.sort(as_buffers(values))
    return np.asarray((ordered[..., 1:] == ordered[..., :-1]).mean(axis=(0, 2)))


def stepwise(places: Places) -> Flags:
    """Columns that vary between buffers but hardly within one, as sorted or blocked ones do."""
    within, overall = as_buffers(places).var(axis=-1).mean(axis=0), places.var(axis=0)
    return np.asarray(within < (1 - _STEPWISE_SHARE) * overall)


def drifting(values: Floats) -> Flags:
    """Columns whose ranks have a trend or an autocorrelation that is both clear and sizeable."""
    buffers = as_buffers(values)
    ranks = np.zeros(buffers.shape, np.float32)
    for i in range(16):
        other = buffers[..., i : i + 1]
        ranks += (buffers > other).view(np.int8) - (buffers < other).view(np.int8)
    squares = np.vecdot(ranks, ranks).sum(axis=0).clip(min=1)
    lag = np.vecdot(ranks[..., 1:], ranks[..., :-1]).sum(axis=0) / squares + 1 / 16
    trend = (ranks @ np.arange(-15, 16, 2)).sum(axis=0) / np.sqrt(1360 * len(ranks) * squares)
    return np.asarray(np.maximum(abs(lag), abs(trend)) > max(0.2, 0.75 / np.sqrt(len(ranks))))


def label_like(values: Floats, places: Places) -> Flags:
    """Whole numbers that mostly count up by a fixed step, or stay in a few long runs."""
    with np.errstate(over="ignore"):
        steps = np.diff(values, axis=0)
    usual = np.sort(steps, axis=0)[len(steps) // 2]
    counter = (usual > 0) & ((steps == usual).mean(axis=0) >= 0.8)
    changes = (steps != 0).sum(axis=0)
    runs = (changes > 0) & (changes == places.max(axis=0)) & (changes <= len(values) / 8)
    return np.asarray((values == np.round(values)).all(axis=0) & (counter | runs))
