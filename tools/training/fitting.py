"""The network in floats, and its training by gradient descent."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from indep16_device.layout.memory import CLASSES
from tools.training.buffers import Buffers, Pairing, describe, shuffles
from tools.training.generator import ROWS

Weights = dict[str, Array]
SHAPE_CENTRE = 0.4
TABLE_LIMIT = 8.0  # a table's sum is clipped at this size
_BATCH = 1024
_TRAITS = 3  # numbers that tell the corrector a channel's class; they also serve as its biases
_HIDDEN = 16
_RATE = 0.05
# Faster classes would swallow one another, and faster scores would forget their polynomials.
_SLOWER = {
    "classifier": 0.08,
    "class_bias": 0.08,
    "first_scores": 0.2,
    "second_scores": 0.2,
    "tables": 0.2,
}
_ODDS_AT_THRESHOLD = np.e  # weighs the loss towards scores near a 5% threshold


@dataclass(frozen=True)
class Design:
    scores: int = 4  # for each channel
    tables: int = 2

    @property
    def criteria(self) -> int:
        return self.scores**2 + self.tables


def scores(raw: Array) -> Array:
    """Score tables (class, rank, score), each column of length 1 at most."""
    return raw / jnp.maximum(1, jnp.linalg.norm(raw, axis=1, keepdims=True))


def tables(raw: Array) -> Array:
    """Tables (direction, x distance, y distance, table) whose sums average 0 under the null."""
    share = jnp.arange(ROWS - 1, 0, -1) / 120
    raw = raw * (share[:, None, None] * share[None, :, None] * 64) ** 0.25
    return raw - jnp.einsum("sabt,a,b->t", raw, share, share) / 2


def traits(weights: Weights) -> Array:
    return jax.nn.sigmoid(weights["traits"])


def _membership(weights: Weights, shape: Array) -> Array:
    """The class as a one-hot row, through which a softmax's gradient passes."""
    fits = (shape - SHAPE_CENTRE) @ weights["classifier"] + weights["class_bias"]
    soft = jax.nn.softmax(8 * fits)
    return jax.nn.one_hot(fits.argmax(axis=1), CLASSES) + soft - jax.lax.stop_gradient(soft)


def _inputs(weights: Weights, x: Array, y: Array, pairing: Pairing) -> Array:
    """The corrector's inputs, each within 0..1: products, table sums and class traits."""
    x_class, y_class = x.argmax(axis=1), y.argmax(axis=1)
    swap = ((y_class < x_class) | ((y_class == x_class) & pairing.backward_first))[:, None]
    first, second = jnp.where(swap, y, x), jnp.where(swap, x, y)
    ranks = jnp.where(swap, pairing.backward, pairing.forward)

    first_scores = jnp.einsum("nc,crs->nrs", first, scores(weights["first_scores"]))
    second_scores = jnp.einsum("nc,crs->nrs", second, scores(weights["second_scores"]))
    second_scores = jnp.take_along_axis(second_scores, ranks[:, :, None], axis=1)
    products = jnp.einsum("nra,nrb->nab", first_scores, second_scores).reshape(len(x), -1)

    table, counts = tables(weights["tables"]), pairing.counts.reshape(len(x), -1)
    straight, crossed = (
        counts @ view.reshape(counts.shape[1], table.shape[-1])
        for view in (table, table.swapaxes(1, 2))
    )
    sums = jnp.clip(jnp.where(swap, crossed, straight) / (2 * TABLE_LIMIT) + 0.5, 0, 1)
    of_first, of_second = traits(weights)
    return jnp.concatenate([jnp.abs(products), sums, first @ of_first, second @ of_second], axis=1)


def _corrector(weights: Weights, inputs: Array) -> Array:
    return jnp.abs(inputs @ weights["hidden"]) @ weights["output"]


def initial(design: Design, rng: np.random.Generator, buffers: Buffers) -> Weights:
    shapes = np.concatenate([buffers.x_shape[:20_000], buffers.y_shape[:20_000]]) - SHAPE_CENTRE
    centres, _ = kmeans2(shapes, CLASSES, iter=30, minit="++", rng=rng)
    centres = centres[np.argsort(-centres.mean(axis=1))]

    # Scores start as orthonormal polynomials in a blend of each class's values and its ranks.
    blend = centres + SHAPE_CENTRE + np.linspace(0, 1, ROWS) - 1
    basis, triangle = np.linalg.qr(np.polynomial.legendre.legvander(blend, design.scores))
    polynomials = (basis * np.sign(np.diagonal(triangle, 0, 1, 2))[:, None])[:, :, 1:]

    near = np.exp(-np.arange(ROWS - 1)[:, None] / rng.uniform(1, 5, (2, 1, design.tables)))
    spread = min(0.8, 3.5 / np.sqrt(design.criteria))
    arrays = {
        "classifier": 4 * centres.T,
        "class_bias": -2 * (centres**2).sum(axis=1),
        "first_scores": polynomials,
        "second_scores": polynomials,
        "tables": np.stack(2 * [0.6 * near[0][:, None] * near[1]]),
        "traits": rng.normal(0, 0.3, (2, CLASSES, _TRAITS)),
        "hidden": rng.normal(0, spread, (design.criteria + 2 * _TRAITS, _HIDDEN)),
        "output": rng.normal(0.1, 0.3, _HIDDEN),
        "offset": np.zeros((CLASSES, CLASSES)),
    }
    return {name: jnp.asarray(array, jnp.float32) for name, array in arrays.items()}


