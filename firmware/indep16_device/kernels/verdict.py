"""From a pair's level to its p-value, and the one decision on its outcome."""

import micropython

from ..layout.memory import ANSWER, RECORD, WIDE
from ..layout.outcomes import (
    CERTAIN,
    CLEAR,
    CONSTANT,
    DRIFT,
    FOUND,
    LARGEST_SEED,
    RHYTHM,
    TOO_FEW,
    UNIT,
)
from ..layout.weights import COMMON, SIZE
from .channel import describe
from .correlation import correlation
from .drift import drifting
from .wide import compare


@micropython.viper
def _allow_for_ties(address: int, first: int, second: int, pvalue: int) -> int:
    """Ties hide a copy from the dealt ranks, and leave fewer pairings to tell apart."""
    word = ptr32(address << 2)
    bound = word[WIDE.coincidence]
    if bound:  # it is so loose that a fifth of the false alarms pays for it
        pvalue += pvalue >> 2
        pvalue = bound if bound < pvalue else pvalue
    orders, others = word[first + RECORD.orders], word[second + RECORD.orders]
    fewest = orders if others == 0 or 0 < orders < others else others
    least = (CERTAIN - 1) // fewest + 1
    if orders and others and word[first + RECORD.pattern] == word[second + RECORD.pattern]:
        copy = least if word[first + RECORD.pattern] & 1 else 2 * least
        strength = int(correlation(address, first, second, 0))
        if strength >= UNIT - 1 or strength <= 1 - UNIT:
            pvalue = copy
        elif copy > pvalue >> 8:
            pvalue = pvalue + copy if pvalue < CERTAIN - copy else CERTAIN
    return least if pvalue < least else CERTAIN if pvalue > CERTAIN else pvalue


@micropython.viper
def decide(address: int, size: int, first: int, second: int) -> int:
    """Complete the answer for the two records just compared, and return the outcome."""
    word = ptr32(address << 2)
    own = ptr32(size << 2)
    answer = ptr32(int(word) + 4 * WIDE.answer)
    if word[first + RECORD.shape_class] | word[second + RECORD.shape_class] < 0:
        answer[ANSWER.score] = 0
        answer[ANSWER.pvalue], answer[ANSWER.outcome] = CERTAIN, CONSTANT
        return CONSTANT

    level, agreement = word[WIDE.level], word[WIDE.agreement]
    pvalue = own[own[SIZE.common] + COMMON.level_pvalues + level]
    if (-agreement if agreement < 0 else agreement) == own[SIZE.perfect]:
        pvalue = own[SIZE.least_pvalue]
    if word[first + RECORD.orders] | word[second + RECORD.orders]:
        pvalue = int(_allow_for_ties(address, first, second, pvalue))
    answer[ANSWER.pvalue] = pvalue

    # An allowance for drift can turn "dependent" into "cannot tell", and never into "clear".
    outcome = FOUND if pvalue <= word[WIDE.alpha] else CLEAR
    if outcome == CLEAR and own[SIZE.least_pvalue] > word[WIDE.alpha]:
        outcome = TOO_FEW
    if answer[ANSWER.signal_pvalue]:
        if answer[ANSWER.signal_pvalue] <= word[WIDE.alpha]:
            outcome = FOUND
        elif outcome == FOUND:
            outcome = RHYTHM
    elif outcome == FOUND and word[WIDE.ordered] and int(drifting(address, first, second)):
        outcome = DRIFT
    answer[ANSWER.outcome] = outcome
    return outcome


@micropython.viper
def evaluate(address: int, size: int, x: object, y: object) -> int:
    """Test the next buffer of up to 64 samples, leave the answer and return the outcome."""
    word = ptr32(address << 2)
    describe(address, x, y, size)
    word[WIDE.number] = (word[WIDE.number] + 1) & LARGEST_SEED
    compare(address, size, word[WIDE.x_record], word[WIDE.y_record])
    return int(decide(address, size, word[WIDE.x_record], word[WIDE.y_record]))
