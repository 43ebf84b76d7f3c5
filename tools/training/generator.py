"""The only source of training data: random dependent pairs of many kinds.

Each family returns two (buffers, rows) arrays, with fresh parameters for every buffer. More rows
get weaker and finer dependence, since what is plain at a glance teaches the network nothing.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Samples = NDArray[np.float64]
Pair = tuple[Samples, Samples]


def _each(rng: Generator, count: int, low: float, high: float) -> Samples:
    """One uniform parameter for each buffer."""
    return rng.uniform(low, high, (count, 1))


def _ease(rows: int) -> float:
    """How much weaker than at 16 rows a correlation can be, and show as clearly."""
    return float(np.sqrt((rows - 2) / 14))


def _pick(rng: Generator, options: list[Samples], odds: list[float] | None = None) -> Samples:
    """One of the options for each buffer."""
    count = len(options[0])
    chosen = rng.choice(len(options), count, p=odds)
    return np.stack(options)[chosen, np.arange(count)]


def _standard(values: Samples) -> Samples:
    centred = values - values.mean(axis=1, keepdims=True)
    return np.asarray(centred / (centred.std(axis=1, keepdims=True) + 1e-12))


def _source(rng: Generator, shape: tuple[int, ...], odds: list[float]) -> Samples:
    """Normal, uniform, skewed or heavy-tailed values with a spread of about 1."""
    count = shape[0]
    normal = rng.normal(size=shape)
    skew = _each(rng, count, 0.3, 1.2)
    uniform = rng.uniform(-1.73, 1.73, shape)
    heavy = 0.8 * rng.standard_t(3, shape)
    return _pick(rng, [normal, uniform, np.expm1(skew * normal) / skew, heavy], odds)


def _noisy(rng: Generator, values: Samples, most: float) -> Samples:
    """Add noise of up to `most` deviations; a third of the buffers get next to none."""
    count = len(values)
    level = _each(rng, count, 0, most) * np.where(_each(rng, count, 0, 1) < 1 / 3, 0.03, 1)
    return _standard(values) + level * _source(rng, values.shape, [0.7, 0.2, 0.05, 0.05])


def _curve(rng: Generator, x: Samples) -> Samples:
    """A random function of x: smooth, wavy, polynomial, bent, or stepped."""
    count = len(x)
    finer = _ease(x.shape[1]) ** _each(rng, count, 0, 2)
    pace = finer * np.exp(_each(rng, count, np.log(0.5), np.log(4)))
    smooth = np.zeros_like(x)
    for _ in range(4):
        smooth += np.cos(pace * rng.normal(size=(count, 1)) * x + _each(rng, count, 0, 2 * np.pi))
    wave = np.cos(finer * _each(rng, count, 0.8, 6) * x + _each(rng, count, 0, 2 * np.pi))
    terms = rng.normal(size=(4, count, 1)) * (rng.random((4, count, 1)) < 0.7)
    polynomial = np.polynomial.hermite_e.hermeval(
        x, np.concatenate([0 * terms[:1], terms * [[[1]], [[0.8]], [[0.3]], [[0.15]]]]), False
    )
    offset = x - 0.4 * rng.normal(size=(count, 1))
    bent = np.abs(offset) ** np.exp(_each(rng, count, -1.8, 1.1))
    stepped = np.tanh(offset * np.exp(_each(rng, count, 0.5, 5)))
    shapes = [smooth, wave, polynomial + 0.01 * x, bent, stepped]
    return _pick(rng, shapes, [0.22, 0.18, 0.2, 0.3, 0.1])


def _turned(rng: Generator, x: Samples, y: Samples, share: float) -> Pair:
    """Rotate a share of the buffers by a random angle."""
    angle = _each(rng, len(x), 0, np.pi) * (_each(rng, len(x), 0, 1) < share)
    return x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle)


def normal(rng: Generator, count: int, rows: int) -> Pair:
    rho = np.tanh(np.arctanh(_each(rng, count, 0.25, 0.85)) / _ease(rows))
    x, noise = rng.normal(size=(2, count, rows))
    return x, rho * x + np.sqrt(1 - rho**2) * noise


def common_cause(rng: Generator, count: int, rows: int) -> Pair:
    """Two measurements of one source, or a part and its whole."""
    odds = [0.35, 0.15, 0.35, 0.15]
    cause, first, second = (_source(rng, (count, rows), odds) for _ in range(3))
    own = _each(rng, count, 0, 1.3) * (_each(rng, count, 0, 1) < 0.6)
    return cause + own * first, cause + _ease(rows) * _each(rng, count, 0.3, 2.2) * second


def shared_outliers(rng: Generator, count: int, rows: int) -> Pair:
    """A few rows, such as pauses or slips, move both channels at once."""
    struck = rng.random((count, rows)) < _each(rng, count, 0.05, 0.3) / _ease(rows) ** 2
    struck[:, 0] = True
    size = struck * rng.exponential(_each(rng, count, 1.5, 5), (count, rows))
    x, y = (_source(rng, (count, rows), [0.6, 0.05, 0.3, 0.05]) for _ in range(2))
    y += _each(rng, count, -0.2, 0.6) / _ease(rows) * x
    return x + size * rng.lognormal(0, 0.4, x.shape), y + size * rng.lognormal(0, 0.4, x.shape)


def curve(rng: Generator, count: int, rows: int) -> Pair:
    x = _source(rng, (count, rows), [0.3, 0.55, 0.1, 0.05])
    return x, _noisy(rng, _curve(rng, x), _ease(rows) ** 1.5)


def branches(rng: Generator, count: int, rows: int) -> Pair:
    """Each point lies on one of two curves, often mirror images."""
    x = _source(rng, (count, rows), [0.3, 0.6, 0.1, 0])
    one = _pick(rng, [_curve(rng, x), x], [0.7, 0.3])
    other = _pick(rng, [-one, _curve(rng, x)], [0.65, 0.35])
    return x, _noisy(rng, np.where(rng.random(x.shape) < 0.5, one, other), 0.4 * _ease(rows))


def ring(rng: Generator, count: int, rows: int) -> Pair:
    """Closed, open and widening orbits."""
    turns = _pick(rng, [np.ones((count, 1)), _each(rng, count, 0.6, 2.5 * _ease(rows))])
    along = rng.random((count, rows))
    angle = 2 * np.pi * turns * along + _each(rng, count, 0, 2 * np.pi)
    radius = 1 - along * _each(rng, count, 0, 1) * (turns != 1)
    radius = radius + _each(rng, count, 0, 0.15) * np.cos(rng.integers(2, 6, (count, 1)) * angle)
    x, y = _turned(
        rng, radius * np.cos(angle), radius * np.sin(angle) * _each(rng, count, 0.4, 1), 0.3
    )
    blur = _ease(rows) * _each(rng, count, 0, 0.45) ** 2
    return x + blur * rng.normal(size=x.shape), y + blur * rng.normal(size=x.shape)


def clusters(rng: Generator, count: int, rows: int) -> Pair:
    centres = rng.normal(size=(2, count, 5))
    member = rng.integers(0, rng.integers(2, 6, (count, 1)), (count, rows))
    x, y = (np.take_along_axis(axis, member, axis=1) for axis in centres)
    return _noisy(rng, x, 0.6 * _ease(rows)), _noisy(rng, y, 0.6 * _ease(rows))


def spread(rng: Generator, count: int, rows: int) -> Pair:
    """The spread of y follows x, or one hidden scale moves both."""
    x = _source(rng, (count, rows), [0.5, 0.4, 0.1, 0])
    noise = _source(rng, (count, rows), [0.75, 0.25, 0, 0])
    follows = np.exp(_each(rng, count, 0.5, 1.4) * _standard(_pick(rng, [x, _curve(rng, x)])))
    grows = np.abs(x) ** _each(rng, count, 0.6, 2)
    hidden = rng.lognormal(0, _each(rng, count, 0.6, 1.4), x.shape)
    shared = _each(rng, count, 0, 1) < 0.25
    scale = np.where(shared, hidden, _pick(rng, [follows, grows]))
    power = 1 / _ease(rows)
    return np.where(shared, hidden, 1) ** power * x, scale**power * noise


def mixed_sources(rng: Generator, count: int, rows: int) -> Pair:
    """Independent sources, rotated: uncorrelated, yet dependent."""
    odds = [0, 0.5, 0.3, 0.2]
    return _turned(rng, _source(rng, (count, rows), odds), _source(rng, (count, rows), odds), 1)


# Measured features mostly depend on each other monotonely, so those families weigh most.
FAMILIES: dict[Callable[[Generator, int, int], Pair], float] = {
    normal: 0.25,
    common_cause: 0.22,
    shared_outliers: 0.08,
    curve: 0.22,
    branches: 0.06,
    ring: 0.05,
    clusters: 0.03,
    spread: 0.07,
    mixed_sources: 0.02,
}


def measured(rng: Generator, values: Samples) -> Samples:
    """Pass a channel through a random sensor: warped, glitching, coarse or clipped."""
    count = len(values)
    plain = _standard(values)
    bend = _each(rng, count, 0.2, 1.2) * rng.choice([-1, 1], (count, 1), p=[0.2, 0.8])
    warped = _pick(rng, [plain, _standard(np.exp(bend * plain) / bend)], [0.75, 0.25])
    glitch = (rng.random(values.shape) < 0.08) * rng.exponential(4, values.shape)
    coarse = np.round(warped / _each(rng, count, 0.2, 1.5) + _each(rng, count, 0, 1))
    clipped = np.maximum(warped, _each(rng, count, -1, 0.3))
    return _pick(rng, [warped, warped + glitch, coarse, clipped], [0.8, 0.07, 0.11, 0.02])


def draw(rng: Generator, count: int, rows: int) -> Pair:
    """About `count` dependent buffers in random order."""
    sizes = [round(count * share) for share in FAMILIES.values()]
    pairs = [family(rng, size, rows) for family, size in zip(FAMILIES, sizes, strict=True)]
    x, y = (measured(rng, np.concatenate(channel)) for channel in zip(*pairs, strict=True))
    varying = np.flatnonzero((np.ptp(x, axis=1) > 0) & (np.ptp(y, axis=1) > 0))
    order = rng.permutation(varying)
    return x[order], y[order]
