"""Turns the tails of the firmware's scores into a size's thresholds."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from indep16.model.network_file import Part
from indep16_device.layout.weights import CLASSES, KNOTS, MONOTONE_LEVELS
from tools.training.exact import BILLION, LEVEL_PVALUES
from tools.training.tails import VALUES, Tail, tail

_ALPHAS = LEVEL_PVALUES[1:] / BILLION
_AT_KNOTS = np.searchsorted(-_ALPHAS, -np.array([0.9, 0.3, 0.05, 0.01, 1e-3, 1e-4, 1e-6, 1e-9]))
_NEVER = VALUES - 1


def _thresholds(bounds: Tail, allowed: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.searchsorted(-bounds, -allowed).clip(max=_NEVER)


def _set_knots(size: Part, thresholds: NDArray[np.int64], highest: NDArray[np.int64]) -> None:
    """Keep each pair's thresholds at the knots, and between them the safest place of any pair."""
    wanted = np.minimum(thresholds[:, _AT_KNOTS], highest[:, None])
    bases = wanted.min(axis=0)
    steps = np.maximum(1, -(-np.ptp(wanted, axis=0) // 255))
    size["knot_bases"], size["knot_steps"] = bases, steps
    size["knots"] = -((bases - wanted) // steps)
    knots = bases + steps * size["knots"].astype(np.int64)

    places = np.zeros(thresholds.shape, np.int64)
    for own, scores, row in zip(knots, thresholds, places, strict=True):
        for level, score in enumerate(scores):
            knot = int(np.argmax(np.append(score <= own, True)))
            if knot == KNOTS:
                row[level] = _NEVER
            elif knot:
                row[level] = 256 * knot - 256 * (own[knot] - score) // (own[knot] - own[knot - 1])
    size["places"] = places.max(axis=0)


def calibrate(size: Part, counts: Sequence[int], rng: np.random.Generator, draws: int) -> None:
    """Fill in thresholds that hold at each of these counts, from `draws` pairings for each tail."""

    def worst(classes: tuple[int, int], monotone: bool = False) -> Tail:
        tails = [tail(count, classes, rng, draws, monotone) for count in counts]
        return np.asarray(np.max(tails, axis=0))

    # A copy has its exact p-value. Far out, Spearman's statistic gets half of what that leaves.
    left = _ALPHAS - 2 / math.factorial(counts[0]) - 1e-15
    monotone = worst((0, 0), monotone=True)
    size["monotone"] = limits = _thresholds(monotone, left[-MONOTONE_LEVELS:] / 2)
    spent = np.where(limits < _NEVER, monotone[limits], 0)
    left -= np.pad(spent, (len(left) - MONOTONE_LEVELS, 0), "edge")

    tails = [worst((low, high)) for high in range(CLASSES) for low in range(high + 1)]
    highest = np.array([np.argmax(bounds == bounds[-1]) for bounds in tails])
    _set_knots(size, np.array([_thresholds(bounds, left) for bounds in tails]), highest)
