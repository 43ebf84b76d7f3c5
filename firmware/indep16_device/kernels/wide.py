"""The wide network's criteria for a pair of up to 64 samples."""

import micropython
from micropython import const

from ..layout.memory import RANK_MASK, RECORD, SORT, WIDE
from ..layout.notation import inline
from ..layout.weights import BINS, FIRST_SCORES, SECOND_SCORES, SIZE, WEIGHTS
from .corrector import correct
from .primitives import product, tally

_PRODUCTS = const(BINS | FIRST_SCORES << 8 | SECOND_SCORES // 2 << 16 | 7 << 24)


@inline
def exchanged(word: ptr32, first: int, second: int) -> int:
    """Whether `second` goes first: the lower class does, and within one class the lower pairing.

    So exchanging x and y changes nothing.
    """
    lead = word[first + RECORD.shape_class] - word[second + RECORD.shape_class]
    if lead == 0:
        count = word[SORT.count]
        ranks = ptr32(int(word) + 4 * (first + RECORD.rows))
        partners = ptr32(int(word) + 4 * (second + RECORD.rows))
        pairings = ptr32(int(word) + 4 * word[SORT.keys])
        for i in range(count):
            rank, partner = ranks[i] & RANK_MASK, partners[i] & RANK_MASK
            pairings[rank], pairings[count + partner] = partner, rank
        i = 0
        while lead == 0 and i < count:
            lead = pairings[i] - pairings[count + i]
            i += 1
    return int(lead > 0)


@micropython.viper
def compare(cursor: ptr8, size: int, first: int, second: int) -> None:
    """Fill in the score and the level for the records at `first` and `second`.

    The first argument is the memory's word address, and goes on to be a cursor.
    """
    address = int(cursor)
    word = ptr32(address << 2)
    turn = exchanged(word, first, second)
    if turn:
        first, second = second, first
    if word[first + RECORD.shape_class] < 0:
        return

    count = word[SORT.count]
    cells = ptr16(int(word) + 4 * word[SORT.keys])
    cursor = ptr8(int(word) + 4 * (first + RECORD.rows))
    end, across = int(cursor) + 4 * count, 4 * (second - first)
    while int(cursor) - end:
        cells[cursor[0]] = cursor[across] << 8 | cursor[0]
        cursor = ptr8(int(cursor) + 4)

    # No column of scores is longer than 127, so by Cauchy and Schwarz a product is below 2**14.
    own = ptr32(size << 2)
    weights = size + own[SIZE.weights]
    scores = WEIGHTS.second_scores + SECOND_SCORES // 2 * BINS * word[second + RECORD.shape_class]
    tally(address, weights + scores, weights + WEIGHTS.table, size)
    scores = WEIGHTS.first_scores + FIRST_SCORES * BINS * word[first + RECORD.shape_class]
    product(weights + scores, address + WIDE.gathered, _PRODUCTS)

    # Every criterion lies within -127..127.
    criteria = ptr32(int(word) + 4 * (WIDE.criteria + FIRST_SCORES * SECOND_SCORES))
    high = (word[WIDE.table_sum] + 0x8000) >> 16
    lane = word[WIDE.table_sum] - (high << 16)
    for i in range(2):
        lane = (lane - own[SIZE.table_means + i]) * own[SIZE.table_gains + i] >> 12
        criteria[i] = -127 if lane < -127 else 127 if lane > 127 else lane
        lane = high
    word[WIDE.agreement] = agreement = 4 * word[WIDE.rank_sum] - count * (count - 1) * (count - 1)
    lane = (-agreement if agreement < 0 else agreement) * own[SIZE.agreement_gain] >> 16
    criteria[3] = lane
    criteria[2] = -lane if agreement < 0 else lane
    low, high = word[first + RECORD.shape_class], word[second + RECORD.shape_class]
    correct(criteria, word, own, low, high, product)
