"""Which counts of samples share weights, and how each count's ranks fall into bins."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indep16_device.layout.weights import BINS, MOST_SHORT

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Group:
    counts: tuple[int, ...]  # those that it is trained on; it serves all from the first to the last
    reach: int
    effort: int = 1  # multiplies its buffers and its steps

    @property
    def is_long(self) -> bool:
        return self.counts[0] > MOST_SHORT

    @property
    def width(self) -> int:
        return min(self.counts[-1], MOST_SHORT)

    @property
    def name(self) -> str:
        return f"{self.counts[0]} " + ("up" if self.is_long else f"to {self.counts[-1]}")


GROUPS = [
    Group((5, 6, 7), 3),
    Group((8, 9, 10), 4),
    Group((11, 12, 13), 4, effort=2),
    Group((14, 15, 16, 17), 4),
    Group((18, 20, 22, 24), 5),
    Group((25, 28, 31, 34), 6),
    Group((35, 39, 44, 48), 7),
    Group((49, 54, 59, 64), 8),
    Group((65, 100, 160), 8),
]


def bins(count: int) -> Integers:
    """Each rank's bin. The tails get the narrow ones, since extreme samples differ most."""
    count = min(count, MOST_SHORT)
    if count <= BINS:
        return np.round(np.linspace(0, BINS - 1, count)).astype(np.int64)
    shares = np.cumsum([0, 0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6]) / 24
    edges = np.arange(1, 9) + np.round(shares * (count // 2 - 8)).astype(np.int64)
    lower = np.searchsorted(edges, np.arange(count // 2), "right")
    return np.concatenate([lower, count % 2 * [8], BINS - 1 - lower[::-1]]).astype(np.int64)


def quantiles(count: int) -> Integers:
    """The ranks whose values the classifier sees."""
    count = min(count, MOST_SHORT)
    centres = [np.flatnonzero(bins(count) >= at)[0] for at in (1, 2, 4)]
    return np.array([*centres, count // 2, *(count - 1 - c for c in centres[::-1]), count - 1])


def inner(count: int) -> int:
    return max(1, round(min(count, MOST_SHORT) / 12))


def levels(count: int) -> Integers:
    """What each rank counts as: itself, or for a long column one of 64 levels."""
    if count <= MOST_SHORT:
        return np.arange(count)
    lower = np.minimum(31, (2 * np.arange((count + 1) // 2) + 1) * 32 // count)
    return np.concatenate([lower, 63 - lower[: count // 2][::-1]])


def distance_shares(count: int, width: int) -> NDArray[np.float64]:
    """How often two points are each distance apart in rank, under independence."""
    distance = np.arange(width)
    if count > MOST_SHORT:
        return np.where(distance, 2 * (MOST_SHORT - distance), MOST_SHORT) / MOST_SHORT**2
    return np.where(distance, (count - distance).clip(min=0), 0) / (count * (count - 1) / 2)


def neighbours(count: int, reach: int) -> Integers:
    """How many pairs of points the table sees at each step in x's rank, for 64 points at most."""
    return (min(count, MOST_SHORT) - np.arange(1, reach + 1)).clip(min=0)
