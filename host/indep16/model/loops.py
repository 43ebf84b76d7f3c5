"""The host's own kernels: loops that NumPy cannot do, or does slowly."""

from __future__ import annotations

from math import floor
from typing import TYPE_CHECKING

from indep16_device.kernels import long, paper, verdict
from indep16_device.kernels.correlation import correlate
from indep16_device.layout.memory import ANSWER, PAPER, SORT, WIDE
from indep16_device.layout.outcomes import LARGEST_SEED
from indep16_device.layout.protocol import PAPER_REPLY, REQUEST, TRAILER
from indep16_device.link.wire import seal
from indep16_device.signals import fixed

if TYPE_CHECKING:
    from micropython import viper

    class floats(list[float]):
        def __init__(self, address: int) -> None: ...
        def __int__(self) -> int: ...

else:
    from indep16.model.viper import viper


@viper
def answer_paper(address: int, buffers: int, x: ptr16, y: ptr16, out: ptr32) -> None:
    word = ptr32(address << 2)
    for i in range(buffers):
        outcome = paper.evaluate(address, 0, int(x) + 32 * i, int(y) + 32 * i)
        ptr16(out)[PAPER_REPLY.outcome], ptr16(out)[PAPER_REPLY.code] = outcome, word[PAPER.code]
        for k in range(3):
            out[PAPER_REPLY.functionals + k] = word[PAPER.r + k]
        out = ptr32(int(out) + PAPER_REPLY.BYTES)


@viper
def answer_short(address: int, size: int, buffers: int, x: ptr16, y: ptr16, out: ptr32) -> None:
    word = ptr32(address << 2)
    for i in range(buffers):
        start = 2 * word[SORT.count] * i
        verdict.evaluate(address, size, int(x) + start, int(y) + start)
        correlate(address, size, word[WIDE.x_record], word[WIDE.y_record])
        for k in range(ANSWER.WORDS):
            out[ANSWER.WORDS * i + k] = word[WIDE.answer + k]


@viper
def answer_long(
    address: int, size: int, signals: int, buffers: int, x: ptr16, y: ptr16, out: ptr32
) -> None:
    word = ptr32(address << 2)
    first, second = word[WIDE.x_record], word[WIDE.y_record]
    for i in range(buffers):
        long.describe(address, x, y, size)
        word[WIDE.number] = (word[WIDE.number] + 1) & LARGEST_SEED
        if fixed.are_signals(address, first, second):
            fixed.test(address, signals, x, y)
        long.compare(address, size, first, second)
        verdict.decide(address, size, first, second)
        correlate(address, size, first, second)
        for k in range(ANSWER.WORDS):
            out[ANSWER.WORDS * i + k], word[WIDE.answer + k] = word[WIDE.answer + k], 0
        x, y = ptr16(int(x) + 2 * word[SORT.count]), ptr16(int(y) + 2 * word[SORT.count])


@viper
def seal_requests(frames: ptr8, count: int, table: ptr32) -> None:
    for i in range(count):
        seal(int(frames) + (REQUEST + TRAILER) * i, REQUEST, table)


@viper
def stretch(
    values: floats, buffers: int, count: int, codes: ptr16, merged: ptr8, owners: ptr32
) -> int:
    """Spread each buffer over 16 bits, and note if that merged two values. 0 if one is not finite.

    `owners` is scratch: a word for each code.
    """
    for buffer in range(buffers):
        low = high = values[0]
        finite = 1
        for i in range(count):
            low = values[i] if values[i] < low else low
            high = values[i] if values[i] > high else high
            finite &= int(values[i] - values[i] == 0)
        if not finite:
            return 0

        # Whole numbers that fit are only shifted, so that they stay exact.
        exact, i = int(high - low <= 65535), 0
        while exact and i < count:
            codes[i] = int(values[i] - low)
            exact = int(low == high or floor(values[i]) == values[i])
            i += 1
        clashes = 0
        if not exact:
            half = 1.0 if (high - low) * 0 == 0 else 0.5  # the span itself may overflow
            span = half * high - half * low
            for i in range(count):
                codes[i] = int((half * values[i] - half * low) / span * 65535 + 0.5)
            for i in range(count):
                owners[codes[i]] = i
            for i in range(count):
                clashes |= int(values[owners[codes[i]]] != values[i])
        merged[buffer] = clashes
        values, codes = floats(int(values) + 8 * count), ptr16(int(codes) + 2 * count)
    return 1


@viper
def unfold(pairs: ptr32, size: int, unit: int, square: floats) -> None:
    """Spread (0, 1), (0, 2) and so on over a symmetric matrix, each divided by `unit`."""
    for top in range(0, size, 32):  # a band of rows at a time, which the cache can hold
        bottom = top + 32 if top + 32 < size else size
        for first in range(bottom):
            start = first * (2 * size - first - 3) // 2 - 1
            for second in range(top if top > first else first + 1, bottom):
                square[second * size + first] = pairs[start + second] / (1.0 * unit)
            for second in range(first + 1, size if first >= top else 0):
                square[first * size + second] = pairs[start + second] / (1.0 * unit)
