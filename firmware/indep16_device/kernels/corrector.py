"""From a pair's criteria to a score, and from that to its level.

Under independence every pairing of the ranks is equally likely, whatever the values are. So for
each count and pair of shape classes, one set of thresholds calibrates the score for any data.
"""

from typing import Any

from micropython import const

from ..layout.memory import ANSWER, WIDE
from ..layout.notation import inline
from ..layout.weights import (
    CLASSES,
    COMMON,
    CRITERIA,
    KNOTS,
    LEVELS,
    MONOTONE_LEVELS,
    SIZE,
    SOFTENINGS,
    UNITS,
    WEIGHTS,
)

_CORRECTOR = const(CRITERIA | UNITS // 2 << 8 | 1 << 16)


@inline
def _score(cursor: ptr32, word: ptr32, own: ptr32, low: int, high: int, multiply: Any) -> int:
    """The log of the sum of the units' exponentials, in 256ths, plus 2**15.

    Training keeps each unit's weighted sum within its lane.
    """
    weights = (int(own) >> 2) + own[SIZE.weights]
    multiply(weights + WEIGHTS.hidden, (int(word) >> 2) + WIDE.criteria, _CORRECTOR)
    first = ptr16((weights + WEIGHTS.biases + UNITS // 2 * low) << 2)
    second = ptr16((weights + WEIGHTS.biases + UNITS // 2 * (CLASSES + high)) << 2)
    softenings = ptr8(int(own) + 4 * own[SIZE.common] + COMMON.softenings)
    cursor = ptr32(int(word) + 4 * WIDE.hidden)
    score = -1 << 17
    i = UNITS
    while i:
        i -= 1
        gap = score - cursor[i] - ((first[i] + second[i]) << 6)
        if gap < 16 * SOFTENINGS:
            if gap < 0:
                score -= gap
                gap = -gap
            if gap < 16 * SOFTENINGS:
                score += softenings[gap >> 4]
    return 0x7FFF + 0x8000 if score > 0x7FFF else score + 0x8000


@inline
def _level(own: ptr32, score: int, low: int, high: int) -> int:
    """How many of the thresholds for these two classes the score passes."""
    half = ptr16(own)
    knots = ptr8(int(own) + SIZE.knots + KNOTS // 2 * (high * (high + 1) + 2 * low))
    knot = below = place = 0
    while knot < KNOTS:
        above = half[knot + SIZE.knot_steps] * knots[knot] + half[knot + SIZE.knot_bases]
        if score <= above:
            if knot:
                place = (knot << 8) - ((above - score) << 8) // (above - below)
            break
        below = above
        knot += 1
    if knot == KNOTS:
        place = (KNOTS << 8) + 1
    level, step = 0, 32
    while step:
        if level + step <= LEVELS and place > half[level + step + (SIZE.places - 1)]:
            level += step
        step >>= 1
    return level


@inline
def _monotone_level(own: ptr32, agreement: int, level: int) -> int:
    """Spearman's statistic has a far tail of its own, for which the calibration pays."""
    thresholds = ptr16(int(own) + 2 * SIZE.monotone)
    passed = 0
    while passed < MONOTONE_LEVELS and agreement >> 2 > thresholds[passed]:
        passed += 1
    earned = LEVELS - MONOTONE_LEVELS + passed
    return earned if passed and earned > level else level


@inline
def correct(cursor: ptr32, word: ptr32, own: ptr32, low: int, high: int, multiply: Any) -> None:
    """Fill in the score and the level from the criteria. `low` and `high` are classes."""
    score = _score(cursor, word, own, low, high, multiply)
    level = _level(own, score, low, high)
    agreement = word[WIDE.agreement]
    level = _monotone_level(own, -agreement if agreement < 0 else agreement, level)
    word[WIDE.answer + ANSWER.score], word[WIDE.level] = score, level
