"""What the kernels answer with, and the units that they answer in."""

# A pair's outcome indexes `verdicts.VERDICTS` and `verdicts.REASONS`.
CLEAR, FOUND, CONSTANT, DRIFT, RHYTHM, TOO_FEW = range(6)

# A judge's state indexes `judge.VERDICTS`.
OPEN, PROVEN, RULED_OUT, ADRIFT, STUCK, SATURATED = range(6)

CERTAIN = 1_000_000_000  # probabilities are in parts per billion
UNIT = 4096  # a correlation of 1, inside the kernels
LARGEST_SEED = (1 << 30) - 1
NEAR_DUPLICATE = 950  # a rank correlation, in thousandths
