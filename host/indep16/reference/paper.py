"""The published network."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
R_LIMIT, PATH_LOW, PATH_HIGH = 0.33, 0.13, 1.1


class Answer(NamedTuple):
    functionals: Floats  # (buffers, 3): r, r0 and r1; NaN for a constant channel
    bits: NDArray[np.bool_]  # (buffers, 3)

    @property
    def dependent(self) -> NDArray[np.bool_]:
        return np.asarray(self.bits.sum(axis=1) >= 2)


def pearson(x: Floats, y: Floats) -> Floats:
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y)))


def _path(x: Floats, y: Floats) -> Floats:
    points = np.sort(x + 1j * y, axis=1)  # complex numbers sort by x, then by y
    dx, dy = np.diff(points.real), np.diff(points.imag)
    slopes = np.divide(np.abs(dy), dx, out=np.zeros_like(dx), where=dx > 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        total = slopes.sum(axis=1) * 15 / (dx > 0).sum(axis=1)
        return np.asarray(np.ptp(x, axis=1) / np.ptp(y, axis=1) * total / 1024)


def evaluate(x: NDArray[Any], y: NDArray[Any]) -> Answer:
    x, y = x.astype(np.float64), y.astype(np.float64)
    r, r0, r1 = pearson(x, y), _path(x, y), _path(y, x)
    functionals = np.stack([r, r0, r1], axis=1)
    functionals[(np.ptp(x, axis=1) == 0) | (np.ptp(y, axis=1) == 0)] = np.nan
    paths = functionals[:, 1:]
    bits = [np.abs(functionals[:, :1]) > R_LIMIT, (paths < PATH_LOW) | (paths > PATH_HIGH)]
    return Answer(functionals, np.concatenate(bits, axis=1))
