"""`indep16.screen`: which features of a table repeat each other, and which can be kept."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import fields
from functools import cache, cached_property
from numbers import Integral
from statistics import NormalDist, fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.api.arrays import as_table
from indep16.api.findings import Finding
from indep16.api.local import local_screen
from indep16.api.running import Choice, MakeScreen, run
from indep16.auditing.audit import Audited, clean
from indep16.auditing.detectors import Floats
from indep16.errors import InputError
from indep16.model.dtypes import dtype_of
from indep16.model.loops import unfold
from indep16.model.settings import Settings
from indep16_device.layout.memory import ENTRY
from indep16_device.layout.outcomes import CERTAIN, NEAR_DUPLICATE, UNIT
from indep16_device.layout.weights import MOST_SHORT
from indep16_device.screening.screen import pair_from
from indep16_device.verdicts import thousandths


@cache
def _kept_if_independent(features: int, rows: int, alpha: float, limit: float | None) -> int:
    """The subset's mean size for tables of noise. Small tables vary most, and get most trials."""
    if features < 2:
        return features
    noise = np.random.default_rng(0).normal(size=(1 + 200 // features, rows, features))
    runs = (run(local_screen, table, Settings(alpha), Choice(None, limit)) for table in noise)
    return round(fmean(len(done.screen.keep()) for done in runs))


def _square(pairs: NDArray[np.integer], size: int, unit: int, diagonal: int) -> Floats:
    square = np.empty((size, size))
    unfold(pairs.astype(np.int32, copy=False), size, unit, square)
    np.fill_diagonal(square, diagonal)
    return square


def _strengths(entries: Any) -> Any:
    return np.abs(thousandths(entries["correlation"]))


class ScreenResult:
    """Columns are given by their index in `names`.

    keep           a large subset with no pairwise dependence found; `keep_names` has their names
    groups         sets in which every pair is a finding
    findings       the pairs that pass the false discovery rule, near-duplicates first
    pvalues        (m, m), symmetric; 0 on the diagonal, and 1 for a constant column
    correlations   (m, m), Spearman's; 0 against a constant column
    withheld       how many pairs have p <= alpha that drift or a rhythm could explain
    rows           how many were tested
    audit          what was wrong with the table
    expected_keep  the size of `keep` if the features were wholly independent
    could_miss     the correlation below which a steady normal pair is missed 1 time in 5
    too_few_rows   whether the rows are too few for a lone finding, among this many pairs
    """

    def __init__(
        self, make: MakeScreen, audited: Audited, settings: Settings, choice: Choice
    ) -> None:
        table, self.audit = audited.table, audited.audit
        done = run(make, table.values, settings, choice, audited.unfit)
        self._screen = done.screen
        self._pvalues, self._correlations = done.pvalues, done.correlations
        self._result = result = done.screen.result()
        self.names, self.alpha = list(table.names), settings.alpha
        self.max_correlation = choice.max_correlation
        self.keep: list[int] = result.keep()
        self.groups: list[list[int]] = result.groups()
        self.withheld: int = done.screen.withheld

        copies, repeats = done.screen.copies(), done.screen.repeats()
        self.audit.copied_rows = table.lines[copies].tolist()
        self.audit.repeated_rows = table.lines[sorted(copies + repeats)].tolist()
        self.audit.twins = self._twins()
        self.rows = len(table.values) - len(copies)
        self.buffers = max(1, self.rows // 16)

    def _twins(self) -> dict[str, str]:
        (places,) = np.nonzero(np.abs(self._correlations) >= UNIT - 1)
        starts = np.cumsum([0, *range(len(self.names) - 1, 0, -1)])
        firsts = np.searchsorted(starts, places, "right") - 1
        seconds, earliest = np.unique(places - starts[firsts] + firsts + 1, return_index=True)
        return {
            self.names[b]: self.names[a] for b, a in zip(seconds, firsts[earliest], strict=True)
        }

    def __repr__(self) -> str:
        return f"ScreenResult(keep={self.keep}, groups={self.groups}, withheld={self.withheld})"

    def __getstate__(self) -> dict[str, Any]:
        """Without the samples."""
        return vars(self) | {"entries": self.entries, "_screen": None}

    @property
    def keep_names(self) -> list[str]:
        return [self.names[column] for column in self.keep]

    @cached_property
    def pvalues(self) -> Floats:
        return _square(self._pvalues, len(self.names), CERTAIN, 0)

    @cached_property
    def correlations(self) -> Floats:
        return _square(self._correlations, len(self.names), UNIT, 1)

    @cached_property
    def entries(self) -> NDArray[np.void]:
        """The findings as the firmware gives them, in order. Millions of them are cheap."""
        found = array("i")
        for batch in self._screen.found_entries():
            found += batch
        entries = np.frombuffer(found, dtype_of(ENTRY))
        strength = _strengths(entries)
        pvalues = np.where(entries["signal_pvalue"], entries["signal_pvalue"], entries["pvalue"])
        order = (strength < NEAR_DUPLICATE).astype(np.int64) << 50 | pvalues.astype(np.int64) << 10
        return np.asarray(entries[np.argsort(order | 1000 - strength, kind="stable")])

    @property
    def near_duplicates(self) -> NDArray[np.bool_]:
        """Which of `entries` are."""
        return np.asarray(_strengths(self.entries) >= NEAR_DUPLICATE)

    def strongest(self, count: int | None = None) -> list[Finding]:
        """The first `count` findings."""
        return [Finding.of(pair_from(entry)) for entry in self.entries[:count].tolist()]

    @cached_property
    def findings(self) -> list[Finding]:
        return self.strongest()

    def least_dependent(self, count: int) -> list[int]:
        """`count` features whose strongest correlation is weak; never a constant one."""
        if not isinstance(count, Integral) or count < 1:
            raise InputError(f"cannot keep {count!r} features")
        return list(self._result.least_dependent(min(int(count), self._result.usable)))

    @property
    def expected_keep(self) -> int:
        # Past this many rows, false alarms are as frequent however many there are.
        rows = max(5, min(self.rows, MOST_SHORT if self.max_correlation is None else 1000))
        return _kept_if_independent(self._result.usable, rows, self.alpha, self.max_correlation)

    @property
    def could_miss(self) -> float:
        # On normal pairs, `wide` is about as strong as Pearson's test with 30% of alpha a side.
        needed = NormalDist().inv_cdf(1 - 0.3 * self.alpha) + NormalDist().inv_cdf(0.8)
        return max(0.01, round(math.tanh(needed / math.sqrt(max(1e-9, self.rows - 3))), 2))

    @property
    def too_few_rows(self) -> bool:
        return 2 / math.factorial(min(self.rows, 20)) > self.alpha / math.comb(len(self.names), 2)

    def conflicts(self) -> dict[int, int]:
        """For each feature left out of `keep`, the kept one that it depends on most."""
        dropped = np.setdiff1d(np.arange(len(self.names)), self.keep)
        block = np.ix_(dropped, np.array(self.keep, int))
        weight = np.abs(self.correlations[block])
        if self.max_correlation is None:
            weight += self.pvalues[block] <= self.alpha
        return {
            int(feature): self.keep[int(row.argmax())]
            for feature, row in zip(dropped, weight, strict=True)
            if row.any()
        }

    def feature_rows(self) -> list[dict[str, Any]]:
        """For each feature: whether it is kept, its group, and what ruled it out."""
        conflicts, kept = self.conflicts(), set(self.keep)
        group = {member: n for n, members in enumerate(self.groups, 1) for member in members}
        return [
            {
                "feature": name,
                "kept": at in kept,
                "group": group.get(at),
                "depends_on": self.names[conflicts[at]] if at in conflicts else None,
                "rank_correlation": (
                    round(self.correlations[at, conflicts[at]], 3) if at in conflicts else None
                ),
            }
            for at, name in enumerate(self.names)
        ]

    def finding_rows(self) -> list[dict[str, Any]]:
        """Each finding, with its columns named."""
        return [
            vars(found) | {"first": self.names[found.first], "second": self.names[found.second]}
            for found in self.findings
        ]

    def to_frames(self) -> dict[str, Any]:
        """pandas DataFrames: "features", "findings", "correlations" and "pvalues"."""
        from pandas import DataFrame

        return {
            "features": DataFrame(self.feature_rows()),
            "findings": DataFrame(self.finding_rows(), columns=[f.name for f in fields(Finding)]),
            "correlations": DataFrame(self.correlations, self.names, self.names),
            "pvalues": DataFrame(self.pvalues, self.names, self.names),
        }


def in_column_order(priority: Any, names: Sequence[str]) -> Any:
    """A dict or a Series of priorities goes by the columns' names."""
    if not hasattr(priority, "keys"):
        return priority
    by_name = {str(name): value for name, value in priority.items()}
    if absent := [name for name in names if name not in by_name]:
        raise InputError(f"priority has no number for {absent[0]!r}")
    return [by_name[name] for name in names]


def screen(
    table: Any,
    alpha: float = 0.05,
    seed: int = 0,
    ordered: bool = True,
    priority: Any = None,
    max_correlation: float | None = None,
) -> ScreenResult:
    """Test every pair of columns of an array or DataFrame with 5 rows or more. NaN is a gap.

    `alpha` is both the level at which the subset avoids a pair and the findings' false discovery
    rate. With `max_correlation`, the subset avoids the pairs beyond that instead. It takes features
    of higher `priority` first. `seed` and `ordered` are as for `check`.

    >>> table = np.random.default_rng(1).normal(size=(20, 4))
    >>> table[:, 3] = np.exp(table[:, 1])
    >>> result = screen(table, priority=[1, 1, 1, 2])
    >>> result.groups, result.keep
    ([[1, 3]], [0, 2, 3])
    """
    settings, given = Settings(alpha, seed, ordered), as_table(table)
    choice = Choice(in_column_order(priority, given.names), max_correlation)
    return ScreenResult(local_screen, clean(given), settings, choice)
