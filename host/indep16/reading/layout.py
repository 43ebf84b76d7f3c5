"""Which row holds the names, and which rows hold samples."""

import re
from collections import Counter
from itertools import islice, pairwise, takewhile

import numpy as np

from ..errors import InputError
from .limits import check_shape
from .model import Rows
from .numeric import MISSING, VOID, Cells, is_number
from .wording import listed, quoted, skipped

_SUMMARY = re.compile(r"((.* )?(sub)?totals?|sum|mean|average|avg|median|std|stdev):?", re.I)
_SUMMARY_OR_PERSON = re.compile(r"(min|max|minimum|maximum|count|sd):?", re.I)


def find_table(
    rows: Rows, header: int | None, notes: list[str]
) -> tuple[tuple[str, ...], list[int], Cells]:
    """Return the header's cells (blank without one), the samples' lines and their cells."""
    if 0 in rows:  # a serial log, whose lines have all been checked
        return rows.pop(0), list(rows), np.array(list(rows.values()), dtype=object)
    notes += skipped(
        [line for line, row in rows.items() if VOID.issuperset(row)], "empty, or only errors"
    )
    rows = {line: row for line, row in rows.items() if not VOID.issuperset(row)}
    if header and header not in rows:
        raise InputError(f"--header {header} points at an empty line or past the end")
    cut = _cut_ends(rows, header)
    notes += skipped(cut, "cut short, as the ends of a capture are")
    rows = {line: row for line, row in rows.items() if line not in cut} if cut else rows
    top = dict(islice(((n, row) for n, row in rows.items() if n >= (header or 0)), 100))
    numeric = _numeric_columns(top)
    if header is None:
        header = _numbered_header(top) or _find_header(top, numeric)
        if not header:
            notes.append("Found no header, so columns are named 1, 2, ...; --header sets one.")

    names = rows.pop(header, ())
    below = [line for line in rows if line > header]
    captions = list(takewhile(lambda line: _is_caption(rows[line], numeric), below))
    notes += skipped([line for line in rows if line < header], "above the table")
    notes += skipped(captions, "text above the first numbers")
    notes += skipped([line for line in below if rows[line] == names], "the header again")
    rows = {line: rows[line] for line in below[len(captions) :] if rows[line] != names}
    for word, lines in _summary_rows(rows).items():
        notes += skipped(lines, f"{quoted(word)} marks a summary, not a sample")
        for line in lines:
            rows.pop(line, None)
    if not rows:
        raise InputError("no rows of data")
    one_more = all(len(row) == len(names) + 1 and row[-1] for row in rows.values())
    if any(names) and one_more and len({row[0] for row in rows.values()}) == len(rows) > 2:
        notes.append("Left out the rows' names, which have no heading.")  # as R writes a table
        rows = {line: row[1:] for line, row in rows.items()}
    model = header or next(iter(rows))
    cells = _rectangle(rows, model, names or rows[model])
    return names or ("",) * cells.shape[1], list(rows), cells


def _cut_ends(rows: Rows, header: int | None) -> list[int]:
    """A first or last line of numbers with fewer cells than the many between them."""
    if len(rows) < 7:
        return []
    ends = {
        next(iter(rows)): islice(rows.values(), 1, 6),
        next(reversed(rows)): islice(reversed(rows.values()), 1, 6),
    }
    return [
        line
        for line, near in ends.items()
        if line != header
        and all(len(rows[line]) < len(row) and not _is_word(row[-1]) for row in near)
        and all(re.fullmatch(r"[-+.\deE]*", cell) for cell in rows[line])
    ]


def _numbered_header(top: Rows) -> int:
    """The first line if it only counts the columns, as pandas does, and is unlike the samples."""
    if len(top) < 2:
        return 0
    (line, row), *rest = top.items()
    names = row[not row[0] :]
    counted = [tuple(map(str, range(start, start + len(names)))) for start in (0, 1)]
    if len(names) < 2 or names not in counted:
        return 0
    columns = zip(*(cells[len(row) - len(names) :] for _, cells in rest), strict=False)
    alike = (
        all(cell.removeprefix("-").isdecimal() for cell in column)
        and min(map(int, column)) - 9 <= int(name) <= max(map(int, column)) + 9
        for name, column in zip(names, columns, strict=False)
    )
    return 0 if row[0] and all(alike) else line


