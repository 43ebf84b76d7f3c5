"""Adds up the evidence about each pair of channels, buffer by buffer, for as long as it takes.

Three kinds of evidence share the false alarms of a whole watch. The signal test is looked at now
and then, each look spending a part of its share. While a channel is white, Wald's test runs on
each buffer's correlation and on the wide network's p-value, from every start at once; later starts
have smaller shares. Logarithms and scores are in 256ths.
"""

import micropython
from micropython import const

from ..kernels.integers import log
from ..kernels.wide import compare
from ..layout.memory import RECORD, WIDE
from ..layout.notation import inline
from ..layout.outcomes import ADRIFT, OPEN, PROVEN, RULED_OUT
from ..layout.signals import (
    CRITERION,
    CURVED,
    MONOTONE,
    NO_SCORE,
    PLAN,
    RUN,
    SETTINGS,
    SIGNALS,
    STAGE,
    STREAM,
    STREAM_PLAN,
    WATCHED,
)
from ..layout.weights import COMMON, SIZE
from .criteria import accumulate, channel_start, decoys, pair_start, spread, white_spread
from .looking import look

_FIRST_LOOK = const(6)  # buffers: before this, too few decoys are known
_LONGEST_WAIT = const(8)  # buffers between looks
_EARLY_LOOKS = const(12)  # so many share half of the signal test's false alarms
_SHAPE_MEAN = const(384)
_SHAPE_PATIENCE = const(600)  # how far the other shapes' evidence must fall before giving up
_SUSPICIOUS = const(0)  # a look's surprise, less its cost, at which a pair is not yet cleared
_OLDEST = const(1 << 29)


@micropython.viper
def whiteness(signals: int, channel: int) -> int:
    """1 if the channel's level shows no memory, and 2 if its size shows none either."""
    word = ptr32(signals << 2)
    for number in range(2):
        start = word[SIGNALS.stream_plans + number * STREAM_PLAN.WORDS + STREAM_PLAN.start]
        at = channel_start(channel) + start + STREAM.stages + STAGE.reflection
        if word[at] | word[at + STAGE.WORDS]:
            return number
    return 2


@inline
def _go_on(run: ptr32, score: int, mean: int, cost: int) -> None:
    """Add a buffer's score to a run, or to a new run if that would be further on."""
    if (run[RUN.total] - run[RUN.buffers] * (mean >> 1)) * mean >> 8 < run[RUN.start] - cost:
        run[RUN.total] = run[RUN.buffers] = 0
    if run[RUN.buffers] == 0:
        run[RUN.start] = cost
    run[RUN.total] += score
    run[RUN.buffers] += 1


