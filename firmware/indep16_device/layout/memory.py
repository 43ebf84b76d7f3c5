"""The kernels' weights, scratch, records and tallies."""

from .notation import Block, i32, u8, u16

CLASSES = 12
TAIL_STEPS = 104
MOST_BUFFERS = 65535
MOST_FEATURES = 5000
SUSPECT, FINDING = 0, 1  # the relations between two features


class NETWORK(Block):
    """The network file's image. Parts marked "lanes" hold `low + (high << 16)` in each word."""

    known_answer = i32()
    depth = i32()
    classifier = i32(CLASSES // 2, 16)  # lanes
    first_scores = i32(CLASSES, 4, 16)
    second_scores = i32(CLASSES, 2, 16)  # lanes
    table = i32(1, 15 * 31)  # lanes
    traits = i32(CLASSES, 2, 3)
    hidden = i32(8, 24)  # lanes
    output = i32(16)
    thresholds = u16(CLASSES * (CLASSES + 1) // 2, 32)
    level_pvalues = i32(32)
    monotone_pvalues = i32(32)
    rank_scores = i32(16)
    direction_scores = i32(128)
    shape_scores = i32(32)
    normal_tail = i32(TAIL_STEPS)  # in steps of 1/16


class RECORD(Block):
    """All that is kept of one channel's buffer."""

    ranks = u8(16)
    shape_class = i32()  # -1 for a constant channel
    mirror = i32()  # 15 if the ranks run from the highest sample down, else 0
    midranks = i32(4)  # a byte for each sample: twice its true rank, ties averaged
    lag1 = i32()  # these three are correlations, with 12 fraction bits
    lag2 = i32()
    trend = i32()


class SORT(Block):
    """What `sort_samples` works on."""

    x_flip = i32()
    y_flip = i32()
    x_sum = i32()
    y_sum = i32()
    x_spare = i32()
    x_keys = i32(16)
    y_spare = i32()
    y_keys = i32(16)


class PAPER(SORT):
    outcome = i32()
    r = i32()  # the functionals have 16 fraction bits
    r0 = i32()
    r1 = i32()
    code = i32()  # bits 0, 1 and 2 belong to r, r0 and r1
    hamming = i32()


class WIDE(SORT):
    seed = i32()
    number = i32()
    column = i32()  # x's channel number; y's is the next
    alpha = i32()
    ordered = i32()  # whether the samples are in time order
    outcome = i32()
    pvalue = i32()
    score = i32()
    level = i32()  # how many of the 31 thresholds the score passed
    x_record = i32(RECORD.WORDS)
    y_record = i32(RECORD.WORDS)
    # Each product leaves its results just where the next step reads them.
    shapes = i32(2, 16)
    fits = i32(2, CLASSES)
    pairing = i32(16)
    gathered = i32(2, 16)
    inputs = i32(24)  # 16 products, 2 table sums and 6 traits
    hidden = i32(16)


class TALLY(Block):
    buffers = i32()
    direction = i32()
    shape = i32()


class EVIDENCE(WIDE):
    counted = i32(TALLY.WORDS)
    every = i32(TALLY.WORDS)  # with the buffers withheld for drift added in
    drift_sums = i32(2, 3)  # each channel's lag 1, lag 2 and trend
    raw_pvalue = i32()


class SWEEP(Block):
    features = i32()
    buffers = i32()
    withheld = i32()
