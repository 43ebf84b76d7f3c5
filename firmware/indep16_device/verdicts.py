"""What a test can say. One buffer never proves independence, so no verdict claims it."""

DEPENDENT = "dependent"
NO_DEPENDENCE = "no dependence found"
CANNOT_TELL = "cannot tell"

# Kernels answer with an outcome, which indexes both tuples.
VERDICTS = (NO_DEPENDENCE, DEPENDENT, CANNOT_TELL, CANNOT_TELL)
REASONS = ("", "", "constant channel", "serial correlation")

# Probabilities are integers, in parts per billion.
PERCENT = 10_000_000
