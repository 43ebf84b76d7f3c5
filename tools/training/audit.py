"""Audits a training set as the quantisers see it.

A code is one buffer's 18 quantised criteria. Too few bits give the same code to dependent and to
shuffled buffers, which no corrector can then tell apart.
"""

from typing import NamedTuple

import numpy as np

from indep16.model.convert import Samples
from indep16.model.network_file import Image
from indep16.reference import wide


class Audit(NamedTuple):
    repeatability: float  # the share of codes that recur
    contradiction: float  # the share of those seen with both labels
    contradicted: float  # the share of buffers that have such a code


def audit(image: Image, rng: np.random.Generator, x: Samples, y: Samples) -> Audit:
    """Audit the dependent buffers x, y together with a shuffle of each."""
    channels = (
        wide.describe(image, samples, rng.integers(2048, size=samples.shape))
        for samples in (np.vstack([x, x]), np.vstack([y, rng.permuted(y, axis=1)]))
    )
    codes = wide.criteria(image, *wide.arrange(*channels)).astype(np.uint8)
    _, code, seen = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    seen_dependent = np.bincount(code[: len(x)], minlength=len(seen))
    both = (seen_dependent > 0) & (seen_dependent < seen)
    recurring = int((seen > 1).sum())
    return Audit(recurring / len(seen), both.sum() / max(1, recurring), both[code].mean())
