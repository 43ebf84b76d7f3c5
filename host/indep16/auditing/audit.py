"""What is wrong with a table, found before it is tested."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from indep16.auditing import detectors
from indep16.auditing.detectors import Flags
from indep16.errors import InputError
from indep16.reading import Table
from indep16_device.layout.weights import FEWEST


@dataclass
class Audit:
    """Columns are named, and rows given by their line in the file."""

    constant: list[str] = field(default_factory=list)
    stepwise: list[str] = field(default_factory=list)  # sorted
    twins: dict[str, str] = field(default_factory=dict)  # each with its earlier twin
    heavy_ties: list[str] = field(default_factory=list)
    drifting: list[str] = field(default_factory=list)
    label_like: list[str] = field(default_factory=list)
    mostly_missing: list[str] = field(default_factory=list)
    gaps: int = 0  # empty cells, each of which costs only its own pairs
    untested: list[str] = field(default_factory=list)  # pairs with too few rows in common
    missing_rows: list[int] = field(default_factory=list)  # with fewer than two values
    marker_rows: list[int] = field(default_factory=list)
    repeated_rows: list[int] = field(default_factory=list)
    copied_rows: list[int] = field(default_factory=list)  # the repeats that chance cannot explain


@dataclass(frozen=True)
class Audited:
    table: Table
    audit: Audit
    unfit: list[int]  # the columns that a subset should take last


def clean(table: Table) -> Audited:
    """The rows that can be tested, and what was found on the way."""
    audit, names = Audit(), np.array(table.names, object)
    if len(names) < 2:
        raise InputError("fewer than two columns to test")
    gaps = np.isnan(table.values)
    if len(gaps) and gaps.all(axis=0).sum() > len(names) - 2:
        raise InputError("fewer than two columns with any values")
    empty = len(names) - gaps.sum(axis=1) < 2 if gaps.any() else np.zeros(len(gaps), bool)
    markers = detectors.marker_rows(table.values)
    audit.missing_rows, audit.marker_rows = (
        table.lines[empty].tolist(),
        table.lines[markers].tolist(),
    )
    if (unusable := empty | markers).any():
        table = replace(table, values=table.values[~unusable], lines=table.lines[~unusable])
        gaps = gaps[~unusable]
    values = table.values
    if len(values) < FEWEST:
        why = f" ({unusable.sum()} more lack values, or hold only markers)" * bool(unusable.any())
        raise InputError(f"only {len(values)} rows{why}, but the test needs at least {FEWEST}")

    def named(flags: Flags) -> list[str]:
        return list(names[flags])

    varies, ordered = detectors.varying(values), detectors.in_order(values)
    hollow = 2 * gaps.sum(axis=0) > len(values) if gaps.any() else np.zeros(len(names), bool)
    ordered &= ~hollow
    audit.constant, audit.stepwise = named(~varies & ~hollow), named(ordered)
    audit.mostly_missing, audit.gaps = named(hollow), int(np.count_nonzero(gaps))
    if audit.gaps:
        audit.untested = [f"{names[a]} with {names[b]}" for a, b in detectors.strangers(gaps)]
    audit.heavy_ties = named(varies & (detectors.tied_share(values) >= 0.5))
    audit.drifting = named(detectors.drifting(values))
    audit.label_like = named(detectors.label_like(values))
    return Audited(table, audit, np.flatnonzero(ordered | hollow).tolist())


def clean_people(table: Table) -> tuple[dict[Any, Audited], dict[Any, str]]:
    """Each person's clean rows; and for each who cannot be tested, the reason."""
    people, left_out = {}, {}
    for person, rows in table.by_person().items():
        try:
            people[person] = clean(rows)
        except InputError as error:
            left_out[person] = str(error)
    return people, left_out


def clean_each(table: Table, by: str | None = None) -> tuple[dict[str, Audited], list[str]]:
    """Clean each person's rows. People who cannot be tested are named in the notes."""
    people, left_out = clean_people(table)
    if not people:
        person, reason = next(iter(left_out.items()))
        refusal = f"{by or 'person'} {person!r} has {reason}." if person else f"{reason}."
        if len(left_out) > 1:
            refusal += f" No other of the {len(left_out)} people can be tested either."
        raise InputError(" ".join([refusal, *table.notes]))
    return people, [*table.notes, *(f"Left out {who}: {why}." for who, why in left_out.items())]
