"""`indep16.screen`: which features of a table repeat each other, and which can be kept."""

import math
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from operator import index
from statistics import NormalDist, fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.api.checking import numbers, require_finite
from indep16.auditing.audit import Audit, clean
from indep16.auditing.detectors import as_buffers, tied_share
from indep16.errors import InputError
from indep16.model.batch import Settings
from indep16.model.convert import to_samples
from indep16.reading import Table
from indep16_device.layout.memory import MOST_BUFFERS, MOST_FEATURES
from indep16_device.layout.outcomes import CERTAIN, FOUND, NEAR_DUPLICATE
from indep16_device.screening.screen import Pair, Screen
from indep16_device.verdicts import REASONS, VERDICTS

MakeScreen = Callable[[int, int, Settings], Any]  # the firmware's Screen, or a board's
_MOST_CELLS = 10_000_000


@dataclass(frozen=True)
class Finding:
    """Two columns, by index, and all that their buffers say about them."""

    first: int
    second: int
    verdict: str
    reason: str
    dependent: bool
    pvalue: float
    raw_pvalue: float  # with no allowance for drift
    rank_correlation: float
    near_duplicate: bool
    withheld: int  # buffers kept out of `pvalue` for drift

    @classmethod
    def of(cls, pair: Pair) -> "Finding":
        return cls(
            pair.first,
            pair.second,
            VERDICTS[pair.outcome],
            REASONS[pair.outcome],
            pair.outcome == FOUND,
            pair.pvalue / CERTAIN,
            pair.raw_pvalue / CERTAIN,
            pair.rank_correlation / 1000,
            abs(pair.rank_correlation) >= NEAR_DUPLICATE,
            pair.withheld,
        )


def local_screen(features: int, buffers: int, settings: Settings) -> Screen:
    fields = settings.alpha_ppb, int(settings.seed), settings.ordered
    return Screen(features, buffers, *fields, pairs_a_step=MOST_FEATURES)


def run(make: MakeScreen, values: NDArray[Any], settings: Settings) -> tuple[Any, "array[int]"]:
    """Feed a screen the full buffers and step it to its end; also return each pair's p-value."""
    buffers, features = len(values) // 16, values.shape[1]
    if features > MOST_FEATURES or buffers > MOST_BUFFERS or values.size > _MOST_CELLS:
        raise InputError(
            f"{len(values):,} rows of {features:,} features are too many: the limits are "
            f"{16 * MOST_BUFFERS:,} rows, {MOST_FEATURES:,} features and {_MOST_CELLS:,} cells"
        )
    screen = make(features, buffers, settings)
    for example in to_samples(as_buffers(values)).swapaxes(1, 2).reshape(-1, features):
        screen.add(array("H", example.tobytes()))
    pvalues = array("i")
    while screen.step():
        pvalues += screen.pvalues[: screen.tested]
    return screen, pvalues


