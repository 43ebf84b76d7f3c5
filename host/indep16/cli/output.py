"""Printing, so that users' text stays text."""

import codecs
import io
import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import Any

from indep16.cli import printable
from indep16.cli.saving import STANDARD_OUTPUT, check_outputs

_SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "±": "+/-", "ρ": "rho", "×": "x", "…": "..."})


def _plainly(error: UnicodeError) -> tuple[str, int]:
    """A sign that the output's code page lacks is spelt out; a user's own text is escaped."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_SPELLINGS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def prepare(options: Namespace) -> None:
    check_outputs(options)
    codecs.register_error("indep16", _plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="indep16")


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)


def say_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(*("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def say_json(content: Any) -> None:
    print(json.dumps(content, default=lambda value: value.tolist()), flush=True)


def aside(options: Namespace) -> AbstractContextManager[object]:
    """While CSV has standard output, the account for people goes to standard error."""
    printed = STANDARD_OUTPUT in (options.csv, vars(options).get("features_csv"))
    return redirect_stdout(sys.stderr) if printed else nullcontext()
