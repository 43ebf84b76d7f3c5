"""Sums the products of two channels' scores at many lags.

Hum, a steady pulse and a shared trend agree just as well when one channel is shifted. So the sums
at long lags are decoys: they set the noise that a criterion must stand out from.
"""

from typing import Any

import micropython

from ..kernels.integers import root
from ..layout.notation import inline
from ..layout.signals import (
    BUFFER,
    CHANNEL_WORDS,
    CRITERIA,
    CRITERION,
    PAIR_WORDS,
    PLAN,
    SIGNALS,
    STREAM,
)


@inline
def channel_start(number: int) -> int:
    return SIGNALS.WORDS + number * CHANNEL_WORDS


@inline
def pair_start(word: ptr32, pair: int) -> int:
    return channel_start(word[SIGNALS.channels]) + pair * PAIR_WORDS


@micropython.viper
def _correlate(earlier: ptr32, now: ptr32, sums: ptr32, fresh: int, plan: int, side: int) -> None:
    """Add 16 plain scores' products with those 0, 1, 2... steps earlier, two lags at a time.

    The first three arguments, and `plan`, are word addresses. Scores past `fresh` are 0. Viper is
    four times as quick at a fixed index, so the products are written out.
    """
    reach, tested = ptr32(plan << 2)[PLAN.reach], ptr32(plan << 2)[PLAN.tested]
    squares = ptr32((int(sums) + 2 * reach + side * tested) << 2)
    earlier, now = ptr32(int(earlier) << 2), ptr32(int(now) << 2)
    sums = ptr32((int(sums) + side * reach) << 2)
    end, tested = int(sums) + 4 * reach, int(sums) + 4 * tested
    while int(sums) - end:
        total = (
            now[0] * earlier[0] + now[1] * earlier[1] + now[2] * earlier[2] + now[3] * earlier[3]
        )
        if fresh > 4:
            total += now[4] * earlier[4] + now[5] * earlier[5] + now[6] * earlier[6]
            total += now[7] * earlier[7] + now[8] * earlier[8] + now[9] * earlier[9]
            total += now[10] * earlier[10] + now[11] * earlier[11] + now[12] * earlier[12]
            total += now[13] * earlier[13] + now[14] * earlier[14] + now[15] * earlier[15]
        high = ((total >> 15) + 1) >> 1
        total -= high << 16
        sums[0] = sums[0] + high
        sums[1] = sums[1] + total
        if int(sums) < tested:
            squares[0] = squares[0] + (((high * high >> 11) + 1) >> 1)
            squares[1] = squares[1] + (((total * total >> 11) + 1) >> 1)
            squares = ptr32(int(squares) + 8)
        sums, earlier = ptr32(int(sums) + 8), ptr32(int(earlier) - 8)


@micropython.viper
def accumulate(address: int, pair: int, x: int, y: int) -> None:
    """Add two channels' last buffer to their pair's sums. A sum gains 42**2 a term at most."""
    word, now = ptr32(address << 2), ptr32((address + SIGNALS.now) << 2)
    for number in range(CRITERIA):
        plan = ptr32((address + SIGNALS.plans + number * PLAN.WORDS) << 2)
        at = address + pair_start(word, pair) + plan[PLAN.sums]
        own, reach = ptr32(at << 2), plan[PLAN.reach]
        one = address + channel_start(x) + plan[PLAN.streams]
        other = address + channel_start(y) + plan[PLAN.streams + 1]
        fresh = ptr32(one << 2)[STREAM.fresh]
        if own[CRITERION.terms] >= word[SIGNALS.fading]:
            for i in range(CRITERION.sums + 2 * reach + 2 * plan[PLAN.tested]):
                own[i] >>= 1
        if own[CRITERION.terms] == 0:
            own[CRITERION.head] = word[SIGNALS.age] // plan[PLAN.scale]
        own[CRITERION.terms] += fresh
        own[CRITERION.buffers] += int(fresh > 0)
        one += plan[PLAN.fresh]
        other += plan[PLAN.fresh + 1]
        for side in range(2 if fresh else 0):
            energy = news = 0
            for i in range(BUFFER if fresh > 4 else 4):
                now[i] = score = ((ptr32(other << 2)[i] >> 15) + 1) >> 1 if i < fresh else 0
                energy += score * score
                news += int(score != 0)
            own[CRITERION.energies + 1 - side] += energy
            own[CRITERION.news + 1 - side] += news
            _correlate(one, address + SIGNALS.now, at + CRITERION.sums, fresh, int(plan) >> 2, side)
            one, other = other, one


@micropython.viper
def spread(x_energy: int, y_energy: int, x_news: int, y_news: int) -> int:
    """The standard deviation of a sum of products of white scores, or 0 without any."""
    if x_news == 0 or y_news == 0:
        return 0
    sizes = int(root((x_energy // x_news) * (y_energy // y_news) << 6))
    return (sizes * int(root((x_news if x_news < y_news else y_news) << 8)) >> 7) + 1


@inline
def white_spread(own: ptr32, spread: Any) -> int:
    energies, news = CRITERION.energies, CRITERION.news
    return int(spread(own[energies], own[energies + 1], own[news], own[news + 1]))


@micropython.viper
def decoys(address: int, reach: int, first: int, peak: int) -> int:
    """The root mean square of a criterion's sums from lag `first` on, or else their `peak`.

    Either is scaled up for the terms that long lags lack. Lags that lack most are left out.
    """
    own = ptr32(address << 2)
    terms, head = own[CRITERION.terms], own[CRITERION.head]
    end = head + 2 * terms // 3
    end = end if end < reach else reach
    largest = place = 0
    for lag in range(first, end):
        for side in range(2):
            at = CRITERION.sums + side * reach + lag
            if own[at] > largest or -own[at] > largest:
                largest, place = own[at] if own[at] > 0 else -own[at], lag
    if largest == 0:
        return 0
    if peak:
        lacking = place - head if place > head else 0
        return largest + largest // (terms - lacking) * lacking
    shift = squares = 0
    while largest >> shift > 1023:
        shift += 1
    for lag in range(first, end):
        for side in range(2):
            at = CRITERION.sums + side * reach + lag
            squares += (own[at] >> shift) * (own[at] >> shift)
    lacking = (first + end) // 2 - head if (first + end) // 2 > head else 0
    squares //= 2 * (end - first)
    return int(root(squares + squares // (terms - lacking) * lacking)) << shift
