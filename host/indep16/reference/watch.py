"""How a watch of two channels adds up its evidence, until its first decision."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from indep16.reference import signals
from indep16.reference.channel import Floats


class Evidence(NamedTuple):
    """Logarithms of likelihood ratios, or of one over a p-value, less the cost of their shares."""

    monotone: float
    signal: float | None  # None between looks
    clearance: float


def _clearance(x: Floats, y: Floats, weakest: float) -> float:
    """Against a correlation of `weakest`, by the plain correlation and its effective count."""
    lag1, lag2 = (
        abs(np.prod([1 - ((v[k:] - v[:-k]) ** 2).sum() / (2 * len(v) * v.var()) for v in (x, y)]))
        for k in (1, 2)
    )
    fall = max(0, lag1 - lag2) + 1 / len(x)
    effective = len(x) / (1 + 2 * lag1 + 2 * lag2 * (lag2 + fall) / fall) - 3
    aim = np.arctanh(weakest)
    return float(max(0, effective) * aim * (aim / 2 - np.arctanh(abs(np.corrcoef(x, y)[0, 1]))))


def wald(scores: Floats, mean: float) -> Floats:
    """After each buffer, the best log likelihood ratio of any start, less that start's cost.

    A score of NaN is a buffer that does not count.
    """
    best, ratios = -np.inf, np.zeros(len(scores))
    for age, score in enumerate(scores, 1):
        if not np.isnan(score):
            share = 0.75 if age == 1 else 1 / (4 * age * (age - 1))
            best = max(best, np.log(share)) + mean * (score - mean / 2)
        ratios[age - 1] = best if best > -np.inf else 0
    return ratios


def follow(x: Floats, y: Floats, weakest: float = 0.5) -> Iterator[Evidence]:
    xs, ys = signals.streams(x), signals.streams(y)
    one, other = (own[0].scores.reshape(-1, 16) for own in (xs, ys))
    white = (xs[0].white[15::16] == 1) | (ys[0].white[15::16] == 1)
    spreads = [signals.white_spread(*parts) for parts in zip(one, other, strict=True)]
    scores = np.where(white, np.vecdot(one, other) / spreads, np.nan)
    mean = min(2, 3.4 * np.arctanh(weakest))
    looks, waited = 12, 0
    for age, monotone in enumerate(np.maximum(wald(scores, mean), wald(-scores, mean)), 1):
        signal, waited = None, waited + 1
        if age >= 6 and waited >= np.clip(age // 4, 2, 8):
            signal = signals.look(xs, ys, 16 * age).surprise - np.log(looks * (looks + 1) / 12)
            looks, waited = looks + 1, 0
        yield Evidence(monotone, signal, _clearance(x[: 16 * age], y[: 16 * age], weakest))
