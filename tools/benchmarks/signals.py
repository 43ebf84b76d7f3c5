"""Signals that are independent of one another, and hard on a test of independence."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Shape = tuple[int, int]  # (signals, samples)
Signal = Callable[[Generator, Shape], Floats]


def _one_outlier(rng: Generator, shape: Shape) -> Floats:
    place = np.arange(shape[1]) == rng.integers(shape[1], size=(shape[0], 1))
    return np.where(place, 1e9, rng.normal(size=shape))


def autoregressive(phi: float, rng: Generator, shape: Shape) -> Floats:
    values = rng.normal(size=shape)
    values[:, 0] /= np.sqrt(1 - phi**2) or 1
    for t in range(1, shape[1]):
        values[:, t] += phi * values[:, t - 1]
    return values


def tone(rng: Generator, shape: Shape) -> Floats:
    pitch, phase = rng.random((2, shape[0], 1))
    return np.asarray(np.sin(np.pi * pitch * np.arange(shape[1]) + 2 * np.pi * phase))


def mostly_zero(rng: Generator, shape: Shape) -> Floats:
    return rng.exponential(size=shape) * (rng.random(shape) < 0.1)


UNTIED: dict[str, Signal] = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "uniform": lambda rng, shape: rng.random(shape),
    "log-normal": lambda rng, shape: rng.lognormal(size=shape),
    "Cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "one huge outlier": _one_outlier,
}
MARGINS: dict[str, Signal] = UNTIED | {
    "two-valued": lambda rng, shape: rng.integers(2, size=shape) * 1.0,
    "three-valued": lambda rng, shape: rng.integers(3, size=shape) * 1.0,
    "90% zeros": mostly_zero,
}
AUTOREGRESSIVE: dict[str, Signal] = {
    f"AR(1), φ = {phi}": partial(autoregressive, phi) for phi in (-0.9, -0.5, 0.2, 0.5, 0.9, 1)
}
DRIFTING: dict[str, tuple[Signal, Signal]] = {
    **{name: (signal, signal) for name, signal in AUTOREGRESSIVE.items()},
    "tones": (tone, tone),
    "two-valued against a random walk": (MARGINS["two-valued"], partial(autoregressive, 1)),
}
