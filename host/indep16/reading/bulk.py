"""The long run of plain numbers below a big file's first lines, which NumPy parses at once.

The first lines go through every check, as text. What follows them needs none if it is only more of
the same. If it is anything else, the whole file is read as text.
"""

import io
import re

import numpy as np
from numpy.typing import NDArray

from .limits import check_shape
from .numeric import Cells, proven_mark

HEAD_ROWS = 300
_HEAD = re.compile(rb"(?:[^\n]*\n){%d}" % HEAD_ROWS)
_NUMERALS = b"0123456789+-.eE \r\n"
_EXACT = 2**53  # beyond it, a whole number may lose digits
_MANY_DIGITS = re.compile(r"[^.eE]{16}")


def head_of(data: bytes) -> bytes:
    """A long text's first lines; nothing for a short one."""
    head = _HEAD.match(data)
    return head[0] if head and len(data) > 4 * head.end() else b""


def is_plain(numbers: NDArray[np.generic]) -> bool:
    low, high = (float(end.reduce(numbers, axis=None)) for end in (np.fmin, np.fmax))
    return low > -_EXACT and high < _EXACT


def rest_of(data: bytes, delimiter: str, cells: Cells) -> NDArray[np.float64] | None:
    """The numbers below the head, whose samples are `cells`; None unless all are plain."""
    # Parsing the head's last row again proves that the two parts are read alike.
    text = data[data.rindex(b"\n", 0, len(head_of(data)) - 1) + 1 :].removesuffix(b"\n")
    if not delimiter.isascii() or text.translate(None, _NUMERALS + delimiter.encode()):
        return None
    if delimiter in ";\t" and b"." in text and proven_mark(cells) != ".":
        return None
    if any(map(_MANY_DIGITS.match, cells.ravel())):
        return None
    rows = text.count(b"\n") + 1
    check_shape(rows + len(cells) - 1, cells.shape[1])
    try:
        numbers = np.loadtxt(io.BytesIO(text), delimiter=delimiter.strip(" ") or None, ndmin=2)
        alike = numbers[0].tolist() == list(map(float, cells[-1]))
    except ValueError:
        return None
    return numbers[1:] if alike and len(numbers) == rows and is_plain(numbers) else None
