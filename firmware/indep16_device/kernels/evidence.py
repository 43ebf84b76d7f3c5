"""Adds up the evidence about one pair of channels over successive buffers.

Each buffer gives two scores that are standard normal under independence: one for a monotone
relation, which keeps its direction, and one for any shape, from the wide network's p-value.
Scores are in 256ths and below 2**11, so 65,535 buffers sum to less than 2**27.
"""

from typing import Any

import micropython

from ..layout.memory import EVIDENCE, NETWORK, RECORD, TAIL_STEPS, TALLY, WIDE
from ..layout.outcomes import CERTAIN
from .drift import drifting, explained
from .integers import root
from .wide import compare


@micropython.viper
def reset(word: ptr32):
    for i in range(EVIDENCE.counted, EVIDENCE.WORDS):
        word[i] = 0


@micropython.viper
def add(memory: Any, network: int, first: int, second: int):
    """Add one buffer, given its two records. A constant channel adds nothing."""
    word = ptr32(memory)
    byte = ptr8(word)
    weight = ptr32(network << 2)
    if (word[first + RECORD.shape_class] | word[second + RECORD.shape_class]) < 0:
        return

    compare(memory, network, first, second)
    shape = weight[NETWORK.shape_scores + word[WIDE.level]]
    agreement = 0  # 1950 at most, in either direction
    for i in range(16):
        score = weight[NETWORK.rank_scores + byte[4 * first + i]]
        agreement += score * weight[NETWORK.rank_scores + byte[4 * second + i]]
    if word[first + RECORD.mirror] != word[second + RECORD.mirror]:
        agreement = -agreement
    if agreement < 0:
        direction = -weight[NETWORK.direction_scores + (-agreement >> 4)]
    else:
        direction = weight[NETWORK.direction_scores + (agreement >> 4)]

    for i in range(3):
        word[EVIDENCE.drift_sums + i] += word[first + RECORD.lag1 + i]
        word[EVIDENCE.drift_sums + 3 + i] += word[second + RECORD.lag1 + i]
    tally = EVIDENCE.every if drifting(memory, first, second) else EVIDENCE.counted
    while tally <= EVIDENCE.every:
        word[tally + TALLY.buffers] += 1
        word[tally + TALLY.direction] += direction
        word[tally + TALLY.shape] += shape
        tally += TALLY.WORDS


@micropython.viper
def _pvalue(word: ptr32, network: int, tally: int, discount: int) -> int:
    """A tally's p-value in parts per billion, with `discount` taken off each buffer's scores."""
    buffers = word[tally + TALLY.buffers]
    if buffers == 0:
        return CERTAIN
    spread = int(root(buffers << 14))  # 128 times the sum's standard deviation
    direction = word[tally + TALLY.direction]
    total = direction if direction > 0 else -direction

    # Each direction gets two fifths of the false alarms, and other shapes the last fifth.
    result = CERTAIN
    for halves in range(5, 15, 5):
        step = 8 * (total - discount * buffers) // spread
        if step >= TAIL_STEPS:
            step = TAIL_STEPS - 1
        if step >= 14:  # below this, five times the tail passes certainty
            bound = (halves * ptr32(network << 2)[NETWORK.normal_tail + step] + 1) >> 1
            if bound < result:
                result = bound
        total = word[tally + TALLY.shape]
    return result


@micropython.viper
def weigh(memory: Any, network: int, first: int, second: int, buffers: int) -> int:
    """Return the p-value for two runs of records, once drift is allowed for.

    The p-value that ignores drift is left in RAW_PVALUE. One buffer keeps its exact p-value.
    """
    word = ptr32(memory)
    if buffers == 1:
        pvalue = int(compare(memory, network, first, second))
        word[EVIDENCE.raw_pvalue] = pvalue
        if pvalue <= word[WIDE.alpha] and int(drifting(memory, first, second)):
            return CERTAIN
        return pvalue
    reset(memory)
    for buffer in range(buffers):
        add(memory, network, first + RECORD.WORDS * buffer, second + RECORD.WORDS * buffer)
    word[EVIDENCE.raw_pvalue] = int(_pvalue(memory, network, EVIDENCE.every, 0))
    return int(_pvalue(memory, network, EVIDENCE.counted, explained(memory)))


@micropython.viper
def rank_correlation(byte: ptr8, first: int, second: int, buffers: int) -> int:
    """Spearman's correlation within the buffers, in thousandths; 0 for a constant channel."""
    xx = yy = xy = 0  # each buffer adds 1360 at most
    for buffer in range(buffers):
        midranks = 4 * (RECORD.WORDS * buffer + RECORD.midranks)
        for i in range(midranks, midranks + 16):
            a = byte[4 * first + i] - 15
            b = byte[4 * second + i] - 15
            xx += a * a
            yy += b * b
            xy += a * b
    if xx == 0 or yy == 0:
        return 0
    # Bring the larger sum to 15 bits, so that the product of the two fits a small integer.
    xx <<= 4
    yy <<= 4
    xy <<= 4
    while (xx | yy) >> 15:
        xx = (xx + 1) >> 1
        yy = (yy + 1) >> 1
        xy >>= 1
    spread = int(root(xx * yy))
    return (1000 * xy + (spread >> 1)) // spread
