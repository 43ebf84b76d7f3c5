"""Rows from one sheet of an .xlsx workbook."""

import io
import re
import zipfile
from collections.abc import Sequence

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import InputError
from .limits import check_limit, check_shape
from .model import ReadOptions, Rows
from .numeric import is_number
from .wording import listed, quoted

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["'][^<>/]*>""")


def read_workbook(data: bytes, options: ReadOptions, notes: list[str]) -> Rows:
    try:
        _check_size(data)
        cells = _read_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), options.sheet, notes)
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and calamine share no narrower base
        raise InputError(f"not a readable .xlsx workbook ({error}); save it again") from error
    mark = options.decimal or "."
    return {line: tuple(_text(cell, mark) for cell in row) for line, row in enumerate(cells, 1)}


def _check_size(data: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, and aborts the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_limit("unpacked bytes", sum(member.file_size for member in archive.infolist()))
        archive.getinfo("xl/workbook.xml")  # other zipped formats would bypass the check below
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                last_row, letters = 0, set()
                for cell in _FILLED_CELL.finditer(archive.read(name)):
                    letters.add(cell[1])
                    last_row = max(last_row, int(cell[2]))
                check_shape(last_row, max(map(_column_number, letters), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _read_sheet(
    book: CalamineWorkbook, wanted: str | None, notes: list[str]
) -> Sequence[Sequence[object]]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        candidates = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    elif wanted in names:
        candidates = [wanted]
    elif wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        candidates = [names[int(wanted) - 1]]
    else:
        raise InputError(f"no sheet {quoted(wanted)}; --sheet takes {listed(names, 20)}")
    for name in candidates:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        cells = sheet.to_python(skip_empty_area=False)
        if any(is_number(str(cell).strip()) for row in cells for cell in row):  # not a cover sheet
            if wanted is None and (others := [quoted(other) for other in names if other != name]):
                notes.append(f"Read sheet {quoted(name)}, not {listed(others)}; --sheet chooses.")
            return cells
    raise InputError(f"no numbers on the sheet; --sheet takes {listed(names, 20)}")


def _text(cell: object, mark: str) -> str:
    """Stored numbers take the decimal mark of typed ones, so that one rule reads both."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return str(cell).strip()
