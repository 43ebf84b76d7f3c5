"""Rows from delimited text."""

import csv
import re
from itertools import islice

from ..errors import InputError
from .limits import check_limit, check_shape
from .model import ReadOptions, Rows
from .numeric import is_number
from .serial_log import read_log, without_stamps
from .wording import skipped

_COMMENT_OR_BLANK = re.compile(r"\s*(#+( |$)|$)")  # "#id,x,y" is a header, so a space is needed
_DELIMITER_WORDS = {"tab": "\t", r"\t": "\t", "space": " "}


def read_delimited(data: bytes, options: ReadOptions, notes: list[str]) -> tuple[Rows, str]:
    """Return the rows and their delimiter."""
    text = _decode(data, options.encoding).replace("\r\n", "\n").replace("\r", "\n")
    check_limit("rows", text.count("\n"))
    lines = without_stamps(text.removesuffix("\n").split("\n"), notes)

    # Comments and titles are free text, so their quotes must not reach the CSV parser.
    start = next((i for i, line in enumerate(lines) if not _COMMENT_OR_BLANK.match(line)), None)
    if start is None:
        raise InputError("no data, only blank lines or comments")
    while start + 1 < len(lines) and _is_remark(lines[start], lines[-1]):
        start += 1
    if options.header:
        start = min(options.header - 1, len(lines))
        lines[start : start + 1] = [line.removeprefix("# ") for line in lines[start : start + 1]]
    notes += skipped(range(1, start + 1), "above the table")
    del lines[:start]

    if not options.delimiter and not options.header and (log := read_log(lines, start + 1, notes)):
        check_shape(len(log), len(log[0]))
        return log, " "

    delimiter = options.delimiter or _find_delimiter(lines, options.decimal)
    delimiter = _DELIMITER_WORDS.get(delimiter, delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter takes one character, 'tab' or 'space', not {delimiter!r}")
    if delimiter == " ":
        lines = [re.sub(r"\s+", " ", line.strip()) for line in lines]
    check_limit("cells", sum(line.count(delimiter) + 1 for line in lines))

    rows: Rows = {}
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for cells in reader:
            rows[number] = tuple(map(str.strip, cells))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {number} has an unclosed or misplaced quote, or an overlong cell ({error}); "
            "correct it, or check --delimiter and --header"
        ) from error
    check_shape(1, max(map(len, rows.values()), default=0))
    return rows, delimiter


def _is_remark(line: str, data: str) -> bool:
    """A recorder's comment. A header may start with % too, but it has the data's delimiters."""
    delimiters = [sum(map(text.count, ",;\t|")) for text in (line, data)]
    return line.lstrip().startswith(("%", "//")) and (delimiters[0] != delimiters[1] or "=" in line)


def _decode(data: bytes, encoding: str) -> str:
    advice = "name its encoding with --encoding (such as cp1252 or utf-16), or save it as CSV"
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f"--encoding {encoding!r} is not a known text encoding") from error
    except ValueError as error:
        raise InputError(f"not {encoding} text ({error}); {advice}") from error
    if "\0" in text:
        raise InputError(f"binary data, not {encoding} text; {advice}")
    return text


def _find_delimiter(lines: list[str], decimal: str | None) -> str:
    """The first candidate that cuts numbers out of most lines.

    Commas and spaces come last, because they also occur inside numbers and dates.
    """
    sample = [line[:10_000] for line in islice(filter(str.strip, lines), 100)]
    sample = sample[len(sample) // 2 :]  # past any titles
    # In "9,72 9,58", commas would cut out "72 9", and spaces cut out only numbers.
    spaced = all(re.fullmatch(r"\s*(-?\d+(,\d+)?\s+)+-?\d+(,\d+)?\s*", line) for line in sample)
    comma_is_taken = (decimal == "," or spaced) and '"' not in "".join(sample)
    for delimiter in "\t;| " if comma_is_taken else "\t;|, ":
        split = [next(csv.reader([line], delimiter=delimiter)) for line in sample]
        cut = sum(len(row) > 1 and any(is_number(c.strip()) for c in row) for row in split)
        if 2 * cut >= len(sample):
            return delimiter
    return "\t" if comma_is_taken else ","
