"""Which pairs of features are suspect and which are findings, and the sets that follow.

One square of bits holds both relations: suspects above the diagonal, findings below it.
"""

from typing import TYPE_CHECKING

import micropython
from micropython import const

from ..layout.memory import FINDING, SUSPECT
from ..network import zeros

if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterator

# The opposite of a finding: a set free of it has a finding in every pair.
_NO_FINDING = const(2)
_BLOCKED = const(1 << 14)  # more than any degree


@micropython.viper
def mark(bits: ptr8, size: int, relation: int, low: int, high: int):
    bit = low * size + high if relation == SUSPECT else high * size + low
    bits[bit >> 3] |= 1 << (bit & 7)


@micropython.viper
def next_marked(bits: ptr8, size: int, relation: int, low: int, high: int) -> int:
    """The first feature from `high` on that has the relation with `low`, or else `size`."""
    while high < size:
        bit = low * size + high if relation == SUSPECT else high * size + low
        if (bits[bit >> 3] >> (bit & 7)) & 1:
            break
        high += 1
    return high


@micropython.viper
def _tally(bits: ptr8, size: int, pool: ptr32, relation: int, feature: int, amount: int):
    """Add `amount` to the degree of each member that has the relation with `feature`."""
    below = -1 if relation else 0  # flips which side of the diagonal is read
    absent = relation >> 1
    i = pool[0]
    while i:
        other = pool[i]
        i -= 1
        in_row = ((feature - other) ^ below) >> 31
        bit = feature * size + other if in_row else other * size + feature
        if ((bits[bit >> 3] >> (bit & 7)) & 1) ^ absent and other != feature:
            pool[1 + size + other] += amount


@micropython.viper
def _take_least(pool: ptr32, size: int) -> int:
    """Remove and return the member of least degree; the lowest-numbered, among equals."""
    count = pool[0]
    place = i = count
    least = 1 << 29
    while i:
        order = (pool[1 + size + pool[i]] << 13) + pool[i]  # degrees fit 15 bits, and features 13
        if order < least:
            least = order
            place = i
        i -= 1
    feature = pool[place]
    pool[place] = pool[count]
    pool[0] = count - 1
    return feature


@micropython.viper
def _add_neighbours(bits: ptr8, size: int, pool: ptr32, feature: int, group: ptr32):
    """Fill the pool with the features that have a finding with this one, and no group yet."""
    count = 0
    for other in range(size):
        bit = feature * size + other if feature > other else other * size + feature
        if (bits[bit >> 3] >> (bit & 7)) & 1 and group[other] == 0:
            count += 1
            pool[count] = other
            pool[1 + size + other] = 0
    pool[0] = count


class _Pool:
    """Features to choose from. Its words: their count, the members, then each feature's degree."""

    def __init__(self, bits: bytearray, size: int) -> None:
        self._bits, self._size, self._words = bits, size, zeros(1 + 2 * size)
        self._tallied = 0

    def count(self) -> int:
        return self._words[0]

    def degree(self, feature: int) -> int:
        return self._words[1 + self._size + feature]

    def add(self, feature: int) -> None:
        self._words[0] += 1
        self._words[self._words[0]] = feature
        self._words[1 + self._size + feature] = 0
        self._tallied = 0

    def add_neighbours(self, feature: int, group: "array[int]") -> None:
        _add_neighbours(self._bits, self._size, self._words, feature, group)
        self._tallied = 0

    def tally(self, relation: int, feature: int, amount: int) -> None:
        _tally(self._bits, self._size, self._words, relation, feature, amount)

    def take_least(self) -> int:
        return _take_least(self._words, self._size)

    def choose(self, relation: int) -> int:
        """One step towards a large set free of the relation: return a feature for it, or -1.

        Each choice is the member that rules out the fewest others. Those become negative, so
        they are taken, and dropped, before the next choice.
        """
        if self._tallied < self.count():
            self._tallied += 1
            self.tally(relation, self._words[self._tallied], 1)
            return -1
        feature = self.take_least()
        ruled_out = self.degree(feature) < 0
        self.tally(relation, feature, -1 if ruled_out else -_BLOCKED)
        return -1 if ruled_out else feature


class Graph:
    """The generators yield after each pass over the features, so that the caller can pause."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.bits = bytearray((size * size + 7) // 8)
        self.usable = bytearray(size)  # set by the caller; only these are ranked
        self.ranking = zeros(size)  # from least dependent to most
        self.ranked = 0
        self.kept = 0  # the ranking starts with this many features, no two of them suspect
        self.group = zeros(size)  # numbered from 1; 0 for none
        self._pool, self._rest = _Pool(self.bits, size), _Pool(self.bits, size)

    def rank(self) -> "Iterator[None]":
        pool, rest = self._pool, self._rest
        for feature in range(self.size):
            if self.usable[feature]:
                pool.add(feature)
        while pool.count():
            feature = pool.choose(SUSPECT)
            if feature >= 0:
                self._append(feature)
            yield
        self.kept = self.ranked

        # The rest follow, each the one with the fewest suspects among those before it.
        for feature in range(self.size):
            if self.usable[feature] == 1:
                rest.add(feature)
        for place in range(self.kept):
            rest.tally(SUSPECT, self.ranking[place], 1)
            yield
        while rest.count():
            feature = rest.take_least()
            self._append(feature)
            rest.tally(SUSPECT, feature, 1)
            yield

    def _append(self, feature: int) -> None:
        self.usable[feature] = 2  # and ranked
        self.ranking[self.ranked] = feature
        self.ranked += 1

    def find_groups(self) -> "Iterator[None]":
        """Grow each group from the feature with the most findings outside any group."""
        pool, seeds, group = self._pool, self._rest, self.group
        for feature in range(self.size):
            seeds.add(feature)
        for feature in range(self.size):
            seeds.tally(FINDING, feature, -1)
            yield
        groups = 0
        while seeds.count():
            seed = seeds.take_least()
            if seeds.degree(seed) == 0:
                break
            yield
            if group[seed]:
                continue
            groups += 1
            pool.add_neighbours(seed, group)
            feature = seed
            while feature >= 0 or pool.count():
                if feature >= 0:
                    group[feature] = groups
                    seeds.tally(FINDING, feature, 1)
                feature = pool.choose(_NO_FINDING) if pool.count() else -1
                yield