@jax.jit
def _loss(
    weights: Weights, x_shape: Array, y_shape: Array, pairing: Pairing, silenced: int = -1
) -> Array:
    """Logistic loss of dependent buffers (the first half) against shuffles of themselves."""
    x, y = (jnp.tile(_membership(weights, shape), (2, 1)) for shape in (x_shape, y_shape))
    inputs = _inputs(weights, x, y, pairing)
    inputs = jnp.where(jnp.arange(inputs.shape[1]) == silenced, inputs.mean(axis=0), inputs)
    # Calibration absorbs any constant for a pair of classes, so the corrector need not learn it.
    offset = ((x @ (weights["offset"] + weights["offset"].T)) * y).sum(axis=1)
    dependent, shuffled = jnp.split(_corrector(weights, inputs) + offset, 2)
    misses, false_alarms = jax.nn.softplus(-dependent), jax.nn.softplus(shuffled)
    return misses.mean() + _ODDS_AT_THRESHOLD * false_alarms.mean()


def _batch(
    rng: np.random.Generator, buffers: Buffers, size: int
) -> tuple[NDArray[np.float32], NDArray[np.float32], Pairing]:
    rows = rng.integers(len(buffers.pairing), size=size)
    pairing = describe(np.concatenate([buffers.pairing[rows], shuffles(rng, size)]))
    return buffers.x_shape[rows], buffers.y_shape[rows], pairing


def fit(weights: Weights, rng: np.random.Generator, buffers: Buffers, steps: int) -> Weights:
    optimiser = optax.adam(optax.warmup_cosine_decay_schedule(0, _RATE, steps // 50, steps))

    @jax.jit
    def step(weights: Weights, state: Any, *batch: Any) -> tuple[Weights, Any]:
        change, state = optimiser.update(jax.grad(_loss)(weights, *batch), state)
        moved = {name: weights[name] + _SLOWER.get(name, 1) * change[name] for name in weights}
        return moved, state

    state = optimiser.init(weights)
    for _ in range(steps):
        weights, state = step(weights, state, *_batch(rng, buffers, _BATCH))
    return weights


def significance(weights: Weights, rng: np.random.Generator, buffers: Buffers) -> NDArray[Any]:
    """How much the loss rises when each criterion in turn is held at its mean."""
    batch = _batch(rng, buffers, 50_000)
    criteria = len(weights["hidden"]) - 2 * _TRAITS
    losses = np.array([_loss(weights, *batch, silenced) for silenced in range(-1, criteria)])
    return np.asarray(losses[1:] - losses[0])


def prune(weights: Weights, gains: NDArray[Any], keep: int) -> tuple[Weights, NDArray[np.int64]]:
    """Keep each channel's best scores, since only a whole row or column of products saves time.

    Also return the criteria that remain.
    """
    size = weights["first_scores"].shape[-1]
    grid = gains[: size * size].reshape(size, size)
    first, second = (np.sort(np.argsort(-grid.sum(axis=other))[:keep]) for other in (1, 0))
    rest = np.arange(size * size, len(weights["hidden"]))
    inputs = np.append(size * first[:, None] + second, rest)
    pruned = {
        "first_scores": weights["first_scores"][:, :, first],
        "second_scores": weights["second_scores"][:, :, second],
        "hidden": weights["hidden"][inputs],
    }
    return weights | pruned, inputs[: -2 * _TRAITS]


@jax.jit
def _score(weights: Weights, x: Array, y: Array, pairing: Pairing) -> Array:
    return _corrector(weights, _inputs(weights, x, y, pairing))


def pvalues(weights: Weights, rng: np.random.Generator, buffers: Buffers) -> NDArray[np.float64]:
    """The float network's p-values, from 8,000 shuffles for each pair of classes."""
    x, y = (_membership(weights, jnp.asarray(shape)) for shape in buffers[:2])
    score = np.asarray(_score(weights, x, y, describe(buffers.pairing)))
    classes = np.sort([x.argmax(axis=1), y.argmax(axis=1)], axis=0)
    null, result = describe(shuffles(rng, 8000)), np.ones(len(score))
    for pair in np.unique(classes, axis=1).T:
        x, y = (jax.nn.one_hot(np.full(len(null.forward), member), CLASSES) for member in pair)
        ordered = np.sort(_score(weights, x, y, null))
        rows = (pair == classes.T).all(axis=1)
        result[rows] = 1 - np.searchsorted(ordered, score[rows]) / len(ordered)
    return result
