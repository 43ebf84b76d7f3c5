"""The Benjamini-Hochberg rule from a histogram, so that no p-value has to be kept.

A bin spans an eighth of an octave and remembers its largest p-value. Judging the whole bin by
that one can only lose findings, so the false discovery rate still holds.
"""

import micropython
from micropython import const

from ..layout.notation import inline

_BINS = const(224)
WORDS = 2 * _BINS  # each bin's count, then each bin's largest p-value


@inline
def record(histogram: ptr32, pvalue: int) -> None:
    octave = 0
    while pvalue >> (octave + 4):
        octave += 1
    at = 8 * octave + (pvalue >> octave)
    histogram[at] += 1
    if pvalue > histogram[_BINS + at]:
        histogram[_BINS + at] = pvalue


@micropython.viper
def cutoff(histogram: ptr32, alpha: int, tests: int) -> int:
    """The largest p-value that counts as a finding; alpha / tests at least."""
    shift = 0
    while (alpha << shift) < (1 << 29):
        shift += 1
    slope = (alpha << shift) // tests  # times any count of tests, this stays below 2**30
    result = slope >> shift
    count = 0
    for at in range(_BINS):
        count += histogram[at]
        largest = histogram[_BINS + at]
        if largest > result and largest <= (slope * count) >> shift:
            result = largest
    return result
