"""Equal samples: their ranks are dealt at random, and their pattern limits the p-value."""

from typing import Any

import micropython
from micropython import const

from ..layout.memory import RANK_BITS, RANK_MASK, RECORD, SORT, WIDE
from ..layout.notation import inline

_STATE_MASK = const((1 << 30) - 1)
# So many different values among 16 or more can come in so many orders at least.
_MANY_VALUES = const(9)
_MANY_ORDERS = const(16 * 15 * 14 * 13 * 12 * 11 * 10 * 9)
_MULTIPLIER = const(438293613)  # L'Ecuyer's, for a modulus of 2**30


@inline
def stirred(state: int, value: int) -> int:
    # A product that is masked at once may wrap: its low bits are right on any word size.
    mixed = ((state + value + 1) * _MULTIPLIER) & _STATE_MASK
    return mixed ^ (mixed >> 15)


@inline
def midrank_shift(count: int) -> int:
    shift = 0
    while (count - 1) >> (shift + 10):
        shift += 1
    return shift


@inline
def _orders(order: ptr32, samples: ptr16, mask: int, count: int) -> int:
    """In how many orders the values can come, up to about 2**30."""
    orders, start = 1, 0
    for end in range(1, count + 1):
        if end == count or samples[order[end] & mask] != samples[order[start] & mask]:
            # The ways to place this run among the samples before it.
            larger = start if 2 * start > end else end - start
            for factor in range(larger + 1, end + 1):
                if orders > _STATE_MASK // factor:
                    least = _STATE_MASK // (factor - larger)
                    orders = -orders if orders > least else -least  # the sign stops the counting
                if orders < 0:
                    break
                orders = orders * factor // (factor - larger)
            start = end
    return orders if orders > 0 else -orders


@micropython.viper
def break_ties(order: ptr32, x: Any, y: Any, channel: int, mask: int) -> None:
    """Shuffle the ranks within each run of equal samples, and give the run one midrank.

    The first argument is the memory's word address. The channel's keys, under `mask`, are its rows
    in rising order. The shuffle follows from the settings and from which rows are tied, so that
    separate calls on different data do not repeat one another's luck.
    """
    word = ptr32(int(order) << 2)
    count, samples = word[SORT.count], ptr16(y) if channel else ptr16(x)
    order = ptr32(int(word) + 4 * (word[SORT.keys] + (count + 1) * channel))
    record = ptr32(int(word) + 4 * word[WIDE.x_record + channel])
    rows = ptr32(int(record) + 4 * RECORD.rows)
    state = stirred(0, word[WIDE.seed])
    state = stirred(state, word[WIDE.number])
    state = stirred(state, word[WIDE.x_column + channel])
    shift = midrank_shift(count)

    distinct, previous = count, -1
    end = pattern = lopsided = tied = expected = repeats = rest = 0
    while end < count:
        value = samples[order[end] & mask]
        if value != previous:
            previous = value
            end += 1
            continue
        start = end - 1
        last = digest = order[start] & mask
        while end < count and samples[order[end] & mask] == value:
            row = order[end] & mask
            repeats += int(row == last + 1)
            digest = (33 * digest + row) & _STATE_MASK
            last = row
            end += 1
        run, centre = end - start, start + end - count
        distinct -= run - 1
        lopsided = (lopsided + centre) & _STATE_MASK
        pattern = (pattern + run * run * (centre * centre + 7 * run)) & _STATE_MASK
        rest += run << 10  # carried on, since in a long column every share may be under one
        share = rest // count
        rest -= share * count
        tied += (share * share >> 5) * share >> 15
        expected += share * (run - 1)  # repeats in a shuffle, in 1024ths
        midrank = (centre >> shift if centre > 0 else -(-centre >> shift)) << RANK_BITS
        row = order[start] & mask
        rows[row] = rows[row] & RANK_MASK | midrank
        for i in range(1, run):
            state = stirred(state, digest)
            row, other = order[start + i] & mask, order[start + state % (i + 1)] & mask
            entry = rows[row] & RANK_MASK | midrank
            rows[row] = rows[other] & RANK_MASK | midrank
            rows[other] = entry

    record[RECORD.orders] = _MANY_ORDERS
    if distinct < _MANY_VALUES or count < 16:
        record[RECORD.orders] = _orders(order, samples, mask, count)
    record[RECORD.pattern], record[RECORD.tied] = pattern << 1 | int(lopsided != 0), tied
    # Two and a half standard deviations; beyond 2**15 the square could overflow, and need not be.
    excess = 16 * repeats - (expected >> 6) - 8
    if excess >> 15 > 0 or (excess > 0 and excess * excess >> 2 > 3 * (expected >> 3)):
        record[RECORD.holds] = 1
    if distinct == 1:
        record[RECORD.shape_class] = -1
