"""What ties do to a p-value, and whether drift could explain a finding."""

import numpy as np

from indep16.reference.channel import Channel, Floats

COARSE = 650 / 1024


def variance_left(x: Channel, y: Channel) -> Floats:
    """The product of the shares of the ranks' variance that ties leave."""
    one, other = (1 - ((c.runs > 1) * c.runs**2).sum(axis=1) / c.runs.shape[1] ** 3 for c in (x, y))
    return np.asarray(one * other)


def bennett(x: Channel, y: Channel) -> Floats:
    count, strength = x.midranks.shape[1], np.abs(np.vecdot(x.midranks, y.midranks))
    skew = (strength * count * np.abs(x.midranks).max(1) * np.abs(y.midranks).max(1)).clip(min=1e-9)
    ratio = np.maximum(1.5 / (3 + skew), (skew > 4) * (np.log1p(skew) - 1) / skew)
    return np.asarray(np.minimum(1, 2 * np.exp(-(count - 1) * strength**2 * ratio)))


def with_ties(x: Channel, y: Channel, pvalue: Floats, coarse: Floats) -> Floats:
    pvalue = np.where(coarse, np.minimum(1.25 * pvalue, bennett(x, y)), pvalue)
    tied = [(c.runs > 1).any(axis=1) for c in (x, y)]
    alike = tied[0] & ((x.runs == y.runs).all(axis=1) | (x.runs == y.runs[:, ::-1]).all(axis=1))
    place = np.arange(x.runs.shape[1]) - (x.runs.shape[1] - 1) / 2
    lopsided = np.abs(((x.runs > 1) / x.runs) @ place) > 1e-9
    copy = x.least * np.where(lopsided, 1, 2)
    is_copy = np.abs(np.vecdot(x.midranks, y.midranks)) > 1 - 1.5 / 4096
    pvalue = np.where(alike, np.where(is_copy, copy, pvalue + copy * (256 * copy > pvalue)), pvalue)
    return np.asarray(
        pvalue.clip(np.maximum(x.least * tied[0], y.least * tied[1]).clip(min=1e-9), 1)
    )


def _likeness(x: Floats, y: Floats, lags: int, limit: Floats) -> Floats:
    """Positive where the autocorrelations are too alike, and the correlation not very strong."""
    count = x.shape[1]
    x, y = (own - own.mean(axis=1, keepdims=True) for own in (x, y))
    x, y = (own / np.linalg.norm(own, axis=1, keepdims=True).clip(min=1e-6) for own in (x, y))
    a, b = (
        np.array([np.vecdot(own[:, k:], own[:, :-k]) + 1 / count for k in range(1, lags + 1)])
        for own in (x, y)
    )
    shared = np.vecdot(x, y) ** 2
    size = (count * (a * b).sum(axis=0) - 2 * lags * shared) / lags**0.5
    return np.asarray(np.minimum(size - limit, 4 * (0.55 - shared)))


def drift(x: Channel, y: Channel, pvalue: Floats) -> Floats:
    """In standard deviations; positive where a finding is withheld. For up to 64 samples."""
    count = x.midranks.shape[1]
    time = np.arange(count) - (count - 1) / 2
    memory = trend = np.ones(len(pvalue))
    news = []
    for ranks in (x.midranks, y.midranks):
        lag1, lag2 = (np.vecdot(ranks[:, k:], ranks[:, :-k]) + 1 / count for k in (1, 2))
        memory = memory * (lag1**2 + lag2**2 / 4) * (count >= 12)
        trend = trend * 0.64 * (ranks @ time) ** 2 / (time @ time)
        news.append(ranks[:, 1:] - lag1[:, None] * ranks[:, :-1])
    size = np.sqrt(count) * (np.maximum(memory, trend) ** 0.25 - 0.3 * np.abs(np.vecdot(*news)))
    surprise = 0.1 * np.log(0.05 / pvalue).clip(0, 8)
    limit = 1.328 + 0.047 * np.clip(count - 12, 0, 4) + surprise
    is_copy = np.abs(np.vecdot(x.midranks, y.midranks)) > 1 - 1e-9
    turns = (np.diff(x.midranks) > 0).any(axis=1) & (np.diff(x.midranks) < 0).any(axis=1)
    held = np.minimum(x.holds, y.holds) / 4
    if count > 16:
        levels = _likeness(x.midranks, y.midranks, count // 4, 1.6 + surprise)
        sizes = _likeness(np.abs(x.midranks), np.abs(y.midranks), 3, 3 + surprise)
        held = np.maximum(held, np.maximum(levels, sizes))
    return np.where(is_copy, np.where(turns, -1, size - limit), np.maximum(size - limit, held))
