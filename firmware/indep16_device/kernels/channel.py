"""The wide network's work for one channel: its shape class and its ranks.

Channels go through two at a time, because a call costs as much as a loop over the samples. Each
kernel's first argument is the memory's word address. Viper keeps it in a register, so it goes on
to be a cursor.
"""

from typing import Any

import micropython
from micropython import const

from ..layout.memory import RANK_BITS, RECORD, SORT, WIDE
from ..layout.notation import inline
from ..layout.weights import CLASSES, QUANTILES, SIZE, WEIGHTS
from .primitives import product, sort_samples
from .ties import break_ties

_CLASSIFY = const(QUANTILES | CLASSES // 2 << 8 | 2 << 16)


@inline
def classify(cursor: ptr16, word: ptr32, keys: int, count: int, size: int, multiply: Any) -> int:
    """Fill in both records' classes from two rows of keys; return a bit for each one mirrored.

    A shape is some quantiles, stretched to 0..127; a product stays below 2**30. A channel whose
    long tail is the low one is mirrored first, so that x and -x look alike.
    """
    own = ptr32(size << 2)
    quantiles = ptr8((size << 2) + SIZE.quantiles)
    inner, last = 2 * own[SIZE.inner], 2 * count - 1
    mirrored = 0
    for channel in range(2):
        cursor = ptr16(keys + 4 * (count + 1) * channel)
        origin = cursor[1]
        span = cursor[last] - origin
        gain = ((127 << 23) + span - 1) // span if span else 0
        tails = origin + cursor[1 + inner] + cursor[last - inner] + cursor[last]
        start, step = 1, 2
        if count * tails < 4 * word[SORT.x_sum + channel]:
            mirrored |= 1 << channel
            start, step = last, -2
            origin += span
            gain = -gain
        shape = ptr32(int(word) + 4 * (WIDE.shapes + QUANTILES * channel))
        i = QUANTILES
        while i:
            i -= 1
            shape[i] = ((cursor[quantiles[i] * step + start] - origin) * gain) >> 23

    # The class is the one whose template fits the shape best; the first, among equals.
    templates = size + own[SIZE.weights] + WEIGHTS.classifier
    multiply(templates, (int(word) >> 2) + WIDE.shapes, _CLASSIFY)
    for channel in range(2):
        fits = ptr32(int(word) + 4 * (WIDE.fits + CLASSES * channel))
        best, winner = -0x8000, 0
        i = CLASSES
        while i:
            i -= 1
            if fits[i] >= best:
                best, winner = fits[i], i
        record = ptr32(int(word) + 4 * word[WIDE.x_record + channel])
        record[RECORD.shape_class], record[RECORD.mirror] = winner, mirrored >> channel & 1
    return mirrored


@inline
def forget(record: ptr32) -> None:
    """Clear what is filled in only for ties, or on demand."""
    record[RECORD.orders] = record[RECORD.tied] = record[RECORD.holds] = 0
    record[RECORD.norm] = record[RECORD.squares] = record[RECORD.serial] = 0


@micropython.viper
def describe(cursor: ptr16, x: Any, y: Any, size: int) -> None:
    """Fill in both records, for up to 64 samples."""
    word = ptr32(int(cursor) << 2)
    count = word[SORT.count]
    keys = int(word) + 4 * word[SORT.keys]
    sort_samples(int(word) >> 2, x, y, 0)
    mirrored = classify(cursor, word, keys, count, size, product)
    for channel in range(2):
        record = ptr32(int(word) + 4 * word[WIDE.x_record + channel])
        rows = ptr32(int(record) + 4 * RECORD.rows)
        entry, step = (1 - count) << RANK_BITS, (2 << RANK_BITS) + 1
        if mirrored >> channel & 1:
            entry += count - 1
            step -= 2
        cursor = ptr16(keys + 4 * (count + 1) * channel)
        end = int(cursor) + 4 * count
        previous, tied = -1, 0
        while int(cursor) - end:
            rows[cursor[0]] = entry
            entry += step
            if cursor[1] == previous:
                tied = 1
            previous = cursor[1]
            cursor = ptr16(int(cursor) + 4)
        forget(record)
        if tied:
            break_ties(int(word) >> 2, x, y, channel, 0xFFFF)
