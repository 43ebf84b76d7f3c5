"""Whether two long columns remember their past, so that the signal test must decide."""

import numpy as np

from indep16.reference.channel import Channel, Floats


def _scores(values: Floats, lags: int) -> Floats:
    """Autocorrelations from lag 1, as normal scores."""
    count = values.shape[1]
    values = values - values.mean(axis=1, keepdims=True)
    sums = np.array([np.vecdot(values[:, k:], values[:, :-k]) for k in range(1, lags + 1)])
    return np.asarray((sums / np.vecdot(values, values).clip(min=1e-12) + 1 / count) * count**0.5)


def _memory(channel: Channel, z: Floats) -> Floats:
    """0 for none, 1 for a faint one and 2 for a strong one."""
    count, lags = channel.midranks.shape[1], len(z)
    steps = 16 * np.arange(count) // count * 2 - 15
    faint = [
        z[0] ** 2 > 5,
        (z[:8] ** 2).sum(axis=0) > 17,
        z[:8].sum(axis=0) > 5.5,
        (z**2).sum(axis=0) > lags + 3 * lags**0.5,
        np.abs(channel.midranks @ steps) > 21,
        (_scores(np.abs(channel.midranks), 4) - count**-0.5).sum(axis=0) > 4,
        channel.holds > 0,
    ]
    return np.where((np.abs(z) > 3.75).any(axis=0), 2.0, np.any(faint, axis=0))


def are_signals(x: Channel, y: Channel) -> np.typing.NDArray[np.bool_]:
    a, b = (_scores(own.midranks, min(48, own.midranks.shape[1] // 4)) for own in (x, y))
    first, second = _memory(x, a), _memory(y, b)
    pattern = np.linalg.norm(np.where(first < second, b, a), axis=0)
    echoes = (a * b).sum(axis=0) > 1.5 * pattern
    return np.asarray((first * second > 0) | (first + second > 0) & echoes)
