"""What goes into the reader and what comes out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = dict[int, tuple[str, ...]]  # each row's stripped cells, under its 1-based source line


@dataclass(frozen=True)
class ReadOptions:
    """The command-line options of the same names. None leaves the choice to the reader."""

    delimiter: str | None = None  # one character, "tab" or "space"
    decimal: str | None = None  # "." or ","
    header: int | None = None  # the 1-based line of the names, or 0 for none
    sheet: str | None = None  # a name or a 1-based number
    encoding: str = "utf-8-sig"


@dataclass(frozen=True)
class Table:
    """A file's numeric columns, with a note for everything skipped, renamed or left out."""

    names: tuple[str, ...]
    values: NDArray[np.float64]  # (rows, features); NaN only for a missing value
    lines: NDArray[np.int64]  # each row's source line
    labels: tuple[Any, ...] | None  # each row's person
    notes: tuple[str, ...]
    checksum: str = ""  # the SHA-256 of the file's bytes

    def by_person(self) -> dict[Any, "Table"]:
        """Split by label, in order of first appearance. Without labels, the one key is ""."""
        if self.labels is None:
            return {"": self}
        rows_of: dict[Any, list[int]] = {}
        for row, label in enumerate(self.labels):
            rows_of.setdefault(label, []).append(row)
        return {
            who: replace(
                self, values=self.values[at], lines=self.lines[at], labels=(who,) * len(at)
            )
            for who, at in rows_of.items()
        }
