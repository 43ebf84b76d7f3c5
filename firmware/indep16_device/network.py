"""Loads the parts of the network file that the counts of samples in use need."""

from binascii import crc32
from typing import TYPE_CHECKING

import micropython

from .layout.memory import RECORD, SORT, WIDE
from .layout.notation import inline
from .layout.weights import (
    CHECK_MASK,
    COMMON,
    FEWEST,
    FORMAT,
    HEADER,
    LONGER,
    LONGEST,
    MOST_SHORT,
    SIZE,
)
from .words import address_of, zeros

if TYPE_CHECKING:
    from array import array
    from typing import Any

try:  # `indep16 package` puts the file in a module, for freezing
    from .frozen_network import open  # type: ignore[import-not-found]
except ImportError:
    pass

FILE = __file__.rsplit("network.", 1)[0] + "wide.net"


def wide_memory(fixed: int, samples: int, more: int = 0) -> "array[int]":
    """A block of `fixed` words, then the keys and two records for `samples`, then `more` words."""
    x_record = fixed + 2 * (samples + 1)
    memory = zeros(x_record + 2 * (RECORD.rows + samples) + more)
    memory[SORT.count], memory[SORT.keys], memory[WIDE.y_column] = samples, fixed + 1, 1
    memory[WIDE.x_record], memory[WIDE.y_record] = x_record, x_record + RECORD.rows + samples
    return memory


@inline
def size_number(count: int) -> int:
    return (
        (count if count <= MOST_SHORT else MOST_SHORT + 1)
        + int(count >= LONGER)
        + int(count >= LONGEST)
        - FEWEST
    )


@micropython.viper
def _widen(word: ptr32, start: int, count: int) -> None:
    """Turn the signed bytes in the first half of some words into their lanes."""
    lanes = ptr8(int(word) + 4 * start)
    while count:
        count -= 1
        low, high = lanes[2 * count] ^ 128, lanes[2 * count + 1] ^ 128
        word[start + count] = low - 128 + ((high - 128) << 16)


def _read(file: "Any", at: int, part: "memoryview") -> None:
    file.seek(at)
    file.readinto(part)
    if part[0] != crc32(part[1:], FORMAT) & CHECK_MASK:
        raise ValueError(FILE + " is damaged or from another release: run `indep16 flash`")


def header() -> "array[int]":
    words = zeros(HEADER.WORDS)
    with open(FILE, "rb") as file:
        _read(file, 0, memoryview(words))
    return words


def _load(first: int, last: int) -> "array[int]":
    """The common tables, the sizes, and each set of weights that they use."""
    size, starts, end = zeros(SIZE.WORDS), {}, COMMON.WORDS + (last + 1 - first) * SIZE.WORDS
    with open(FILE, "rb") as file:
        _read(file, 0, memoryview(zeros(HEADER.WORDS)))
        for number in range(first, last + 1):
            _read(file, HEADER.BYTES + COMMON.BYTES + number * SIZE.BYTES, memoryview(size))
            if size[SIZE.weights] not in starts:
                starts[size[SIZE.weights]] = end + 1, size[SIZE.weight_words]
                end += 1 + size[SIZE.weight_words]
        image = zeros(end)
        view = memoryview(image)
        _read(file, HEADER.BYTES, view[: COMMON.WORDS])
        for number in range(first, last + 1):
            at = COMMON.WORDS + (number - first) * SIZE.WORDS
            part = view[at : at + SIZE.WORDS]
            _read(file, HEADER.BYTES + COMMON.BYTES + number * SIZE.BYTES, part)
            part[SIZE.weights], part[SIZE.common] = starts[part[SIZE.weights]][0] - at, -at
        for place, (start, words) in starts.items():
            _read(file, place, view[start - 1 : start + words // 2])
            _widen(image, start, words)
    return image


_loaded: "dict[tuple[int, int], array[int]]" = {}


def shared(count: int, fewest: int = 0) -> int:
    """The address of the one copy of the SIZE for `count`. Those down to `fewest` lie before it."""
    last = size_number(count)
    first = size_number(fewest) if fewest else last
    for (low, high), image in list(_loaded.items()):
        if low <= first and last <= high:
            return address_of(image) + COMMON.WORDS + (last - low) * SIZE.WORDS
    _loaded.setdefault((first, last), _load(first, last))  # another thread may have been quicker
    return shared(count, fewest)
