"""Pairs of time series, related and unrelated. Each maker returns two (series, samples) arrays."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.signal import fftconvolve, lfilter

from tools.benchmarks.signals import Floats, Shape, Signal, tone

Pair = tuple[Floats, Floats]
Maker = Callable[[Generator, Shape], Pair]
_WARM_UP = 300


def _filtered(steps: Floats, *feedback: float) -> Floats:
    return np.asarray(lfilter([1], [1, *(-f for f in feedback)], steps)[:, _WARM_UP:])


def _steps(rng: Generator, shape: Shape) -> Floats:
    return rng.normal(size=(shape[0], shape[1] + _WARM_UP))


def unit(phi: float, rng: Generator, shape: Shape) -> Floats:
    """First-order autoregression, of variance 1."""
    return np.asarray(_filtered(_steps(rng, shape), phi) * np.sqrt(1 - phi**2))


def correlated(phi: float, rho: float, lagged: bool, rng: Generator, shape: Shape) -> Pair:
    steps, own = _steps(rng, shape), _steps(rng, shape)
    lags = rng.integers(1, 9, shape[0]) * lagged
    later = np.array([np.roll(row, lag) for row, lag in zip(steps, lags, strict=True)])
    return _filtered(steps, phi), _filtered(rho * later + np.sqrt(1 - rho**2) * own, phi)


def _shared(phi: float, rng: Generator, shape: Shape) -> Pair:
    x, y = unit(phi, rng, shape) + rng.normal(size=(2, *shape))
    return x, y


def _square(rng: Generator, shape: Shape) -> Pair:
    source = unit(0.9, rng, shape)
    return source, source**2 + rng.normal(size=shape) / 2


def _envelope(rng: Generator, shape: Shape) -> Pair:
    x, y = np.exp(unit(0.9, rng, shape) / 2) * rng.normal(size=(2, *shape))
    return x, y


def stepping_level(rng: Generator, shape: Shape) -> Pair:
    """A level that steps every 500 samples, with a correlation of 0.9997."""
    levels = np.repeat(rng.normal(size=(shape[0], shape[1] // 500 + 1)), 500, axis=1)
    x, y = levels[:, : shape[1]] + 0.0173 * rng.normal(size=(2, *shape))
    return x, y


RELATED: dict[str, Maker] = {
    "white": partial(correlated, 0, 0.2, False),
    "smooth": partial(correlated, 0.9, 0.2, False),
    "lagged": partial(correlated, 0.5, 0.3, True),
    "shared": partial(_shared, 0.9),
    "slow": partial(_shared, 0.98),
    "square": _square,
    "envelope": _envelope,
}


def _hann(rng: Generator, shape: Shape) -> Floats:
    return np.asarray(
        fftconvolve(_steps(rng, shape), np.hanning(32)[None], "valid")[:, -shape[1] :]
    )


def pulses(low: float, high: float, width: float, rng: Generator, shape: Shape) -> Floats:
    periods = rng.uniform(low, high, (shape[0], 1))
    gaps = periods * (1 + 0.03 * rng.normal(size=(shape[0], int(shape[1] / low) + 9)))
    times = np.cumsum(gaps, axis=1) - periods * rng.uniform(2, 3, periods.shape)
    nearest = [np.interp(np.arange(shape[1]), row, np.arange(len(row))) for row in times]
    away = (nearest - np.round(nearest)) * periods
    return np.asarray(np.exp(-0.5 * (away / width) ** 2) + 0.05 * rng.normal(size=shape))


def _apart(signal: Signal, rng: Generator, shape: Shape) -> Pair:
    return signal(rng, shape), signal(rng, shape)


def _hum(rate: float, rng: Generator, shape: Shape) -> Floats:
    phase, height = rng.uniform(0, 2 * np.pi, (shape[0], 1)), rng.uniform(0.3, 1.5, (shape[0], 1))
    wave = np.sin(2 * np.pi * 50 / rate * np.arange(shape[1]) + phase)
    return np.asarray(height * wave + rng.normal(size=shape))


def _warming_up(rng: Generator, shape: Shape) -> Floats:
    """Towards a steady level, from 3 to 1,000 times the noise away."""
    start, pace = 10 ** rng.uniform(0.5, 3, (shape[0], 1)), rng.uniform(2, 8, (shape[0], 1))
    return np.asarray(start * np.exp(-pace * np.linspace(0, 1, shape[1])) + rng.normal(size=shape))


def _held(share: float, rng: Generator, shape: Shape) -> Pair:
    x, y = rng.normal(size=(2, *shape))[..., (np.arange(shape[1]) * share).astype(int)]
    return x, y


def _dropouts(rng: Generator, shape: Shape) -> Pair:
    x, y = np.where(rng.random(shape) < 0.05, -999, rng.normal(size=(2, *shape)))
    return x, y


_CHANNELS: dict[str, Signal] = {
    "white": partial(unit, 0),
    "AR(0.5)": partial(unit, 0.5),
    "AR(0.95)": partial(unit, 0.95),
    "random walk": lambda rng, shape: rng.normal(size=shape).cumsum(axis=1),
    "AR(0.98) + e": lambda rng, shape: unit(0.98, rng, shape) + rng.normal(size=shape),
    "Hann filter": _hann,
    "tone": lambda rng, shape: tone(rng, shape) + rng.normal(size=shape) / 5,
    "AR(2)": lambda rng, shape: _filtered(_steps(rng, shape), 1.94 * np.cos(0.4), -(0.97**2)),
    "pulses": partial(pulses, 45, 55, 1.5),
    "slow pulses": partial(pulses, 110, 130, 3),
    **{f"hum at {rate} Hz": partial(_hum, rate) for rate in (160, 250, 333)},
    "bursts": lambda rng, shape: rng.normal(size=shape) * np.exp(unit(0.95, rng, shape)),
    "trend": lambda rng, shape: np.linspace(0, 3, shape[1]) + rng.normal(size=shape),
    "steep trend": lambda rng, shape: np.linspace(0, 100, shape[1]) + rng.normal(size=shape),
    "clean ramp": lambda rng, shape: np.linspace(0, 30_000, shape[1]) + rng.normal(size=shape),
    "warming up": _warming_up,
    "coarse": lambda rng, shape: np.round(2 * unit(0.99, rng, shape)),
}
UNRELATED: dict[str, Maker] = {
    **{name: partial(_apart, signal) for name, signal in _CHANNELS.items()},
    "held, 64%": partial(_held, 0.64),
    "held, 83%": partial(_held, 0.83),
    "dropouts": _dropouts,
}


def _stretches(tables: tuple[Floats, Floats], apart: int, rng: Generator, shape: Shape) -> Pair:
    """Random channels and starts. In one table, the starts are equal or at least `apart` apart."""
    pairs, rows = np.empty((2, *shape)), np.arange(shape[1])
    for at in range(shape[0]):
        starts = [rng.integers(len(table) - shape[1] + 1) for table in tables]
        columns = [rng.integers(table.shape[1]) for table in tables]
        if tables[0] is tables[1] and not apart:
            starts[1], columns = starts[0], list(rng.choice(tables[0].shape[1], 2, replace=False))
        while apart and abs(starts[0] - starts[1]) < apart:
            starts = [rng.integers(len(table) - shape[1] + 1) for table in tables]
        for side in range(2):
            pairs[side, at] = tables[side][starts[side] + rows, columns[side]]
    return pairs[0], pairs[1]


def recorded(folder: Path) -> tuple[Maker, dict[str, Maker]]:
    """Daphnet's related pairs, and the unrelated pairs that the public recordings give."""
    gait = np.loadtxt(
        folder / "daphnet_S06R02E0.csv", delimiter=",", skiprows=1, usecols=range(1, 10)
    )
    one, other = (
        np.loadtxt(folder / name, delimiter=",", skiprows=1)
        for name in ("icu_mixedsignals.csv", "icu_v102s.csv")
    )
    thinned = gait[::8]

    def at_8_hz(rng: Generator, shape: Shape) -> Pair:
        return _stretches((thinned, thinned), 125, rng, (shape[0], min(shape[1], 640)))

    return partial(_stretches, (gait, gait), 0), {
        "two patients": partial(_stretches, (one, other), 0),
        "a patient and gait": partial(_stretches, (one, gait), 0),
        "gait against itself, shifted": partial(_stretches, (gait, gait), 1000),
        "the same at 8 Hz": at_8_hz,
    }
