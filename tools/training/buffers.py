"""Generated buffers in the form that the float network reads."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from tools.training import generator
from tools.training.generator import ROWS

_CHUNK = 200_000


class Buffers(NamedTuple):
    """Buffers as the network sees them: two sorted shapes, and how their ranks pair up."""

    x_shape: NDArray[np.float32]
    y_shape: NDArray[np.float32]
    pairing: NDArray[np.int8]  # y's rank at each of x's ranks
    family: NDArray[np.int64]


def _shape_and_order(
    rng: np.random.Generator, values: generator.Samples
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    order = np.lexsort((rng.random(values.shape), values))
    ordered = np.take_along_axis(values, order, axis=1)
    shape = (ordered - ordered[:, :1]) / np.ptp(ordered, axis=1, keepdims=True)
    reflect = (4 * shape[:, [0, 1, -2, -1]].sum(axis=1) < shape.sum(axis=1))[:, None]
    return (
        np.where(reflect, 1 - shape[:, ::-1], shape).astype(np.float32),
        np.where(reflect, order[:, ::-1], order),
    )


def sample(rng: np.random.Generator, count: int) -> Buffers:
    parts = []
    for _ in range(-(-count // _CHUNK)):
        x, y, family = generator.draw(rng, min(count, _CHUNK))
        (x_shape, x_order), (y_shape, y_order) = _shape_and_order(rng, x), _shape_and_order(rng, y)
        pairing = np.take_along_axis(np.argsort(y_order), x_order, axis=1).astype(np.int8)
        parts.append((x_shape, y_shape, pairing, family))
    return Buffers(*map(np.concatenate, zip(*parts, strict=True)))


@numba.njit(cache=True)
def _step_counts(pairing: NDArray[np.int8]) -> NDArray[np.float32]:
    """Count the 120 point pairs by direction and by their two rank distances."""
    counts = np.zeros((len(pairing), 2, ROWS - 1, ROWS - 1), np.float32)
    for at, ranks in enumerate(pairing):
        for i in range(ROWS):
            for j in range(i + 1, ROWS):
                rise = ranks[j] - ranks[i]
                counts[at, int(rise < 0), j - i - 1, abs(rise) - 1] += 1
    return counts


class Pairing(NamedTuple):
    forward: NDArray[np.int8]
    backward: NDArray[np.int8]
    backward_first: NDArray[np.bool_]  # the firmware's rule for channels of one class
    counts: NDArray[np.float32]


def describe(pairing: NDArray[np.int8]) -> Pairing:
    rows = np.arange(len(pairing))
    backward = np.empty_like(pairing)
    backward[rows[:, None], pairing] = np.arange(ROWS)
    differs = (pairing != backward).argmax(axis=1)
    return Pairing(
        pairing, backward, backward[rows, differs] < pairing[rows, differs], _step_counts(pairing)
    )


def shuffles(rng: np.random.Generator, count: int) -> NDArray[np.int8]:
    return rng.permuted(np.tile(np.arange(ROWS, dtype=np.int8), (count, 1)), axis=1)
