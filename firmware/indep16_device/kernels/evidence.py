"""Adds up the evidence about one pair of channels over successive buffers.

Each buffer gives two scores that are standard normal under independence: one for a monotone
relation, which keeps its direction, and one for any shape, from the wide network's p-value.
Scores are in 256ths and below 2**11, so 65,535 buffers sum to less than 2**27.
"""

import micropython
from micropython import const

from .integers import root
from .wide import compare, drifting

if False:  # for mypy: to viper, an `object` may be any buffer
    from typing import Any as object

# Viper folds only a module's own constants, so these repeat others'. A test compares them.
_RECORD_CLASS = const(4)
_RECORD_MIRROR = const(5)
_RECORD_MIDRANKS = const(6)
_RECORD_LAG1 = const(10)
_RECORD_WORDS = const(13)
_ALPHA = const(123)
_ORDERED = const(124)
_LEVEL = const(128)
_EVIDENCE_TABLES = const(3524)
_CERTAIN = const(1_000_000_000)

# The last part of the network file's image.
_RANK_SCORES = const(_EVIDENCE_TABLES)
_DIRECTION_SCORES = const(_RANK_SCORES + 16)
_SHAPE_SCORES = const(_DIRECTION_SCORES + 128)
_NORMAL_TAIL = const(_SHAPE_SCORES + 32)  # in steps of 1/16
_TAIL_STEPS = const(104)

# The words after the wide network's. Two tallies of three words come first: one of the buffers
# that count, and one with those withheld for drift added in.
COUNTED = const(_NORMAL_TAIL + _TAIL_STEPS)
ALL = const(COUNTED + 3)
BUFFERS = const(0)
DIRECTION = const(1)
SHAPE = const(2)
DRIFT_SUMS = const(ALL + 3)  # each channel's lag 1, lag 2 and trend
RAW_PVALUE = const(DRIFT_SUMS + 6)
WORDS = const(RAW_PVALUE + 1)

MOST_BUFFERS = const(65535)
_NULL_LAG = const(-250)  # a shuffled channel's autocorrelations average about -1/16
_LAG_NOISE = const(2000)  # and this is two of their standard deviations


@micropython.viper
def reset(word: ptr32):
    for i in range(COUNTED, WORDS):
        word[i] = 0


@micropython.viper
def add(memory: object, first: int, second: int):
    """Add one buffer, given its two records. A constant channel adds nothing."""
    word = ptr32(memory)
    byte = ptr8(word)
    if (word[first + _RECORD_CLASS] | word[second + _RECORD_CLASS]) < 0:
        return

    compare(memory, first, second)
    shape = word[_SHAPE_SCORES + word[_LEVEL]]
    agreement = 0  # 1950 at most, in either direction
    for i in range(16):
        score = word[_RANK_SCORES + byte[4 * first + i]]
        agreement += score * word[_RANK_SCORES + byte[4 * second + i]]
    if word[first + _RECORD_MIRROR] != word[second + _RECORD_MIRROR]:
        agreement = -agreement
    if agreement < 0:
        direction = -word[_DIRECTION_SCORES + (-agreement >> 4)]
    else:
        direction = word[_DIRECTION_SCORES + (agreement >> 4)]

    for i in range(3):
        word[DRIFT_SUMS + i] += word[first + _RECORD_LAG1 + i]
        word[DRIFT_SUMS + 3 + i] += word[second + _RECORD_LAG1 + i]
    tally = ALL if drifting(memory, first, second) else COUNTED
    while tally <= ALL:
        word[tally + BUFFERS] += 1
        word[tally + DIRECTION] += direction
        word[tally + SHAPE] += shape
        tally += 3


@micropython.viper
def explained(word: ptr32) -> int:
    """The score a buffer, in 256ths, that the two channels' own drift could account for.

    Two trends fake a correlation of their product. Any other slow or periodic part that both
    share fakes up to the geometric mean of their autocorrelations; those count once each stands
    out from its noise, so that independent rows lose nothing.
    """
    buffers = word[ALL + BUFFERS]
    if buffers == 0 or not word[_ORDERED]:
        return 0
    noise = (_LAG_NOISE << 4) // int(root(buffers << 8))
    serial = trends = 1
    for channel in range(2):
        sums = DRIFT_SUMS + 3 * channel
        strongest = 0
        for lag in range(2):
            excess = word[sums + lag] // buffers - _NULL_LAG
            if excess < 0:
                excess = -excess
            if excess > noise and excess > strongest:
                strongest = excess
        serial *= strongest
        trends *= word[sums + 2] // buffers
    correlation = (trends if trends > 0 else -trends) >> 12
    serial = int(root(serial))
    # A correlation of 1/4096 moves a score by about 1/1024.
    return (serial if serial > correlation else correlation) >> 2


@micropython.viper
def _pvalue(word: ptr32, tally: int, discount: int) -> int:
    """A tally's p-value in parts per billion, with `discount` taken off each buffer's scores."""
    buffers = word[tally + BUFFERS]
    if buffers == 0:
        return _CERTAIN
    spread = int(root(buffers << 14))  # 128 times the sum's standard deviation
    direction = word[tally + DIRECTION]
    total = direction if direction > 0 else -direction

    # Each direction gets two fifths of the false alarms, and other shapes the last fifth.
    result = _CERTAIN
    for halves in range(5, 15, 5):
        step = 8 * (total - discount * buffers) // spread
        if step >= _TAIL_STEPS:
            step = _TAIL_STEPS - 1
        if step >= 14:  # below this, five times the tail passes certainty
            bound = (halves * word[_NORMAL_TAIL + step] + 1) >> 1
            if bound < result:
                result = bound
        total = word[tally + SHAPE]
    return result


@micropython.viper
def weigh(memory: object, first: int, second: int, buffers: int) -> int:
    """Return the p-value for two runs of records, once drift is allowed for.

    The p-value that ignores drift is left in RAW_PVALUE. One buffer keeps its exact p-value.
    """
    word = ptr32(memory)
    if buffers == 1:
        pvalue = int(compare(memory, first, second))
        word[RAW_PVALUE] = pvalue
        if pvalue <= word[_ALPHA] and int(drifting(memory, first, second)):
            return _CERTAIN
        return pvalue
    reset(memory)
    for buffer in range(buffers):
        add(memory, first + _RECORD_WORDS * buffer, second + _RECORD_WORDS * buffer)
    word[RAW_PVALUE] = int(_pvalue(memory, ALL, 0))
    return int(_pvalue(memory, COUNTED, explained(memory)))


@micropython.viper
def rank_correlation(byte: ptr8, first: int, second: int, buffers: int) -> int:
    """Spearman's correlation within the buffers, in thousandths; 0 for a constant channel."""
    xx = yy = xy = 0  # each buffer adds 1360 at most
    for buffer in range(buffers):
        midranks = 4 * (_RECORD_WORDS * buffer + _RECORD_MIDRANKS)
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
