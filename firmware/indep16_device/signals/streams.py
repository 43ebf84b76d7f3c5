"""Turns each channel into streams of scores: what is new in it, at several scales.

A stream takes away its running mean, whitens with a lattice of two stages, and divides by the
residuals' recent size. Samples have 16 bits and get 6 fraction bits, so a residual is below 2**25.
"""

from typing import TYPE_CHECKING

import micropython
from micropython import const

from ..kernels.integers import root
from ..layout.notation import inline
from ..layout.signals import (
    CHANNEL,
    CHANNEL_WORDS,
    PAIR_WORDS,
    PLAN_WORDS,
    SIGNALS,
    STAGE,
    STREAM,
    STREAM_PLAN,
    STREAMS,
)
from ..words import zeros

if TYPE_CHECKING:
    from array import array

_MEAN_BITS = const(8)  # the mean remembers 2**8 values, and the residuals' mean 2**6
_OFFSET_BITS = const(6)
_LATTICE_MEMORY = const(256)
_SURE = const(4 << 12)  # two standard deviations
_LARGEST_SCORE = const(42)  # the usual modulus is 16. Sixteen products of two still fit a lane
_CYCLE = const(48)  # every scale divides it
_OLDEST = const(1 << 20)


def signal_memory(channels: int, fading: int) -> "array[int]":
    """A SIGNALS block. A criterion's sums are halved whenever they reach `fading` terms."""
    words = SIGNALS.WORDS + channels * CHANNEL_WORDS + channels * (channels - 1) // 2 * PAIR_WORDS
    memory = zeros(words)
    memory[SIGNALS.channels], memory[SIGNALS.words] = channels, words
    memory[SIGNALS.fading] = fading
    for at, word in enumerate(PLAN_WORDS, SIGNALS.stream_plans):
        memory[at] = word
    return memory


@inline
def _times(value: int, factor: int) -> int:
    """A value of 25 bits times a factor in 4096ths."""
    return ((value >> 8) * factor + ((value & 255) * factor >> 8) + 8) >> 4


@inline
def _share(value: int, count: int, bits: int) -> int:
    """value // count, for a count that stops at 2**bits. A division costs 200 cycles."""
    return value >> bits if count >> bits else value // count


@inline
def _adapt(stage: ptr32, forward: int, backward: int, weight: int, needed: int) -> None:
    """Burg's sums, of errors scaled by their usual size so that no burst can rule them.

    The reflection counts once its square, in 4096ths, times the weight reaches `needed`.
    """
    larger = -forward if forward < 0 else forward
    change = larger - stage[STAGE.modulus]
    stage[STAGE.modulus] += _share(change, weight, 5)
    if backward > larger or -backward > larger:
        larger = -backward if backward < 0 else backward
    larger >>= 2
    gain = (1 << 28) // ((larger if larger > stage[STAGE.modulus] else stage[STAGE.modulus]) + 1)
    one, other = forward * gain >> 20, backward * gain >> 20
    cross = stage[STAGE.cross] + one * other
    energy = stage[STAGE.energy] + ((one * one + other * other) >> 1)
    reflection = cross // ((energy >> 12) + 1)
    if (reflection * reflection >> 12) * weight < needed:
        reflection = 0
    halve = int(weight == _LATTICE_MEMORY)
    stage[STAGE.cross], stage[STAGE.energy] = cross >> halve, energy >> halve
    stage[STAGE.reflection] = reflection


