"""The signal test, for two series with no markers. It rounds nothing, so it agrees only closely."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from indep16.reference.channel import Floats

SCALES, REACHES = (1, 1, 4, 4, 12, 12, 48), (96, 56, 32, 32, 20, 16, 14)
# Two streams, the kind, and the shares of the false alarms by the last lag of each band.
CRITERIA = (
    (0, 0, "monotone", {0: 0.33, 8: 0.17, 17: 0.03}),
    (1, 0, "curved", {0: 0.015, 2: 0.005}),
    (0, 1, "curved", {0: 0.015, 2: 0.005}),
    (2, 2, "monotone", {0: 0.065, 3: 0.025}),
    (3, 3, "shared activity", {0: 0.07, 1: 0.01}),
    (4, 4, "monotone", {0: 0.1, 3: 0.025}),
    (5, 5, "shared activity", {0: 0.07, 1: 0.01}),
    (6, 6, "monotone", {0: 0.05, 3: 0.005}),
)


class Stream(NamedTuple):
    """NaN stands for no news, except among the scores, where 0 does."""

    scores: Floats
    centred: Floats
    moduli: Floats
    white: Floats  # 1 where the lattice found no memory


class Strongest(NamedTuple):
    surprise: float  # minus the log of the p-value
    kind: str
    scale: int
    lag: int


def _stream(values: Floats) -> Stream:
    out = Stream(np.zeros(len(values)), *np.full((3, len(values)), np.nan))
    mean = offset = weight = 0.0
    earlier, size, cross, energy, reflection = np.zeros((5, 2))
    recent: list[float] = []
    for news, at in enumerate(np.flatnonzero(~np.isnan(values))):
        forward = backward = values[at] - mean
        mean += forward / min(news + 1, 256)
        if not news:
            continue
        out.centred[at], weight = forward, weight + 1
        for k in range(2):
            before, earlier[k], used = earlier[k], backward, reflection[k]
            size[k] += (abs(forward) - size[k]) / min(weight, 32)
            unit = max(size[k], abs(forward) / 4, abs(before) / 4, 1e-9)
            cross[k] += forward * before / unit**2
            energy[k] += (forward**2 + before**2) / 2 / unit**2
            reflection[k] = cross[k] / (energy[k] + 1e-9)
            reflection[k] *= reflection[k] ** 2 * weight >= (4 if k else min(4, weight / 4))
            forward, backward = forward - used * before, before - used * forward
        if weight == 256:
            cross, energy, weight = cross / 2, energy / 2, 128
        recent = [*recent[-15:], abs(forward - offset)]
        usual = np.mean(recent) + 1e-9
        out.scores[at] = np.clip((forward - offset) / usual, -42 / 16, 42 / 16)
        out.moduli[at], out.white[at] = recent[-1], not reflection.any()
        offset += out.scores[at] * usual / min(news + 16, 64)
        out.scores[at] *= news > 2
    return out


def _means(values: Floats, scale: int) -> Floats:
    parts = values[: len(values) // scale * scale].reshape(-1, scale)
    counts = (~np.isnan(parts)).sum(axis=1)
    return np.where(counts, np.nansum(parts, axis=1) / counts.clip(min=1), np.nan)


def streams(samples: Floats) -> list[Stream]:
    news = np.where(np.diff(samples, prepend=np.nan) == 0, np.nan, samples)
    level = _stream(news)
    slower = [_means(v, scale) for scale in SCALES[2::2] for v in (news, np.sqrt(level.moduli))]
    return [level, *map(_stream, [np.abs(level.centred), *slower[:-1]])]


def _products(x: Floats, y: Floats, lag: int) -> Floats:
    """Each at the time of its later factor; at a positive lag, y's is the later."""
    x, y = (x, y) if lag >= 0 else (y, x)
    return np.asarray(y * np.pad(x, (abs(lag), 0))[: len(y)])


def white_spread(x: Floats, y: Floats) -> float:
    news = max(int(np.count_nonzero(x)), int(np.count_nonzero(y)), 1)
    return float(np.sqrt((x @ x) * (y @ y) / news))


