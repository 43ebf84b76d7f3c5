"""The wide network's work for a pair: 18 criteria, a trained corrector and an exact p-value.

Under independence every pairing of the ranks is equally likely, whatever the values are. So for
each pair of shape classes one table of thresholds calibrates the score for any data.
"""

from typing import Any

import micropython
from micropython import const

from ..layout.memory import NETWORK, RECORD, WIDE
from ..layout.outcomes import CERTAIN, CLEAR, CONSTANT, DRIFT, FOUND, LARGEST_SEED
from .channel import measure_drift, prepare
from .drift import drifting
from .primitives import product, table_sum

_CRITERIA = const(16 | 4 << 8 | 2 << 16)
_CORRECTOR = const(24 | 8 << 8 | 1 << 16)


@micropython.viper
def compare(cursor: ptr32, network: int, first: int, second: int) -> int:
    """Return the p-value for the records at `first` and `second`, in parts per billion.

    The first argument is the memory. Viper keeps it in a register, so it goes on to be a cursor.
    """
    word = cursor
    address = int(word) >> 2
    weight = ptr32(network << 2)
    first_class = cursor[first + RECORD.shape_class]
    second_class = cursor[second + RECORD.shape_class]
    if (first_class | second_class) < 0:
        word[WIDE.score] = word[WIDE.level] = 0
        return CERTAIN

    # The lower class goes first, and within one class the lower pairing of the ranks. So
    # exchanging x and y changes nothing.
    ranks = ptr8((address + first) << 2)
    partners = ptr8((address + second) << 2)
    lead = first_class - second_class
    if lead == 0:
        cursor = ptr32((address + WIDE.pairing) << 2)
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
    scores = network + NETWORK.second_scores + 32 * second_class
    pairing = address + WIDE.pairing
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
    depth = weight[NETWORK.depth] & 15
    first_scores = network + NETWORK.first_scores + 64 * first_class
    multiply = product  # finding a global costs 200 cycles
    multiply(first_scores, address + WIDE.gathered, _CRITERIA | ((15 - depth) << 24))
    sums = int(table_sum(network + NETWORK.table, pairing))
    high = (sums + 0x8000) >> 16
    lane = sums - (high << 16)
    cursor = ptr32((address + WIDE.inputs + 16) << 2)
    for i in range(2):
        lane = 0 if lane < -2048 else 4095 if lane > 2047 else lane + 2048
        cursor[i] = lane >> (12 - depth)
        lane = high
    source = ptr32((network + NETWORK.traits + 6 * first_class) << 2)
    cursor[2], cursor[3], cursor[4] = source[0], source[1], source[2]
    source = ptr32((network + NETWORK.traits + 6 * second_class) << 2)
    cursor[5], cursor[6], cursor[7] = source[3], source[4], source[5]

    # The corrector. Training scales each unit to stay below 2**15, and the output weights'
    # moduli to sum to less than 2**10, so the score fits 16 bits.
    multiply(network + NETWORK.hidden, address + WIDE.inputs, _CORRECTOR)
    score = 0
    cursor = ptr32((address + WIDE.hidden) << 2)
    end = int(cursor) + 64
    output = network + NETWORK.output - address - WIDE.hidden
    while int(cursor) - end:
        score = cursor[0] * cursor[output] + score
        cursor = ptr32(int(cursor) + 4)
    score = (score >> 10) + 0x8000

    # Near-monotone pairs get the exact tail of Spearman's statistic, far below the last
    # threshold. They count as the top score, so calibration pays for them.
    disorder = 1240 - rank_products if rank_products > 900 else rank_products - 560
    if disorder < 32:
        word[WIDE.score] = 0xFFFF
        word[WIDE.level] = 31
        return weight[disorder + NETWORK.monotone_pvalues]

    row = second_class * (second_class + 1) + 2 * first_class
    thresholds = ptr16((network + NETWORK.thresholds // 2 + 8 * row) << 2)
    level = 0
    step = 16
    while step:
        if score > thresholds[level + step - 1]:
            level += step
        step >>= 1
    word[WIDE.score] = score
    word[WIDE.level] = level
    return weight[level + NETWORK.level_pvalues]


@micropython.viper
def evaluate(memory: Any, network: int, x: object, y: object) -> int:
    """Test the next buffer, leave the p-value in `memory` and return the outcome."""
    word = ptr32(memory)
    prepare(memory, x, y, network)
    pvalue = int(compare(memory, network, WIDE.x_record, WIDE.y_record))
    outcome = CLEAR
    if pvalue <= word[WIDE.alpha]:
        outcome = FOUND
        if word[WIDE.ordered]:
            measure_drift(memory)
            if drifting(memory, WIDE.x_record, WIDE.y_record):
                outcome = DRIFT
    elif (word[WIDE.x_record + RECORD.shape_class] | word[WIDE.y_record + RECORD.shape_class]) < 0:
        outcome = CONSTANT
    word[WIDE.number] = (word[WIDE.number] + 1) & LARGEST_SEED
    word[WIDE.pvalue] = pvalue
    word[WIDE.outcome] = outcome
    return outcome
