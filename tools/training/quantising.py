"""Rounds the float network to the firmware's integers, within the bounds its kernels rely on."""

import math

import numpy as np
from numpy.typing import NDArray

from indep16.model.network_file import Part
from indep16_device.layout.weights import BINS, FIRST_SCORES, MOST_SHORT
from tools.training import fitting, sizes
from tools.training.exact import BILLION
from tools.training.fitting import SHAPE_CENTRE, Weights
from tools.training.sizes import Group

Floats = NDArray[np.float64]
_LANE = 2**15 - 1
_SCORE_LENGTH = 122  # rounding lengthens a column of 64 scores by 5 at most, to 127


def _in_lanes(rows: Floats) -> Floats:
    """Pair rows 2k and 2k + 1, along the last axis but one."""
    return rows.reshape(*rows.shape[:-2], -1, 2, rows.shape[-1]).swapaxes(-1, -2).reshape(-1, 2)


def _balanced(values: Floats, counts: NDArray[np.int64]) -> Floats:
    """Round so that the sum, with each value taken `counts` times, is exactly 0."""
    rounded = np.round(values)
    while excess := rounded @ counts:
        fits = (counts <= abs(excess)) & (counts > 0)
        rounded[np.argmax(np.where(fits, np.sign(excess) * (rounded - values), -9))] -= np.sign(
            excess
        )
    return rounded


def _classifier(weights: Weights) -> Floats:
    """A shape is a sum of steps, so round each class's answer to a step, not its weights."""
    templates = np.asarray(weights["classifier"], np.float64).T
    steps = np.cumsum(templates[:, ::-1], axis=1)[:, ::-1]
    bias = np.asarray(weights["class_bias"]) - SHAPE_CENTRE * templates.sum(axis=1)
    steps += bias[:, None]  # the steps of a shape sum to 1
    steps -= (steps.min(axis=0) + steps.max(axis=0)) / 2  # the same for all classes
    gain = min(250 / np.abs(steps).max(), 125 / np.abs(np.diff(steps, append=0)).max())
    return np.asarray(-np.diff(np.round(steps * gain), append=0))


def _scores(weights: Weights, name: str, group: Group) -> Floats:
    scores = _SCORE_LENGTH * np.asarray(fitting.scores(weights[name], group), np.float64)
    if group.is_long:
        filled = np.bincount(sizes.bins(MOST_SHORT))
        scores = np.apply_along_axis(_balanced, 1, scores, filled)
    return np.round(scores).swapaxes(1, 2)


def _tables(weights: Weights, group: Group) -> Floats:
    shares = sizes.distance_shares(group.counts[-1], group.width)
    neighbours = sizes.neighbours(group.counts[-1], group.reach)
    tables, _ = fitting.standard_tables(np.asarray(weights["tables"], float), shares, neighbours)
    tables[:, shares == 0] = 0
    largest = np.abs(tables).max(axis=1)
    tables *= np.minimum(124 / largest.max(axis=0), 0.93 * _LANE / (neighbours @ largest))
    if group.is_long:
        return np.apply_along_axis(_balanced, 1, tables, np.round(shares * MOST_SHORT**2))
    return np.asarray(np.round(tables))


def _hidden(weights: Weights) -> Floats:
    hidden = np.asarray(fitting.hidden(weights), np.float64)
    # The firmware's products come word by word of the second channel's scores, lanes innermost.
    products = (
        hidden[:-4].reshape(FIRST_SCORES, 2, 2, -1).swapaxes(0, 1).reshape(len(hidden) - 4, -1)
    )
    products = products * 128 / _SCORE_LENGTH**2
    return np.asarray(
        np.round(256 * np.concatenate([products, hidden[-4:] / 127]).T).clip(-127, 127)
    )


def _biases(weights: Weights) -> Floats:
    biases = np.asarray(weights["biases"] + weights["unit_biases"] / 2, np.float64)
    # Calibration absorbs a constant for each class and role. A unit far below the rest is idle.
    return np.asarray(np.round(4 * (biases - biases.max(axis=2, keepdims=True)) + 127).clip(min=0))


def quantise(weights: Weights, group: Group) -> NDArray[np.int8]:
    """The group's weights, as pairs of lanes in the order of the WEIGHTS layout."""
    first = _scores(weights, "first_scores", group).reshape(-1, 1, BINS)
    parts = [
        _in_lanes(_classifier(weights)),
        _in_lanes(np.concatenate([first, 0 * first], axis=1)),
        _in_lanes(_scores(weights, "second_scores", group)),
        _in_lanes(_hidden(weights)),
        _biases(weights).reshape(-1, 2),
        _tables(weights, group).reshape(-1, 2),
    ]
    lanes = np.concatenate(parts)
    lanes = np.pad(lanes, ((0, len(lanes) % 2), (0, 0)))  # the file's parts are whole words
    if np.abs(lanes).max() > 127:
        raise OverflowError("a weight does not fit its byte")
    return lanes.astype(np.int8)


def fill_size(size: Part, count: int, group: Group, tables: Floats) -> None:
    """All that a count needs, but for what calibration adds."""
    kept = min(count, MOST_SHORT)
    size["reach"], size["width"], size["inner"] = group.reach, group.width, sizes.inner(count)
    size["quantiles"], size["bins"][:kept] = sizes.quantiles(count), sizes.bins(count)
    shares = sizes.distance_shares(count, group.width)
    neighbours = sizes.neighbours(count, group.reach)
    _, spreads = fitting.standard_tables(tables, shares, neighbours)
    size["table_means"] = np.round(neighbours @ (tables * shares[:, None]).sum(axis=1))
    size["table_gains"] = np.round(4096 * (16 if group.is_long else 12) / spreads)
    perfect = kept * (kept**2 - 1) // 3
    size["perfect"] = -1 if group.is_long else perfect
    size["agreement_gain"] = 127 * 65536 // perfect
    size["least_pvalue"] = -(-2 * BILLION // math.factorial(kept))
