"""Generated buffers in the form that the float network reads."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from indep16_device.layout.weights import BINS, MOST_SHORT
from tools.training import generator, sizes
from tools.training.sizes import Group, Integers

Floats = NDArray[np.float32]
Pairings = NDArray[np.int16]  # y's rank at each of x's ranks
_CELLS_AT_ONCE = 1_000_000


class Buffers(NamedTuple):
    """Buffers of one count as the network sees them: two shapes, and how their ranks pair up."""

    x_shape: Floats
    y_shape: Floats
    pairing: Pairings


def _shape_and_order(
    rng: np.random.Generator, values: generator.Samples
) -> tuple[Floats, Integers]:
    count = values.shape[1]
    order = np.argsort(values + 1e-9 * rng.random(values.shape))
    kept = min(count, MOST_SHORT)
    ordered = np.take_along_axis(
        values, order[:, (2 * np.arange(kept) + 1) * count // (2 * kept)], 1
    )
    shape = (ordered - ordered[:, :1]) / np.ptp(ordered, axis=1, keepdims=True).clip(min=1e-9)
    tails = [0, sizes.inner(count), -1 - sizes.inner(count), -1]
    reflect = (shape[:, tails].mean(axis=1) < shape.mean(axis=1))[:, None]
    shape = np.where(reflect, 1 - shape[:, ::-1], shape)[:, sizes.quantiles(count)]
    return shape.astype(np.float32), np.where(reflect, order[:, ::-1], order)


def sample(rng: np.random.Generator, buffers: int, count: int) -> Buffers:
    parts, chunks = [], -(-buffers * count // _CELLS_AT_ONCE)
    for _ in range(chunks):
        x, y = generator.draw(rng, buffers // chunks, count)
        (x_shape, x_order), (y_shape, y_order) = _shape_and_order(rng, x), _shape_and_order(rng, y)
        pairing = np.take_along_axis(np.argsort(y_order), x_order, axis=1).astype(np.int16)
        parts.append((x_shape, y_shape, pairing))
    return Buffers(*map(np.concatenate, zip(*parts, strict=True)))


class Counts(NamedTuple):
    """All that the criteria need of some pairings."""

    cells: Floats  # points by x's bin and y's
    steps: Floats  # pairs of points by which channel leads, the step in it and the other's distance
    agreement: Floats
    backward_first: NDArray[np.bool_]  # the firmware's rule for channels of one class
    shares: Floats  # of the distances, under independence
    neighbours: Floats
    spread: float  # of a table's criterion


@numba.njit(cache=True)
def _count(
    pairings: Pairings, level: Integers, bin_of: Integers, cells: Floats, steps: Floats
) -> NDArray[np.bool_]:
    count, reach = pairings.shape[1], steps.shape[2]
    both, backward_first = np.empty((2, count), np.int64), np.zeros(len(pairings), np.bool_)
    for at, pairing in enumerate(pairings):
        for rank, partner in enumerate(pairing):
            both[0, rank], both[1, partner] = partner, rank
            cells[at, bin_of[level[rank]], bin_of[level[partner]]] += 1
        for rank in range(count):
            if both[0, rank] != both[1, rank]:
                backward_first[at] = both[1, rank] < both[0, rank]
                break
        for way in range(2):
            for rank in range(count):
                here = level[both[way, rank]]
                for step in range(min(reach, rank % MOST_SHORT)):
                    steps[at, way, step, abs(level[both[way, rank - step - 1]] - here)] += 1
    return backward_first


def count_up(pairings: Pairings, group: Group) -> Counts:
    buffers, count = pairings.shape
    cells = np.zeros((buffers, BINS, BINS), np.float32)
    steps = np.zeros((buffers, 2, group.reach, group.width), np.float32)
    level = sizes.levels(count)
    backward_first = _count(pairings, level, sizes.bins(count), cells, steps)
    centred = (level - level.mean()).astype(np.float32)
    agreement = centred[pairings] @ centred / (centred @ centred)
    if group.is_long:  # the firmware's scale: as if from 64 samples, and halved
        cells *= np.sqrt(16 / count)
        steps *= np.sqrt(64 / count)
        agreement *= np.sqrt(count) / 16
    shares = sizes.distance_shares(count, group.width).astype(np.float32)
    neighbours = sizes.neighbours(count, group.reach).astype(np.float32)
    spread = 8.0 if group.is_long else 12.0
    return Counts(cells, steps, agreement, backward_first, shares, neighbours, spread)


def shuffles(rng: np.random.Generator, buffers: int, count: int) -> Pairings:
    return np.argsort(rng.random((buffers, count), np.float32)).astype(np.int16)
