"""The wide network. Its quantisers are part of its definition, so scores must match exactly."""

from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indep16.model.network_file import Network
from indep16.reference import allowances
from indep16.reference.channel import Channel, Floats, Integers, describe


class Answer(NamedTuple):
    score: Floats
    pvalues: Floats  # (2, buffers). They differ where rounding may decide whether ties are coarse
    tied: NDArray[np.bool_]  # then the p-value is from formulas, and not from a table
    constant: NDArray[np.bool_]
    correlation: Floats
    drift: Floats  # positive where serial correlation could explain a finding


def _pairing(first: Integers, second: Integers) -> Integers:
    pairing = np.empty_like(first)
    np.put_along_axis(pairing, first, second, axis=1)
    return pairing


def _arrange(x: Channel, y: Channel) -> tuple[Integers, Integers, Integers]:
    """The lower class, the higher, and the second channel's rank at each of the first's."""
    forward, backward = _pairing(x.ranks, y.ranks), _pairing(y.ranks, x.ranks)
    differences = np.column_stack([x.shape_class - y.shape_class, forward - backward])
    lead = np.take_along_axis(differences, (differences != 0).argmax(axis=1)[:, None], axis=1)
    classes = x.shape_class, y.shape_class
    return np.minimum(*classes), np.maximum(*classes), np.where(lead > 0, backward, forward)


def _criteria(
    network: Network, low: Integers, high: Integers, pairing: Integers
) -> tuple[Floats, Floats]:
    """The 16 criteria, and the agreement of the ranks."""
    count = pairing.shape[1]
    size, weights, top = network.size(count), network.weights(count), min(count, 64) - 1
    level = np.arange(count)
    if count > 64:
        level = np.minimum(31, (2 * np.minimum(level, level[::-1]) + 1) * 32 // count)
        level = np.where(2 * np.arange(count) < count, level, 63 - level)
    partners, bins = level[pairing], size["bins"]

    def scaled(total: Any) -> Any:
        return np.floor(128 * total / isqrt(1024 * count) + 0.5) if count > 64 else total

    second = weights["second_scores"].swapaxes(1, 2)[high[:, None], bins[partners]]
    gathered = scaled(
        np.einsum("nrwl,rb->nwbl", second, bins[level, None] == np.arange(16), optimize=True)
    )
    products = np.einsum("nsb,nwbl->nwsl", weights["first_scores"][low, ..., 0], gathered)
    sums = np.zeros((len(pairing), 2))
    for apart, row in enumerate(weights["table"], 1):
        together = np.arange(apart, count) % 64 >= apart  # a long pairing is cut into parts of 64
        sums += row[np.abs(partners[:, apart:] - partners[:, :-apart])[:, together]].sum(axis=1)
    sums = 4 * (scaled(sums) // 4) if count > 64 else sums - size["table_means"]
    sums = sums * size["table_gains"] // 4096

    agreement = scaled(4.0 * (partners @ level) - count * top**2)
    spearman = np.abs(agreement) * size["agreement_gain"] // 65536
    parts = [np.abs(products).reshape(-1, 12) // 128, sums, np.sign(agreement) * spearman, spearman]
    criteria = np.column_stack(parts)
    if count > 64:
        criteria = 127 * criteria // np.abs(criteria).max(axis=1, keepdims=True).clip(min=127)
    return criteria.clip(-127, 127), np.abs(agreement)


def _score(network: Network, count: int, low: Integers, high: Integers, criteria: Floats) -> Floats:
    weights = network.weights(count)
    units = np.einsum("nc,ucl->nul", criteria, weights["hidden"])
    units += 64 * (weights["biases"][0, low] + weights["biases"][1, high])
    softenings = np.pad(network.common["softenings"].astype(np.int64), (0, 1))
    score = np.full(len(units), -np.inf)
    for unit in units.reshape(len(units), -1).T[::-1]:
        gap = (np.abs(score - unit) / 16).clip(max=len(softenings) - 1)
        score = np.maximum(score, unit) + softenings[gap.astype(int)]
    return np.asarray(score.clip(max=32767) + 32768)


def _pvalue(
    network: Network, count: int, pair: Integers, score: Floats, agreement: Floats
) -> Floats:
    size = network.size(count)
    knots = size["knot_bases"] + size["knot_steps"] * size["knots"][pair].astype(float)
    knot = np.column_stack([score[:, None] <= knots, score == score]).argmax(axis=1)
    below, above = (knots[np.arange(len(knot)), at.clip(0, 7)] for at in (knot - 1, knot))
    within = 256 * knot - np.floor(256 * (above - score) / (above - below).clip(min=1))
    place = np.where(knot == 0, 0, np.where(knot == 8, 2049, within))
    level = (place[:, None] > size["places"]).sum(axis=1)
    passed = (agreement[:, None] // 4 > size["monotone"]).sum(axis=1)
    level = np.maximum(level, (passed > 0) * (28 + passed))
    pvalue = network.common["level_pvalues"][level]
    return np.asarray(np.where(agreement == size["perfect"], size["least_pvalue"], pvalue) / 1e9)


def evaluate(network: Network, x: NDArray[Any], y: NDArray[Any], seed: int, numbers: Any) -> Answer:
    """Answer (buffers, count) samples of 16 bits, given the buffers' numbers."""
    numbers, count = np.broadcast_to(numbers, len(x)) % 2**30, x.shape[1]
    a, b = describe(network, x, seed, numbers, 0), describe(network, y, seed, numbers, 1)
    low, high, pairing = _arrange(a, b)
    criteria, agreement = _criteria(network, low, high, pairing)
    score = _score(network, count, low, high, criteria)
    plain = _pvalue(network, count, high * (high + 1) // 2 + low, score, agreement)

    left, constant = allowances.variance_left(a, b), a.constant | b.constant
    pvalues = [
        allowances.with_ties(a, b, plain, (left < allowances.COARSE + d) & (count > 64))
        for d in (-0.02, 0.02)
    ]
    drift = allowances.drift(a, b, pvalues[0]) if count <= 64 else np.full(len(x), -1.0)
    correlation = np.vecdot(a.midranks, b.midranks)
    tied = np.asarray(((a.runs > 1) | (b.runs > 1)).any(axis=1))
    return Answer(
        score * ~constant, np.where(constant, 1, pvalues), tied, constant, correlation, drift
    )
