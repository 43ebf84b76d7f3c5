"""The signal test on two whole columns, and whether they need it."""

from typing import Any

import micropython
from micropython import const

from ..kernels.coincidence import chance
from ..kernels.correlation import correlation, dot
from ..kernels.integers import root
from ..kernels.ties import midrank_shift
from ..layout.memory import ANSWER, RANK_BITS, RECORD, SORT, WIDE
from ..layout.notation import inline
from ..layout.outcomes import UNIT
from ..layout.signals import BUFFER, SIGNALS
from .criteria import accumulate
from .looking import look
from .streams import advance, load

_LONGEST_LAG = const(48)
_MARGIN = const(86)  # the log of 1.4: whitening is never perfect, and one look has no other slack
_NONE = const(1)  # how much a column remembers
_FAINT = const(2)
_STRONG = const(3)


@inline
def _lags(count: int) -> int:
    return count >> 2 if count >> 2 < _LONGEST_LAG else _LONGEST_LAG


@micropython.viper
def _remembers(address: int, record: int) -> int:
    """How clearly a long column's ranks, or their sizes, depend on their own past.

    Each of the six checks passes about one shuffled column in 40. That costs little, since both
    columns must fail one before the exact test gives way.
    """
    word = ptr32(address << 2)
    count = word[SORT.count]
    lags = _lags(count)
    scale = int(root(count << 8))
    squares = total = faint = 0  # of normal scores, in 16ths
    for lag in range(1, lags + 1):
        z = (int(correlation(address, record, record, lag)) + UNIT // count) * scale >> 12
        if z > 60 or z < -60:
            return _STRONG
        squares += z * z
        total += z
        if (lag == 1 and squares > 5 << 8) or (lag == 8 and (squares > 17 << 8 or total > 88)):
            faint = 1
    if faint or squares > (lags << 8) + 48 * int(root(lags << 8)):
        return _FAINT

    # A trend: 16 steps of time, whose root mean square is 9.2.
    sizes, rows, total = word[SORT.keys], address + record + RECORD.rows, 0
    shift = midrank_shift(count)
    for i in range(count):
        word[sizes + i] = ((i << 4) // count * 2 - 15) << RANK_BITS
    trend = int(dot(rows, address + sizes, count, shift))
    length = int(root(int(dot(rows, rows, count, shift)) >> shift))
    if (trend if trend > 0 else -trend) > 21 * length:
        return _FAINT

    for i in range(count):
        midrank = word[record + RECORD.rows + i] >> RANK_BITS
        word[sizes + i] = midrank if midrank > 0 else -midrank
        total += word[sizes + i]
    mean = (total + (count >> 1)) // count
    for i in range(sizes, sizes + count):
        word[i] = (word[i] - mean) << RANK_BITS
    sizes += address
    total = 0
    for lag in range(1, 5):
        total += int(dot(sizes, sizes + lag, count - lag, shift)) >> 2
    squares = int(dot(sizes, sizes, count, shift))
    bursts = int(total > (squares // scale + 1) * 16)
    return _FAINT if word[record + RECORD.holds] | bursts else _NONE


@micropython.viper
def _echoes(address: int, strong: int, other: int) -> int:
    """Whether a column's memory, too faint to show alone, follows the other's from lag to lag.

    Even faint hum makes a correlation with strong hum.
    """
    count = ptr32(address << 2)[SORT.count]
    squares = total = 0
    for lag in range(1, _lags(count) + 1):
        own = (int(correlation(address, strong, strong, lag)) + UNIT // count) >> 4
        squares += own * own
        total += own * (int(correlation(address, other, other, lag)) + UNIT // count)
    return int(total > (int(root(squares)) * 24 << 12) // int(root(count << 8)))  # 1.5 deviations


@micropython.viper
def are_signals(address: int, first: int, second: int) -> int:
    """Whether the rows are in time order and both long columns remember their past."""
    word = ptr32(address << 2)
    for _ in range(2):
        if word[WIDE.ordered] == 0 or word[first + RECORD.shape_class] < 0:
            return 0
        if word[first + RECORD.serial] == 0:
            word[first + RECORD.serial] = int(_remembers(address, first))
        first, second = second, first
    if word[first + RECORD.serial] < word[second + RECORD.serial]:
        first, second = second, first
    if word[second + RECORD.serial] != _NONE:
        return 1
    return int(_echoes(address, first, second)) if word[first + RECORD.serial] != _NONE else 0


@micropython.viper
def test(address: int, signals: int, x: Any, y: Any) -> None:
    """Put the signal test's result in the answer. `signals` is the address of a SIGNALS block."""
    word, own = ptr32(address << 2), ptr32(signals << 2)
    for i in range(SIGNALS.clock, own[SIGNALS.words]):
        own[i] = 0
    start = 0
    while start < word[SORT.count]:
        count = word[SORT.count] - start if word[SORT.count] - start < BUFFER else BUFFER
        load(signals, 0, x, start, count, word[SORT.x_flip])
        load(signals, 1, y, start, count, word[SORT.y_flip])
        advance(signals, count)
        accumulate(signals, 0, 0, 1)
        start += count
    answer = ptr32((address + WIDE.answer) << 2)
    answer[ANSWER.signal_pvalue] = int(chance(int(look(signals, 0, 0, 1, -1024)) - _MARGIN))
    answer[ANSWER.kind], answer[ANSWER.scale] = own[SIGNALS.kind], own[SIGNALS.scale]
    answer[ANSWER.lag] = own[SIGNALS.lag]
