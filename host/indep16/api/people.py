"""`indep16.screen_people`: a screen for each person, and what they have in common."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from indep16.api import pooling
from indep16.api.arrays import as_table
from indep16.api.local import local_screen
from indep16.api.running import Choice
from indep16.api.screening import ScreenResult, in_column_order
from indep16.auditing.audit import Audited, clean_people
from indep16.auditing.detectors import Floats
from indep16.errors import InputError
from indep16.model.settings import Settings

QUALITY = "quality"
Screener = Callable[[Audited, Settings, Choice], ScreenResult]


class CommonPair(NamedTuple):
    first: str
    second: str
    people: int
    near_duplicate_for: int


class PeopleResult:
    """Columns are given by their index in `names`, and people by their labels.

    people        a ScreenResult for each person, from that person's rows alone
    keep          one subset for everyone, from the pooled evidence; `keep_names` has their names
    kept_share    for each feature, the share of the people whose own subset has it
    correlations  for each person, Spearman's matrix shrunk toward the other people's
    left_out      the people who could not be tested, each with the reason
    """

    def __init__(
        self,
        screener: Screener,
        tables: Mapping[Any, Audited],
        settings: Settings,
        priority: Any,
        max_correlation: float | None,
    ) -> None:
        self.names = list(next(iter(tables.values())).table.names)
        self.alpha, self.max_correlation = settings.alpha, max_correlation
        self.left_out: dict[Any, str] = {}
        priorities: list[Any] = len(tables) * [in_column_order(priority, self.names)]
        if isinstance(priority, str):
            if priority != QUALITY or len(tables) < 2:
                raise InputError(f'priority takes numbers, or "{QUALITY}" for two people or more')
            priorities = pooling.qualities([own.table.values for own in tables.values()])
        self.people = {
            label: screener(own, settings, Choice(numbers, max_correlation))
            for (label, own), numbers in zip(tables.items(), priorities, strict=True)
        }
        kept = np.concatenate([result.keep for result in self.people.values()]).astype(int)
        self.kept_share: Floats = np.bincount(kept, minlength=len(self.names)) / len(tables)
        self._priority = self.kept_share if priority is None else np.mean(priorities, axis=0)

    def __repr__(self) -> str:
        return f"PeopleResult({len(self.people)} people, keep={self.keep})"

    @cached_property
    def keep(self) -> list[int]:
        results = list(self.people.values())
        if len(results) == 1:
            return results[0].keep
        return pooling.common_subset(results, self._priority, self.alpha, self.max_correlation)

    @property
    def keep_names(self) -> list[str]:
        return [self.names[column] for column in self.keep]

    @cached_property
    def correlations(self) -> dict[Any, Floats]:
        return dict(zip(self.people, pooling.shrunk(list(self.people.values())), strict=True))

    @cached_property
    def common_pairs(self) -> list[CommonPair]:
        """The pairs that are findings for more than half of the people, near-duplicates first."""
        found, near = np.zeros((2, len(self.names), len(self.names)), int)
        for result in self.people.values():
            pairs = result.entries["first"], result.entries["second"]
            found[pairs] += 1
            near[pairs] += result.near_duplicates
        common = [
            CommonPair(self.names[a], self.names[b], int(found[a, b]), int(near[a, b]))
            for a, b in np.argwhere(2 * found > len(self.people))
        ]
        return sorted(common, key=lambda pair: (-pair.near_duplicate_for, -pair.people))

    def to_frames(self) -> dict[str, Any]:
        """pandas DataFrames: "features" for all, and each person's "findings" and "subsets"."""
        from pandas import DataFrame, concat

        frames = {label: result.to_frames() for label, result in self.people.items()}
        kept = np.isin(np.arange(len(self.names)), self.keep)
        return {
            "features": DataFrame(
                {"feature": self.names, "kept": kept, "kept_share": self.kept_share}
            ),
            "findings": concat({who: own["findings"] for who, own in frames.items()}),
            "subsets": concat({who: own["features"] for who, own in frames.items()}),
        }


def _labels(table: Any, by: Any) -> tuple[Any, list[Any]]:
    """The table without its column of labels, and the labels."""
    columns = list(getattr(table, "columns", []))
    if isinstance(by, Hashable) and not isinstance(by, tuple | range):
        if columns.count(by) != 1:
            raise InputError(f"by must name one column or give a label for each row, not {by!r}")
        table, by = table.drop(columns=by), table[by]
    plain = isinstance(by, np.ndarray) and by.dtype.kind not in "mM"  # times would become integers
    labels = by.tolist() if plain else list(by)
    if len(labels) != len(table):
        raise InputError(f"by has {len(labels)} labels for {len(table)} rows")
    for row, label in enumerate(labels):
        if not isinstance(label, Hashable):
            raise InputError(f"by must give one label for each row, not {label!r}")
        if label is None or str(label == label) != "True":  # NaN, NaT and NA
            raise InputError(f"by has no label for row {row}")
    return table, labels


def screen_people(
    table: Any,
    by: Any,
    alpha: float = 0.05,
    seed: int = 0,
    ordered: bool = True,
    priority: Any = None,
    max_correlation: float | None = None,
) -> PeopleResult:
    """Screen each person's rows. `by` is a column's name, or one label for each row.

    `priority="quality"` ranks each person's features by how well they tell that person from the
    others. The other arguments are as for `screen`.

    >>> table = np.random.default_rng(1).normal(size=(40, 3))
    >>> table[:, 2] = -table[:, 0]
    >>> result = screen_people(table, by=20 * ["ann"] + 20 * ["bo"], priority=[3, 2, 1])
    >>> result.keep, result.people["bo"].groups
    ([0, 1], [[0, 2]])
    """
    settings = Settings(alpha, seed, ordered)
    features, labels = _labels(table, by)
    tables, left_out = clean_people(replace(as_table(features), labels=tuple(labels)))
    if not tables:
        raise InputError(f"no person can be tested: {next(iter(left_out.values()), 'no rows')}")
    screener = partial(ScreenResult, local_screen)
    result = PeopleResult(screener, tables, settings, priority, max_correlation)
    result.left_out = left_out
    return result