@micropython.viper
def _score(stream: ptr32, value: int) -> int:
    """Take a stream's next value, and return its score. The first argument is a word address."""
    stream = ptr32(int(stream) << 2)
    news = stream[STREAM.news]
    stream[STREAM.news] = news + 1 if news < _OLDEST else news - 15
    forward = value - (stream[STREAM.mean] >> 7)
    change, count = (value << 7) - stream[STREAM.mean], news + 1
    stream[STREAM.mean] += _share(change, count, _MEAN_BITS)
    if news == 0:
        return 0
    if forward ^ stream[STREAM.centred] < 0:
        stream[STREAM.crossed] = news
    stream[STREAM.centred] = backward = forward

    weight = stream[STREAM.weight] + 1
    stream[STREAM.weight] = weight >> int(weight == _LATTICE_MEMORY)
    stage = ptr32(int(stream) + 4 * STREAM.stages)
    # A trend must not wait for the first stage to be sure: a reflection of a half will do.
    needed = weight << 10 if weight < 16 else _SURE
    for _ in range(2):
        earlier, reflection = stage[STAGE.backward], stage[STAGE.reflection]
        stage[STAGE.backward] = backward
        _adapt(stage, forward, earlier, weight, needed)
        needed = _SURE
        backward = earlier - _times(forward, reflection)
        forward -= _times(earlier, reflection)
        stage = ptr32(int(stage) + 4 * STAGE.WORDS)

    # The size is the mean of the last 16 moduli. It forgets a pulse as soon as that is past.
    forward -= stream[STREAM.offset] >> 5
    stream[STREAM.residual] = modulus = -forward if forward < 0 else forward
    slot = STREAM.moduli + (news & 15)
    stream[STREAM.recent] += modulus - stream[slot]
    stream[slot] = modulus
    size = (stream[STREAM.recent] // news if news < 16 else stream[STREAM.recent] >> 4) + 1
    score = ((modulus << 4) + (size >> 1)) // size
    if score > _LARGEST_SCORE:
        score = _LARGEST_SCORE
    if forward < 0:
        score = -score
    change, count = score * size + 16, (news >> 1) + 8
    stream[STREAM.offset] += _share(change, count, _OFFSET_BITS - 1)
    return score if news > 2 else 0  # the first two met no filter, so any two trends agree in them


@micropython.viper
def _far_rows(channel: ptr32, count: int) -> int:
    """A bit for each row at an extreme that is far from this buffer's rest, and from the last's."""
    channel = ptr32(int(channel) << 2)
    rows = 0
    for flip in range(0, 0x10000, 0xFFFF):  # the low extreme, then the high one
        extreme = 0xFFFF
        for i in range(count):
            if channel[i] ^ flip < extreme:
                extreme = channel[i] ^ flip
        nearest, farthest = 0x10000, -1
        last = CHANNEL.high + 1 if channel[CHANNEL.previous] else count
        at_extreme = i = 0
        while i < last:
            value = channel[i] ^ flip
            if value == extreme and i < count:
                at_extreme |= 1 << i
            elif i < count or i >= CHANNEL.low:
                nearest = value if value < nearest else nearest
                farthest = value if value > farthest else farthest
            i += 1
        if farthest > nearest and nearest - extreme > 4 * (farthest - nearest):
            rows |= at_extreme
    return rows


@micropython.viper
def _find_markers(address: int, count: int) -> int:
    """A bit for each row that is far out in every channel, with the same values as ever.

    Spikes that the channels truly share differ from one time to the next, and stay.
    """
    word = ptr32(address << 2)
    first = SIGNALS.WORDS
    end = first + word[SIGNALS.channels] * CHANNEL_WORDS
    far, channel = -1, first
    while far and channel < end:
        far &= int(_far_rows(address + channel, count))
        channel += CHANNEL_WORDS
    markers = 0
    for row in range(count if far | word[SIGNALS.marker_known] else 0):
        known, alike, channel = word[SIGNALS.marker_known], 1, first
        while channel < end:
            known &= int(word[channel + row] == word[channel + CHANNEL.marker])
            alike &= int(word[channel + row] == word[first + row])
            channel += CHANNEL_WORDS
        if known or (far >> row & 1 and (alike or word[SIGNALS.marker_known] == 0)):
            markers |= 1 << row
            word[SIGNALS.marker_known] = 1
            while channel > first:
                channel -= CHANNEL_WORDS
                word[channel + CHANNEL.marker] = word[channel + row]
    return markers


@inline
def _append(stream: ptr32, reach: int, score: int) -> None:
    at = STREAM.scores + reach + stream[STREAM.fresh]
    stream[STREAM.fresh] += 1
    before = (stream[at - 1] + 0x8000) >> 16
    stream[at] = before + (score << 16)
    halve = stream[STREAM.squares] >> 20
    stream[STREAM.squares] = score * score + (stream[STREAM.squares] >> halve)
    stream[STREAM.neighbours] = score * before + (stream[STREAM.neighbours] >> halve)


@micropython.viper
def _advance(address: int, start: int, count: int) -> None:
    """Run one channel's buffer through its streams. A repeated sample is no news, and scores 0."""
    word = ptr32(address << 2)
    channel = ptr32((address + start) << 2)
    plans = ptr32((address + SIGNALS.stream_plans) << 2)
    for at in range(0, STREAMS * STREAM_PLAN.WORDS, STREAM_PLAN.WORDS):
        stream = ptr32((address + start + plans[at]) << 2)
        fresh = stream[STREAM.fresh]
        reach = plans[at + STREAM_PLAN.reach] if fresh else 0
        for i in range(STREAM.scores, STREAM.scores + reach):
            stream[i] = stream[i + fresh]
        stream[STREAM.fresh] = 0

    level = ptr32((address + start + plans[0]) << 2)
    low, high = 0xFFFF, 0
    for row in range(count):
        sample = channel[row]
        if word[SIGNALS.markers] >> row & 1:
            channel[row] = sample = channel[CHANNEL.previous] - 1
        else:
            low = sample if sample < low else low
            high = sample if sample > high else high
        clock = word[SIGNALS.clock] + row + 1
        # The slower streams take the sums that the channel has gathered at every fourth sample.
        for number in range(2 if clock & 3 else STREAMS):
            plan = ptr32(int(plans) + 4 * STREAM_PLAN.WORDS * number)
            at = address + start + plan[STREAM_PLAN.start]
            stream = ptr32(at << 2)
            score = 0
            if number > 1:
                stream[STREAM.pending] += channel[CHANNEL.pending + (number & 1)]
                stream[STREAM.gathered] += channel[CHANNEL.gathered + (number & 1)]
                if clock % plan[STREAM_PLAN.scale]:
                    continue
                if stream[STREAM.gathered]:
                    score = int(_score(at, stream[STREAM.pending] // stream[STREAM.gathered]))
                    stream[STREAM.pending] = stream[STREAM.gathered] = 0
            elif sample + 1 != channel[CHANNEL.previous] and level[STREAM.news] >= 2 * number:
                value = pending = sample << 6
                if number:
                    value = level[STREAM.centred]
                    value = -value if value < 0 else value
                    # A root's mean is even, however few of the samples are news.
                    pending = int(root(level[STREAM.residual] << 4)) << 6
                score = int(_score(at, value))
                channel[CHANNEL.pending + number] += pending
                channel[CHANNEL.gathered + number] += 1
            _append(stream, plan[STREAM_PLAN.reach], score)
        channel[CHANNEL.previous] = sample + 1
        for i in range(CHANNEL.pending, CHANNEL.pending if clock & 3 else CHANNEL.WORDS):
            channel[i] = 0
    if low <= high:
        channel[CHANNEL.low], channel[CHANNEL.high] = low, high


@micropython.viper
def load(address: int, number: int, samples: ptr16, start: int, count: int, flip: int) -> None:
    """Copy up to 16 samples to a channel's buffer."""
    channel = ptr32((address + SIGNALS.WORDS + number * CHANNEL_WORDS) << 2)
    for i in range(count):
        channel[i] = samples[start + i] ^ flip


@micropython.viper
def advance(address: int, count: int) -> None:
    """Take the samples that `load` left in every channel."""
    word = ptr32(address << 2)
    word[SIGNALS.markers] = int(_find_markers(address, count))
    for number in range(word[SIGNALS.channels]):
        _advance(address, SIGNALS.WORDS + number * CHANNEL_WORDS, count)
    word[SIGNALS.clock] = (word[SIGNALS.clock] + count) % _CYCLE
    if word[SIGNALS.age] < _OLDEST:
        word[SIGNALS.age] += word[SIGNALS.last_count]
    word[SIGNALS.last_count] = count
