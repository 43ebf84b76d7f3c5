"""Spearman's correlation and its relatives, from the records' midranks."""

import micropython

from ..layout.memory import ANSWER, RANK_BITS, RECORD, SORT, WIDE
from ..layout.outcomes import UNIT
from ..layout.weights import SIZE
from .integers import root
from .ties import midrank_shift


@micropython.viper
def dot(first: ptr32, second: ptr32, count: int, shift: int) -> int:
    """The sum of products of two runs of midranks, at two word addresses, halved `shift` times.

    A product is below 2**20, so the sum is carried after every 1,024.
    """
    first, second = ptr32(int(first) << 2), ptr32(int(second) << 2)
    carried = total = 0
    while count > 0:
        for i in range(count if count < 1024 else 1024):
            total += (first[i] >> RANK_BITS) * (second[i] >> RANK_BITS)
        carried += total >> shift
        total &= (1 << shift) - 1
        count -= 1024
        first, second = ptr32(int(first) + 4096), ptr32(int(second) + 4096)
    return carried


@micropython.viper
def correlation(address: int, first: int, second: int, lag: int) -> int:
    """Between one record's midranks and another's `lag` rows later, in 4096ths."""
    word = ptr32(address << 2)
    count = word[SORT.count]
    shift = midrank_shift(count)
    rows = address + RECORD.rows
    spread, doublings = 1, 0
    record = first
    for _ in range(2):
        if word[record + RECORD.norm] == 0:
            squares, norm = int(dot(rows + record, rows + record, count, shift)), 0
            while squares and squares < 1 << 28:
                squares <<= 2
                norm += 1
            word[record + RECORD.norm] = int(root(squares)) << 4 | norm
        spread *= word[record + RECORD.norm] >> 4
        doublings += word[record + RECORD.norm] & 15
        record = second
    if spread == 0:
        return 0
    # By Cauchy and Schwarz, the doubled sum is no larger than `spread`, which is below 2**30.
    total = int(dot(rows + first, rows + second + lag, count - lag, shift)) << doublings
    result = (total + (spread >> 13)) // (spread >> 12)
    return UNIT if result > UNIT else -UNIT if result < -UNIT else result


@micropython.viper
def correlate(address: int, size: int, first: int, second: int) -> int:
    """Add Spearman's correlation to the answer for the two records just compared."""
    word = ptr32(address << 2)
    perfect = ptr32(size << 2)[SIZE.perfect]
    if perfect < 0 or word[first + RECORD.orders] | word[second + RECORD.orders]:
        result = int(correlation(address, first, second, 0))
    else:
        result = (2 * UNIT * word[WIDE.agreement] + perfect) // (2 * perfect)
        if word[first + RECORD.mirror] != word[second + RECORD.mirror]:
            result = -result
    word[WIDE.answer + ANSWER.correlation] = result
    return result
