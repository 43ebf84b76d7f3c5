"""The buffers that validation sends: independent, dependent, hostile and real."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from indep16.auditing.detectors import Floats

Pair = tuple[Floats, Floats]
Maker = Callable[[Generator, tuple[int, int]], Pair]
NORMAL, HOSTILE, REAL, SHUFFLED = "normal", "hostile", "real pairs", "real pairs, shuffled"


def _normal(rho: float, rng: Generator, shape: tuple[int, int]) -> Pair:
    x, noise = rng.normal(size=(2, *shape))
    return x, rho * x + np.sqrt(1 - rho**2) * noise


def _curve(function: Callable[[Floats], Floats], rng: Generator, shape: tuple[int, int]) -> Pair:
    x = rng.uniform(-1, 1, shape)
    return x, function(x) + 0.1 * rng.normal(size=shape)


def _ring(rng: Generator, shape: tuple[int, int]) -> Pair:
    angle, noise = rng.uniform(0, 2 * np.pi, shape), 0.1 * rng.normal(size=(2, *shape))
    return np.cos(angle) + noise[0], np.sin(angle) + noise[1]


def _spread(rng: Generator, shape: tuple[int, int]) -> Pair:
    x, noise = rng.normal(size=(2, *shape))
    return x, x * noise


def hostile_channel(rng: Generator, shape: tuple[int, int]) -> Floats:
    """Whole numbers from 0 to 65535 that strain integer arithmetic."""
    each, place = (shape[0], 1), np.arange(shape[1])
    offset = rng.integers(0, 65530, each)
    narrow = offset + rng.integers(0, rng.integers(1, 7, each), shape)  # some are constant
    kinds = [
        rng.integers(0, 65536, shape),
        rng.choice([0, 65535], shape),
        rng.choice([0, 1, 32767, 32768, 65534, 65535], shape),
        offset + rng.integers(0, 2, shape),
        narrow,
        np.where(place == rng.integers(0, shape[1], each), rng.choice([0, 65535], each), narrow),
        np.where(place == place[-1], 65535, place),  # the steepest steps
        place % 2 * 65535,
        np.sort(rng.integers(0, 65536, shape)),
        rng.integers(0, 65536, shape) >> rng.integers(0, 16, shape),
    ]
    return np.asarray(np.choose(rng.integers(len(kinds), size=each), kinds), np.float64)


def hostile(rng: Generator, shape: tuple[int, int]) -> Pair:
    x, other = hostile_channel(rng, shape), hostile_channel(rng, shape)
    relation = rng.integers(0, 8, (shape[0], 1))
    return x, np.where(relation == 0, x, np.where(relation == 1, 65535 - x, other))


def _real(people: Sequence[Floats], rng: Generator, shape: tuple[int, int]) -> Pair:
    """Two random features in random rows of one person."""
    pairs = np.empty((2, *shape))
    for at, person in enumerate(rng.integers(len(people), size=shape[0])):
        values = people[person]
        rows, columns = (
            rng.choice(len(values), shape[1], False),
            rng.choice(values.shape[1], 2, False),
        )
        pairs[:, at] = values[rows[:, None], columns].T
    return pairs[0], pairs[1]


INDEPENDENT: dict[str, Maker] = {
    NORMAL: partial(_normal, 0),
    "log-normal": lambda rng, shape: (rng.lognormal(size=shape), rng.lognormal(size=shape)),
    "three-valued": lambda rng, shape: (
        rng.choice([0.0, 1.0, 2.0], shape),
        rng.choice([0.0, 1.0, 2.0], shape),
    ),
}
CORRELATIONS = {f"normal, ρ = {rho}": rho for rho in (0.3, 0.5, 0.7, 0.9)}
DEPENDENT: dict[str, Maker] = {
    **{name: partial(_normal, rho) for name, rho in CORRELATIONS.items()},
    "parabola": partial(_curve, np.square),
    "sine": partial(_curve, lambda x: np.sin(2 * np.pi * x)),
    "ring": _ring,
    "spread": _spread,
}
KINDS = [*INDEPENDENT, *DEPENDENT, HOSTILE, REAL, SHUFFLED]
_SAMPLES_A_KIND = 3200  # in one block


def blocks(
    seed: int, people: Sequence[Floats] = (), samples: int = 16
) -> Iterator[tuple[NDArray[np.int64], Floats, Floats]]:
    """Endless blocks of (kind, x, y). The kinds take turns, so any run of buffers is balanced."""
    rng = np.random.default_rng(seed)
    makers: dict[str, Maker] = {**INDEPENDENT, **DEPENDENT, HOSTILE: hostile}
    turns = [*makers, HOSTILE, *7 * [NORMAL]]
    rounds = max(1, _SAMPLES_A_KIND // samples)
    while True:
        drawn = [makers[kind](rng, (rounds, samples)) for kind in turns]
        kinds = [KINDS.index(kind) for kind in turns]
        for _ in range(4 if people else 0):
            x, y = _real(people, rng, (rounds, samples))
            drawn += [(x, y), (x, rng.permuted(y, axis=1))]
            kinds += [KINDS.index(REAL), KINDS.index(SHUFFLED)]
        x, y = np.array(drawn).transpose(1, 2, 0, 3).reshape(2, -1, samples)
        yield np.tile(kinds, rounds), x, y
