"""Known answers for long columns and for a watch. A small board has room for one at a time."""

from array import array
from typing import TYPE_CHECKING

from ..layout.memory import WIDE
from ..layout.protocol import WATCH_PART
from ..layout.weights import HEADER
from ..network import header, shared, wide_memory
from ..words import address_of
from .progress import evidence
from .selftest import folded

if TYPE_CHECKING:
    from collections.abc import Callable

_ROWS = 104


def _table() -> "list[array[int]]":
    """A white signal, a smooth one, and that one later and with noise."""
    rows, state, smooth = [], 1, [0, 0, 0]
    for _ in range(_ROWS):
        state = state * 421 % 65521
        noise, other = state % 201 - 100, state // 256 - 128
        smooth = smooth[1:] + [7 * smooth[2] // 8 + other]
        rows.append(array("h", [other * other // 50 + noise, smooth[2], smooth[0] + noise]))
    return rows


def _likeness_digest() -> int:
    from ..kernels.channel import describe
    from ..kernels.likeness import likeness

    memory, rows = wide_memory(WIDE.WORDS, 16), _table()[:16]
    x, y = (array("H", [row[column] + 9999 for row in rows]) for column in (0, 1))
    describe(address_of(memory), x, y, shared(16))
    place = address_of(memory), memory[WIDE.x_record], memory[WIDE.y_record]
    return folded(0, array("i", [likeness(*place, 4, of_sizes) for of_sizes in (0, 1)]))


def long_digest(busy: "Callable[[], object]" = tuple) -> int:
    from ..screening.screen import Screen

    digest, screen = _likeness_digest(), Screen(3, examples=_ROWS)
    for row in _table():
        screen.add(row)
    while screen.step():
        busy()
    for first, second in ((0, 1), (1, 2)):
        digest = folded(digest, screen.entry(first, second))
        busy()
    return digest


def watch_digest(busy: "Callable[[], object]" = tuple) -> int:
    from ..judge import Judge

    judge, digest = Judge(channels=3, signed=True), 0
    for number, row in enumerate(_table()):
        judge.feed(row)
        if number % 16 == 8:
            digest = folded(digest, array("i", [judge.state, judge.lag] + evidence(judge)))
            busy()
    return digest


def passes(part: int, busy: "Callable[[], object]" = tuple) -> bool:
    digest = watch_digest if part == WATCH_PART else long_digest
    return digest(busy) == header()[HEADER.known_answers + part]
