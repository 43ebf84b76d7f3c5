"""What a screen leaves: the subset, the groups and the strengths. It holds no samples."""

import os
from binascii import crc32
from typing import TYPE_CHECKING

from micropython import const

from ..arguments import require_integer
from ..layout.memory import GROUPS, RANKING, RESULT, SHORTLIST, STRENGTHS, SUBSET
from ..layout.weights import CHECK_MASK
from ..words import address_of, zeros

if TYPE_CHECKING:
    from array import array

_FORMAT = const(1)


def result_words(features: int) -> "array[int]":
    listed = min(features, SHORTLIST)
    words = zeros(RESULT.parts + STRENGTHS * features + (listed * (listed - 1) // 2 + 1) // 2)
    words[RESULT.format], words[RESULT.features] = _FORMAT, features
    for feature in range(features):
        words[RESULT.parts + GROUPS * features + feature] = feature
    return words


def _check(words: "array[int]") -> int:
    return int(crc32(memoryview(words)[1:])) & CHECK_MASK


def _read(path: str) -> "array[int]":
    words = zeros(os.stat(path)[6] // 4)
    with open(path, "rb") as file:
        file.readinto(words)
    if len(words) < RESULT.parts or words[RESULT.check] != _check(words):
        raise ValueError(path + " is damaged, or is not a saved result")
    if words[RESULT.format] > _FORMAT:
        raise ValueError(path + " is from a later release: run `indep16 flash`")
    return words


class Result:
    def __init__(self, words: "array[int]") -> None:
        self.words = words
        self.features = words[RESULT.features]
        self.usable = words[RESULT.ranked]  # how many are not constant

    def _part(self, part: int, count: int) -> "list[int]":
        start = RESULT.parts + part * self.features
        return list(self.words[start : start + count])

    def keep(self) -> "list[int]":
        """A large subset with no pairwise dependence found, and no constant feature."""
        return sorted(self._part(SUBSET, self.words[RESULT.kept]))

    def least_dependent(self, count: int) -> "list[int]":
        """`count` features whose strongest correlation is as weak as a search could make it."""
        words = self.words
        require_integer("the number of features to keep", count, 0, words[RESULT.ranked])
        listed = words[RESULT.listed]
        if not 0 < count < listed:
            return sorted(self._part(RANKING, count))
        from .search import choose

        strengths = address_of(words) + RESULT.parts + STRENGTHS * self.features
        shortlist = self._part(RANKING, listed)
        return sorted(shortlist[place] for place in choose(strengths, listed, count))

    def groups(self) -> "list[list[int]]":
        """Sets of features, without overlap, in which every pair is a finding; largest first."""
        members: dict[int, list[int]] = {}
        for feature, leader in enumerate(self._part(GROUPS, self.features)):
            members.setdefault(leader, []).append(feature)
        groups = [group for group in members.values() if len(group) > 1]
        return sorted(groups, key=lambda group: (-len(group), group[0]))

    def save(self, path: str) -> None:
        """Write the result. If the power fails meanwhile, `load` gives it or the one before."""
        self.words[RESULT.check], path = _check(self.words), str(path)
        try:
            os.stat(path)
        except OSError:  # the only whole copy may be one that an earlier save did not move in
            try:
                _read(path + ".new")
                os.rename(path + ".new", path)
            except (OSError, ValueError):
                pass
        with open(path + ".new", "wb") as file:
            file.write(self.words)
        getattr(os, "replace", os.rename)(path + ".new", path)

    @classmethod
    def load(cls, path: str) -> "Result":
        try:
            return cls(_read(path))
        except OSError as absent:  # FAT removes the old file before it renames the new one
            try:
                return cls(_read(str(path) + ".new"))
            except (OSError, ValueError):
                raise absent from None
