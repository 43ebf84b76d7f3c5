"""How often random pairings pass each value of the firmware's own score.

Up to 9 samples, every pairing is counted. Beyond that, random pairings give the body, and
multilevel splitting the far tail: the best quarter of a population is cloned and stirred, again
and again, each round a quarter as likely as the last.
"""

import math
from functools import cache
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.stats import beta

from indep16.model.sources import FIRMWARE
from indep16.native.loading import c_function
from indep16_device import network
from indep16_device.layout.memory import ANSWER, LONG, RECORD, WIDE
from indep16_device.layout.weights import MOST_SHORT

Words = NDArray[np.int32]
Tail = NDArray[np.float64]  # for each value, a bound on the chance of passing it
VALUES = 1 << 16
_MOST_COUNTED = 9
_DOUBT = 0.01  # the chance that sampling error leaves any one bound in the body too low
_MARGIN_A_DECADE = 1.25  # splitting's errors add up from round to round
_SEED_SHARE = 0.002  # of the random pairings, which start the splitting
_STIRS = 24
_X, _Y, _ROWS, _AGREEMENT = WIDE.x_record, WIDE.y_record, RECORD.rows, WIDE.agreement
_SCORE = WIDE.answer + ANSWER.score


@cache
def _compare(module: str) -> Any:
    return c_function(FIRMWARE / "kernels" / f"{module}.py", "compare", 4)


@numba.njit(nogil=True)
def _value(task: Any, pairing: Words) -> int:
    """The score, or a quarter of the agreement. A copy has its own p-value, so it counts as 0."""
    word, compare, address, size, perfect, monotone = task
    start = word[_Y] + _ROWS
    for i in range(len(pairing)):
        word[start + i] = pairing[i]
    compare(address, size, word[_X], word[_Y])
    agreement = abs(word[_AGREEMENT])
    return (
        0 if agreement == perfect else min(agreement >> 2, VALUES - 1) if monotone else word[_SCORE]
    )


@numba.njit(nogil=True)
def _count_all(task: Any, count: int, pairings: int) -> NDArray[np.int64]:
    histogram, pairing = np.zeros(VALUES, np.int64), np.zeros(count, np.int32)
    for code in range(pairings):
        for i in range(count):
            code, j = divmod(code, i + 1)
            pairing[i] = pairing[j]
            pairing[j] = i
        histogram[_value(task, pairing)] += 1
    return histogram


@numba.njit(nogil=True)
def _draw(task: Any, rng: Any, draws: int, floor: int, kept: Words, values: Words) -> Any:
    """A histogram of random pairings, and how many of those above `floor` were kept."""
    count = kept.shape[1]
    histogram, pairing, found = np.zeros(VALUES, np.int64), np.arange(count).astype(np.int32), 0
    for _ in range(draws):
        for i in range(count - 1, 0, -1):
            j = int(rng.random() * (i + 1))
            pairing[i], pairing[j] = pairing[j], pairing[i]
        value = _value(task, pairing)
        histogram[value] += 1
        if value > floor and found < len(kept):
            for i in range(count):
                kept[found, i] = pairing[i]
            values[found] = value
            found += 1
    return histogram, found


@numba.njit(nogil=True)
def _stir(task: Any, rng: Any, floor: int, population: Words, values: Words) -> None:
    """Symmetric moves, kept if they stay above `floor`. Far out, only small moves do."""
    count = population.shape[1]
    trial, place = np.empty(count, np.int32), np.empty(count, np.int32)
    for at, pairing in enumerate(population):
        for stir in range(_STIRS):
            for i in range(count):
                trial[i], place[pairing[i]] = pairing[i], i
            for _ in range(1 + count // 32):
                i = int(rng.random() * count)
                apart = 1 + int(rng.random() ** 3 * (count - 1))
                j = (i + apart) % count
                if stir % 2:  # near in y, not in x
                    j = place[(trial[i] + apart) % count]
                trial[i], trial[j] = trial[j], trial[i]
                place[trial[i]], place[trial[j]] = i, j
            value = _value(task, trial)
            if value > floor:
                values[at] = value
                for i in range(count):
                    pairing[i] = trial[i]


def _above(histogram: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.asarray(histogram.sum() - np.cumsum(histogram))


def tail(
    count: int, classes: tuple[int, int], rng: np.random.Generator, draws: int, monotone: bool
) -> Tail:
    """For the network file that the firmware's loader is set to."""
    word, size = np.array(network.wide_memory(LONG.WORDS, count), np.int32), network.shared(count)
    word[word[_X] + RECORD.shape_class], word[word[_Y] + RECORD.shape_class] = classes
    word[word[_X] + _ROWS :][:count] = np.arange(count)
    compare = _compare("long" if count > MOST_SHORT else "wide")
    perfect = count * (count**2 - 1) // 3 if count <= MOST_SHORT else -1
    task = word, compare, word.ctypes.data >> 2, size, perfect, monotone
    if count <= _MOST_COUNTED:
        return _above(_count_all(task, count, math.factorial(count))) / math.factorial(count)

    population = np.zeros((max(100, int(_SEED_SHARE * draws)), count), np.int32)
    values = np.zeros(len(population), np.int32)
    pilot, _ = _draw(task, rng, draws // 20, VALUES, population, values)
    floor = int(np.argmax(_above(pilot) <= max(5, _SEED_SHARE * pilot.sum())))
    histogram, found = _draw(task, rng, draws, floor, population, values)
    passed, place = np.unique(_above(histogram + pilot), return_inverse=True)
    total = draws + draws // 20
    bounds = np.nan_to_num(beta.isf(_DOUBT, passed + 1, total - passed), nan=1)[place]

    share, values, members = bounds[floor], values[:found], min(len(population), 1000)
    while share > 1e-10 and len(values):
        step = int(np.quantile(values, 0.75, method="lower"))
        above = _above(np.bincount(values, minlength=VALUES))
        estimate = share * (above + 1) / (len(values) + 1)
        margin = _MARGIN_A_DECADE ** np.log10(_SEED_SHARE / estimate).clip(min=0)
        # Beyond this round's step, the next round knows better.
        last = step if above[step] else VALUES
        bounds[floor:last] = np.minimum(bounds, estimate * margin)[floor:last]
        if not above[step]:
            break
        clones = np.resize(rng.permutation(np.flatnonzero(values > step)), members)
        share, floor, population, values = estimate[step], step, population[clones], values[clones]
        _stir(task, rng, floor, population, values)
    return np.minimum.accumulate(bounds)
