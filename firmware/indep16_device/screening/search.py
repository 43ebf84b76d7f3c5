"""Finds some features whose strongest correlation is weak.

It starts by dropping the feature with the largest sum of squared correlations, again and again.
Then a tabu search swaps members for others, until no pair is as strong as the best so far had.
"""

import micropython
from micropython import const

from ..layout.notation import inline
from ..words import address_of, zeros

_SWAPS = const(600)


@inline
def strength_place(one: int, other: int) -> int:
    return (one * (one - 1) >> 1) + other if one > other else (other * (other - 1) >> 1) + one


@micropython.viper
def _spread(strengths: ptr16, sums: ptr32, size: int, feature: int, limit: int, sign: int) -> None:
    """Add a feature's part to the others' sums: its conflicts at `limit`, or at 0 its squares."""
    strengths, sums = ptr16(int(strengths) << 2), ptr32(int(sums) << 2)
    for other in range(size):
        if other != feature:
            strength = strengths[strength_place(feature, other)]
            sums[other] += sign * (int(strength >= limit) if limit else strength * strength >> 2)


@micropython.viper
def _pick(work: ptr32, size: int, member: int, turn: int) -> int:
    """The member with the largest sum, or the other feature with the least, that may move now."""
    work = ptr32(int(work) << 2)
    best, choice = -1 << 30, 0
    for i in range(size):
        feature = i + turn % size
        feature -= size if feature >= size else 0
        merit = work[feature] if member else -work[feature]
        merit -= 1 << 20 if work[2 * size + feature] > turn else 0
        if work[size + feature] == member and merit > best:
            best, choice = merit, feature
    work[size + choice] = 1 - member
    return choice


@micropython.viper
def _search(strengths: int, address: int, size: int, count: int) -> None:
    """The work has a word for each feature's sum, membership, next turn, and place in the best."""
    work = ptr32(address << 2)
    for feature in range(size):
        work[size + feature] = 1
        _spread(strengths, address, size, feature, 0, 1)
    for _ in range(size - count):
        _spread(strengths, address, size, _pick(address, size, 1, 0), 0, -1)

    conflicts = limit = 0
    for turn in range(_SWAPS):
        if conflicts == 0:
            limit = 0
            for feature in range(size):
                work[feature], work[3 * size + feature] = 0, work[size + feature]
                for other in range(feature if work[size + feature] else 0):
                    strength = ptr16(strengths << 2)[strength_place(feature, other)]
                    if work[size + other] and strength > limit:
                        limit = strength
            if limit == 0:
                return
            for feature in range(size):
                if work[size + feature]:
                    _spread(strengths, address, size, feature, limit, 1)
                    conflicts += work[feature]
        feature = int(_pick(address, size, 1, turn))
        conflicts -= work[feature]
        work[2 * size + feature] = turn + 2 + turn % 7
        _spread(strengths, address, size, feature, limit, -1)
        feature = int(_pick(address, size, 0, turn))
        conflicts += work[feature]
        work[2 * size + feature] = turn + 1 + turn % 3
        _spread(strengths, address, size, feature, limit, 1)


def choose(strengths: int, size: int, count: int) -> "list[int]":
    work = zeros(4 * size)
    _search(strengths, address_of(work), size, count)
    return [place for place in range(size) if work[3 * size + place]]
