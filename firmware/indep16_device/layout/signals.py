"""The signal test's plan and memory. docs/method.md explains it."""

import math

from .notation import Block, i32

BUFFER = 16
MOST_CHANNELS = 8
NO_SCORE = 1 << 29  # in place of a score that a buffer cannot give
MONOTONE, CURVED, ACTIVITY = 1, 2, 3  # kinds of dependence; they index `verdicts.KINDS`

# A channel's streams: its level and its distance from its mean, and then its level and its
# activity at the slower scales. Each has a scale in samples, and a reach in its own steps.
STREAM_PLANS = ((1, 96), (1, 56), (4, 32), (4, 32), (12, 20), (12, 16), (48, 14))
STREAMS = len(STREAM_PLANS)

# x's stream, y's stream, the kind; the last lag of three bands, the first of which is lag 0; and
# each band's share of the false alarms, in thousandths. Longer lags, up to the reach, are decoys.
CRITERION_PLANS = (
    (0, 0, MONOTONE, 0, 8, 17, 330, 170, 30),
    (1, 0, CURVED, 0, 2, 2, 15, 5, 0),
    (0, 1, CURVED, 0, 2, 2, 15, 5, 0),
    (2, 2, MONOTONE, 0, 3, 3, 65, 25, 0),
    (3, 3, ACTIVITY, 0, 1, 1, 70, 10, 0),
    (4, 4, MONOTONE, 0, 3, 3, 100, 25, 0),
    (5, 5, ACTIVITY, 0, 1, 1, 70, 10, 0),
    (6, 6, MONOTONE, 0, 3, 3, 50, 5, 0),
)
CRITERIA = len(CRITERION_PLANS)


class STAGE(Block):
    """One stage of a lattice filter."""

    backward = i32()  # the last backward error that came in
    modulus = i32()  # the errors' usual size
    cross = i32()  # Burg's two sums
    energy = i32()
    reflection = i32()  # in 4096ths; 0 while within its noise


class STREAM(Block):
    """Values have 6 fraction bits. A score is a whitened value over its recent size."""

    news = i32()  # how many values it has had; this saturates
    weight = i32()  # how many of them the lattice still remembers
    mean = i32()  # with 7 more fraction bits
    centred = i32()
    crossed = i32()  # `news` when a value last came on the other side of the mean
    residual = i32()
    offset = i32()  # the residuals' mean, with 5 more fraction bits
    recent = i32()  # the sum of `moduli`
    pending = i32()  # for a slower scale: the sum of the values so far, and their count
    gathered = i32()
    fresh = i32()  # how many scores the last buffer added
    squares = i32()  # of the scores; this and the next are halved together now and then
    neighbours = i32()  # the sum of each score times the one before
    stages = i32(2, STAGE.WORDS)
    moduli = i32(16)
    # The scores within reach, and then the fresh ones. Each word has two lanes: the score before
    # its own, and its own in the high one.
    scores = i32(0)


class CRITERION(Block):
    """One pair's sums for one criterion."""

    terms = i32()
    buffers = i32()  # that had a term
    head = i32()  # how many earlier scores there were at the first term
    energies = i32(2)
    news = i32(2)
    # The sums of products with y 0, 1, 2... steps after x, and then with x after y. Then for the
    # tested lags, likewise, the sums of the squares of each buffer's part in 64ths.
    sums = i32(0)


class PLAN(Block):
    streams = i32(2)  # the word offsets of x's and y's within a channel
    fresh = i32(2)  # and of their fresh scores within them
    kind = i32()
    scale = i32()
    reach = i32()
    sums = i32()  # the word offset of the CRITERION within a pair
    tested = i32()  # how many lags have squares
    bands = i32(3)
    costs = i32(3)  # minus the log of one lag's share, in 256ths


class STREAM_PLAN(Block):
    start = i32()  # its word offset within a channel
    scale = i32()
    reach = i32()


class CHANNEL(Block):
    """The streams follow."""

    samples = i32(BUFFER)  # the last buffer, unsigned, with markers replaced
    previous = i32()  # plus 1; 0 before the first
    low = i32()  # the last buffer's extremes
    high = i32()
    marker = i32()
    pending = i32(2)  # the sums of the level and the activity in this group of four samples
    gathered = i32(2)  # and how many were news


