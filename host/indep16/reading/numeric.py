"""Numbers from cells, as people and spreadsheets spell them."""

import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .wording import quoted

Cells = NDArray[np.object_]

VOID = {"", "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"}
MISSING = VOID | {"NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "-nan", "?"}
MISSING |= {"null", "NULL", "None"}

_TRUTHS = {
    spell(word): str(n)
    for n, word in enumerate(("false", "true"))
    for spell in (str, str.title, str.upper)
}
_WITH_UNIT = re.compile(r"([$€£¥]?) ?([-+]?\d+(?:[.,]\d+)*) ?((?:[^\W\d]|[%°$€£/²]){0,8})")
_ENDS_IN_NUMBER = re.compile(r"(.*([=>(\[]|[^\d\s]:)\s*[-+]?\d+|(.*[^\d:.])?\d+\.\d+)[\])]?")
_GROUPING = {".": ",' \u00a0\u202f", ",": ".' \u00a0\u202f"}
_NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?(([1-9]\d\d?|[1-9])([{grouping}]\d{{3}})+([{mark}]\d+)?"
        rf"|(\d+([{mark}]\d*)?|[{mark}]\d+)(e[-+\u2212]?\d+)?|inf(inity)?)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, grouping in _GROUPING.items()
}
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", "\u2212": "-"} | dict.fromkeys(grouping, ""))
    for mark, grouping in _GROUPING.items()
}


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return bool(cell in _TRUTHS or _NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def find_decimal(cells: Cells, chosen: list[int], lines: list[int], delimiter: str) -> str:
    """The mark that cells such as 0,5 prove. Where there are only ones such as 1,234, stop."""
    suspects = [column for column in chosen if _is_doubtful(cells[:, column], delimiter)]
    if not suspects:
        return "."
    if mark := proven_mark(cells[:, chosen]) or proven_mark(cells):
        return mark
    for column in suspects:
        for line, cell in zip(lines, cells[:, column], strict=True):
            if ("," in cell or "." in cell) and is_number(cell):
                raise InputError(
                    f"line {line}, column {column + 1}: {quoted(cell)} may be a decimal or "
                    "thousands; give the decimal mark with --decimal . or --decimal ,"
                )
    return "."


def _is_doubtful(column: Cells, delimiter: str) -> bool:
    """Between semicolons, or among whole numbers between tabs, even 1.234 may be a thousand."""
    text = "".join(column)
    foreign = delimiter == ";" or (delimiter == "\t" and any(map(str.isdecimal, column)))
    return "," in text or (foreign and "." in text)


def proven_mark(cells: Cells) -> str | None:
    marked = (cell for cell in cells.ravel() if "," in cell or "." in cell)
    fits = ([mark for mark in ".," if _NUMBER[mark].fullmatch(cell)] for cell in marked)
    votes = Counter(islice((marks[0] for marks in fits if len(marks) == 1), 1000))
    return votes.most_common(1)[0][0] if votes else None


def to_numbers(
    cells: Cells, name: str, lines: list[int], mark: str | None, notes: list[str]
) -> NDArray[np.float64] | None:
    """One column's values, or None if it has no number. With no mark, commas are refused."""

    def refusal(row: int, cause: str) -> InputError:
        return InputError(
            f"line {lines[row]}, column {quoted(name)}: {quoted(cells[row])} {cause}, "
            "or leave the column out (--exclude, where the command has it)"
        )

    present = np.flatnonzero([cell not in MISSING for cell in cells])
    if len(present) and _TRUTHS.keys() >= set(cells[present[:9]]):
        cells = np.array([_TRUTHS.get(cell, cell) for cell in cells], object)
    if not any(map(is_number, cells[present])):
        sample = cells[present[:100]]
        dressed = sum(bool(_WITH_UNIT.fullmatch(c) or _ENDS_IN_NUMBER.fullmatch(c)) for c in sample)
        if 2 * dressed > len(sample):
            raise refusal(present[0], "is a number with text attached; remove the text")
        return None
    values = np.full(len(cells), np.nan)
    plain = cells
    if mark != "," and "_" not in "".join(cells):  # Python reads 1_2 as twelve
        with suppress(ValueError):
            values[present] = cells[present].astype(np.float64)
    if np.isnan(values[present]).any():
        plain = cells.copy()
        for row, cell in zip(present.tolist(), cells[present], strict=True):
            if not _NUMBER[mark or "."].fullmatch(cell) or (mark is None and "," in cell):
                advice = "give its decimal mark with --decimal" if is_number(cell) else "correct it"
                raise refusal(row, f"is not a number like the others; {advice}")
            plain[row] = cell.translate(_TO_PYTHON[mark or "."])
        values[present] = plain[present].astype(np.float64)
        thousands = "." if mark == "," else ","
        if grouped := next((cell for cell in cells[present] if thousands in cell), None):
            notes.append(f"Read {quoted(grouped)} in column {quoted(name)} as grouped thousands.")

    for row in np.flatnonzero(np.isinf(values))[:1].tolist():
        raise refusal(row, "is infinite or too large; correct it")
    large = np.flatnonzero(np.abs(values) >= 2**53).tolist()
    inexact = (
        r for r in large if "e" not in plain[r].lower() and Decimal(plain[r]) != Decimal(values[r])
    )
    for row in list(islice(inexact, 1)):  # as a clock in nanoseconds is
        exact = [Decimal(cell) for cell in plain[present]]
        lowest = min(exact)
        values[present] = [float(number - lowest) for number in exact]
        if len(set(exact)) > len(set(values[present])):
            raise refusal(row, "has too many digits to keep apart from its neighbours; round it")
        notes.append(f"Took {lowest} off column {quoted(name)}, which has too many digits to keep.")
    return values
