"""The plain correlation since the last decision, and the bound that its effective count gives.

A channel's samples are halved as often as it takes to keep each below 2**11 and the sum of their
squares below 2**28. So 16 more fit a word, and so do the sums of squared differences.
"""

import micropython

from ..kernels.integers import root
from ..layout.notation import inline
from ..layout.outcomes import OPEN, UNIT
from ..layout.signals import BUFFER, PLAIN, SETTINGS, WATCHED
from .fisher import fisher


@micropython.viper
def add(address: int, samples: int, buffers: int) -> None:
    """Add the 16 words at `samples`, which are the channel's `buffers`th."""
    own, sample = ptr32(address << 2), ptr32(samples << 2)
    low = high = sample[BUFFER - 1]
    if buffers == 1:
        for i in range(PLAIN.WORDS):
            own[i] = 0
        own[PLAIN.origin] = low
    for i in range(BUFFER):
        low = sample[i] if sample[i] < low else low
        high = sample[i] if sample[i] > high else high
    origin = own[PLAIN.origin]
    farthest = high - origin if high - origin > origin - low else origin - low
    halved = 0
    while farthest >> (own[PLAIN.shift] + halved) >> 11 or own[PLAIN.squares] >> (2 * halved) >> 28:
        halved += 1
    own[PLAIN.halved] = halved
    own[PLAIN.shift] = shift = own[PLAIN.shift] + halved
    own[PLAIN.total] >>= halved
    for i in range(PLAIN.squares, PLAIN.samples):
        own[i] >>= 2 * halved
    for i in range(2):
        own[PLAIN.samples + i] = own[PLAIN.samples + BUFFER + i] >> halved
    for i in range(PLAIN.samples + 2, PLAIN.WORDS):
        own[i] = value = (sample[i - (PLAIN.samples + 2)] - origin + (1 << shift >> 1)) >> shift
        own[PLAIN.total] += value
        own[PLAIN.squares] += value * value
        own[PLAIN.steps] += (value - own[i - 1]) * (value - own[i - 1])
        own[PLAIN.steps + 1] += (value - own[i - 2]) * (value - own[i - 2])


@inline
def _centred(products: int, one: int, other: int, count: int) -> int:
    """A sum of products about the means, from the two plain sums."""
    mean, rest = one // count, ((one % count) << 7) // count
    return products - mean * other - rest * (other >> 7) - (rest * (other & 127) >> 7)


@inline
def _at_most_twice(steps: int, up: int, half: int) -> int:
    """One less an autocorrelation, in 4096ths, from a sum of squared differences."""
    return 2 * UNIT if steps >> (30 - up) or (steps << up) >> 13 > half else (steps << up) // half


@micropython.viper
def bound(settings: int, state: int, first: int, second: int) -> None:
    """Add two channels' last buffer to their pair's plain correlation, and update its clearance."""
    aim, own = ptr32(settings << 2), ptr32(state << 2)
    x, y = ptr32(first << 2), ptr32(second << 2)
    products = own[WATCHED.products] >> (x[PLAIN.halved] + y[PLAIN.halved])
    for i in range(PLAIN.samples + 2, PLAIN.WORDS):
        products += x[i] * y[i]
    own[WATCHED.products] = products
    if own[WATCHED.state] != OPEN:
        return
    count = BUFFER * aim[SETTINGS.buffers]
    products = _centred(products, x[PLAIN.total], y[PLAIN.total], count)

    own[WATCHED.clearance] = own[WATCHED.correlation] = 0
    lag1 = lag2 = UNIT  # the products of the two channels' autocorrelations
    spread, doublings = 1, 0
    for _ in range(2):
        squares = _centred(x[PLAIN.squares], x[PLAIN.total], x[PLAIN.total], count)
        if squares <= 0:
            return
        up = 0
        while squares < 1 << 26:
            squares <<= 2
            up += 2
        half = squares >> 11
        steps = x[PLAIN.steps]
        lag1 = lag1 * (UNIT - _at_most_twice(steps, up, half)) >> 12
        steps = x[PLAIN.steps + 1]
        lag2 = lag2 * (UNIT - _at_most_twice(steps, up, half)) >> 12
        spread *= int(root(squares))
        doublings += up >> 1
        x = y
    limit = spread >> doublings
    products = limit if products > limit else -limit if products < -limit else products
    own[WATCHED.correlation] = strength = (products << doublings) // (spread >> 12)

    # Bartlett's inflation of the variance, in 16ths, with the later lags falling geometrically.
    lag1, lag2 = lag1 if lag1 > 0 else -lag1, lag2 if lag2 > 0 else -lag2
    fall = (lag1 - lag2 if lag1 > lag2 else 0) + UNIT // count + 1
    inflation = 16 + (lag1 >> 7) + (lag2 >> 7) * (lag2 + fall) // fall
    effective = 16 * count // inflation - 3
    weakest = aim[SETTINGS.weakest]
    margin = weakest * ((weakest >> 1) - int(fisher(strength if strength > 0 else -strength)))
    own[WATCHED.clearance] = (margin >> 6) * effective >> 2 if effective > 0 else 0
