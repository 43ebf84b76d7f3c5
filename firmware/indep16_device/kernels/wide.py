"""The wide network's work for a pair: 18 criteria, a trained corrector and an exact p-value.

Under independence every pairing of the ranks is equally likely, whatever the values are. So for
each pair of shape classes one table of thresholds calibrates the score for any data.
"""

from array import array

import micropython
from micropython import const

from .. import network
from .channel import measure_drift, prepare
from .primitives import product, table_sum

if False:  # for mypy: to viper, an `object` may be any buffer
    from typing import Any as object

# Viper folds only a module's own constants, so these repeat `channel`'s. A test compares them.
_NUMBER = const(39)
_X_RECORD = const(41)
_Y_RECORD = const(54)
_RECORD_CLASS = const(4)
_RECORD_LAG1 = const(10)
_RECORD_LAG2 = const(11)
_CLASSES = const(12)
_CHANNEL_WORDS = const(123)

# Words of the working memory, after `channel`'s. In:
ALPHA = const(_CHANNEL_WORDS)
ORDERED = const(ALPHA + 1)  # whether the samples are in time order
# Out:
OUTCOME = const(ORDERED + 1)
PVALUE = const(OUTCOME + 1)
SCORE = const(PVALUE + 1)
LEVEL = const(SCORE + 1)  # how many of the 31 thresholds the score passed
# Scratch. Each product leaves its results just where the next step reads them.
_PAIRING = const(LEVEL + 1)
_GATHERED = const(_PAIRING + 16)
_INPUTS = const(_GATHERED + 32)  # 16 products, 2 table sums and 6 traits
_HIDDEN = const(_INPUTS + 24)

# The network file's image; docs/formats.md describes each part.
_NETWORK = const(_HIDDEN + 16)
KNOWN_ANSWER = const(_NETWORK)
_DEPTH = const(KNOWN_ANSWER + 1)
CLASSIFIER = const(_DEPTH + 1)
_FIRST_SCORES = const(CLASSIFIER + 8 * _CLASSES)
_SECOND_SCORES = const(_FIRST_SCORES + 64 * _CLASSES)
_TABLE = const(_SECOND_SCORES + 32 * _CLASSES)
_TRAITS = const(_TABLE + 15 * 31)
_HIDDEN_WEIGHTS = const(_TRAITS + 6 * _CLASSES)
_OUTPUT_WEIGHTS = const(_HIDDEN_WEIGHTS + 8 * 24)
_THRESHOLDS = const(_OUTPUT_WEIGHTS + 16)
_LEVEL_PVALUES = const(_THRESHOLDS + 8 * _CLASSES * (_CLASSES + 1))
_MONOTONE_PVALUES = const(_LEVEL_PVALUES + 32)
EVIDENCE_TABLES = const(_MONOTONE_PVALUES + 32)
WORDS = const(EVIDENCE_TABLES + 280)

