"""First rows that are numbers, but not samples."""

import numpy as np
from numpy.typing import NDArray

from .wording import skipped

_YEAR_2001 = 1e9  # in seconds since 1970


def start_time_rows(values: NDArray[np.float64], lines: list[int], notes: list[str]) -> int:
    """How many rows give a recorder's start time, and then its rate, once in every column."""
    if len(values) < 3:
        return 0
    level = (values[:200] == values[:200, :1]).all(axis=1)
    far = _YEAR_2001 / 10 <= values[0, 0] / 10 > np.nan_to_num(np.abs(values[1:200])).max()
    count = (1 + bool(level[1] and values[1, 0] > 0)) if level[0] and far else 0
    notes += skipped(
        lines[:count], "a start time and a rate, not samples" if count > 1 else "a start time"
    )
    return count
