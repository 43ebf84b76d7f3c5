"""What a test can say. One buffer never proves independence, so no verdict claims it."""

DEPENDENT = "dependent"
NO_DEPENDENCE = "no dependence found"
CANNOT_TELL = "cannot tell"

# Kernels answer with an outcome, which indexes both tuples.
VERDICTS = (NO_DEPENDENCE, DEPENDENT, CANNOT_TELL, CANNOT_TELL, CANNOT_TELL, CANNOT_TELL)
REASONS = (
    "",
    "",
    "constant channel",
    "serial correlation",
    "shared rhythm or trend",
    "too few rows",
)

# What the signal test can find.
KINDS = ("", "monotone", "curved", "shared activity")


def thousandths(correlation: int) -> int:
    return (1000 * correlation + 2048) >> 12


# Probabilities are integers, in parts per billion.
PERCENT = 10_000_000
