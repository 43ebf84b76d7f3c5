"""The part of the allowance for drift that looks for faint hum and bursts, beyond 16 samples."""

import micropython
from micropython import const

from ..layout.memory import RANK_BITS, RECORD, SORT
from ..layout.outcomes import UNIT
from .integers import root

_STRONG = const(2253)  # a squared correlation of 0.55: only drift that is plain to see makes more


@micropython.viper
def likeness(value: ptr32, later: ptr32, second: int, lags: int, of_sizes: int) -> int:
    """How alike two channels' autocorrelations are, in 256ths of a standard deviation.

    That is what widens the noise of their correlation (Bartlett's formula). A true relation makes
    them alike too, and twice its part is taken off. The first two arguments are the memory's word
    address and the first record's place, and go on to be cursors.
    """
    word, record = ptr32(int(value) << 2), int(later)
    count = word[SORT.count]
    start = int(word) + 4 * word[SORT.keys]
    end = start + 8 * count
    for channel in range(2):
        value, later = ptr32(start + 4 * channel), ptr32(int(word) + 4 * (record + RECORD.rows))
        total = squares = 0
        while int(value) < end:
            own = later[0] >> RANK_BITS
            if own & -of_sizes < 0:
                own = -own
            value[0] = own
            total += own
            squares += own * own
            value, later = ptr32(int(value) + 8), ptr32(int(later) + 4)
        # Centred exactly, and then stretched until the squares add up to about 2**28.
        length = int(root(count * (count * squares - total * total)))
        if length == 0:
            return 0
        gain = (1 << 28) // length
        value = ptr32(start + 4 * channel)
        while int(value) < end:
            value[0] = (value[0] * count - total) * gain >> 14
            value = ptr32(int(value) + 8)
        record = second

    value, both = ptr32(start), 0
    while int(value) - end:
        both += value[0] * value[1]
        value = ptr32(int(value) + 8)
    total = x_unit = y_unit = 0
    for lag in range(lags + 1):
        value, later = ptr32(start), ptr32(start + 8 * lag)
        x_sum = y_sum = 0
        while int(later) - end:
            x_sum += later[0] * value[0]
            y_sum += later[1] * value[1]
            value, later = ptr32(int(value) + 8), ptr32(int(later) + 8)
        if lag:
            total += (x_sum // x_unit + UNIT // count) * (y_sum // y_unit + UNIT // count) >> 12
        else:
            x_unit, y_unit = x_sum >> 12, y_sum >> 12
            both = (both // x_unit) * (both // y_unit) >> 12
            if both > _STRONG:
                return 0
    return (count * total - 2 * lags * both) // int(root(lags << 8))
