"""The network file's tables that follow from mathematics alone, not from training."""

import numpy as np
from scipy.stats import norm

from indep16.model.network_file import Part
from indep16_device.layout.weights import SOFTENINGS

BILLION = 10**9
# The p-values that a score can earn; the usual false-alarm rates are among them.
_PERCENT = (100, 90, 80, 70, 60, 50, 40, 30, 25, 20, 15, 10, 7.5, 5, 4, 3, 2.5, 2, 1.5, 1)
_PER_MILLION = (7000, 5000, 3000, 2000, 1000, 500, 300, 200, 100, 50, 20, 10, 5, 2, 1)
_PER_BILLION = (300, 100, 30, 10, 3, 1)
LEVEL_PVALUES = np.concatenate(
    [np.multiply(_PERCENT, 10**7), np.multiply(_PER_MILLION, 1000), _PER_BILLION]
).astype(np.int64)


def fill(common: Part) -> None:
    common["level_pvalues"] = LEVEL_PVALUES
    # A normal variable's mean between each two levels. By Jensen's inequality such means are no
    # more extreme than the normal variable itself.
    tails = np.append(LEVEL_PVALUES / BILLION, 0)
    common["shape_scores"] = np.floor(256 * np.diff(norm.pdf(norm.isf(tails))) / np.diff(tails))
    common["softenings"] = np.round(256 * np.log1p(np.exp(-(np.arange(SOFTENINGS) + 0.5) / 16)))
