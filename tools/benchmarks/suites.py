"""The data that power is reported on. None of it is used for training."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indep16.reading import read_table

Floats = NDArray[np.float64]
Case = tuple[str, Floats, Floats]
# Each public recording's person column and feature columns; docs/figures.md credits them.
RECORDINGS = {
    "IIITBh-Big.csv": ("subject", "4-"),
    "meu_mobile_keystroke.csv": ("Subject", "2-"),
    "parkinsons_updrs.data": ("subject#", "7-"),
}


def simulated(noise: bool, count: int, seed: int, rows: int = 16) -> Iterator[Case]:
    """hyppo's 19 dependent families."""
    from hyppo.tools import SIMULATIONS

    np.random.seed(seed)  # noqa: NPY002 (hyppo draws from the global generator)
    for name, family in SIMULATIONS.items():
        if name != "multimodal_independence":
            options = {} if name == "multiplicative_noise" else {"noise": noise}
            pairs = np.array([family(rows, 1, **options) for _ in range(count)], np.float64)
            yield name, pairs[:, 0, :, 0], pairs[:, 1, :, 0]


def real(folder: Path, count: int, rng: np.random.Generator, rows: int = 16) -> Iterator[Case]:
    """Two random features in random rows of one person, for each recording."""
    for name, (person, features) in RECORDINGS.items():
        table = read_table(str(folder / name), by=person, columns=[features])
        people = [own.values for own in table.by_person().values() if len(own.values) >= rows]
        if not people:
            continue
        pairs = np.empty((count, rows, 2))
        for pair in pairs:
            values = people[rng.integers(len(people))]
            pair[:] = rng.choice(rng.choice(values, rows, replace=False), 2, False, axis=1)
        yield name, pairs[:, :, 0].copy(), pairs[:, :, 1].copy()


def normal(rho: float, count: int, rng: np.random.Generator, rows: int = 16) -> Iterator[Case]:
    x, noise = rng.normal(size=(2, count, rows))
    yield f"ρ = {rho}", x, rho * x + np.sqrt(1 - rho**2) * noise
