"""The kernels' scratch, records and tallies."""

from .notation import Block, i32
from .weights import BINS, CLASSES, CRITERIA, MOST_SHORT, QUANTILES, UNITS

MOST_BUFFERS = 65535
MOST_EXAMPLES = 16 * MOST_BUFFERS
MOST_FEATURES = 5000
DEMOTED = 1 - (1 << 30)  # a priority below any that a caller can give
RANK_BITS = 20
RANK_MASK = (1 << RANK_BITS) - 1
SUSPECT, FINDING = 0, 1  # the relations between two features
REPEAT, COPY = 1, 2  # the marks of an example that equals an earlier one


class RECORD(Block):
    """All that the wide network keeps of one channel."""

    shape_class = i32()  # -1 for a constant channel
    mirror = i32()  # 1 if the ranks run from the highest sample down
    has_gaps = i32()  # in a screen; then the rest is not filled in
    orders = i32()  # with ties, in how many orders the values can come, up to 2**30; else 0
    pattern = i32()  # a digest of the ties, the same in reverse; odd if reversing changes them
    tied = i32()  # the share of the ranks' variance that ties take, in 1024ths
    holds = i32()  # whether equal values follow one another more than chance would have it
    norm = i32()  # the midranks' length, as mantissa << 4 | shift; 0 until first needed
    squares = i32()  # this and the next three are a short column's; 0 until first needed
    lag1 = i32()  # an autocorrelation, in 4096ths
    memory = i32()  # these two are squared correlations
    trend = i32()
    serial = i32()  # how much a long column remembers its past; 0 until first needed
    # For each sample, midrank << RANK_BITS | rank. The rank has ties broken, and may be mirrored.
    # The midrank has them averaged; it is centred, doubled, and halved until below 1024.
    rows = i32(0)


class ANSWER(Block):
    """All that is known about one pair."""

    outcome = i32()
    pvalue = i32()  # with no allowance for drift
    score = i32()
    signal_pvalue = i32()  # 0 unless the signal test decided
    kind = i32()  # these three describe the signal test's strongest criterion
    scale = i32()
    lag = i32()
    correlation = i32()  # Spearman's, in 4096ths, once asked for


class SORT(Block):
    """What `sort_samples` works on."""

    count = i32()
    keys = i32()  # at which word x's start. y's follow, and each row has a spare word before it
    x_flip = i32()
    y_flip = i32()
    x_sum = i32()
    y_sum = i32()


class PAPER(SORT):
    outcome = i32()
    r = i32()  # the functionals have 16 fraction bits
    r0 = i32()
    r1 = i32()
    code = i32()  # bits 0, 1 and 2 belong to r, r0 and r1
    hamming = i32()
    x_spare = i32()
    x_keys = i32(16)
    y_spare = i32()
    y_keys = i32(16)


class WIDE(SORT):
    """The keys follow, and later serve for the pairing. Then come two records."""

    x_record = i32()  # these two are word offsets
    y_record = i32()
    seed = i32()
    number = i32()
    x_column = i32()  # with the seed and the number, these decide how ties are broken
    y_column = i32()
    alpha = i32()
    ordered = i32()  # whether the samples are in time order
    level = i32()  # how many thresholds the score passed
    agreement = i32()  # the sum of products of the doubled, centred ranks
    answer = i32(ANSWER.WORDS)
    rank_sum = i32()  # these three are what `tally` gives
    table_sum = i32()
    gathered = i32(2, BINS)
    # Each product leaves its results just where the next step reads them.
    criteria = i32(CRITERIA)
    hidden = i32(UNITS)
    shapes = i32(2, QUANTILES)
    fits = i32(2, CLASSES)
    coincidence = i32()  # another p-value for long, coarse columns; else 0


class LONG(WIDE):
    """For more than MOST_SHORT samples."""

    counters = i32(256)
    outline = i32(2, MOST_SHORT + 1)  # keys that stand for the sorted samples
    totals = i32(4, BINS)


class ENTRY(ANSWER):
    """One pair in a screen."""

    first = i32()
    second = i32()
    rows = i32()  # that both features have


class SWEEP(Block):
    """A screen's own state. A batch of entries follows."""

    features = i32()
    examples = i32()
    records = i32()  # the word offset of the first feature's
    span = i32()  # from one record to the next
    scratch = i32()  # the word offset of two records for a pair with gaps
    limit = i32()  # a correlation that stands in for significance; 0 for none
    cutoff = i32()  # the largest p-value of a finding
    withheld = i32()
    fewest = i32(2)  # the two least counts of rows that features have
    stride = i32()  # the most pairs in a batch
    first = i32()  # these two are the next pair
    second = i32()
    last = i32()  # the first feature at which the pairs end
    entries = i32(0)


class RESULT(Block):
    """What a screen leaves, which holds no samples. Then come three words for each feature.

    They are the subset, the ranking and each feature's group. Last come the shortlist's strengths.
    """

    check = i32()
    format = i32()
    features = i32()
    kept = i32()
    ranked = i32()
    listed = i32()  # the ranking starts with so many features, whose strengths are known
    parts = i32(0)


SUBSET, RANKING, GROUPS, STRENGTHS = range(4)
SHORTLIST = 128
