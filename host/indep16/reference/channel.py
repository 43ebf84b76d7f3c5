"""One channel of the wide network: its ranks, its shape class and its ties."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indep16.model.network_file import Network

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
_MULTIPLIER, _MODULUS = 438293613, 2**30


class Channel(NamedTuple):
    ranks: Integers  # of each sample, with ties dealt at random
    midranks: Floats  # centred, and of length 1
    shape_class: Integers
    constant: NDArray[np.bool_]
    runs: Integers  # in sorted order, the length of each sample's run of equals
    least: Floats  # the chance that a shuffle leaves the values as they are
    holds: Floats  # positive where equal values follow one another too often


def _stirred(state: Any, value: Any) -> Any:
    state = (state + value + 1) * _MULTIPLIER % _MODULUS
    return state ^ state >> 15


def _dealt(
    ranks: Integers, order: Integers, first: Integers, runs: Integers, state: Integers
) -> None:
    """Shuffle the ranks within each run, by a generator that the run's own rows stir."""
    buffers, digests = np.arange(len(order)), order.copy()
    for place in range(1, order.shape[1]):
        later = first[:, place] < place
        digests[later, place] = (33 * digests[later, place - 1] + order[later, place]) % _MODULUS
    digests = np.take_along_axis(digests, first + runs - 1, axis=1)
    for place in range(1, order.shape[1]):
        state = np.where(first[:, place] < place, _stirred(state, digests[:, place]), state)
        other = first[:, place] + state % (place - first[:, place] + 1)
        one, two = (buffers, order[:, place]), (buffers, order[buffers, other])
        ranks[one], ranks[two] = ranks[two], ranks[one]


def _classified(network: Network, ordered: Floats) -> tuple[NDArray[np.bool_], Integers]:
    count = ordered.shape[1]
    size, templates = network.size(count), network.weights(count)["classifier"]
    if count > 64:
        ordered = ordered[:, (2 * np.arange(64) + 1) * count // 128]
    tails = ordered[:, [0, int(size["inner"]), -1 - int(size["inner"]), -1]]
    mirrored = (ordered.shape[1] * tails.sum(axis=1) < 4 * ordered.sum(axis=1))[:, None]
    rise = np.where(mirrored, ordered[:, -1:] - ordered[:, ::-1], ordered - ordered[:, :1])
    shape = np.floor(rise * np.ceil(127 * 2**23 / rise[:, -1:].clip(min=1)) / 2**23)
    fits = np.einsum("nq,cql->ncl", shape[:, size["quantiles"]], templates)
    return mirrored, fits.reshape(len(shape), -1).argmax(axis=1)


def describe(
    network: Network, samples: NDArray[Any], seed: int, numbers: Integers, column: int
) -> Channel:
    values, count = samples.astype(np.float64), samples.shape[1]
    order, place = np.argsort(values, axis=1, kind="stable"), np.arange(count)
    ordered = np.take_along_axis(values, order, axis=1)
    rises = np.diff(ordered, prepend=-np.inf, append=np.inf) > 0
    first = np.maximum.accumulate(place * rises[:, :-1], axis=1)
    last = count - 1 - np.maximum.accumulate(place * rises[:, :0:-1], axis=1)[:, ::-1]
    runs = last - first + 1

    mirrored, shape_class = _classified(network, ordered)
    ranks, midranks = np.empty_like(order), np.empty(values.shape)
    np.put_along_axis(ranks, order, np.where(mirrored, count - 1 - place, place), axis=1)
    _dealt(ranks, order, first, runs, _stirred(_stirred(_stirred(0, seed), numbers), column))
    np.put_along_axis(midranks, order, first + last - (count - 1), axis=1)
    midranks /= np.linalg.norm(midranks, axis=1, keepdims=True).clip(min=1)

    least = np.exp(np.log((place - first + 1) / (place + 1)).sum(axis=1))
    expected = (runs - 1).sum(axis=1) / count
    holds = (np.diff(values) == 0).sum(axis=1) - expected - 0.5 - np.sqrt(6 * expected)
    return Channel(ranks, midranks, shape_class, runs[:, 0] == count, runs, least, holds)
