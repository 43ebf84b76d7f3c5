"""Runs the firmware's Judge over made-up or recorded signals."""

from array import array
from collections import Counter
from collections.abc import Iterator

import numpy as np

from indep16.model.convert import to_samples
from indep16_device import DEPENDENT, KEEP_SAMPLING, Judge
from tools.benchmarks.signals import Floats


def verdicts(judge: Judge, *channels: Floats) -> Iterator[str]:
    """A new watch's verdict after each buffer."""
    judge.restart()
    rows = [array("H", to_samples(np.asarray(own)).tobytes()) for own in channels]
    for start in range(0, len(rows[0]) - 15, 16):
        for reading, row in zip(judge.readings, rows, strict=True):
            reading[:] = row[start : start + 16]
        yield judge.add(judge.readings)


def samples_to_find(x: Floats, y: Floats, judge: Judge | None = None) -> Floats:
    """For each row, the samples up to the first "dependent", going on through other verdicts."""
    judge = judge or Judge()
    found = (
        next((16 * n for n, v in enumerate(verdicts(judge, *pair), 1) if v == DEPENDENT), np.inf)
        for pair in zip(x, y, strict=True)
    )
    return np.fromiter(found, float)


def first_decisions(x: Floats, y: Floats, judge: Judge | None = None) -> tuple[Counter[str], float]:
    """How each row's first test ends, and their mean number of samples."""
    judge, endings, buffers = judge or Judge(), Counter[str](), 0
    for pair in zip(x, y, strict=True):
        endings[next((v for v in verdicts(judge, *pair) if v != KEEP_SAMPLING), KEEP_SAMPLING)] += 1
        buffers += judge.buffers
    return endings, 16 * buffers / len(x)
