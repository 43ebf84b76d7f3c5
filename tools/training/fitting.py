"""The network in floats, and its training by gradient descent."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from indep16_device.layout.weights import BINS, CLASSES, FIRST_SCORES, SECOND_SCORES, UNITS
from tools.training import sizes
from tools.training.buffers import Buffers, Counts, count_up, shuffles
from tools.training.sizes import Group

Weights = dict[str, Array]
SHAPE_CENTRE = 0.4
LARGEST_WEIGHT = 60.0  # of a unit, for a criterion's whole range; it must fit a byte
LARGEST_REACH = 120.0  # the sum of their moduli, which must fit a lane
_BATCH = 512
_RATE = 0.04
# Faster classes would swallow one another, and faster scores would forget their polynomials.
_PACE = {"classifier": 0.08, "class_bias": 0.08, "first_scores": 0.06, "second_scores": 0.06}
_PACE |= {"tables": 0.2, "biases": 0.4, "hidden": 1.5}
_ODDS_AT_THRESHOLD = np.e  # weighs the loss towards scores near a 5% threshold


@dataclass(frozen=True)
class Design:
    first_scores: int = FIRST_SCORES
    second_scores: int = SECOND_SCORES
    tables: int = 2

    @property
    def criteria(self) -> int:
        return self.first_scores * self.second_scores + self.tables + 2


def scores(raw: Array, group: Group) -> Array:
    """Score tables (class, bin, score), no column longer than 1 at any of the group's counts."""
    counts = range(group.counts[0], group.counts[-1] + 1)
    filled = np.unique([np.bincount(sizes.bins(n), minlength=BINS) for n in counts], axis=0)
    if group.is_long:  # any bias would grow with the count
        raw -= jnp.einsum("cbs,b->cs", raw, filled[0] / filled[0].sum())[:, None]
    squares = jnp.einsum("cbs,nb->ncs", raw**2, filled).max(axis=0)
    return raw / jnp.sqrt(jnp.maximum(1, squares))[:, None]


def standard_tables(raw: Any, shares: Any, neighbours: Any) -> tuple[Any, Any]:
    """Tables (step, distance, table) with sums that average 0, and those sums' rough spread."""
    centred = raw - (raw * shares[:, None]).sum(axis=1, keepdims=True)
    return centred, (neighbours @ (centred**2 * shares[:, None]).sum(axis=1)) ** 0.5


def hidden(weights: Weights) -> Array:
    raw = jnp.clip(weights["hidden"], -LARGEST_WEIGHT, LARGEST_WEIGHT)
    return raw / jnp.maximum(1, jnp.abs(raw).sum(axis=0) / LARGEST_REACH)


def _membership(weights: Weights, shape: Array) -> Array:
    """The class as a one-hot row, through which a softmax's gradient passes."""
    fits = (shape - SHAPE_CENTRE) @ weights["classifier"] + weights["class_bias"]
    soft = jax.nn.softmax(12 * fits)
    return jax.nn.one_hot(fits.argmax(axis=1), CLASSES) + soft - jax.lax.stop_gradient(soft)


def _score(
    weights: Weights, group: Group, x: Array, y: Array, counts: Counts, silenced: int = -1
) -> Array:
    x_class, y_class = x.argmax(axis=1), y.argmax(axis=1)
    swap = ((y_class < x_class) | ((y_class == x_class) & counts.backward_first))[:, None]
    first, second = jnp.where(swap, y, x), jnp.where(swap, x, y)
    cells = jnp.where(swap[:, None], counts.cells.swapaxes(1, 2), counts.cells)
    first_scores = jnp.einsum("nc,cbs->nsb", first, scores(weights["first_scores"], group))
    second_scores = jnp.einsum("nc,cbs->nbs", second, scores(weights["second_scores"], group))
    products = (first_scores @ (cells @ second_scores)).reshape(len(x), -1)

    tables, spreads = standard_tables(weights["tables"], counts.shares, counts.neighbours)
    flat = tables.reshape(group.reach * group.width, -1)
    sums = (counts.steps.reshape(2 * len(x), -1) @ flat).reshape(len(x), 2, flat.shape[1])
    sums = jnp.where(swap, sums[:, 1], sums[:, 0]) / spreads * counts.spread / 127

    agreement = counts.agreement[:, None]
    parts: list[Any] = [jnp.abs(products), jnp.clip(sums, -1, 1), agreement, jnp.abs(agreement)]
    criteria = jnp.concatenate(parts, axis=1)
    criteria = jnp.where(jnp.arange(criteria.shape[1]) == silenced, criteria.mean(axis=0), criteria)
    biases = first @ weights["biases"][0] + second @ weights["biases"][1] + weights["unit_biases"]
    return jax.nn.logsumexp(criteria @ hidden(weights) + biases, axis=1)


