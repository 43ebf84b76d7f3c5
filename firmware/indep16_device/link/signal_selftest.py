"""Known answers for long columns and for a watch. A small board has room for one at a time."""

from array import array
from typing import TYPE_CHECKING

from ..kernels.verdict import evaluate
from ..layout.memory import ANSWER, WIDE
from ..layout.outcomes import CERTAIN
from ..layout.protocol import WATCH_PART
from ..layout.weights import HEADER
from ..network import header, shared, wide_memory
from ..words import address_of
from .progress import evidence
from .selftest import folded

if TYPE_CHECKING:
    from collections.abc import Callable

_ROWS, _SHORT = 104, 20


def _table() -> "list[array[int]]":
    """A white signal, a smooth one, and that one later and with noise."""
    rows, state, smooth = [], 1, [0, 0, 0]
    for _ in range(_ROWS):
        state = state * 421 % 65521
        noise, other = state % 201 - 100, state // 256 - 128
        smooth = smooth[1:] + [7 * smooth[2] // 8 + other]
        rows.append(array("h", [other * other // 50 + noise, smooth[2], smooth[0] + noise]))
    return rows


def _screen_digest(rows: "list[array[int]]", busy: "Callable[[], object]") -> int:
    from ..screening.screen import Screen

    digest, screen = 0, Screen(3, examples=len(rows), alpha=CERTAIN // 2)
    for row in rows:
        screen.add(row)
    while screen.step():
        busy()
    for first, second in ((0, 1), (1, 2)):
        digest = folded(digest, screen.entry(first, second))
        busy()
    return digest


def long_digest(busy: "Callable[[], object]" = tuple) -> int:
    """A long screen and a short one, and checks of samples enough to be tested for hum."""
    rows = _table()
    digest = _screen_digest(rows, busy) ^ _screen_digest(rows[:_SHORT], busy)
    memory, size = wide_memory(WIDE.WORDS, _SHORT), shared(_SHORT)
    memory[WIDE.alpha], memory[WIDE.ordered] = CERTAIN // 2, 1
    for start in range(0, _ROWS - _SHORT, 6):
        x, y = (array("H", [row[k] + 9999 for row in rows[start : start + _SHORT]]) for k in (0, 1))
        evaluate(address_of(memory), size, x, y)
        digest = folded(digest, memory[WIDE.answer : WIDE.answer + ANSWER.WORDS])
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
