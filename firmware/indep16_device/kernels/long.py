"""The wide network for more than 64 samples.

Ranks are scaled to 64 levels, and each criterion to a fixed spread under independence. Then the
corrector and its thresholds hardly depend on the count.
"""

from typing import Any

import micropython
from micropython import const

from ..layout.memory import LONG, RANK_BITS, RANK_MASK, RECORD, SORT, WIDE
from ..layout.notation import inline
from ..layout.weights import BINS, CRITERIA, FIRST_SCORES, MOST_SHORT, SECOND_SCORES, SIZE, WEIGHTS
from .channel import classify, forget
from .coincidence import coincidence
from .corrector import correct
from .integers import root
from .primitives import product, tally
from .ties import break_ties, midrank_shift
from .wide import exchanged

_COARSE = const(650 << 10)  # the product of the shares of variance that ties leave, in 2**20ths
_PRODUCTS = const(FIRST_SCORES * SECOND_SCORES)


@micropython.viper
def _sort(address: int, x: ptr16, y: ptr16, channel: int, spare: int) -> None:
    """Fill a channel's keys with its rows in rising order: a radix sort, by way of `spare`."""
    word = ptr32(address << 2)
    count, flip = word[SORT.count], word[SORT.x_flip + channel]
    keys, samples = word[SORT.keys] + (count + 1) * channel, y if channel else x
    for i in range(count):
        word[keys + i] = i
    for shift in range(0, 16, 8):
        for i in range(LONG.counters, LONG.outline):
            word[i] = 0
        for i in range(count):
            word[LONG.counters + ((samples[i] ^ flip) >> shift & 255)] += 1
        total = spare
        for i in range(LONG.counters, LONG.outline):
            total += word[i]
            word[i] = total - word[i]
        for i in range(keys, keys + count):
            counter = LONG.counters + ((samples[word[i]] ^ flip) >> shift & 255)
            word[word[counter]] = word[i]
            word[counter] += 1
        keys, spare = spare, keys


@micropython.viper
def describe(cursor: ptr16, x: Any, y: Any, size: int) -> None:
    """Fill in both records. The class is that of 64 evenly spaced quantiles."""
    word = ptr32(int(cursor) << 2)
    count = word[SORT.count]
    for channel in range(2):
        samples = ptr16(y) if channel else ptr16(x)
        spare = word[WIDE.x_record + channel] + RECORD.rows
        _sort(int(word) >> 2, x, y, channel, spare)
        order = word[SORT.keys] + (count + 1) * channel
        cursor = ptr16(int(word) + 4 * (LONG.outline + (MOST_SHORT + 1) * channel))
        total = 0
        for i in range(MOST_SHORT):
            place = (2 * i + 1) * count // (2 * MOST_SHORT)
            cursor[2 * i + 1] = samples[word[order + place]] ^ word[SORT.x_flip + channel]
            total += cursor[2 * i + 1]
        word[SORT.x_sum + channel] = total
    mirrored = classify(cursor, word, int(word) + 4 * LONG.outline, MOST_SHORT, size, product)

    shift = midrank_shift(count)
    for channel in range(2):
        samples = ptr16(y) if channel else ptr16(x)
        order = word[SORT.keys] + (count + 1) * channel
        record = ptr32(int(word) + 4 * word[WIDE.x_record + channel])
        previous, tied = -1, 0
        for i in range(count):
            centre = 2 * i + 1 - count
            midrank = centre >> shift if centre > 0 else -(-centre >> shift)
            rank = count - 1 - i if mirrored >> channel & 1 else i
            record[RECORD.rows + word[order + i]] = midrank << RANK_BITS | rank
            tied |= int(samples[word[order + i]] == previous)
            previous = samples[word[order + i]]
        forget(record)
        if tied:
            break_ties(int(word) >> 2, x, y, channel, RANK_MASK)


