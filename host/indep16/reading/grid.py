"""A file of any format as a header and a rectangle of samples."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from . import bulk
from .delimited import read_delimited
from .layout import find_table
from .model import ReadOptions, Rows
from .npy import read_npy
from .numeric import Cells, is_number


class Grid(NamedTuple):
    header: tuple[str, ...]
    lines: list[int]
    cells: Cells
    rest: NDArray[np.generic]  # the rows below those, if they were read in bulk
    delimiter: str | None
    mark: str | None  # the decimal mark, where it is known


def _grid(rows: Rows, delimiter: str | None, options: ReadOptions, notes: list[str]) -> Grid:
    header, lines, cells = find_table(rows, options.header, notes)
    return Grid(header, lines, cells, np.empty((0, len(header))), delimiter, options.decimal)


def _from_array(array: NDArray[np.generic], labelled: bool, notes: list[str]) -> Grid:
    """Text is exact, and passes the same checks as every other format's."""
    hollow = np.isnan(array[: bulk.HEAD_ROWS]).all(axis=0).any()
    count = len(array) if labelled or hollow or not bulk.is_plain(array) else bulk.HEAD_ROWS
    rows = {line: tuple(map(str, row.tolist())) for line, row in enumerate(array[:count], 1)}
    return _grid(rows, None, ReadOptions(decimal=".", header=0), notes)._replace(rest=array[count:])


def _from_text(data: bytes, options: ReadOptions, labelled: bool, notes: list[str]) -> Grid:
    if not labelled and options.decimal != "," and (head := bulk.head_of(data)):
        own: list[str] = []
        with suppress(InputError):  # the whole file's error is the one to give
            rows, delimiter = read_delimited(head, options, own)
            grid = _grid(rows, delimiter, options, own)
            # A header of numbers may come again, and would pass for a sample.
            whole = grid.lines[-1] == bulk.HEAD_ROWS and not all(map(is_number, grid.header))
            if whole and (rest := bulk.rest_of(data, delimiter, grid.cells)) is not None:
                notes += own
                return grid._replace(rest=rest)
    return _grid(*read_delimited(data, options, notes), options, notes)


def read_grid(
    data: bytes, suffix: str, options: ReadOptions, labelled: bool, notes: list[str]
) -> Grid:
    """A `labelled` file has a column that must stay text."""
    if data.startswith(b"PK\3\4") or suffix == ".xlsx":
        from .workbook import read_workbook  # only workbooks pay for importing calamine

        return _grid(read_workbook(data, options, notes), None, options, notes)
    if options.sheet is not None:
        raise InputError("--sheet needs an .xlsx workbook")
    if data.startswith(b"\x93NUMPY") or suffix == ".npy":
        return _from_array(read_npy(data), labelled, notes)
    return _from_text(data, options, labelled, notes)
