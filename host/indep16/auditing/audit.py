"""What is wrong with a table, found before it is tested. Whatever is left out is named."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from indep16.auditing import detectors
from indep16.errors import InputError
from indep16.reading import Table


@dataclass
class Audit:
    """Columns are named, and rows given by their line in the file."""

    constant: list[str] = field(default_factory=list)
    stepwise: list[str] = field(default_factory=list)
    twins: dict[str, str] = field(default_factory=dict)  # each with its earlier twin
    heavy_ties: list[str] = field(default_factory=list)
    drifting: list[str] = field(default_factory=list)
    label_like: list[str] = field(default_factory=list)
    mostly_missing: list[str] = field(default_factory=list)
    missing_rows: list[int] = field(default_factory=list)
    repeated_rows: list[int] = field(default_factory=list)
    copied_rows: list[int] = field(default_factory=list)  # the repeats that chance cannot explain
    copies_kept: bool = False  # too few rows would remain without them
    leftover: int = 0

    def left_out(self) -> list[str]:
        fate = "kept, so only near-duplicates count as findings" if self.copies_kept else "left out"
        return [
            *_sentence("Columns mostly missing, left out", self.mostly_missing),
            *_sentence("Lines with a missing value, left out", self.missing_rows),
            *_sentence(f"Lines that repeat an earlier row, {fate}", self.copied_rows),
        ]

    def sentences(self) -> list[str]:
        innocent = sorted(set(self.repeated_rows) - set(self.copied_rows))
        twins = [f"{later} = {earlier}" for later, earlier in self.twins.items()]
        return [
            *self.left_out(),
            *_sentence("Lines that repeat an earlier row, kept as they may be real", innocent, 8),
            *_sentence("Constant columns, which get no verdict", self.constant),
            *_sentence(
                "Columns that hardly vary within 16 rows, so cannot be cleared; "
                "if the rows are sorted, use --unordered",
                self.stepwise,
            ),
            *_sentence("Columns with the very ranks of an earlier one, or their reverse", twins),
            *_sentence("Columns with heavy ties, which weaken the test", self.heavy_ties),
            *_sentence("Columns that drift over the rows", self.drifting),
            *_sentence("Columns that look like labels or counters", self.label_like),
            *[f"Rows left over after the last full buffer: {self.leftover}."] * bool(self.leftover),
        ]


def _sentence(what: str, items: Sequence[object], most: int = 40) -> list[str]:
    return [f"{what} ({len(items)}): {listing(items, most)}."] if items else []


def listing(items: Iterable[object], most: int) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")


def _inspect_columns(table: Table, audit: Audit) -> None:
    values, names = table.values, np.array(table.names, object)
    places, ties = detectors.levels(values), detectors.tied_share(values)
    varies, twin = places.any(axis=0), detectors.twin_columns(places)
    has_twin = varies & (twin != np.arange(len(twin)))
    audit.constant = names[~varies].tolist()
    audit.stepwise = names[detectors.stepwise(places)].tolist()
    audit.twins = dict(zip(names[has_twin], names[twin[has_twin]], strict=True))
    audit.heavy_ties = names[varies & (ties >= 0.5)].tolist()
    audit.drifting = names[detectors.drifting(values)].tolist()
    audit.label_like = names[detectors.label_like(values, places)].tolist()


def clean(table: Table, shuffle: int | None = None) -> tuple[Table, Audit]:
    """The full buffers of the table that can be tested, and what was found on the way.

    Rows that are not in time order may be sorted, which would hide dependence from a buffer. Then
    `shuffle` is the seed by which they are dealt to the buffers.
    """
    audit, names = Audit(), np.array(table.names, object)
    hollow = 2 * np.isnan(table.values).sum(axis=0) > len(table.values)
    audit.mostly_missing = names[hollow].tolist()
    values, names = table.values[:, ~hollow], names[~hollow]
    complete = ~np.isnan(values).any(axis=1)
    audit.missing_rows = table.lines[~complete].tolist()
    values, lines = values[complete], table.lines[complete]
    if len(names) < 2:
        raise InputError(" ".join(["fewer than two columns to test.", *audit.sentences()]))
    if len(values) < 16:
        shortfall = f"only {len(values)} rows, but the test needs at least 16."
        raise InputError(" ".join([shortfall, *audit.sentences()]))

    repeated, copies = detectors.repeated_rows(values)
    audit.repeated_rows, audit.copied_rows = lines[repeated].tolist(), lines[copies].tolist()
    audit.copies_kept = bool(len(values) - copies.sum() < 16)
    rows = np.flatnonzero(~copies | audit.copies_kept)
    if shuffle is not None and len(rows) >= 32:
        rows = np.random.default_rng(shuffle).permutation(rows)
    audit.leftover = len(rows) % 16
    rows = rows[: len(rows) - audit.leftover]

    tested = Table(tuple(names), values[rows], lines[rows], None, table.notes)
    _inspect_columns(tested, audit)
    return tested, audit


def clean_each(
    table: Table, shuffle: int | None = None
) -> tuple[dict[str, tuple[Table, Audit]], list[str]]:
    """Clean each person's rows. People who cannot be tested are named in the notes."""
    people, notes, first_refusal = {}, list(table.notes), None
    for person, rows in table.by_person().items():
        try:
            people[person] = clean(rows, shuffle)
        except InputError as error:
            first_refusal = first_refusal or InputError(f"{person}: {error}" if person else error)
            notes.append(f"Left out {person}: {error}")
    if first_refusal and not people:
        raise first_refusal
    return people, notes
