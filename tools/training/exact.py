"""The network file's tables that follow from mathematics alone, not from training."""

import math
from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm

from indep16.model.network_file import Image

BILLION = 10**9
# The p-values that a score can earn; the usual false-alarm rates are among them.
_PERCENT = (100, 90, 80, 70, 60, 50, 40, 30, 25, 20, 15, 10, 7.5, 5, 4, 3, 2.5, 2, 1.5, 1)
_PER_MILLION = (7000, 5000, 3000, 2000, 1000, 500, 300, 200, 100, 50, 20, 10)
LEVELS = np.append(np.multiply(_PERCENT, 10**7), np.multiply(_PER_MILLION, 1000)).astype(np.int64)


def _sum_counts(scores: NDArray[np.int64]) -> NDArray[np.float64]:
    """How many of the 16! pairings give each sum of products; the middle entry is for 0."""
    start = np.zeros(2 * (scores * scores).sum() + 1)
    start[len(start) // 2] = 1
    counts = {0: start}  # by the set of partners used so far
    for score in scores:
        following: dict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(start)))
        for used, count in counts.items():
            for partner in range(16):
                if not used >> partner & 1:
                    step = score * scores[partner]
                    low, high = max(0, step), len(start) + min(0, step)
                    following[used | 1 << partner][low:high] += count[low - step : high - step]
        counts = following
    return counts[0xFFFF]


@cache
def _two_sided_tails(scores: tuple[int, ...]) -> NDArray[np.float64]:
    """P(|sum of products| >= k), for each k from 0 up."""
    counts = _sum_counts(np.array(scores))
    upper = np.cumsum(counts[::-1])[::-1][len(counts) // 2 :]
    return np.minimum(1, 2 * upper / math.factorial(16))


def _normal_means(tails: NDArray[np.float64]) -> NDArray[np.float64]:
    """A normal variable's mean between each two of its falling upper-tail probabilities.

    By Jensen's inequality such means are no more extreme than the normal variable itself.
    """
    return np.asarray(np.diff(norm.pdf(norm.isf(tails))) / np.diff(tails))


def fill(image: Image) -> None:
    image["level_pvalues"] = LEVELS
    image["shape_scores"] = np.floor(256 * _normal_means(np.append(LEVELS / BILLION, 0)))
    image["normal_tail"] = np.ceil(BILLION * norm.sf(np.arange(104) / 16))

    # With ranks doubled and centred, each unit of disorder takes 4 from a sum of 1360.
    spearman = _two_sided_tails(tuple(range(-15, 16, 2)))
    image["monotone_pvalues"] = np.ceil(BILLION * spearman[1360 - 4 * np.arange(32)])

    scores = np.round(12 * norm.ppf((np.arange(1, 17) - 0.375) / 16.25)).astype(np.int64)
    image["rank_scores"] = scores
    means = _normal_means(np.append(_two_sided_tails(tuple(scores))[::16] / 2, 0))
    image["direction_scores"][1 : len(means)] = np.floor(256 * means[1:])