def _is_word(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def _numeric_columns(top: Rows) -> list[int]:
    """Judged on the later half of the top rows, which is past any titles."""
    later = list(top.values())[len(top) // 2 :]
    numbers = Counter(i for row in later for i, cell in enumerate(row) if is_number(cell))
    words = Counter(i for row in later for i, cell in enumerate(row) if _is_word(cell))
    return [column for column in numbers if numbers[column] >= words[column]]


def _tally(row: tuple[str, ...], numeric: list[int]) -> tuple[int, int]:
    """How many numbers, and how many words, the row has in the numeric columns."""
    cells = [row[column] for column in numeric if column < len(row)]
    return sum(map(is_number, cells)), sum(map(_is_word, cells))


def _is_caption(row: tuple[str, ...], numeric: list[int]) -> bool:
    """Whether the row is a title or units, rather than a sample with its values missing."""
    numbers, words = _tally(row, numeric)
    return bool(numeric) and not numbers and (words > 0 or len(row) <= max(numeric))


def _find_header(top: Rows, numeric: list[int]) -> int:
    """The row above the first numbers that has the most different names, or 0 for none."""
    if not numeric:
        return next(iter(top), 0)
    width = max(map(len, list(top.values())[len(top) // 2 :]))
    scores: dict[int, tuple[int, int]] = {}
    for place, (line, row) in enumerate(top.items()):
        numbers, words = _tally(row, numeric)
        if not words and 2 * numbers > len(numeric):
            break
        if 2 * words > len(numeric):
            # Of two equal rows, one that a blank line cuts off from the data is a title.
            names = 0 if any(row[width:]) else len(set(filter(_is_word, row)))
            scores[line] = names, line - place
    best = [line for line, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"lines {listed(best)} could each be the header; choose with --header")
    if best:
        return best[0]
    first = next(line for line, row in top.items() if not _is_caption(row, numeric))
    if _tally(top[first], numeric)[1] or first - 1 in top:
        raise InputError(
            f"line {first - (first - 1 in top)} is neither a full header nor a row of numbers; "
            "give the header's line with --header (0 for none), or check --delimiter and --decimal"
        )
    return 0


def _summary_rows(rows: Rows) -> dict[str, list[int]]:
    """The lines under each word, such as Total, that is among a row's first two cells."""
    indent = next((i for row in rows.values() for i, cell in enumerate(row) if cell), 0)
    found: dict[str, list[int]] = {}
    for line, row in rows.items():
        for cell in row[: indent + 2]:
            if cell[-2:-1].isalpha() and (
                _SUMMARY.fullmatch(cell) or _SUMMARY_OR_PERSON.fullmatch(cell)
            ):
                found.setdefault(cell, []).append(line)
    # A word that is frequent or on neighbouring lines is a category,
    # and a Max who comes back is a person.
    return {
        word: lines
        for word, lines in found.items()
        if len(lines) == 1
        or (
            _SUMMARY.fullmatch(word)
            and all(b - a > 1 for a, b in pairwise(lines))
            and len(lines) <= max(3, len(rows) / 12)
        )
    }


def _rectangle(rows: Rows, model_line: int, model: tuple[str, ...]) -> Cells:
    """Rows may differ from the model row only by delimiters at the end."""
    width = len(model)
    check_shape(len(rows), width)
    needed = max(i + 1 for i, cell in enumerate(model) if cell)
    for line, row in rows.items():
        if len(row) != width:
            if len(row) < needed or any(row[width:]):
                raise InputError(
                    f"line {line} has {len(row)} cell{'s' * (len(row) > 1)} but line {model_line} "
                    f"has {width}; correct it, or check --delimiter, --decimal and --header"
                )
            rows[line] = (row + ("",) * width)[:width]
    return np.array(list(rows.values()), dtype=object)