_CRITERIA = const(16 | 4 << 8 | 2 << 16)
_CORRECTOR = const(24 | 8 << 8 | 1 << 16)
# Limits on products of autocorrelations, with 24 fraction bits.
_SMOOTH = const(12 * (1 << 24) // 100)
_ALTERNATING = const(25 * (1 << 24) // 100)
_RHYTHMIC = const(25 * (1 << 24) // 100)
_CLEAR = const(0)
_FOUND = const(1)
_CONSTANT = const(2)
_DRIFT = const(3)
_CERTAIN = const(1_000_000_000)


def new_memory(extra_words: int = 0) -> "array[int]":
    memory = network.zeros(WORDS + extra_words)
    network.load(memory, _NETWORK, WORDS)
    return memory


@micropython.viper
def compare(cursor: ptr32, first: int, second: int) -> int:
    """Return the p-value for the records at `first` and `second`, in parts per billion.

    The first argument is the memory. Viper keeps it in a register, so it goes on to be a cursor.
    """
    word = cursor
    address = int(word) >> 2
    first_class = cursor[first + _RECORD_CLASS]
    second_class = cursor[second + _RECORD_CLASS]
    if (first_class | second_class) < 0:
        word[SCORE] = word[LEVEL] = 0
        return _CERTAIN

    # The lower class goes first, and within one class the lower pairing of the ranks. So
    # exchanging x and y changes nothing.
    ranks = ptr8((address + first) << 2)
    partners = ptr8((address + second) << 2)
    lead = first_class - second_class
    if lead == 0:
        cursor = ptr32((address + _PAIRING) << 2)
        i = 16
        while i:
            i -= 1
            cursor[ranks[i]] = partners[i]
            cursor[partners[i] + 16] = ranks[i]
        while lead == 0 and i < 16:
            lead = cursor[i] - cursor[i + 16]
            i += 1
    if lead > 0:
        ranks, partners = partners, ranks
        first_class, second_class = second_class, first_class

    # Put the second channel's ranks, and its two words of scores, in the first one's rank order.
    scores = address + _SECOND_SCORES + 32 * second_class
    pairing = address + _PAIRING
    rank_products = 0
    i = 16
    while i:
        i -= 1
        rank = ranks[i]
        partner = partners[i]
        rank_products = rank * partner + rank_products
        source = ptr32((scores + partner) << 2)
        cursor = ptr32((pairing + rank) << 2)
        cursor[0] = partner
        cursor[16] = source[0]
        cursor[32] = source[16]

    # Each criterion is quantised to `depth` bits. No column of scores is longer than 181, so by
    # Cauchy and Schwarz the products stay below 2**15.
    depth = word[_DEPTH] & 15
    first_scores = address + _FIRST_SCORES + 64 * first_class
    multiply = product  # finding a global costs 200 cycles
    multiply(first_scores, address + _GATHERED, _CRITERIA | ((15 - depth) << 24))
    sums = int(table_sum(address + _TABLE, pairing))
    high = (sums + 0x8000) >> 16
    lane = sums - (high << 16)
    cursor = ptr32((address + _INPUTS + 16) << 2)
    for i in range(2):
        lane = 0 if lane < -2048 else 4095 if lane > 2047 else lane + 2048
        cursor[i] = lane >> (12 - depth)
        lane = high
    source = ptr32((address + _TRAITS + 6 * first_class) << 2)
    cursor[2], cursor[3], cursor[4] = source[0], source[1], source[2]
    source = ptr32((address + _TRAITS + 6 * second_class) << 2)
    cursor[5], cursor[6], cursor[7] = source[3], source[4], source[5]

    # The corrector. Training scales each unit to stay below 2**15, and the output weights'
    # moduli to sum to less than 2**10, so the score fits 16 bits.
    multiply(address + _HIDDEN_WEIGHTS, address + _INPUTS, _CORRECTOR)
    score = 0
    cursor = ptr32((address + _HIDDEN) << 2)
    end = int(cursor) + 64
    while int(cursor) - end:
        score = cursor[0] * cursor[_OUTPUT_WEIGHTS - _HIDDEN] + score
        cursor = ptr32(int(cursor) + 4)
    score = (score >> 10) + 0x8000

    # Near-monotone pairs get the exact tail of Spearman's statistic, far below the last
    # threshold. They count as the top score, so calibration pays for them.
    disorder = 1240 - rank_products if rank_products > 900 else rank_products - 560
    if disorder < 32:
        word[SCORE] = 0xFFFF
        word[LEVEL] = 31
        return word[disorder + _MONOTONE_PVALUES]

    row = second_class * (second_class + 1) + 2 * first_class
    thresholds = ptr16((address + _THRESHOLDS + 8 * row) << 2)
    level = 0
    step = 16
    while step:
        if score > thresholds[level + step - 1]:
            level += step
        step >>= 1
    word[SCORE] = score
    word[LEVEL] = level
    return word[level + _LEVEL_PVALUES]


@micropython.viper
def drifting(word: ptr32, first: int, second: int) -> int:
    """Whether both records are so serially correlated that unrelated signals could seem tied."""
    if not word[ORDERED]:
        return 0
    lag1 = word[first + _RECORD_LAG1]
    if lag1 * word[second + _RECORD_LAG1] > (_SMOOTH if lag1 > 0 else _ALTERNATING):
        return 1
    # Whatever its pitch, a tone has one of the two lags far from a shuffled channel's -1/16.
    for _ in range(2):
        lag1 = word[first + _RECORD_LAG1] + 256
        lag2 = word[first + _RECORD_LAG2] + 256
        if lag1 * lag1 + lag2 * lag2 <= _RHYTHMIC:
            return 0
        first = second
    return 1


@micropython.viper
def evaluate(memory: object, x: object, y: object) -> int:
    """Test the next buffer, leave the p-value in `memory` and return the outcome."""
    word = ptr32(memory)
    prepare(memory, x, y, CLASSIFIER)
    pvalue = int(compare(memory, _X_RECORD, _Y_RECORD))
    outcome = _CLEAR
    if pvalue <= word[ALPHA]:
        outcome = _FOUND
        if word[ORDERED]:
            measure_drift(memory)
            if drifting(memory, _X_RECORD, _Y_RECORD):
                outcome = _DRIFT
    elif (word[_X_RECORD + _RECORD_CLASS] | word[_Y_RECORD + _RECORD_CLASS]) < 0:
        outcome = _CONSTANT
    word[_NUMBER] = (word[_NUMBER] + 1) & 0x3FFFFFFF
    word[PVALUE] = pvalue
    word[OUTCOME] = outcome
    return outcome
