"""A table's features and pairs in batches: looking them over, choosing them and testing them."""

from typing import Any

import micropython
from micropython import const

from ..kernels.correlation import correlate, correlation
from ..kernels.verdict import decide
from ..kernels.wide import compare
from ..layout.memory import ANSWER, ENTRY, FINDING, RECORD, SWEEP, WIDE
from ..layout.notation import inline
from ..layout.weights import FEWEST
from .examples import gather
from .graph import marked

_LOOKS = const(32)  # so many pairs can be passed over in the time that one takes to test


@inline
def entry_at(job: int, number: int) -> ptr32:
    return ptr32((job + SWEEP.entries + ENTRY.WORDS * number) << 2)


@inline
def record_of(own: ptr32, feature: int) -> int:
    return own[SWEEP.records] + own[SWEEP.span] * feature


@micropython.viper
def survey(address: int, job: int, table: int, gaps: int, start: int, usable: ptr8) -> int:
    """Note of a batch of features which vary and which have gaps, and return the next one."""
    word, own = ptr32(address << 2), ptr32(job << 2)
    cells, missing = ptr16(table << 2), ptr8(gaps << 2)
    size, rows, end = own[SWEEP.features], own[SWEEP.examples], start + own[SWEEP.stride]
    for feature in range(start, end if end < size else size):
        count = varies = last = 0
        for row in range(rows):
            if gaps == 0 or missing[row * size + feature] == 0:
                varies |= int(count > 0) & int(cells[row * size + feature] != last)
                last = cells[row * size + feature]
                count += 1
        usable[feature] = varies & int(count >= FEWEST)
        word[record_of(own, feature) + RECORD.has_gaps] = int(count < rows) | int(count < FEWEST)
        for place in range(SWEEP.fewest, SWEEP.fewest + 2):
            if count < own[place]:
                own[place], count = count, own[place]
    return end


@micropython.viper
def take_two(address: int, job: int, table: int, feature: int, x: Any, y: Any) -> int:
    """Ready the next two features without gaps for ranking. Return where to go on, or else 0."""
    word, own = ptr32(address << 2), ptr32(job << 2)
    size, taken = own[SWEEP.features], 0
    word[WIDE.y_record] = own[SWEEP.scratch]  # for one that is left over
    while feature < size and taken < 2:
        if word[record_of(own, feature) + RECORD.has_gaps] == 0:
            word[WIDE.x_column + taken] = word[WIDE.y_column] = feature
            word[WIDE.x_record + taken] = record_of(own, feature)
            taken += 1
        feature += 1
    if taken == 0:
        return 0
    gather(table, 0, own[SWEEP.examples], size, word[WIDE.x_column], word[WIDE.y_column], x, y)
    return feature


@micropython.viper
def choose(job: int, findings: int, among: int) -> int:
    """Fill the batch with the next pairs, and return how many; or -1 after the last."""
    own, relations, place = ptr32(job << 2), ptr8(findings << 2), ptr32(among << 2)
    size, most, last = own[SWEEP.features], own[SWEEP.stride], own[SWEEP.last]
    first, second = own[SWEEP.first], own[SWEEP.second]
    if first >= last:
        return -1
    count, looks = 0, _LOOKS * most
    while first < last and count < most and looks > 0:
        looks -= size - second
        while second < size and count < most:
            wanted = int(place[second] >= 0) if among else 1
            if findings:
                wanted = marked(relations, size, FINDING, first, second)
            entry = entry_at(job, count)
            entry[ENTRY.first], entry[ENTRY.second] = first, second
            count += wanted
            second += 1
        if second == size:
            first += 1
            second = size if among and first < last and place[first] < 0 else first + 1
    own[SWEEP.first], own[SWEEP.second] = first, second
    return count


@micropython.viper
def test(address: int, size: int, job: int, start: int, end: int, only_strength: int) -> None:
    """Answer a part of the batch, for a table of up to 64 examples with no gaps."""
    own, answer = ptr32(job << 2), ptr32((address + WIDE.answer) << 2)
    for number in range(start, end):
        entry = entry_at(job, number)
        first, second = record_of(own, entry[ENTRY.first]), record_of(own, entry[ENTRY.second])
        if only_strength:
            entry[ANSWER.correlation] = int(correlation(address, first, second, 0))
        else:
            compare(address, size, first, second)
            entry[ANSWER.outcome] = int(decide(address, size, first, second))
            entry[ANSWER.correlation] = int(correlate(address, size, first, second))
            entry[ANSWER.pvalue] = answer[ANSWER.pvalue]
        entry[ENTRY.rows] = own[SWEEP.examples]