def initial(design: Design, group: Group, rng: np.random.Generator, buffers: Buffers) -> Weights:
    shapes = np.concatenate([buffers.x_shape[:20_000], buffers.y_shape[:20_000]]) - SHAPE_CENTRE
    centres, _ = kmeans2(shapes, CLASSES, iter=30, minit="++", rng=rng)
    centres = centres[np.argsort(-centres.mean(axis=1))]

    # Scores start as orthonormal polynomials in a blend of each class's values and its ranks.
    count = max(BINS, min(buffers.pairing.shape[1], group.width))
    filled = np.bincount(sizes.bins(count))
    middles = (np.cumsum(filled) - filled / 2 - 0.5) / (count - 1)
    known = np.append(0, sizes.quantiles(count) / (count - 1))
    values = np.array([np.interp(middles, known, np.append(0, c + SHAPE_CENTRE)) for c in centres])
    powers = np.polynomial.legendre.legvander(values + middles - 1, design.second_scores)
    basis, triangle = np.linalg.qr(powers * np.sqrt(filled)[:, None])
    signs = np.sign(np.diagonal(triangle, 0, 1, 2))[:, None]
    polynomials = (basis * signs / np.sqrt(filled)[:, None])[:, :, 1:]

    # One table starts with the nearest neighbours, and the others see further.
    step, distance, table = np.ogrid[: group.reach, : group.width, : design.tables]
    tables = np.exp(-step / (1 + 3 * table) - distance / (group.width * (0.1 + 0.15 * table)))
    # Each unit starts as the likelihood ratio for a rise in one criterion.
    slope = 8.0 if group.is_long else 0.5 * np.sqrt(group.width)
    own = np.arange(design.criteria)[:, None] == np.arange(UNITS) % design.criteria
    arrays = {
        "classifier": 4 * centres.T,
        "class_bias": -2 * (centres**2).sum(axis=1),
        "first_scores": polynomials[:, :, : design.first_scores],
        "second_scores": polynomials,
        "tables": tables,
        "hidden": slope * (3 * own + rng.normal(0, 0.4, own.shape)),
        "biases": np.zeros((2, CLASSES, UNITS)),
        "unit_biases": np.full(UNITS, -5.0),
        "offset": np.zeros((CLASSES, CLASSES)),
    }
    return {name: jnp.asarray(array, jnp.float32) for name, array in arrays.items()}


@partial(jax.jit, static_argnums=1)
def _loss(
    weights: Weights, group: Group, x_shape: Array, y_shape: Array, counts: Counts, mute: int = -1
) -> Array:
    """Logistic loss of dependent buffers (the first half) against shuffles of themselves."""
    x, y = (jnp.tile(_membership(weights, shape), (2, 1)) for shape in (x_shape, y_shape))
    # Calibration absorbs any constant for a pair of classes, so the corrector need not learn it.
    offset = ((x @ (weights["offset"] + weights["offset"].T)) * y).sum(axis=1)
    dependent, shuffled = jnp.split(_score(weights, group, x, y, counts, mute) + offset, 2)
    misses, false_alarms = jax.nn.softplus(-dependent), jax.nn.softplus(shuffled)
    return misses.mean() + _ODDS_AT_THRESHOLD * false_alarms.mean()


def _batch(rng: np.random.Generator, group: Group, buffers: Buffers, size: int) -> tuple[Any, ...]:
    rows = rng.integers(len(buffers.pairing), size=size)
    pairings = [buffers.pairing[rows], shuffles(rng, size, buffers.pairing.shape[1])]
    return buffers.x_shape[rows], buffers.y_shape[rows], count_up(np.concatenate(pairings), group)


def fit(
    design: Design, group: Group, rng: np.random.Generator, sets: Sequence[Buffers], steps: int
) -> Weights:
    """Train on each count's buffers in turn."""
    optimiser = optax.adam(optax.warmup_cosine_decay_schedule(0, _RATE, steps // 50, steps))

    @jax.jit
    def step(weights: Weights, state: Any, *batch: Any) -> tuple[Weights, Any]:
        change, state = optimiser.update(jax.grad(_loss)(weights, group, *batch), state)
        return {name: weights[name] + _PACE.get(name, 1) * change[name] for name in weights}, state

    weights = initial(design, group, rng, sets[len(sets) // 2])
    state = optimiser.init(weights)
    for turn in range(steps):
        weights, state = step(weights, state, *_batch(rng, group, sets[turn % len(sets)], _BATCH))
    return weights


def significance(
    weights: Weights, group: Group, rng: np.random.Generator, buffers: Buffers
) -> NDArray[Any]:
    """How much the loss rises when each criterion in turn is held at its mean."""
    batch = _batch(rng, group, buffers, len(buffers.pairing))
    losses = np.array([_loss(weights, group, *batch, k) for k in range(-1, len(weights["hidden"]))])
    return np.asarray(losses[1:] - losses[0])


def pvalues(
    weights: Weights, group: Group, rng: np.random.Generator, buffers: Buffers
) -> NDArray[np.float64]:
    """The float network's p-values, from 8,000 shuffles for each pair of classes."""
    scored = jax.jit(partial(_score, weights, group))
    x, y = (_membership(weights, jnp.asarray(shape)) for shape in buffers[:2])
    score = np.asarray(scored(x, y, count_up(buffers.pairing, group)))
    classes = np.sort([x.argmax(axis=1), y.argmax(axis=1)], axis=0)
    null = count_up(shuffles(rng, 8000, buffers.pairing.shape[1]), group)
    result = np.ones(len(score))
    for pair in np.unique(classes, axis=1).T:
        x, y = (jax.nn.one_hot(np.full(len(null.cells), member), CLASSES) for member in pair)
        ordered = np.sort(scored(x, y, null))
        rows = (pair == classes.T).all(axis=1)
        result[rows] = 1 - np.searchsorted(ordered, score[rows] - 1e-5) / len(ordered)
    return result
