"""What is wrong with a table, found before it is tested. Whatever is left out is named."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from indep16.errors import InputError
from indep16.reading import Table

Floats = NDArray[np.float64]
_CHANCE_REPEATS = 0.001  # fewer expected than this, and a repeated row is a copy


@dataclass
class Audit:
    """Columns are named, and rows given by their line in the file."""

    constant: list[str] = field(default_factory=list)
    heavy_ties: list[str] = field(default_factory=list)
    drifting: list[str] = field(default_factory=list)
    label_like: list[str] = field(default_factory=list)
    mostly_missing: list[str] = field(default_factory=list)
    missing_rows: list[int] = field(default_factory=list)
    repeated_rows: list[int] = field(default_factory=list)
    repeats_kept: bool = False  # too few rows would remain without them
    leftover: int = 0

    def left_out(self) -> list[str]:
        repeats = "kept, so only near-duplicates are reported" if self.repeats_kept else "left out"
        return [
            *_sentence("Columns mostly missing, left out", self.mostly_missing),
            *_sentence("Lines with a missing value, left out", self.missing_rows),
            *_sentence(f"Lines that repeat an earlier row, {repeats}", self.repeated_rows),
        ]

    def sentences(self) -> list[str]:
        return [
            *self.left_out(),
            *_sentence("Constant columns, which get no verdict", self.constant),
            *_sentence("Columns with heavy ties, which weaken the test", self.heavy_ties),
            *_sentence("Columns that drift over the rows", self.drifting),
            *_sentence("Columns that look like labels or counters", self.label_like),
            *[f"Rows left over after the last full buffer: {self.leftover}."] * bool(self.leftover),
        ]


def _sentence(what: str, items: Sequence[object]) -> list[str]:
    return [f"{what} ({len(items)}): {listing(items)}."] if items else []


def listing(items: Iterable[object], most: int = 40) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")


def as_buffers(values: Floats) -> Floats:
    """(rows, features) as (buffers, features, 16), without the rows left over."""
    return values[: len(values) // 16 * 16].reshape(-1, 16, values.shape[1]).swapaxes(1, 2)


def _copied_rows(values: Floats) -> NDArray[np.bool_]:
    """Rows equal to an earlier one, unless the columns are so coarse that chance explains it."""
    rows = np.ascontiguousarray(values + 0.0).view(f"V{8 * values.shape[1]}").ravel()
    repeated = np.ones(len(rows), bool)
    repeated[np.unique(rows, return_index=True)[1]] = False
    if repeated.any():
        distinct = values[~repeated]
        expected = np.float64(len(rows) ** 2 / 2)
        for column in distinct.T:
            counts = np.unique(column, return_counts=True)[1]
            # One pretended match keeps a few distinct values from ruling chance out.
            expected *= int(counts @ (counts - 1) + 1) / (len(column) * (len(column) - 1) + 1)
        repeated &= expected < _CHANCE_REPEATS
    return repeated


def _drifts(buffers: Floats) -> NDArray[np.bool_]:
    """Columns whose ranks have a trend or an autocorrelation that is both clear and sizeable."""
    ranks = np.zeros(buffers.shape, np.float32)
    for i in range(16):
        other = buffers[..., i : i + 1]
        ranks += (buffers > other).view(np.int8) - (buffers < other).view(np.int8)
    squares = np.vecdot(ranks, ranks).sum(axis=0).clip(min=1)
    lag = np.vecdot(ranks[..., 1:], ranks[..., :-1]).sum(axis=0) / squares + 1 / 16
    trend = (ranks @ np.arange(-15, 16, 2)).sum(axis=0) / np.sqrt(1360 * len(ranks) * squares)
    return np.asarray(np.maximum(abs(lag), abs(trend)) > max(0.2, 0.75 / np.sqrt(len(ranks))))


def _labels(values: Floats) -> NDArray[np.bool_]:
    """Whole numbers that mostly count up by a fixed step, or stay in a few long runs."""
    with np.errstate(over="ignore"):
        steps = np.diff(values, axis=0)
    usual = np.sort(steps, axis=0)[len(steps) // 2]
    counter = (usual > 0) & ((steps == usual).mean(axis=0) >= 0.8)
    changes = (steps != 0).sum(axis=0)
    levels = (np.diff(np.sort(values, axis=0), axis=0) != 0).sum(axis=0)
    runs = (changes > 0) & (changes == levels) & (changes <= len(values) / 8)
    return np.asarray((values == np.round(values)).all(axis=0) & (counter | runs))


def clean(table: Table) -> tuple[Table, Audit]:
    """The full buffers of the table that can be tested, and what was found on the way."""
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

    copies = _copied_rows(values)
    audit.repeated_rows = lines[copies].tolist()
    audit.repeats_kept = bool(len(values) - copies.sum() < 16)
    if not audit.repeats_kept:
        values, lines = values[~copies], lines[~copies]
    audit.leftover = len(values) % 16
    values, lines = values[: len(values) - audit.leftover], lines[: len(values) - audit.leftover]

    buffers = as_buffers(values)
    ties = (np.diff(np.sort(buffers), axis=-1) == 0).mean(axis=(0, 2))
    audit.constant = names[ties == 1].tolist()
    audit.heavy_ties = names[(ties >= 0.5) & (ties < 1)].tolist()
    audit.drifting = names[_drifts(buffers)].tolist()
    audit.label_like = names[_labels(values)].tolist()
    return Table(tuple(names), values, lines, None, table.notes), audit


def clean_each(table: Table) -> tuple[dict[str, tuple[Table, Audit]], list[str]]:
    """Clean each person's rows. People who cannot be tested are named in the notes."""
    people, notes, first_refusal = {}, list(table.notes), None
    for person, rows in table.by_person().items():
        try:
            people[person] = clean(rows)
        except InputError as error:
            first_refusal = first_refusal or InputError(f"{person}: {error}" if person else error)
            notes.append(f"Left out {person}: {error}")
    if first_refusal and not people:
        raise first_refusal
    return people, notes