@inline
def _scaled(total: int, spread: int) -> int:
    """128 * total / spread, rounded, without leaving 32 bits."""
    return 128 * (total // spread) + (128 * (total % spread) + (spread >> 1)) // spread


@micropython.viper
def _add_up(address: int, size: int, scores: int) -> None:
    """Tally the pairing 64 cells at a time, so that no lane overflows, and sum in whole words."""
    word = ptr32(address << 2)
    count, cells = word[SORT.count], word[SORT.keys]
    table = size + ptr32(size << 2)[SIZE.weights] + WEIGHTS.table
    for i in range(LONG.totals, LONG.WORDS):
        word[i] = 0
    agreement = near = far = 0  # the first is 1,365 a sample at most
    for start in range(0, count, MOST_SHORT):
        word[SORT.count] = count - start if count - start < MOST_SHORT else MOST_SHORT
        word[SORT.keys] = cells + (start >> 1)
        tally(address, scores, table, size)
        agreement += 4 * word[WIDE.rank_sum] - 63 * 63 * word[SORT.count]
        high = (word[WIDE.table_sum] + 0x8000) >> 16
        near += word[WIDE.table_sum] - (high << 16)
        far += high
        for i in range(2 * BINS):
            high = (word[WIDE.gathered + i] + 0x8000) >> 16
            word[LONG.totals + 2 * i] += word[WIDE.gathered + i] - (high << 16)
            word[LONG.totals + 2 * i + 1] += high
    word[SORT.count], word[SORT.keys] = count, cells
    word[WIDE.criteria + _PRODUCTS], word[WIDE.criteria + _PRODUCTS + 1] = near, far
    word[WIDE.agreement] = agreement


@micropython.viper
def compare(address: int, size: int, first: int, second: int) -> None:
    """Fill in the score and the level for the records at `first` and `second`."""
    word = ptr32(address << 2)
    turn = exchanged(word, first, second)
    if turn:
        first, second = second, first
    if word[first + RECORD.shape_class] < 0:
        return

    # Each half of the levels mirrors the other, so that their mean is exact.
    count = word[SORT.count]
    levels = ptr8(int(word) + 4 * (word[SORT.keys] + count))
    level, due = 0, count
    for i in range((count + 1) >> 1):
        if MOST_SHORT * (2 * i + 1) >= 2 * due and level < 31:
            level += 1
            due += count
        levels[count - 1 - i] = 63 - level
        levels[i] = level
    cells = ptr16(int(word) + 4 * word[SORT.keys])
    for i in range(RECORD.rows, RECORD.rows + count):
        rank = word[first + i] & RANK_MASK
        cells[rank] = levels[word[second + i] & RANK_MASK] << 8 | levels[rank]

    own = ptr32(size << 2)
    weights = size + own[SIZE.weights]
    scores = WEIGHTS.second_scores + SECOND_SCORES // 2 * BINS * word[second + RECORD.shape_class]
    _add_up(address, size, weights + scores)

    # As if from 64 samples, and halved, so that 16 standard deviations are in range.
    spread = int(root(count << 10))
    criteria = ptr32(int(word) + 4 * WIDE.criteria)
    scores = WEIGHTS.first_scores + FIRST_SCORES * BINS * word[first + RECORD.shape_class]
    for i in range(LONG.totals, LONG.WORDS):
        word[i] = _scaled(word[i], spread)
    for i in range(_PRODUCTS):
        row = ptr32((weights + scores + BINS * ((i >> 1) % FIRST_SCORES)) << 2)
        sums = LONG.totals + 2 * BINS * (i // (2 * FIRST_SCORES)) + (i & 1)
        total = 0
        for j in range(BINS):
            total += row[j] * word[sums + 2 * j]
        criteria[i] = (-total if total < 0 else total) >> 7
    for i in range(2):
        total = _scaled(criteria[_PRODUCTS + i], spread)
        criteria[_PRODUCTS + i] = (total >> 2) * own[SIZE.table_gains + i] >> 10
    total = _scaled(word[WIDE.agreement], spread)
    word[WIDE.agreement] = total
    criteria[CRITERIA - 1] = (-total if total < 0 else total) * own[SIZE.agreement_gain] >> 16
    criteria[CRITERIA - 2] = -criteria[CRITERIA - 1] if total < 0 else criteria[CRITERIA - 1]

    # Criteria out of range shrink together, which keeps their direction.
    largest = 127
    for i in range(CRITERIA):
        if criteria[i] > largest or -criteria[i] > largest:
            largest = criteria[i] if criteria[i] > 0 else -criteria[i]
    for i in range(CRITERIA):
        criteria[i] = 127 * criteria[i] // largest
    low, high = word[first + RECORD.shape_class], word[second + RECORD.shape_class]
    correct(criteria, word, own, low, high, product)
    coarse = (1024 - word[first + RECORD.tied]) * (1024 - word[second + RECORD.tied]) < _COARSE
    word[WIDE.coincidence] = int(coincidence(address, first, second)) if coarse else 0