def decoys(x: Floats, y: Floats, first: int, reach: int) -> tuple[float, float]:
    """The root mean square of the sums at long lags, and their peak."""
    lags = np.arange(first, min(reach, 2 * len(x) // 3))
    if not len(lags):
        return 0, 0
    sums = np.abs([[_products(x, y, side * int(lag)).sum() for side in (1, -1)] for lag in lags])
    noise = np.sqrt(np.mean(sums**2) * len(x) / (len(x) - lags.mean()))
    return noise, sums.max() * len(x) / (len(x) - lags[sums.max(axis=1).argmax()])


def _smoothness(x: Floats, y: Floats) -> float:
    """Bartlett's factor for a sum's standard deviation, as if both were first-order."""
    both = np.prod([max(0.0, float(v[1:] @ v[:-1] / (v @ v))) for v in (x, y)])
    both = np.clip(both - 1 / len(x), 0, 0.97)
    return float(np.sqrt((1 + both) / (1 - both)))


def _z_scores(
    x: Floats, y: Floats, scale: int, last: int, reach: int, trends: bool
) -> dict[int, float]:
    """For each lag up to `last`, either way."""
    white, (noise, peak) = white_spread(x, y), decoys(x, y, last + 1, reach)
    smooth, mature = white * _smoothness(x, y), len(x) >= 2 * reach
    comb = 1.25 * max(0, peak - 3.5 * white)
    perfect = white * np.sqrt(min(np.count_nonzero(x), np.count_nonzero(y)))
    buffer = (scale * np.arange(1, len(x) + 1) - 1) // 16
    parts = {lag: np.bincount(buffer, _products(x, y, lag)) for lag in range(-last, last + 1)}
    whole, scores = np.sum(list(parts.values())), {}
    for lag, own in parts.items():
        common = np.sign(own.sum()) * (whole - own.sum()) / (2 * last)
        sharp = abs(own.sum()) - max(0, common) * (scale <= 4)
        total = sharp if trends or (reach == REACHES[0] and not mature) else abs(own.sum())
        uneven = max(smooth, 15 / 16 * np.sqrt(len(own)) * own.std())
        scores[lag] = max(0, total - comb) / max(15 / 16 * noise, uneven)
        if mature and sharp > peak and smooth < 2 * white:
            high, low = np.arctanh(np.clip([sharp / perfect, peak / perfect], 0, 0.9997))
            margin = (high - 34 / 32 * low) * perfect + min(peak, 3.25 * white) * (scale <= 4)
            scores[lag] = max(scores[lag], margin / (uneven if scale <= 16 else white))
    return scores


def _one_way(level: Stream, samples: int) -> bool:
    centred, moduli = (v[:samples][~np.isnan(v[:samples])] for v in (level.centred, level.moduli))
    below = np.r_[False, centred < 0]
    crossed = np.flatnonzero(np.diff(below)).max(initial=-1) + 1
    clean = np.abs(centred[-1:]).sum() > 20 / 16 * moduli[-16:].sum()
    return bool(clean and 4 * crossed < len(below))


def _candidates(
    xs: list[Stream], ys: list[Stream], samples: int
) -> Iterator[tuple[float, float, str, int, int]]:
    trends = _one_way(xs[0], samples) and _one_way(ys[0], samples)
    for one, other, kind, shares in CRITERIA:
        scale, reach = SCALES[one], min(REACHES[one], REACHES[other])
        x, y = xs[one].scores[: samples // scale], ys[other].scores[: samples // scale]
        if not white_spread(x, y) or (trends and (scale > 4 or kind == "shared activity")):
            continue
        scores = _z_scores(x, y, scale, max(shares), reach, trends)
        for before, last in zip([-1, *shares], shares, strict=False):
            lags = [lag for lag in range(-last, last + 1) if abs(lag) > before]
            for lag in lags:
                yield scores[lag], np.log(len(lags) / shares[last]), kind, scale, lag * scale


def pvalue(x: Floats, y: Floats) -> float:
    """Of one look at two whole series, with its margin."""
    return float(np.clip(1.4 * np.exp(-look(streams(x), streams(y), len(x)).surprise), 1e-9, 1))


def look(xs: list[Stream], ys: list[Stream], samples: int) -> Strongest:
    """The strongest criterion on the first `samples` samples, with its share of the level paid."""
    z, cost, *described = max(_candidates(xs, ys, samples), key=lambda c: c[0] ** 2 / 2 - c[1])
    tail = -np.log(2 * NormalDist().cdf(-z)) if z < 7 else z * z / 2 + np.log(1.2533 * z)
    return Strongest(float(tail - cost), *described)  # type: ignore[arg-type]
