"""What several people's tables say together."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from indep16.api.screening import ScreenResult
from indep16.auditing.detectors import Floats
from indep16_device.screening.graph import Graph
from indep16_device.words import zeros

_MOST_OTHERS = 4000  # rows of other people that a quality is measured on
_FARTHEST = 4  # in mean absolute deviations


def _mean(values: Floats) -> Floats:
    present = ~np.isnan(values)
    return np.asarray(np.where(present, values, 0).sum(axis=0) / present.sum(axis=0).clip(min=1))


def distances(own: Floats, rows: Floats) -> Floats:
    """How far each value is from a person's mean, in their own deviations, up to a limit."""
    centre = _mean(own)
    away, deviation = np.abs(rows - centre), _mean(np.abs(own - centre))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.where(away == 0, 0, np.minimum(away / deviation, _FARTHEST))


def _own_distance(own: Floats) -> Floats:
    """The mean distance of a person's rows from a template made without them, in four folds."""
    folds = np.arange(len(own)) % 4
    return _mean(np.concatenate([distances(own[folds != k], own[folds == k]) for k in range(4)]))


def qualities(people: Sequence[Floats]) -> list[Floats]:
    """For each person, how well each feature tells them from the others."""
    owners = np.repeat(np.arange(len(people)), [len(own) for own in people])
    step = 1 + len(owners) // _MOST_OTHERS
    rows, owners = np.concatenate(people)[::step], owners[::step]
    return [
        _mean(distances(own, rows[owners != at])) - _own_distance(own)
        for at, own in enumerate(people)
    ]


def _fisher(results: Sequence[ScreenResult]) -> tuple[Floats, Floats]:
    """Each person's z for each pair, and its precision; 0 where a feature is constant."""
    correlations = np.array([result.correlations for result in results])
    known = np.array([result.pvalues < 1 for result in results]) | (correlations != 0)
    rows = np.array([result.rows for result in results])[:, None, None]
    inflation = 1 + correlations.mean(axis=0) ** 2 / 2  # Bonett and Wright's, for Spearman
    precision = known * (rows - 3).clip(min=0) / inflation
    return np.arctanh(correlations.clip(-0.9999, 0.9999)), precision


def shrunk(results: Sequence[ScreenResult]) -> list[Floats]:
    """Each person's correlations, moved toward the others' as far as people resemble each other."""
    z, precision = _fisher(results)
    known = precision > 0
    counts = known.sum(axis=0)
    if counts.max() < 3:
        return [result.correlations for result in results]
    noise = np.divide(1, precision, out=np.zeros_like(z), where=known)
    total, squares = (z * known).sum(axis=0), (z * z * known).sum(axis=0)
    spread = (squares - total**2 / counts.clip(min=1)) / (counts - 1).clip(min=1)
    between = spread - noise.sum(axis=0) / counts.clip(min=1)
    # One pair's estimate is noisy, so it borrows from the other pairs: as much as 20 people give.
    apart = ~np.eye(len(counts), dtype=bool) & (counts >= 3)
    usual = np.median(between[apart]) if apart.any() else 0
    between = ((counts * between + 20 * usual) / (counts + 20)).clip(min=0)
    others = (total - z * known) / (counts - known).clip(min=1)
    doubt = between + spread / (counts - 1).clip(min=1)
    own = np.where(counts > 2, doubt * precision / (1 + doubt * precision), 1)
    matrices = np.tanh(own * z + (1 - own) * others)
    matrices[:, *np.diag_indices(len(counts))] = 1
    return list(matrices)


def common_subset(
    results: Sequence[ScreenResult], priority: Floats, alpha: float, limit: float | None
) -> list[int]:
    """The firmware's choice of a subset, among pairs that everyone's evidence together clears."""
    z, precision = _fisher(results)
    counts = (precision > 0).sum(axis=0)
    if limit is None:
        # Fisher's sum of the p-values' logarithms, made normal by Wilson and Hilferty's cube root.
        total, tests = -sum(np.log(own.pvalues.clip(min=1e-9)) for own in results), counts.clip(1)
        variance, level = 1 / (9 * tests), NormalDist().inv_cdf(1 - alpha)
        suspect = np.cbrt(total / tests) >= 1 - variance + level * np.sqrt(variance)
        suspect |= 2 * (np.abs(z) > 4.9).sum(axis=0) > counts  # twins for most people
    else:
        bound = np.arctanh(min(limit, 0.9999)) * precision.sum(axis=0)
        suspect = np.abs((z * precision).sum(axis=0)) > bound
    size = len(suspect)
    graph = Graph(size)
    bits = np.packbits(np.triu(suspect, 1), bitorder="little")
    np.frombuffer(graph.words, np.uint8)[: len(bits)] = bits
    places = zeros(size)
    np.frombuffer(places, np.int32)[:] = np.unique(priority, return_inverse=True)[1]
    usable = (counts - np.diag(np.diag(counts))).any(axis=0)
    return sorted(at for at in graph.subset(bytearray(usable.tobytes()), places) if at >= 0)
