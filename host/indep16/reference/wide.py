"""The wide network. Its quantisers are part of its definition, so scores must match exactly."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indep16.model.network_file import Image, split_lanes

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
_MULTIPLIER, _MODULUS = 438293613, 2**30


class Answer(NamedTuple):
    score: Floats
    pvalue: Floats
    constant: NDArray[np.bool_]
    drift: Floats  # positive where serial correlation could explain a finding


class Channel(NamedTuple):
    ranks: Integers  # of each sample
    shape_class: Integers
    constant: NDArray[np.bool_]
    lag1: Floats
    lag2: Floats


def _tie_breaks(seed: int, numbers: Integers, column: int) -> Integers:
    """12 random bits for each sample, from a linear congruential generator."""

    def scramble(state: Any) -> Any:
        state = state * _MULTIPLIER % _MODULUS
        return state ^ state >> 15

    state = scramble(scramble(scramble(scramble(seed + 1) + numbers)) + column)
    draws = np.empty((len(numbers), 16), np.int64)
    for i in reversed(range(16)):
        state = (state * _MULTIPLIER + 1) & (_MODULUS - 1)
        draws[:, i] = state >> 18
    return draws


def _midranks(ordered: Floats, order: Integers) -> Floats:
    place = np.broadcast_to(np.arange(16), ordered.shape)
    rises = np.diff(ordered, prepend=-np.inf, append=np.inf) > 0
    first = np.maximum.accumulate(place * rises[:, :-1], axis=1)
    last = 15 - np.maximum.accumulate(place * rises[:, :0:-1], axis=1)[:, ::-1]
    midranks = np.empty(ordered.shape)
    np.put_along_axis(midranks, order, (first + last) / 2 - 7.5, axis=1)
    return midranks


def describe(image: Image, samples: NDArray[Any], tie_breaks: Integers) -> Channel:
    values = samples.astype(np.float64)
    order = np.argsort(values + (tie_breaks + np.arange(16) / 16) / 4096, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    span = ordered[:, -1:] - ordered[:, :1]
    mirrored = (ordered[:, [0, 1, -2, -1]].mean(axis=1) < ordered.mean(axis=1))[:, None]
    rise = np.where(mirrored, ordered[:, -1:] - ordered[:, ::-1], ordered - ordered[:, :1])
    shape = np.floor(rise * np.ceil(127 * 2**23 / span.clip(min=1)) / 2**23)
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.where(mirrored, 15 - np.arange(16), np.arange(16)), axis=1)

    centred = _midranks(ordered, order)
    squares = np.vecdot(centred, centred).clip(min=1)
    lag1, lag2 = (np.vecdot(centred[:, lag:], centred[:, :-lag]) / squares for lag in (1, 2))
    fits = np.einsum("nr,cr->nc", shape, split_lanes(image["classifier"]))
    return Channel(ranks, fits.argmax(axis=1), span[:, 0] == 0, lag1, lag2)


def _pairing(first: Integers, second: Integers) -> Integers:
    pairing = np.empty_like(first)
    np.put_along_axis(pairing, first, second, axis=1)
    return pairing


def arrange(x: Channel, y: Channel) -> tuple[Integers, Integers, Integers]:
    """The lower class, the higher, and the second channel's rank at each of the first's."""
    forward, backward = _pairing(x.ranks, y.ranks), _pairing(y.ranks, x.ranks)
    differences = np.column_stack([x.shape_class - y.shape_class, forward - backward])
    lead = np.take_along_axis(differences, (differences != 0).argmax(axis=1)[:, None], axis=1)
    classes = x.shape_class, y.shape_class
    return np.minimum(*classes), np.maximum(*classes), np.where(lead > 0, backward, forward)


def criteria(image: Image, low: Integers, high: Integers, pairing: Integers) -> Floats:
    """The 16 products and the 2 table sums, each quantised to the network's depth."""
    steps = 2 ** int(image["depth"])
    first = image["first_scores"].astype(np.float64)[low]
    second = split_lanes(image["second_scores"]).swapaxes(1, 2)[high[:, None], pairing]
    products = (first @ second).reshape(-1, 4, 2, 2).swapaxes(1, 2).reshape(-1, 16)

    tables = split_lanes(image["table"]).reshape(2, 15, 31)
    ranks, sums = np.ascontiguousarray(pairing.T), np.zeros((2, len(pairing)))
    for apart in range(1, 16):
        sums += tables[:, apart - 1].take(ranks[apart:] - ranks[:-apart] + 15, axis=1).sum(axis=1)
    shares = [np.abs(products) / 2**15, (sums.T + 2048).clip(0, 4095) / 4096]
    return np.asarray(np.floor(steps * np.concatenate(shares, axis=1)))


def evaluate(image: Image, x: NDArray[Any], y: NDArray[Any], seed: int, first: int = 0) -> Answer:
    """Answer (buffers, 16) samples of 16 bits; `first` is the first buffer's number."""
    numbers = (first + np.arange(len(x))) % _MODULUS
    a = describe(image, x, _tie_breaks(seed, numbers, 0))
    b = describe(image, y, _tie_breaks(seed, numbers, 1))
    low, high, pairing = arrange(a, b)

    traits = image["traits"]
    inputs = np.hstack([criteria(image, low, high, pairing), traits[low, 0], traits[high, 1]])
    hidden = np.abs(np.einsum("ni,hi->nh", inputs, split_lanes(image["hidden"])))
    score = np.floor(np.vecdot(hidden, image["output"]) / 1024) + 32768
    level = (score[:, None] > image["thresholds"][high * (high + 1) // 2 + low]).sum(axis=1)

    squared_gaps = ((pairing - np.arange(16)) ** 2).sum(axis=1)
    disorder = np.minimum(squared_gaps, 1360 - squared_gaps) // 2
    monotone = disorder < 32
    tail = image["monotone_pvalues"][disorder.clip(max=31)]
    pvalue = np.where(monotone, tail, image["level_pvalues"][level]) / 1e9

    rhythm = np.minimum(*((c.lag1 + 1 / 16) ** 2 + (c.lag2 + 1 / 16) ** 2 for c in (a, b)))
    drift = np.maximum(a.lag1 * b.lag1 - np.where(a.lag1 > 0, 0.12, 0.25), rhythm - 0.25)
    constant = a.constant | b.constant
    score = np.where(constant, 0, np.where(monotone, 65535, score))
    return Answer(score, np.where(constant, 1, pvalue), constant, drift)