@cache
def _kept_if_independent(features: int, buffers: int, alpha: float) -> int:
    """The subset's mean size for tables of noise. Small tables vary most, and get most trials."""
    if features < 2:
        return features
    noise = np.random.default_rng(0).normal(size=(1 + 500 // features, 16 * buffers, features))
    screens = (run(local_screen, table, Settings(alpha))[0] for table in noise)
    return round(fmean(len(screen.keep()) for screen in screens))


class ScreenResult:
    """Columns are given by their index in `names`.

    pvalues        (m, m), symmetric; 0 on the diagonal, and 1 for a constant column
    keep           a large subset with no pairwise dependence found
    groups         sets in which every pair is a finding
    findings       the pairs that pass the false discovery rule, near-duplicates first
    withheld       how many pairs had p <= alpha only with drift ignored
    audit          what was wrong with the table
    expected_keep  the size of `keep` if the features were wholly independent
    could_miss     the correlation below which a steady normal pair is missed 1 time in 5
    """

    def __init__(self, make: MakeScreen, table: Table, audit: Audit, settings: Settings) -> None:
        self._screen, self._pvalues = run(make, table.values, settings)
        self.names, self.audit, self.alpha = list(table.names), audit, settings.alpha
        self.buffers = len(table.values) // 16
        self.withheld: int = self._screen.withheld
        # Copied rows make every pair look dependent.
        self.groups: list[list[int]] = [] if audit.copies_kept else self._screen.groups()
        self._usable = int((tied_share(table.values) < 1).sum())
        self.keep = self._without_unfit(self._screen.keep())

    def _without_unfit(self, columns: list[int]) -> list[int]:
        """Drop what buffers cannot clear: stepwise columns, and twins too coarse to be caught."""
        fit: dict[str, int] = {}
        for column in columns:
            name = self.names[column]
            if name not in self.audit.stepwise:
                fit.setdefault(self.audit.twins.get(name, name), column)
        return list(fit.values()) or columns[:1]

    def __repr__(self) -> str:
        return f"ScreenResult(keep={self.keep}, groups={self.groups}, withheld={self.withheld})"

    @cached_property
    def pvalues(self) -> NDArray[np.float64]:
        size = len(self.names)
        square, start = np.zeros((size, size)), 0
        pairs = np.frombuffer(self._pvalues, np.int32)
        for first in range(size - 1):
            row = pairs[start : (start := start + size - 1 - first)] / CERTAIN
            square[first, first + 1 :] = square[first + 1 :, first] = row
        return square

    @cached_property
    def findings(self) -> list[Finding]:
        found: Iterable[Finding] = map(Finding.of, self._screen.findings())
        if self.audit.copies_kept:
            found = (finding for finding in found if finding.near_duplicate)
        return sorted(
            found, key=lambda f: (not f.near_duplicate, f.pvalue, -abs(f.rank_correlation))
        )

    def least_dependent(self, count: int) -> list[int]:
        """The `count` features with the fewest suspect pairs among them; never a constant one."""
        if count < 1:
            raise InputError(f"cannot keep {count} features")
        return list(self._screen.least_dependent(min(index(count), self._usable)))

    @property
    def expected_keep(self) -> int:
        # From two buffers on, false alarms are as frequent however many there are.
        return _kept_if_independent(self._usable, min(self.buffers, 2), self.alpha)

    @property
    def could_miss(self) -> float:
        # The monotone score averages 3.5 * atanh(correlation), and has 40% of alpha for each sign.
        needed = NormalDist().inv_cdf(1 - 0.4 * self.alpha) + NormalDist().inv_cdf(0.8)
        return round(math.tanh(needed / 3.5 / math.sqrt(self.buffers)), 2)


def _as_table(table: Any) -> Table:
    names = [str(name) for name in getattr(table, "columns", [])]
    if names:  # a DataFrame, whose columns may each have their own type
        columns = [numbers(f"column {n!r}", table.iloc[:, i]) for i, n in enumerate(names)]
    else:
        values = numbers("table", table)
        if values.ndim != 2:
            raise InputError(f"table has shape {values.shape}, but must be (rows, features)")
        columns, names = list(values.T), [str(i) for i in range(values.shape[1])]
    values = np.empty((len(table), len(columns)))
    for i, column in enumerate(columns):
        if column.dtype.kind in "iu" and len(column):
            column = (column - column.min()).view(f"u{column.itemsize}")
            if column.max() > 2**53:  # floats would merge neighbours, so keep just the order
                column = np.unique(column, return_inverse=True)[1]
        values[:, i] = column
    require_finite("table", values)
    return Table(tuple(names), values, np.arange(len(values)), None, ())


def screen(table: Any, alpha: float = 0.05, seed: int = 0, ordered: bool = True) -> ScreenResult:
    """Test every pair of columns of an array or DataFrame with 16 rows, or with several times 16.

    `alpha` is both the level at which the subset avoids a pair and the findings' false discovery
    rate. `seed` and `ordered` are as for `check`.

    >>> table = np.random.default_rng(1).normal(size=(16, 4))
    >>> table[:, 3] = np.exp(table[:, 1])
    >>> result = screen(table)
    >>> result.groups, result.keep
    ([[1, 3]], [0, 2, 3])
    """
    settings = Settings(alpha, seed, ordered)
    return ScreenResult(local_screen, *clean(_as_table(table), settings.shuffle), settings)