@micropython.viper
def _wald(settings: int, state: int, sums: int, reach: int, monotone: int, shape: int) -> int:
    """Add a white buffer's two scores, of which `shape` may be missing; return the kind found."""
    aim, own, level = ptr32(settings << 2), ptr32(state << 2), ptr32(sums << 2)
    # The first start has three quarters of the false alarms, and the nth 1 / (4 n (n - 1)).
    age = own[WATCHED.age]
    cost = 355 + int(log(age)) + int(log(age - 1)) if age > 1 else 74
    found = 0
    own[WATCHED.monotone] = -1 << 20
    for number in range(3 if shape != NO_SCORE else 2):
        run = ptr32((state + WATCHED.runs + number * RUN.WORDS) << 2)
        score = shape if number == 2 else -monotone if number else monotone
        mean = _SHAPE_MEAN if number == 2 else aim[SETTINGS.mean]
        bound = aim[SETTINGS.shape_bound if number == 2 else SETTINGS.monotone_bound]
        _go_on(run, score, mean, cost)
        total, price = run[RUN.total], run[RUN.buffers] * (mean >> 1)
        if ((total - price) * mean >> 8) - run[RUN.start] >= bound:
            # A rhythm too faint for the lattice still shows at the other lags. Discount by it.
            white = white_spread(level, spread)
            noise = int(decoys(sums, reach, 1, 0))
            noise -= noise >> 3
            if noise > white:
                total = total * ((white << 8) // noise) >> 8
        evidence = ((total - price) * mean >> 8) - run[RUN.start]
        if number == 2:
            own[WATCHED.shape] = evidence
        elif evidence > own[WATCHED.monotone]:
            own[WATCHED.monotone] = evidence
        if evidence >= bound and found == 0:
            found = CURVED if number == 2 else MONOTONE
        elif run[RUN.total] > 1 << 20:  # discounted for so long that it would overflow
            run[RUN.total] = run[RUN.buffers] = 0
    # The wide network sees straight lines too, and may be the first to.
    return MONOTONE if found and 2 * own[WATCHED.monotone] > own[WATCHED.shape] else found


@micropython.viper
def shape_score(address: int, size: int, first: int, second: int) -> int:
    """The wide network's p-value for two records, as a normal score."""
    word, own = ptr32(address << 2), ptr32(size << 2)
    if (word[first + RECORD.shape_class] | word[second + RECORD.shape_class]) < 0:
        return NO_SCORE
    if word[first + RECORD.holds] & word[second + RECORD.holds]:
        return NO_SCORE
    compare(address, size, first, second)
    return own[own[SIZE.common] + COMMON.shape_scores + word[WIDE.level]]


@micropython.viper
def weigh(settings: int, state: int, signals: int, pair: int, x: int, y: int, shape: int) -> None:
    """Add the last buffer to a pair's evidence, and update its state."""
    aim, own, word = ptr32(settings << 2), ptr32(state << 2), ptr32(signals << 2)
    sums = signals + pair_start(word, pair)
    level = ptr32(sums << 2)
    halve = int(level[CRITERION.terms] >= word[SIGNALS.fading])
    total = level[CRITERION.sums] >> halve
    x_energy, y_energy = level[CRITERION.energies] >> halve, level[CRITERION.energies + 1] >> halve
    x_news, y_news = level[CRITERION.news] >> halve, level[CRITERION.news + 1] >> halve
    accumulate(signals, pair, x, y)
    own[WATCHED.age] += int(own[WATCHED.age] < _OLDEST)

    x_energy = level[CRITERION.energies] - x_energy
    y_energy = level[CRITERION.energies + 1] - y_energy
    x_news, y_news = level[CRITERION.news] - x_news, level[CRITERION.news + 1] - y_news
    noise = int(spread(x_energy, y_energy, x_news, y_news))
    if noise and (whiteness(signals, x) or whiteness(signals, y)):
        monotone = ((level[CRITERION.sums] - total) << 8) // noise
        kind = int(_wald(settings, state, sums, word[SIGNALS.plans + PLAN.reach], monotone, shape))
        if kind:
            own[WATCHED.state], own[WATCHED.kind] = PROVEN, kind
            own[WATCHED.scale], own[WATCHED.lag] = 1, 0
            return
    if shape != NO_SCORE:
        own[WATCHED.shape_total] += shape - (_SHAPE_MEAN >> 1)
        own[WATCHED.shape_buffers] += 1

    own[WATCHED.waited] += 1
    wait = own[WATCHED.age] >> 2 if own[WATCHED.age] < 4 * _LONGEST_WAIT else _LONGEST_WAIT
    if own[WATCHED.age] >= _FIRST_LOOK and own[WATCHED.waited] >= (wait if wait > 2 else 2):
        looks = own[WATCHED.looks] + _EARLY_LOOKS
        own[WATCHED.waited] = 0
        own[WATCHED.looks] += int(looks < _OLDEST)
        cost = int(log(looks)) + int(log(looks + 1)) - int(log(_EARLY_LOOKS))
        own[WATCHED.surprise] = int(look(signals, pair, x, y, cost - 512)) - cost
        if own[WATCHED.surprise] >= aim[SETTINGS.signal_bound]:
            own[WATCHED.state], own[WATCHED.kind] = PROVEN, word[SIGNALS.kind]
            own[WATCHED.scale], own[WATCHED.lag] = word[SIGNALS.scale], word[SIGNALS.lag]
            return

    # A plain correlation that is bounded clears the pair, once no other evidence is on the rise.
    if own[WATCHED.state] == OPEN:
        buffers = aim[SETTINGS.buffers]
        calm = int(buffers >= _FIRST_LOOK)
        if 2 * own[WATCHED.shape_buffers] > buffers:
            calm = int(own[WATCHED.shape_total] <= -_SHAPE_PATIENCE)
        if own[WATCHED.surprise] > _SUSPICIOUS:
            calm = 0
        bounded = own[WATCHED.clearance] >= aim[SETTINGS.clear_bound]
        if buffers >= aim[SETTINGS.patience] or (bounded and calm):
            own[WATCHED.state] = RULED_OUT if bounded else ADRIFT
