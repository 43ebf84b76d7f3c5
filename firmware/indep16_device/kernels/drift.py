"""Whether the channels' own drift could account for what seems to be dependence."""

import micropython
from micropython import const

from ..layout.memory import EVIDENCE, RECORD, TALLY, WIDE
from .integers import root

# Limits on products of autocorrelations, with 24 fraction bits.
_SMOOTH = const(12 * (1 << 24) // 100)
_ALTERNATING = const(25 * (1 << 24) // 100)
_RHYTHMIC = const(25 * (1 << 24) // 100)
_NULL_LAG = const(-250)  # a shuffled channel's autocorrelations average about -1/16
_LAG_NOISE = const(2000)  # and this is two of their standard deviations


@micropython.viper
def drifting(word: ptr32, first: int, second: int) -> int:
    """Whether both records are so serially correlated that unrelated signals could seem tied."""
    if not word[WIDE.ordered]:
        return 0
    lag1 = word[first + RECORD.lag1]
    if lag1 * word[second + RECORD.lag1] > (_SMOOTH if lag1 > 0 else _ALTERNATING):
        return 1
    # Whatever its pitch, a tone has one of the two lags far from a shuffled channel's -1/16.
    for _ in range(2):
        lag1 = word[first + RECORD.lag1] + 256
        lag2 = word[first + RECORD.lag2] + 256
        if lag1 * lag1 + lag2 * lag2 <= _RHYTHMIC:
            return 0
        first = second
    return 1


@micropython.viper
def explained(word: ptr32) -> int:
    """The score a buffer, in 256ths, that the two channels' own drift could account for.

    Two trends fake a correlation of their product. Any other slow or periodic part that both
    share fakes up to the geometric mean of their autocorrelations; those count once each stands
    out from its noise, so that independent rows lose nothing.
    """
    buffers = word[EVIDENCE.every + TALLY.buffers]
    if buffers == 0 or not word[WIDE.ordered]:
        return 0
    noise = (_LAG_NOISE << 4) // int(root(buffers << 8))
    serial = trends = 1
    for channel in range(2):
        sums = EVIDENCE.drift_sums + 3 * channel
        strongest = 0
        for lag in range(2):
            excess = word[sums + lag] // buffers - _NULL_LAG
            if excess < 0:
                excess = -excess
            if excess > noise and excess > strongest:
                strongest = excess
        serial *= strongest
        trends *= word[sums + 2] // buffers
    correlation = (trends if trends > 0 else -trends) >> 12
    serial = int(root(serial))
    # A correlation of 1/4096 moves a score by about 1/1024.
    return (serial if serial > correlation else correlation) >> 2
