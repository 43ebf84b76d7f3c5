"""The steps from a path to a table."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .columns import Columns
from .grid import read_grid
from .limits import LIMITS, check_limit
from .model import ReadOptions, Table
from .numeric import MISSING, Cells, find_decimal, to_numbers
from .preamble import start_time_rows
from .wording import quoted

_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0+")


def read_table(
    source: str,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen, so safe to share)
    *,
    by: str | None = None,
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Table:
    """Read delimited text, .xlsx or .npy from a path, or from standard input for "-".

    `by` is the person column. Each item of `columns` and `exclude` is a column's name, or else
    a comma-separated list of names, 1-based numbers and ranges such as 7-22 or 7-.
    Every failure is an InputError of one line.
    """
    notes: list[str] = []
    try:
        return _read(source, options, by, columns, exclude, notes)
    except InputError as error:
        message = f"{'standard input' if source == '-' else source}: {error}"
        message += f" ({' '.join(notes[:4])})" * bool(notes)  # what was skipped may be the cause
        raise InputError(" ".join(message.splitlines())) from error


def _read(
    source: str,
    options: ReadOptions,
    by: str | None,
    wanted: Sequence[str],
    exclude: Sequence[str],
    notes: list[str],
) -> Table:
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes . or , and not {options.decimal!r}")
    if (options.header or 0) < 0:
        raise InputError("--header takes a line number, or 0 for no header")
    data = _read_bytes(source)
    grid = read_grid(data, Path(source).suffix.lower(), options, by is not None, notes)
    lines, cells, mark = grid.lines, grid.cells, grid.mark

    columns = Columns(grid.header, notes)
    person = None if by is None else _person_column(columns, by)
    labels = None if person is None else _labels(cells[:, person], columns.names[person], lines)
    chosen = _choose(columns, wanted, exclude, person)
    if grid.delimiter and not mark:
        mark = find_decimal(cells, list(chosen), lines, grid.delimiter)

    features: dict[int, NDArray[np.float64]] = {}
    for position, required in chosen.items():
        name, column = columns.names[position], cells[:, position]
        if (numbers := to_numbers(column, name, lines, mark, notes)) is not None:
            features[position] = numbers
            continue
        text = next((cell for cell in column if cell not in MISSING), None)
        content = f"holds text such as {quoted(text)}" if text else "has no values"
        if required:
            raise InputError(f"column {quoted(name)} {content}; choose a column of numbers")
        notes.append(f"Left out column {quoted(name)}, which {content}.")
    if not features:
        raise InputError("no column of numbers to read; check --delimiter, --header and --exclude")
    values = np.empty((len(features), len(lines) + len(grid.rest))).T  # each column in one piece
    for own, (position, numbers) in zip(values.T, features.items(), strict=True):
        own[: len(lines)], own[len(lines) :] = numbers, grid.rest[:, position]
    first = start_time_rows(values, lines, notes)
    numbered = np.r_[lines, lines[-1] + 1 + np.arange(len(grid.rest))][first:]
    values, labels = values[first:], labels and labels[first:]
    if _ends_in_summary(values):
        notes.append(f"Kept line {numbered[-1]}, but it equals the sum or mean of the lines above.")
    names = tuple(columns.names[position] for position in features)
    return Table(names, values, numbered, labels, tuple(notes), hashlib.sha256(data).hexdigest())


def _read_bytes(source: str) -> bytes:
    try:
        if source == "-":
            data = sys.stdin.buffer.read(LIMITS["bytes"] + 1) if sys.stdin else b""
        else:
            with Path(source).open("rb") as file:
                data = file.read(LIMITS["bytes"] + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', error)}") from error
    check_limit("bytes", len(data))
    if not data:
        raise InputError("the input is empty")
    return data


def _person_column(columns: Columns, by: str) -> int:
    (position, _), *others = columns.select([by])
    if others:
        raise InputError(f"--by takes one column, not {quoted(by)}")
    return position


def _labels(cells: Cells, name: str, lines: list[int]) -> tuple[str, ...]:
    """Labels stay text, so 007 is not 7. Only 1.0 is 1, as programs write it either way."""
    for line, cell in zip(lines, cells, strict=True):
        if cell in MISSING:
            raise InputError(
                f"line {line}, column {quoted(name)}: --by needs a person, not {quoted(cell)}; "
                "fill it in or delete the row"
            )
    return tuple(m[1] if (m := _WHOLE_WITH_POINT.fullmatch(cell)) else cell for cell in cells)


def _choose(
    columns: Columns, wanted: Sequence[str], exclude: Sequence[str], person: int | None
) -> dict[int, bool]:
    """Each feature's position, and whether it is an error if that column has no numbers."""
    asked = columns.select(wanted) or [(i, False) for i in range(len(columns.names))]
    for position, times in Counter(position for position, _ in asked).items():
        if times > 1:
            raise InputError(f"column {quoted(columns.names[position])} is chosen twice")
    if person is not None and (person, True) in asked:
        raise InputError(f"column {quoted(columns.names[person])} is both a feature and --by")
    unwanted = {person, *(position for position, _ in columns.select(exclude))}
    return {position: alone for position, alone in asked if position not in unwanted}


def _ends_in_summary(values: NDArray[np.float64]) -> bool:
    """Whether the last row looks like an unlabelled total. Chance can do that, so it stays."""
    telling = [own for own in values.T if abs(own[-1]) > 0 and (own[:-1] != own[-1]).any()]
    if len(values) < 5 or not telling:
        return False
    with np.errstate(all="ignore"):
        sums = np.array([np.nansum(own[:-1]) for own in telling])
        means = sums / [np.isfinite(own[:-1]).sum() for own in telling]
        last = [own[-1] for own in telling]
        return any(np.allclose(last, summary, 1e-4, 0) for summary in (sums, means))
