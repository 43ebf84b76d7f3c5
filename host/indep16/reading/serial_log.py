"""Lines as a board prints them and a serial monitor saves them.

One rule covers tuples, lists, dicts and labelled values: a line is numbers with text between them,
and the lines that hold samples all have the same text. The word before a `:` or `=` names a column.
"""

import re
from collections import Counter

from .model import Rows
from .wording import skipped

_CLOCK = r"(\d{4}-\d\d-\d\d[ T])?\d{1,2}:\d\d:\d\d([.:,]\d+)?"
_STAMP = re.compile(rf"\s*({_CLOCK}\s*(->|>|:(?!\d))|\[\s*({_CLOCK}|\d+\.\d+)\s*\](?=\s*\S))\s*")
_NUMBER = re.compile(
    r"(?<![\w.])([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|None|True|False)(?!\w*\s*[:=])", re.I
)
_LABEL = re.compile(r"""([^\s,;|:=(\[{>'"][^,;|:=(\[{'"]*?)['"]?\s*[:=]\s*$""")
_SAMPLED = 200


def without_stamps(lines: list[str], notes: list[str]) -> list[str]:
    sample = [line for line in lines[:_SAMPLED] if line.strip()]
    if 2 * sum(bool(_STAMP.match(line)) for line in sample) <= len(sample):
        return lines
    notes.append("Left out the time stamp before each line.")
    return [line[stamp.end() :] if (stamp := _STAMP.match(line)) else line for line in lines]


def _split(line: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The text between a line's numbers, and the numbers."""
    parts = _NUMBER.split(line[:100_000])
    return tuple(" ".join(text.split()) for text in parts[::2]), tuple(parts[1::2])


def read_log(lines: list[str], first: int, notes: list[str]) -> Rows | None:
    """The rows, with the names as line 0's; or None if the lines are a plain table's."""
    sample = [line for line in lines[:_SAMPLED] if line.strip()]
    shapes = Counter(_split(line)[0] for line in sample).most_common(1)
    if not shapes or 2 * shapes[0][1] <= len(sample):
        return None
    shape = shapes[0][0]
    labels = [_LABEL.search(text) for text in shape[:-1]]
    bracketed = shape[0][-1:] + shape[-1][:1] in ("()", "[]", "{}") and set(shape[1:-1]) <= {
        ",",
        "",
    }
    if len(shape) < 2 or not (bracketed or all(labels)):
        return None
    rows: Rows = {
        0: tuple(
            label[1].split(" ", bool(at))[-1] if label else "" for at, label in enumerate(labels)
        )
    }
    odd = []
    for number, line in enumerate(lines, first):
        own, numbers = _split(line)
        if own == shape:
            rows[number] = numbers
        elif line.strip():
            odd.append(number)
    notes += skipped(odd, "not of the same form as the other lines")
    return rows
