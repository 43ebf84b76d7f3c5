"""Whether two short channels' own drift could account for what seems to be dependence.

Long channels that drift go to the signal test instead.
"""

import micropython
from micropython import const

from ..layout.memory import ANSWER, RANK_BITS, RECORD, SORT, WIDE
from ..layout.outcomes import UNIT
from ..layout.weights import FEWEST_FOR_LIKENESS, MOST_SHORT
from .integers import log, root
from .likeness import likeness

_FEWEST_FOR_MEMORY = const(12)  # with fewer samples, only a trend can be told from chance
_LIMIT = const(340)  # in 256ths of a standard deviation; it rises by 12 a sample from 12 to 16
_NEVER_BELOW = const((_LIMIT * _LIMIT >> 8) ** 2)
_ALIKE = const(410)
_ALIKE_IN_SIZE = const(768)
_FIVE_PERCENT = const(4538)  # its logarithm, in parts per billion


@micropython.viper
def _measure(row: ptr32, count: int) -> None:
    """Fill in a record's memory and trend. The first argument is its word address.

    A midrank is below 64, so no sum reaches 2**17.
    """
    record = ptr32(int(row) << 2)
    row = ptr32(int(record) + 4 * RECORD.rows)
    squares = lag1 = lag2 = trend = last = before = 0
    for place in range(1 - count, count, 2):
        midrank = row[0] >> RANK_BITS
        squares = midrank * midrank + squares
        lag1 = midrank * last + lag1
        lag2 = midrank * before + lag2
        trend = midrank * place + trend
        before, last = last, midrank
        row = ptr32(int(row) + 4)
    bias = UNIT // count  # a shuffled channel's autocorrelations average this much below 0
    lag1, lag2 = (lag1 << 12) // squares + bias, (lag2 << 12) // squares + bias
    record[RECORD.squares], record[RECORD.lag1] = squares, lag1
    # Whatever its pitch, a tone has one of the two lags far from 0.
    record[RECORD.memory] = (
        (lag1 * lag1 + (lag2 * lag2 >> 2)) >> 12 if count >= _FEWEST_FOR_MEMORY else 0
    )
    part = (trend << 12) // (count * (count * count - 1) // 3)
    record[RECORD.trend] = 41 * (part * trend // squares) >> 6  # 0.64 of a squared correlation


@micropython.viper
def drifting(address: int, first: int, second: int) -> int:
    """For a pair whose p-value is in the answer, and at most alpha."""
    word = ptr32(address << 2)
    count = word[SORT.count]
    if count > MOST_SHORT:
        return 0
    x, y = ptr32((address + first) << 2), ptr32((address + second) << 2)
    if x[RECORD.squares] == 0:
        _measure(address + first, count)
    if y[RECORD.squares] == 0:
        _measure(address + second, count)
    held = x[RECORD.holds] & y[RECORD.holds]
    memory, trend = x[RECORD.memory] * y[RECORD.memory], x[RECORD.trend] * y[RECORD.trend]
    memory = memory if memory > trend else trend
    surprise = alike = 0
    plain_to_see = held | int((memory >> 8) * count * count >= _NEVER_BELOW)
    if plain_to_see or count >= FEWEST_FOR_LIKENESS:
        surprise = _FIVE_PERCENT - int(log(word[WIDE.answer + ANSWER.pvalue]))
        surprise = 0 if surprise < 0 else 204 if surprise > 2040 else surprise // 10
    if count >= FEWEST_FOR_LIKENESS:
        alike = int(
            int(likeness(address, first, second, count >> 2, 0)) > _ALIKE + surprise
            or int(likeness(address, first, second, 3, 1)) > _ALIKE_IN_SIZE + surprise
        )
    if plain_to_see | alike == 0:
        return 0

    # Unrelated drifts agree in their course, but not in what is new in each sample.
    agreement = plain = x_last = y_last = rises = falls = 0
    for i in range(RECORD.rows, RECORD.rows + count):
        x_now, y_now = x[i] >> RANK_BITS, y[i] >> RANK_BITS
        plain += x_now * y_now
        if i > RECORD.rows:
            new = 16 * x_now - (x[RECORD.lag1] * x_last >> 8)
            agreement += new * (16 * y_now - (y[RECORD.lag1] * y_last >> 8))
            rises |= x_last - x_now
            falls |= x_now - x_last
        x_last, y_last = x_now, y_now
    if 2 * (plain if plain > 0 else -plain) == x[RECORD.squares] + y[RECORD.squares]:
        if rises & falls < 0:
            return 0  # unrelated drifts make a copy only by never turning
    elif held | alike:  # a sensor that had no new reading repeats both
        return 1
    spread = int(root(x[RECORD.squares] << 8)) * int(root(y[RECORD.squares] << 8)) >> 8
    agreement = (agreement if agreement > 0 else -agreement) // spread
    drift = (int(root(int(root(memory)) << 4)) - 77 * agreement // 256) * int(root(count << 8)) >> 4
    rise = 0 if count < _FEWEST_FOR_MEMORY else 4 if count > 16 else count - _FEWEST_FOR_MEMORY
    return int(drift > _LIMIT + 12 * rise + surprise)
