"""What the kernels answer with, and the units that they answer in."""

# A pair's outcome indexes `verdicts.VERDICTS` and `verdicts.REASONS`.
CLEAR, FOUND, CONSTANT, DRIFT = range(4)

# A judge's state indexes `judge.VERDICTS` and `judge.REASONS`.
OPEN, PROVEN, RULED_OUT, ADRIFT, UNDECIDED, FAULTS = range(6)

CERTAIN = 1_000_000_000  # probabilities are in parts per billion
LARGEST_SEED = (1 << 30) - 1
NEAR_DUPLICATE = 950  # a rank correlation, in thousandths
