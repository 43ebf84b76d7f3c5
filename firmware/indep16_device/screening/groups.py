"""Sets of features in which every pair is a finding, each feature with its strongest partners."""

from typing import TYPE_CHECKING

import micropython

from ..layout.memory import FINDING
from ..words import address_of, zeros
from .graph import marked

if TYPE_CHECKING:
    from collections.abc import Iterator


@micropython.viper
def _join(
    bits: ptr8, leaders: ptr32, followers: int, size: int, one: int, start: int, end: int
) -> None:
    """Join to one feature's group each group of the features from `start` to `end` that fits it."""
    bits, leaders = ptr8(int(bits) << 2), ptr32(int(leaders) << 2)
    follower = ptr32(followers << 2)  # each member's next, or -1
    leader = leaders[one]
    for feature in range(start, end):
        other = leaders[feature]
        fits = int(other != leader) & int(other == feature or end - start == 1)
        last = member = other
        while fits and member >= 0:
            own = leader
            while fits and own >= 0:
                fits = marked(bits, size, FINDING, own, member)
                own = follower[own]
            last, member = member, follower[member]
        if fits:
            member = other
            while member >= 0:
                leaders[member] = leader
                member = follower[member]
            follower[last] = follower[leader]
            follower[leader] = other


@micropython.viper
def _take_strongest(partners: ptr32, size: int) -> int:
    """The feature with the strongest partner, among those not yet taken; or -1."""
    partners = ptr32(int(partners) << 2)
    strongest, feature = 0, -1
    for other in range(size):
        if partners[other] >> 13 > strongest:
            strongest, feature = partners[other] >> 13, other
    if feature >= 0:
        partners[feature] &= 8191
    return feature


class Grouping:
    def __init__(self, size: int) -> None:
        self.partners = zeros(size)  # each one's strongest finding: (strength + 1) << 13 | partner
        self._followers, self._order = zeros(size), zeros(size)

    def steps(self, bits: int, leaders: int) -> "Iterator[None]":
        """Leave each feature's leader at the address `leaders`, where each starts as its own.

        Features join their strongest partners first, so that no weaker tie can part them.
        """
        size, count = len(self.partners), 0
        followers, partners = address_of(self._followers), address_of(self.partners)
        for feature in range(size):
            self._followers[feature] = -1
        while (feature := _take_strongest(partners, size)) >= 0:
            partner = self.partners[feature]
            _join(bits, leaders, followers, size, feature, partner, partner + 1)
            self._order[count] = feature
            count += 1
            yield
        for place in range(count):
            _join(bits, leaders, followers, size, self._order[place], 0, size)
            yield
