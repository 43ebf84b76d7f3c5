"""A screen's table of samples, and its gaps."""

from array import array
from typing import TYPE_CHECKING

import micropython

from ..words import address_of, clear, zeros

if TYPE_CHECKING:
    from typing import Any


@micropython.viper
def _store(table: int, at: int, samples: ptr16, count: int, flip: int) -> None:
    cells = ptr16((table << 2) + 2 * at)
    for i in range(count):
        cells[i] = samples[i] ^ flip


@micropython.viper
def _retype(table: int, count: int, flip: int) -> int:
    cells = ptr16(table << 2)
    for i in range(count):
        if (cells[i] ^ flip) >> 15:
            return 0
    for i in range(count):
        cells[i] ^= 0x8000
    return 1


@micropython.viper
def gather(
    table: int, gaps: int, rows: int, size: int, one: int, other: int, x: ptr16, y: ptr16
) -> int:
    """Copy out the rows that two features both have, and return their count."""
    cells, missing = ptr16(table << 2), ptr8(gaps << 2)
    count = 0
    for _ in range(rows):
        if gaps == 0 or missing[one] | missing[other] == 0:
            x[count], y[count] = cells[one], cells[other]
            count += 1
        one += size
        other += size
    return count


class Examples:
    """Unsigned samples, example after example. `gaps` is 0 until the first."""

    def __init__(self, features: int, rows: int) -> None:
        self.features, self.rows = features, rows
        self._cells = zeros((features * rows + 1) // 2)
        self.table, self.gaps, self.filled = address_of(self._cells), 0, 0
        self.x = array("H", bytearray(2 * rows + 2 * (rows & 1)))  # a pair's common rows
        self.y = self.x[:]

    def store(self, samples: "Any", count: int, flip: int) -> None:
        if self.filled + count > self.features * self.rows:
            raise ValueError("the table is full or wiped: make a new Screen")
        _store(self.table, self.filled, samples, count, flip)
        self.filled += count

    def retype(self, flip: int) -> bool:
        """Change the samples so far between signed and unsigned, if they fit both."""
        return bool(_retype(self.table, self.filled, flip))

    def omit(self, cell: int) -> None:
        if not self.gaps:
            self._gaps = zeros((self.features * self.rows + 3) // 4)
            self.gaps = address_of(self._gaps)
        self._gaps[cell >> 2] |= 1 << 8 * (cell & 3)

    def wipe(self) -> None:
        clear(self._cells, 0, len(self._cells))
        for column in (self.x, self.y):
            clear(column, 0, len(column) // 2)
        self.filled = self.features * self.rows
