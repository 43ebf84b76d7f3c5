"""The network, as its file holds it and as the kernels read it. docs/formats.md describes it."""

from .notation import Block, i32, u8, u16

FORMAT = 2
CHECK_MASK = (1 << 30) - 1
FEWEST, MOST_SHORT = 5, 64  # each count of samples in this range has its own calibration
FEWEST_FOR_LIKENESS = 17  # with fewer samples, too little of any hum can be seen
LONGER, LONGEST = 97, 256  # longer columns share three, which change at these counts
SIZES = MOST_SHORT - FEWEST + 4

CLASSES = 8
QUANTILES = 8  # what the classifier sees of a channel
BINS = 16  # of ranks, for the scores
FIRST_SCORES, SECOND_SCORES = 3, 4
CRITERIA = 16  # 12 products, 2 table sums, and Spearman's statistic with and without its sign
UNITS = 16
LEVELS = 40  # the p-values below 1 that a score can earn
MONOTONE_LEVELS = 12  # the last so many can also be earned by Spearman's statistic alone
KNOTS = 8
SOFTENINGS = 96


class HEADER(Block):
    check = i32()  # each part of the file starts with its rest's CRC-32, begun from FORMAT
    magic = u8(4)
    format = i32()
    digest = i32()  # of the whole file
    known_answers = i32(3)  # the self-test's: short columns, long ones, and a watch


class COMMON(Block):
    check = i32()
    level_pvalues = i32(LEVELS + 1)
    shape_scores = i32(LEVELS + 1)  # a normal variable's mean at each level, in 256ths
    softenings = u8(SOFTENINGS)  # 256 * log(1 + exp(-k / 16))


class SIZE(Block):
    """What depends on the exact count of samples. Kernels get the address of one of these."""

    check = i32()
    weights = i32()  # in the file, at which byte they start; in memory, how many words on
    weight_words = i32()
    common = i32()  # in memory, how many words on
    reach = i32()  # how many neighbours each point has in the table's sums
    width = i32()  # of a row of the table
    table_means = i32(2)
    table_gains = i32(2)  # in 4096ths
    perfect = i32()  # the agreement of a copy's ranks
    agreement_gain = i32()  # in 65536ths
    least_pvalue = i32()  # a copy's
    inner = i32()  # the rank that, with the extremes, decides on mirroring
    quantiles = u8(QUANTILES)
    bins = u8(MOST_SHORT)
    # A pair of classes has a threshold at each knot: base + step * its byte. A score's place among
    # them, in 256ths of an interval, gives its level.
    knot_bases = u16(KNOTS)
    knot_steps = u16(KNOTS)
    knots = u8(CLASSES * (CLASSES + 1) // 2, KNOTS)
    places = u16(LEVELS)
    monotone = u16(MONOTONE_LEVELS)  # thresholds for a quarter of the agreement


class WEIGHTS(Block):
    """What a range of counts shares. Each word is two lanes, `low + (high << 16)`.

    The file holds each lane as one signed byte.
    """

    classifier = i32(CLASSES // 2, QUANTILES)
    first_scores = i32(CLASSES, FIRST_SCORES, BINS)  # the high lane is 0
    second_scores = i32(CLASSES, SECOND_SCORES // 2, BINS)
    hidden = i32(UNITS // 2, CRITERIA)
    biases = i32(2, CLASSES, UNITS // 2)  # by role and class, in quarters; never negative
    table = i32(0)  # `reach` rows of `width`
