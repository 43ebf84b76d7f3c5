"""Answers a batch of pairs for any table: long, with gaps, or both. Others need not load this."""

from typing import Any

import micropython

from ..kernels import channel, long, wide
from ..kernels.correlation import correlate, correlation
from ..kernels.verdict import decide
from ..layout.memory import ANSWER, ENTRY, RECORD, SORT, SWEEP, WIDE
from ..layout.outcomes import CERTAIN, TOO_FEW
from ..layout.weights import FEWEST, MOST_SHORT, SIZE
from ..network import size_number
from ..signals import fixed
from .batch import entry_at, record_of
from .examples import gather


@micropython.viper
def test(
    address: int,
    size: int,
    job: int,
    count: int,
    only_strength: int,
    table: int,
    gaps: int,
    signals: int,
    x: Any,
    y: Any,
) -> None:
    """A pair with gaps is ranked afresh, on the rows that both its features have."""
    word, own = ptr32(address << 2), ptr32(job << 2)
    answer = ptr32((address + WIDE.answer) << 2)
    examples, features = own[SWEEP.examples], own[SWEEP.features]
    for number in range(count):
        entry = entry_at(job, number)
        one, other = entry[ENTRY.first], entry[ENTRY.second]
        first, second = record_of(own, one), record_of(own, other)
        for i in range(ANSWER.WORDS):
            answer[i] = 0
        word[WIDE.coincidence] = 0
        rows, fitting = examples, size
        afresh = word[first + RECORD.has_gaps] | word[second + RECORD.has_gaps]
        if afresh:
            rows = int(gather(table, gaps, examples, features, one, other, x, y))
            fitting -= (size_number(examples) - size_number(rows)) * SIZE.WORDS
            first, second = own[SWEEP.scratch], own[SWEEP.scratch] + own[SWEEP.span]
            word[WIDE.x_record], word[WIDE.y_record] = first, second
            word[WIDE.x_column], word[WIDE.y_column] = one, other
        word[SORT.count] = entry[ENTRY.rows] = rows

        if rows < FEWEST:
            answer[ANSWER.outcome], answer[ANSWER.pvalue] = TOO_FEW, CERTAIN
        else:
            if afresh and rows > MOST_SHORT:
                long.describe(address, x, y, fitting)
            elif afresh:
                channel.describe(address, x, y, fitting)
            if only_strength:
                answer[ANSWER.correlation] = int(correlation(address, first, second, 0))
            else:
                if rows <= MOST_SHORT:
                    wide.compare(address, fitting, first, second)
                else:
                    if fixed.are_signals(address, first, second):
                        gather(table, gaps, examples, features, one, other, x, y)
                        fixed.test(address, signals, x, y)
                    long.compare(address, fitting, first, second)
                decide(address, fitting, first, second)
                correlate(address, fitting, first, second)
        for i in range(ANSWER.WORDS):
            entry[i] = answer[i]
