"""Three standard tests of two time series. Each gives a p-value for every row of x and y."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy import stats

from tools.benchmarks.signals import Floats

SURROGATES = 199
_ORDER = _LAGS = 8


def _unit(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.linalg.norm(centred, axis=-1, keepdims=True).clip(min=1e-12))


def effective_pearson(x: Floats, y: Floats, _: Generator) -> Floats:
    """With Bartlett's effective sample size, over lags up to a fifth of the length."""
    count, x, y = x.shape[1], _unit(x), _unit(y)
    one, other = (
        np.fft.irfft(np.abs(np.fft.rfft(v, 2 * count)) ** 2)[:, 1 : count // 5] for v in (x, y)
    )
    freedom = (count / (1 + 2 * np.vecdot(one, other)).clip(min=1) - 2).clip(min=1)
    r = np.vecdot(x, y).clip(-0.999999, 0.999999)
    return np.asarray(2 * stats.t.sf(np.abs(r) * np.sqrt(freedom / (1 - r * r)), freedom))


def phase_randomisation(x: Floats, y: Floats, rng: Generator) -> Floats:
    pvalues = np.empty(len(x))
    for at, (one, other) in enumerate(zip(_unit(x), _unit(y), strict=True)):
        spectrum = np.fft.rfft(other)
        surrogates = np.fft.irfft(
            spectrum * np.exp(2j * np.pi * rng.random((SURROGATES, len(spectrum)))), len(one)
        )
        pvalues[at] = (1 + (np.abs(surrogates @ one) >= abs(one @ other)).sum()) / (SURROGATES + 1)
    return pvalues


def _residuals(values: Floats) -> Floats:
    windows = sliding_window_view(_unit(values), _ORDER + 1, axis=1)
    past, now = windows[..., :-1], windows[..., -1:]
    gram = past.swapaxes(1, 2) @ past + 1e-12 * np.eye(_ORDER)
    return _unit((now - past @ np.linalg.solve(gram, past.swapaxes(1, 2) @ now))[..., 0])


def prewhitened(x: Floats, y: Floats, _: Generator) -> Floats:
    """The largest cross-correlation of AR(8) residuals over ±8 lags, with Bonferroni's bound."""
    x, y = _residuals(x), _residuals(y)
    shifted = sliding_window_view(np.pad(y, ((0, 0), (_LAGS, _LAGS))), x.shape[1], axis=1)
    largest = np.abs(np.vecdot(shifted, x[:, None])).max(axis=1)
    return np.asarray(2 * (2 * _LAGS + 1) * stats.norm.sf(largest * np.sqrt(x.shape[1])))


PEERS: dict[str, Callable[[Floats, Floats, Generator], Floats]] = {
    "Pearson, effective size": effective_pearson,
    "Phase randomisation": phase_randomisation,
    "Prewhitened": prewhitened,
}