class SIGNALS(Block):
    """The channels follow, and then the pairs."""

    channels = i32()
    words = i32()
    fading = i32()  # at how many terms a criterion's sums are halved
    stream_plans = i32(STREAMS, STREAM_PLAN.WORDS)
    plans = i32(CRITERIA, PLAN.WORDS)
    clock = i32()  # from here on, 0 is the state at the start. Samples, modulo every scale
    age = i32()  # samples before the last buffer, up to a limit
    last_count = i32()
    now = i32(BUFFER)  # scratch for one stream's fresh scores
    markers = i32()  # a bit for each row of the last buffer
    marker_known = i32()
    kind = i32()  # these three describe the strongest criterion at the last look
    scale = i32()
    lag = i32()


class SETTINGS(Block):
    """What a watch aims at. Logarithms and scores are in 256ths."""

    signal_bound = i32()  # minus the log of each kind of evidence's share of the false alarms
    monotone_bound = i32()
    shape_bound = i32()
    clear_bound = i32()  # minus the log of the miss rate
    weakest = i32()  # as Fisher's z
    mean = i32()  # of a white buffer's monotone score, at the weakest correlation
    patience = i32()  # buffers, after which a pair that is still open cannot be told
    buffers = i32()  # since the last decision
    filled = i32()  # readings in the next buffer
    unweighed = i32()  # pairs that still await the last buffer


class PLAIN(Block):
    """A channel's sums since the last decision, of samples less `origin`, halved `shift` times."""

    origin = i32()
    shift = i32()
    halved = i32()  # how many of those halvings the last buffer added
    total = i32()
    squares = i32()
    steps = i32(2)  # the sums of squared differences at lags 1 and 2
    samples = i32(BUFFER + 2)  # the last two of the buffer before, and then this one's


class RUN(Block):
    """Wald's test, from whichever start suits the evidence best."""

    start = i32()  # minus the log of that start's share of the false alarms
    total = i32()
    buffers = i32()


class WATCHED(Block):
    """One pair, since it was last found dependent."""

    age = i32()  # in buffers
    looks = i32()
    waited = i32()  # buffers since the last look
    surprise = i32()  # at the last look, less that look's cost
    runs = i32(3, RUN.WORDS)  # rising, falling, and of any shape
    monotone = i32()  # the runs' log likelihood ratios, less their starts
    shape = i32()
    state = i32()  # from here on, since the last decision
    products = i32()
    shape_total = i32()
    shape_buffers = i32()
    clearance = i32()  # the log likelihood ratio against the weakest correlation
    correlation = i32()  # the plain one, in 4096ths
    kind = i32()
    scale = i32()
    lag = i32()


def _plans() -> tuple[tuple[int, ...], int, int]:
    """SIGNALS' two arrays of plans, and the words in a channel and in a pair."""
    words: list[int] = []
    starts, channel_words, pair_words = [], CHANNEL.WORDS, 0
    for scale, reach in STREAM_PLANS:
        starts.append(channel_words)
        words += channel_words, scale, reach
        channel_words += STREAM.scores + reach + -(-BUFFER // scale)
    for x, y, kind, *lags_and_shares in CRITERION_PLANS:
        (scale, x_reach), (_, y_reach) = STREAM_PLANS[x], STREAM_PLANS[y]
        bands, shares = lags_and_shares[:3], lags_and_shares[3:]
        reach, tested = min(x_reach, y_reach), (bands[2] + 2) // 2 * 2
        counts = 1, 2 * bands[1], 2 * (bands[2] - bands[1])
        words += starts[x], starts[y], STREAM.scores + x_reach, STREAM.scores + y_reach
        words += kind, scale, reach, pair_words, tested, *bands
        words += (
            n and round(256 * math.log(1000 * n / s)) for n, s in zip(counts, shares, strict=True)
        )
        pair_words += CRITERION.sums + 2 * reach + 2 * tested
    return tuple(words), channel_words, pair_words


PLAN_WORDS, CHANNEL_WORDS, PAIR_WORDS = _plans()
