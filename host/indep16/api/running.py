"""Feeds a table to the firmware's Screen, here or on a board, and steps it to its end."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.auditing.detectors import Floats
from indep16.errors import InputError
from indep16.model.convert import to_samples
from indep16.model.settings import Settings
from indep16_device.layout.memory import MOST_EXAMPLES, MOST_FEATURES

MakeScreen = Callable[[int, int, Settings, int | None], Any]  # the firmware's Screen, or a board's
_MOST_CELLS = 10_000_000


@dataclass(frozen=True)
class Choice:
    """How the subset is chosen."""

    priority: Sequence[float] | None = None
    max_correlation: float | None = None

    def limit(self) -> int | None:
        if self.max_correlation is None:
            return None
        if (
            not isinstance(self.max_correlation, int | float)
            or not 0.001 <= self.max_correlation <= 1
        ):
            raise InputError(
                f"max_correlation must be from 0.001 to 1, not {self.max_correlation!r}"
            )
        return round(1000 * self.max_correlation)

    def places(self, features: int) -> list[int]:
        """Each priority's place among them all; nothing without priorities."""
        if self.priority is None:
            return []
        priority = np.asarray(self.priority)
        if (
            priority.shape != (features,)
            or priority.dtype.kind not in "biuf"
            or np.isnan(priority).any()
        ):
            raise InputError(f"priority must be one number for each of the {features} features")
        return list(np.unique(priority, return_inverse=True)[1].tolist())


@dataclass
class Run:
    screen: Any
    pvalues: NDArray[np.int32]  # pair after pair: (0, 1), (0, 2) and so on
    correlations: NDArray[np.int16]


def run(
    make: MakeScreen,
    values: Floats,
    settings: Settings,
    choice: Choice = Choice(),
    unfit: Sequence[int] = (),
) -> Run:
    """`unfit` columns come last in every subset, unless the caller has given priorities."""
    rows, features = values.shape
    if features > MOST_FEATURES or rows > MOST_EXAMPLES or values.size > _MOST_CELLS:
        raise InputError(
            f"{rows:,} rows of {features:,} features are too many: the limits are "
            f"{MOST_EXAMPLES:,} rows, {MOST_FEATURES:,} features and {_MOST_CELLS:,} cells"
        )
    places = choice.places(features)
    screen = make(features, rows, settings, choice.limit())
    for feature, place in enumerate(places):
        screen.prefer(feature, place)
    for feature in () if places else unfit:
        screen.demote(feature)
    if (gaps := np.isnan(values)).any():
        for row, feature in np.argwhere(gaps).tolist():
            screen.omit(row, feature)
        values = np.where(gaps, np.nan_to_num(np.fmin.reduce(values)), values)
    screen.extend(array("H", to_samples(values.T).T.tobytes()))
    pairs, start = math.comb(features, 2), 0
    done = Run(screen, np.empty(pairs, np.int32), np.empty(pairs, np.int16))
    while start < pairs and screen.step():
        if count := screen.tested:
            done.pvalues[start : start + count] = memoryview(screen.pvalues)[:count]
            done.correlations[start : start + count] = memoryview(screen.correlations)[:count]
            start += count
    screen.run()
    return done
