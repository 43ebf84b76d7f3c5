"""Printing and saving, so that users' text stays text and users' files stay whole."""

import csv
import io
import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from numba.core import event

from indep16.errors import InputError

STANDARD_OUTPUT = Path("-")


class _CompileNotice(event.Listener):
    told = False

    def on_start(self, _: Any) -> None:
        if not self.told:
            self.told = True
            print("indep16: compiling for this computer; later runs start at once", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        pass


def prepare(options: Namespace) -> None:
    """Refuse outputs that would fail or do harm before any work is done, not after."""
    given = vars(options)
    if given.get("json") and given.get("csv") == STANDARD_OUTPUT:
        raise InputError("--json and --csv cannot both be printed: give --csv a file name")
    taken = [Path(given[name]) for name in ("file", "base", "replay") if given.get(name)]
    for name in ("csv", "report", "record", "output"):
        if (path := given.get(name)) and (name, path) != ("csv", STANDARD_OUTPUT):
            if any(path.resolve() == other.resolve() for other in taken):
                raise InputError(f"--{name} {path} would overwrite a file that this command uses")
            if path.is_dir() or not path.parent.is_dir():
                raise InputError(f"--{name} {path} must name a file in a folder that exists")
            taken.append(path)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    event.register("numba:compile", _CompileNotice())


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)


def say_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(*("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def say_json(content: Any) -> None:
    print(json.dumps(content, default=lambda value: value.tolist()), flush=True)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe stops it."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    printed = path == STANDARD_OUTPUT
    with (
        nullcontext(sys.stdout)
        if printed
        else path.open("w", encoding="utf-8-sig", newline="") as file
    ):
        csv.writer(file, lineterminator="\n").writerows(map(_inert, row) for row in rows)


def aside(options: Namespace) -> AbstractContextManager[object]:
    """While CSV has standard output, the account for people goes to standard error."""
    return redirect_stdout(sys.stderr) if options.csv == STANDARD_OUTPUT else nullcontext()
