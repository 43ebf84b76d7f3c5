"""The wide network's work for one channel: its ranks, its shape class and its drift.

Channels go through two at a time, because a call costs as much as a loop over the samples. Each
kernel's first argument is the memory. Viper keeps it in a register, so it goes on to be a cursor.
"""

import micropython
from micropython import const

from ..layout.memory import CLASSES, NETWORK, RECORD, SORT, WIDE
from .primitives import product, sort_samples

_KEY_ROW = const(SORT.y_keys - SORT.x_keys)
_CLASSIFY = const(16 | CLASSES // 2 << 8 | 2 << 16)
_STATE_MASK = const((1 << 30) - 1)
_MULTIPLIER = const(438293613)  # L'Ecuyer's, for a modulus of 2**30
_UNTIED_SQUARES = const(1360)  # the sum of (2 * rank - 15) ** 2


@micropython.viper
def prepare(cursor: ptr16, x: object, y: object, network: int):
    """Fill in the ranks, the mirror and the class of both records."""
    word = ptr32(cursor)

    # Products that are masked at once may wrap: their low bits are right on any word size.
    salt = ((word[WIDE.seed] + 1) * _MULTIPLIER) & _STATE_MASK
    salt = (((salt ^ (salt >> 15)) + word[WIDE.number]) * _MULTIPLIER) & _STATE_MASK
    salt = ((salt ^ (salt >> 15)) * _MULTIPLIER) & _STATE_MASK
    salt = (salt ^ (salt >> 15)) + word[WIDE.column]
    x_state = (salt * _MULTIPLIER) & _STATE_MASK
    y_state = ((salt + 1) * _MULTIPLIER) & _STATE_MASK
    x_state ^= x_state >> 15
    y_state ^= y_state >> 15

    # Below each sample, a key has 12 random bits that break ties and the sample's place in time.
    cursor = ptr16(int(word) + 4 * (SORT.x_keys + 16))
    i = 16
    while i:
        i -= 1
        cursor = ptr16(int(cursor) - 4)
        x_state = (x_state * _MULTIPLIER + 1) & _STATE_MASK
        y_state = (y_state * _MULTIPLIER + 1) & _STATE_MASK
        cursor[0] = ((x_state >> 18) << 4) | i
        cursor[2 * _KEY_ROW] = ((y_state >> 18) << 4) | i
    sort_samples(int(word) >> 2, x, y, 0)

    # The shape is the sorted samples, stretched to 0..127; a product stays below 2**30. A channel
    # whose long tail is the low one is mirrored first, so that x and -x look alike.
    for channel in range(2):
        record = ptr32(int(word) + 4 * WIDE.x_record + 4 * RECORD.WORDS * channel)
        cursor = ptr16(int(word) + 4 * SORT.x_keys + 4 * _KEY_ROW * channel)
        origin = cursor[1]
        span = cursor[31] - origin
        gain = ((127 << 23) + span - 1) // span if span else 0
        tails = origin + cursor[3] + cursor[29] + cursor[31]
        cursor = ptr16(int(cursor) + 60)
        record[RECORD.mirror] = 0
        step = 4
        if 4 * tails < word[SORT.x_sum + channel]:
            cursor = ptr16(int(cursor) - 60)
            record[RECORD.mirror] = 15
            step = -4
            origin += span
            gain = -gain
        ranks = ptr8(record)
        shape = ptr32(int(word) + 4 * WIDE.shapes + 64 * channel)
        i = 16
        while i:
            i -= 1
            ranks[cursor[0] & 15] = i
            shape[i] = ((cursor[1] - origin) * gain) >> 23
            cursor = ptr16(int(cursor) - step)

    # The class is the one whose template fits the shape best; the first, among equals.
    product(network + NETWORK.classifier, (int(word) >> 2) + WIDE.shapes, _CLASSIFY)
    cursor = ptr16(int(word) + 4 * WIDE.fits)
    for channel in range(2):
        end = int(cursor) + 4 * CLASSES
        best = winner = -1
        while int(cursor) - end:
            if cursor[0] > best:
                best = cursor[0]
                winner = int(cursor) - end
            cursor = ptr16(int(cursor) + 4)
        winner = CLASSES + (winner >> 2) if word[WIDE.shapes + 15 + 16 * channel] else -1
        word[WIDE.x_record + RECORD.shape_class + RECORD.WORDS * channel] = winner


@micropython.viper
def measure_drift(cursor: ptr8):
    """Fill in the rest of both records, from the keys that `prepare` left sorted."""
    memory = int(cursor)
    for channel in range(2):
        record = ptr32(memory + 4 * WIDE.x_record + 4 * RECORD.WORDS * channel)
        midranks = ptr8(int(record) + 4 * RECORD.midranks)
        mirror = record[RECORD.mirror] * 0x01010101
        for i in range(4):
            record[RECORD.midranks + i] = (record[i] ^ mirror) << 1

        # Give each run of equal samples its middle rank.
        squares = _UNTIED_SQUARES
        cursor = ptr8(memory + 4 * SORT.x_keys + 4 * _KEY_ROW * channel)
        last = int(cursor) + 60
        while int(cursor) < last:
            if ptr16(cursor)[1] - ptr16(cursor)[3]:
                cursor = ptr8(int(cursor) + 4)
                continue
            start = int(cursor)
            while int(cursor) < last and ptr16(cursor)[1] == ptr16(cursor)[3]:
                cursor = ptr8(int(cursor) + 4)
            run = ((int(cursor) - start) >> 2) + 1
            squares -= (run * run * run - run) // 3
            middle = 30 - (((last - start) + (last - int(cursor))) >> 2)
            while start <= int(cursor):
                midranks[ptr8(start)[0] & 15] = middle
                start += 4

        # Centred ranks sum to 0, so the later factor needs no centring, and a rank of 15 past the
        # end adds nothing. No sum exceeds 16 * 15 * 30.
        record[RECORD.midranks + 4] = 0x0F0F
        lag1 = lag2 = trend = 0
        cursor = ptr8(int(midranks) + 16)
        i = 16
        while i:
            i -= 1
            cursor = ptr8(int(cursor) - 1)
            rank = cursor[0] - 15
            lag1 = cursor[1] * rank + lag1
            lag2 = cursor[2] * rank + lag2
            trend = rank * i + trend
        squares += int(squares == 0)
        record[RECORD.lag1] = (lag1 << 12) // squares
        record[RECORD.lag2] = (lag2 << 12) // squares
        # Ties weaken the trend just as they weaken the correlation that it could fake.
        record[RECORD.trend] = (trend << 13) // _UNTIED_SQUARES
