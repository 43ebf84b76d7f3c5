"""A screen's two passes over its pairs: test them all, then retest the suspects for findings."""

from typing import Any

import micropython

from ..kernels.drift import drifting
from ..kernels.evidence import rank_correlation, weigh
from ..kernels.wide import compare
from ..layout.memory import EVIDENCE, FINDING, RECORD, SUSPECT, SWEEP, WIDE
from ..layout.outcomes import CERTAIN, NEAR_DUPLICATE
from .discoveries import record
from .graph import mark, next_marked


@micropython.viper
def test(
    memory: Any,
    network: int,
    job: ptr32,
    bits: Any,
    histogram: Any,
    pvalues: ptr32,
    first: int,
    second: int,
    count: int,
):
    """Test `first` against `count` features from `second` on, and mark the suspects."""
    buffers = job[SWEEP.buffers]
    alpha = ptr32(memory)[WIDE.alpha]
    span = RECORD.WORDS * buffers
    anchor = EVIDENCE.WORDS + span * first
    compare_one = compare  # finding a global costs 200 cycles
    for i in range(count):
        other = EVIDENCE.WORDS + span * (second + i)
        if buffers == 1:  # as `weigh` would, less the call
            pvalues[i] = pvalue = raw = int(compare_one(memory, network, anchor, other))
            if raw <= alpha and int(drifting(memory, anchor, other)):
                pvalue = CERTAIN
        else:
            pvalues[i] = pvalue = int(weigh(memory, network, anchor, other, buffers))
            raw = ptr32(memory)[EVIDENCE.raw_pvalue]
        if pvalue <= alpha:
            record(histogram, pvalue)
        elif raw <= alpha:
            job[SWEEP.withheld] += 1
        else:
            continue
        mark(bits, job[SWEEP.features], SUSPECT, first, second + i)


@micropython.viper
def confirm(
    memory: Any,
    network: int,
    job: ptr32,
    bits: Any,
    cutoff: int,
    first: int,
    second: int,
    count: int,
) -> int:
    """Retest up to `count` of `first`'s suspects from `second` on; return where to go on."""
    word = ptr32(memory)
    size = job[SWEEP.features]
    buffers = job[SWEEP.buffers]
    span = RECORD.WORDS * buffers
    anchor = EVIDENCE.WORDS + span * first
    for _ in range(count):
        second = int(next_marked(bits, size, SUSPECT, first, second))
        if second == size:
            break
        other = EVIDENCE.WORDS + span * second
        found = int(weigh(memory, network, anchor, other, buffers)) <= cutoff
        if not found and word[EVIDENCE.raw_pvalue] <= cutoff:
            # Drift does not excuse a copy: the user must hear of it either way.
            correlation = int(rank_correlation(memory, anchor, other, buffers))
            found = correlation >= NEAR_DUPLICATE or correlation <= -NEAR_DUPLICATE
        if found:
            mark(bits, size, FINDING, first, second)
        second += 1
    return second
