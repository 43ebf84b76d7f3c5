"""Detectors for what misleads a test. Each takes a table of (rows, features); NaN is a gap."""

import numpy as np
from numpy.typing import NDArray

from indep16_device.layout.weights import FEWEST

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_FAR = 4  # times the range of the rest


def marker_rows(values: Floats) -> Flags:
    """Rows with one value in every column, far from all their other values, such as -999.

    From three columns up, one column may differ, since a clock or a counter goes on regardless.
    Gaps and constant columns have no say.
    """
    markers, columns = np.zeros(len(values), bool), np.flatnonzero(varying(values))
    if len(columns) < 2:
        return markers
    fullest = columns[np.argsort(np.isnan(values).sum(axis=0)[columns], kind="stable")[:3]]
    first, second, last = (values[:, column] for column in fullest[[0, 1, -1]])
    (rows,) = np.nonzero(
        (first == second) | (first == last) | (second == last) & (len(columns) > 2)
    )
    value = np.where(first[rows] == last[rows], first[rows], second[rows])[:, None]
    candidates = values[np.ix_(rows, columns)]
    alike, present = candidates == value, (~np.isnan(candidates)).sum(axis=1)
    needed = present - (present > 2)
    rows, value, alike, needed = (
        part[alike.sum(axis=1) >= needed] for part in (rows, value, alike, needed)
    )
    if len(rows) and len(values) - len(rows) >= FEWEST:
        rest = np.delete(values, rows, axis=0)[:, columns]
        low, high = np.fmin.reduce(rest) / 16, np.fmax.reduce(rest) / 16  # which cannot overflow
        away = np.maximum(low - value / 16, value / 16 - high)
        far = alike & (away > _FAR * (high - low))
        markers[rows] = (far.sum(axis=1) >= needed) & ((far & (high > low)).sum(axis=1) >= 2)
    return markers


def strangers(gaps: Flags) -> list[list[int]]:
    """Pairs of columns that each have rows enough, but too few in common."""
    (columns,) = np.nonzero(gaps.any(axis=0) & ((~gaps).sum(axis=0) >= FEWEST))
    present = (~gaps[:, columns]).astype(np.float32)
    return list(columns[np.argwhere(np.triu(present.T @ present < FEWEST))].tolist())


def varying(values: Floats) -> Flags:
    high, low = np.fmax.reduce(values, initial=-np.inf), np.fmin.reduce(values, initial=np.inf)
    return np.asarray(high > low)


def in_order(values: Floats) -> Flags:
    """Columns that never fall or never rise, with more steps than chance would explain."""
    rises, falls = (values[1:] > values[:-1]).sum(axis=0), (values[1:] < values[:-1]).sum(axis=0)
    highs = (values == np.fmax.reduce(values)).sum(axis=0)
    plain = np.maximum(rises + falls, np.minimum(highs, len(values) - highs)) >= 6
    return np.asarray(((rises == 0) != (falls == 0)) & plain)


def tied_share(values: Floats) -> Floats:
    """The share of neighbours that are equal, among 16 evenly spaced samples in sorted order."""
    ordered = np.sort(values[np.linspace(0, len(values) - 1, min(len(values), 16), dtype=int)], 0)
    return np.asarray((ordered[1:] == ordered[:-1]).mean(axis=0))


def drifting(values: Floats) -> Flags:
    """Columns whose signs have a trend or an autocorrelation that is both clear and sizeable."""
    middle = np.sort(values[:: 1 + len(values) // 1001], axis=0)
    middle = np.take_along_axis(middle, (~np.isnan(middle)).sum(axis=0)[None] // 2, axis=0)
    signs = (values > middle).astype(np.float32) - (values < middle)
    signs -= signs.mean(axis=0)
    squares = np.einsum("rf,rf->f", signs, signs).clip(min=1)
    lag = np.einsum("rf,rf->f", signs[1:], signs[:-1]) / squares + 1 / len(values)
    trend = np.linspace(-1, 1, len(values), dtype=np.float32) @ signs
    trend = trend / np.sqrt(len(values) / 3 * squares)
    return np.asarray(np.maximum(abs(lag), abs(trend)) > max(0.2, 2.8 / np.sqrt(len(values))))


def label_like(values: Floats) -> Flags:
    """Whole numbers that mostly count up by a fixed step, or stay in a few long runs."""
    flags = (values[:64] == np.round(values[:64])).all(axis=0)
    for column in np.flatnonzero(flags):
        own = values[:, column]
        with np.errstate(over="ignore"):
            steps = np.diff(own)
        usual, starts = np.median(steps), own[1:][steps != 0]
        counter = usual > 0 and (steps == usual).mean() >= 0.8
        runs = 0 < len(starts) <= len(own) / 8 and len({own[0], *starts}) > len(starts)
        flags[column] = (counter or runs) and (own == np.round(own)).all()
    return np.asarray(flags)
