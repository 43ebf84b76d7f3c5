"""A screen's two passes over its pairs: test them all, then retest the suspects for findings."""

from array import array

import micropython
from micropython import const

from ..kernels.evidence import RAW_PVALUE, rank_correlation, weigh
from ..kernels.wide import compare, drifting
from .discoveries import record
from .graph import mark, next_marked

if False:  # for mypy: to viper, an `object` may be any buffer
    from typing import Any as object

NEAR_DUPLICATE = const(950)  # a rank correlation, in thousandths

# The words of a job.
_FEATURES = const(0)
_BUFFERS_EACH = const(1)
_LEVEL_OF_TEST = const(2)
_RECORDS = const(3)  # where they start: all of one feature's buffers, then the next feature's
WITHHELD = const(4)

# Viper folds only a module's own constants, so these repeat others'. A test compares them.
_RECORD_WORDS = const(13)
_CERTAIN = const(1_000_000_000)
_SUSPECT = const(0)
_FINDING = const(1)


def new_job(features: int, buffers: int, alpha: int, records: int) -> "array[int]":
    return array("i", [features, buffers, alpha, records, 0])


@micropython.viper
def test(
    memory: object,
    job: ptr32,
    bits: object,
    histogram: object,
    pvalues: ptr32,
    first: int,
    second: int,
    count: int,
):
    """Test `first` against `count` features from `second` on, and mark the suspects."""
    buffers = job[_BUFFERS_EACH]
    alpha = job[_LEVEL_OF_TEST]
    span = _RECORD_WORDS * buffers
    anchor = job[_RECORDS] + span * first
    compare_one = compare  # finding a global costs 200 cycles
    for i in range(count):
        other = job[_RECORDS] + span * (second + i)
        if buffers == 1:  # as `weigh` would, less the call
            pvalues[i] = pvalue = raw = int(compare_one(memory, anchor, other))
            if raw <= alpha and int(drifting(memory, anchor, other)):
                pvalue = _CERTAIN
        else:
            pvalues[i] = pvalue = int(weigh(memory, anchor, other, buffers))
            raw = ptr32(memory)[int(RAW_PVALUE)]
        if pvalue <= alpha:
            record(histogram, pvalue)
        elif raw <= alpha:
            job[WITHHELD] += 1
        else:
            continue
        mark(bits, job[_FEATURES], _SUSPECT, first, second + i)


@micropython.viper
def confirm(
    memory: object, job: ptr32, bits: object, cutoff: int, first: int, second: int, count: int
) -> int:
    """Retest up to `count` of `first`'s suspects from `second` on; return where to go on."""
    word = ptr32(memory)
    size = job[_FEATURES]
    buffers = job[_BUFFERS_EACH]
    span = _RECORD_WORDS * buffers
    anchor = job[_RECORDS] + span * first
    for _ in range(count):
        second = int(next_marked(bits, size, _SUSPECT, first, second))
        if second == size:
            break
        other = job[_RECORDS] + span * second
        found = int(weigh(memory, anchor, other, buffers)) <= cutoff
        if not found and word[int(RAW_PVALUE)] <= cutoff:
            # Drift does not excuse a copy: the user must hear of it either way.
            correlation = int(rank_correlation(memory, anchor, other, buffers))
            found = correlation >= NEAR_DUPLICATE or correlation <= -NEAR_DUPLICATE
        if found:
            mark(bits, size, _FINDING, first, second)
        second += 1
    return second
