"""Which pairs of features are suspect and which are findings, and the subset that follows.

One square of bits holds both relations: suspects above the diagonal, findings below it.
"""

from typing import TYPE_CHECKING

import micropython
from micropython import const

from ..layout.memory import SUSPECT
from ..layout.notation import inline
from ..words import address_of, zeros

if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterator

_BLOCKED = const(1 << 14)  # more than any degree


@inline
def mark(bits: ptr8, size: int, relation: int, low: int, high: int) -> None:
    bit = low * size + high if relation == SUSPECT else high * size + low
    bits[bit >> 3] |= 1 << (bit & 7)


@inline
def marked(bits: ptr8, size: int, relation: int, one: int, other: int) -> int:
    """Whether two different features, in either order, have the relation."""
    bit = one * size + other if int(one < other) != relation else other * size + one
    return bits[bit >> 3] >> (bit & 7) & 1


@micropython.viper
def _tally(bits: ptr8, pool: ptr32, size: int, feature: int, amount: int) -> None:
    """Add `amount` to the degree of each member that is suspect with `feature`."""
    bits, pool = ptr8(int(bits) << 2), ptr32(int(pool) << 2)
    i = pool[0]
    while i:
        other = pool[i]
        i -= 1
        suspect = marked(bits, size, SUSPECT, feature, other)
        if suspect:
            pool[1 + size + other] += amount


@micropython.viper
def _take_best(pool: ptr32, priority: ptr32, size: int) -> int:
    """Remove and return a blocked member, or else the first by priority, degree and number."""
    pool, priority = ptr32(int(pool) << 2), ptr32(int(priority) << 2)
    count = pool[0]
    place = i = count
    highest, least = priority[pool[count]], 1 << 29
    while i:
        order = (pool[1 + size + pool[i]] << 13) + pool[i]  # degrees fit 15 bits, and features 13
        if order < 0:
            place = i
            break
        if priority[pool[i]] > highest or (priority[pool[i]] == highest and order < least):
            highest, least, place = priority[pool[i]], order, i
        i -= 1
    feature = pool[place]
    pool[place] = pool[count]
    pool[0] = count - 1
    return feature


class Graph:
    def __init__(self, size: int) -> None:
        self.size = size
        self.words = zeros((size * size + 31) // 32)
        self.bits = address_of(self.words)
        self._pool = zeros(1 + 2 * size)  # the members' count, the members, and each one's degree

    def subset(self, usable: bytearray, priority: "array[int]") -> "Iterator[int]":
        """Yield a large set of features with no suspect pair, and -1 wherever the caller may pause.

        Among equal priorities, each choice is the feature that rules out the fewest others.
        """
        words, size = self._pool, self.size
        pool, priorities = address_of(words), address_of(priority)
        for feature in range(size):
            if usable[feature]:
                words[0] += 1
                words[words[0]] = feature
        for place in range(words[0]):
            _tally(self.bits, pool, size, words[1 + place], 1)
            yield -1
        while words[0]:
            feature = _take_best(pool, priorities, size)
            blocked = words[1 + size + feature] < 0
            _tally(self.bits, pool, size, feature, -1 if blocked else -_BLOCKED)
            yield -1 if blocked else feature
