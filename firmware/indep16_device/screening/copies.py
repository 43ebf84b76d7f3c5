"""Finds the examples that can only be copies of earlier ones. They make any pair look dependent.

A repeat may be chance, if its values are common or the features few. It may also be a resting
state that the features share, which is real dependence: that example stands out by its count.
"""

import micropython
from micropython import const

from ..kernels.integers import log
from ..layout.memory import COPY, REPEAT

_HASH_MASK = const((1 << 30) - 1)
_MOST_PASTES = const(4)
_UNLIKELY = const(1591)  # log(1000 / 2) in 256ths: under 1 in 1,000 tables, with n**2 / 2 pairs


@micropython.viper
def count_equal(table: int, work: int, rows: int, size: int, start: int, end: int) -> int:
    """Compare rows by the features from `start` to `end`, and return how many are distinct.

    `work` has four words a row. It is left with each row's first equal, and that one's count.
    """
    cells, first = ptr16(table << 2), ptr32(work << 2)
    counts, slots = ptr32((work + rows) << 2), ptr32((work + 2 * rows) << 2)
    for i in range(2 * rows):
        slots[i] = -1
    distinct = 0
    for row in range(rows):
        slot = 0
        for i in range(row * size + start, row * size + end):
            slot = ((slot + cells[i]) * 438293613) & _HASH_MASK
        slot = (slot >> 8) % (2 * rows)
        while slots[slot] >= 0:
            i, across = row * size + start, (slots[slot] - row) * size
            while i < row * size + end and cells[i] == cells[i + across]:
                i += 1
            if i == row * size + end:
                break
            slot = slot - 1 if slot else 2 * rows - 1
        counts[row] = 0
        if slots[slot] < 0:
            slots[slot] = row
            distinct += 1
        first[row] = slots[slot]
        counts[first[row]] += 1
    return distinct


@micropython.viper
def suspect(work: int, marks: int, rows: int, distinct: int, size: int) -> None:
    """Give each repeat a mark, and all but a resting state's the surprise that a copy needs.

    A run of rows that come again in their first order was pasted. With two features it may be a
    waveform, and is left alone.
    """
    first, counts, mark = ptr32(work << 2), ptr32((work + rows) << 2), ptr32(marks << 2)
    needed = 2 * int(log(rows)) + _UNLIKELY
    start = surprise = 0
    for row in range(rows):
        times = counts[first[row]]
        resting = distinct == 1 or times > 3 * (rows - times) // (distinct - 1)
        mark[row] = 0 if first[row] == row else REPEAT if resting else COPY + needed
        if mark[row] == 0 or first[row] != first[row - 1] + 1 or times > _MOST_PASTES or size < 3:
            start, surprise = row + int(mark[row] == 0), 0
        else:
            surprise += int(log(rows)) - int(log(times))
        while surprise >= needed and start <= row:
            mark[start] = COPY
            start += 1


@micropython.viper
def weigh(work: int, marks: int, rows: int, gaps: int, size: int, feature: int) -> None:
    """Take off the surprise of meeting one feature's value again."""
    first, counts, mark = ptr32(work << 2), ptr32((work + rows) << 2), ptr32(marks << 2)
    for row in range(rows):
        if mark[row] > COPY and (gaps == 0 or ptr8(gaps << 2)[row * size + feature] == 0):
            left = mark[row] - int(log(rows)) + int(log(counts[first[row]]))
            mark[row] = left if left > COPY else COPY


@micropython.viper
def remove(table: int, gaps: int, marks: int, rows: int, size: int) -> int:
    """Close the table up over the copies, and return how many rows are left."""
    cells, missing, mark = ptr16(table << 2), ptr8(gaps << 2), ptr32(marks << 2)
    kept = 0
    for row in range(rows):
        if mark[row] > COPY:
            mark[row] = REPEAT
        if mark[row] != COPY:
            for i in range(size if kept < row else 0):
                cells[kept * size + i] = cells[row * size + i]
                if gaps:
                    missing[kept * size + i] = missing[row * size + i]
            kept += 1
    return kept
