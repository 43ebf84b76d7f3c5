"""The standard independence tests, batched so that a power study takes seconds.

`confirm` checks each statistic against its published implementation.
"""

from collections.abc import Callable

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.spatial.distance import pdist, squareform

Floats = NDArray[np.float64]
Orders = NDArray[np.int64]
PERMUTATIONS = 199


@numba.njit(cache=True, fastmath=True, nogil=True)
def _matrix_products(first: Floats, second: Floats, orders: Orders) -> Floats:
    sums = np.zeros(len(orders))
    for at, order in enumerate(orders):
        total = 0.0
        for i in range(len(order)):
            row = second[order[i]]
            for j in range(len(order)):
                total += first[i, j] * row[order[j]]
        sums[at] = total
    return sums


@numba.njit(cache=True, fastmath=True, nogil=True)
def _ball_chi_squares(first: Floats, second: Floats, orders: Orders) -> Floats:
    size = len(first)
    rest = size - 2
    sums = np.zeros(len(orders))
    moved = np.empty(size)
    for at, order in enumerate(orders):
        for i in range(size):
            for j in range(size):
                moved[j] = second[order[i], order[j]]
            for j in range(size):
                near_x = near_y = both = -2  # points i and j count themselves
                for k in range(size):
                    in_x, in_y = first[i, k] <= first[i, j], moved[k] <= moved[j]
                    near_x += in_x
                    near_y += in_y
                    both += in_x & in_y
                margins = near_x * (rest - near_x) * near_y * (rest - near_y)
                if j != i and margins > 0:
                    sums[at] += rest * (rest * both - near_x * near_y) ** 2 / margins
    return sums


def _distances(values: Floats) -> Floats:
    return np.abs(values[:, None] - values)


def _centred(matrix: Floats) -> Floats:
    return np.asarray(matrix - matrix.mean(0) - matrix.mean(1)[:, None] + matrix.mean())


def _cosines(first: Floats, second: Floats, orders: Orders) -> Floats:
    first, second = _centred(first), _centred(second)
    scale = np.linalg.norm(first) * np.linalg.norm(second)
    return np.asarray(_matrix_products(first, second, orders) / scale)


def _gaussian_kernel(values: Floats) -> Floats:
    apart = pdist(values[:, None])
    width = np.median(apart) or 1.0
    return np.asarray(np.exp(-0.5 * (squareform(apart) / width) ** 2))


def pearson(x: Floats, y: Floats, orders: Orders) -> Floats:
    x, y = x - x.mean(), y - y.mean()
    return np.asarray(np.abs(y[orders] @ x) / np.sqrt((x @ x) * (y @ y)))


def _midranks(values: Floats) -> Floats:
    return np.asarray(np.sign(values[:, None] - values).sum(axis=1))


def spearman(x: Floats, y: Floats, orders: Orders) -> Floats:
    return pearson(_midranks(x), _midranks(y), orders)


def distance_correlation(x: Floats, y: Floats, orders: Orders) -> Floats:
    return _cosines(_distances(x), _distances(y), orders)


def hsic(x: Floats, y: Floats, orders: Orders) -> Floats:
    return _cosines(_gaussian_kernel(x), _gaussian_kernel(y), orders)


def hhg(x: Floats, y: Floats, orders: Orders) -> Floats:
    return np.asarray(_ball_chi_squares(_distances(x), _distances(y), orders))


def _xi(x: Floats, y: Floats, orders: Orders) -> Floats:
    below, above = (y[:, None] >= y).sum(axis=1), (y[:, None] <= y).sum(axis=1)
    steps = np.abs(np.diff(below[orders[:, np.argsort(x)]])).sum(axis=1)
    return np.asarray(1 - len(y) * steps / (2 * (above * (len(y) - above)).sum()))


def chatterjee(x: Floats, y: Floats, orders: Orders) -> Floats:
    """The larger of the two directions."""
    return np.maximum(_xi(x, y, orders), _xi(y, x, np.argsort(orders)))


Statistic = Callable[[Floats, Floats, Orders], Floats]
PEERS: dict[str, Statistic] = {
    "Pearson": pearson,
    "Spearman": spearman,
    "Distance correlation": distance_correlation,
    "HSIC": hsic,
    "HHG": hhg,
    "Chatterjee": chatterjee,
}


def pvalues(statistic: Statistic, x: Floats, y: Floats, rng: np.random.Generator) -> Floats:
    """A permutation p-value for each row of x and y; 1 where a channel is constant."""
    result = np.ones(len(x))
    unmoved = np.tile(np.arange(x.shape[1]), (PERMUTATIONS + 1, 1))
    for at in np.flatnonzero((np.ptp(x, axis=1) > 0) & (np.ptp(y, axis=1) > 0)):
        orders = rng.permuted(unmoved, axis=1)
        orders[0] = unmoved[0]
        values = statistic(x[at], y[at], orders)
        result[at] = np.mean(values >= values[0] - 1e-12)
    return result


def confirm(rng: np.random.Generator) -> None:
    """Raise unless every statistic equals that of SciPy, dcor or hyppo."""
    import dcor
    from hyppo.independence import HHG, Hsic
    from hyppo.tools import compute_kern

    x, noise = rng.normal(size=(2, 16))
    y = x * x + noise
    columns = x[:, None], y[:, None]
    # Left to itself, hyppo would use x's median distance as the width of both kernels.
    kernels = [compute_kern(column, column)[0] for column in columns]
    published = {
        "Pearson": abs(stats.pearsonr(x, y).statistic),
        "Spearman": abs(stats.spearmanr(x, y).statistic),
        "Distance correlation": dcor.distance_correlation_sqr(x, y),
        "HSIC": Hsic(compute_kernel=None, bias=True).statistic(*kernels) ** 2,
        "HHG": HHG().statistic(*columns),
        "Chatterjee": max(stats.chatterjeexi(x, y).statistic, stats.chatterjeexi(y, x).statistic),
    }
    for name, statistic in PEERS.items():
        ours = statistic(x, y, np.arange(16)[None])[0]
        np.testing.assert_allclose(ours, published[name], rtol=1e-6, err_msg=name)
