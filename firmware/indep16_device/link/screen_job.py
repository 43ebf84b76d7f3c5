"""A screen that a host drives."""

import struct
from array import array
from typing import TYPE_CHECKING

from micropython import const

from ..layout import protocol
from ..layout.memory import ENTRY
from ..screening.screen import Screen

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .jobs import Request

_QUIET_STEPS = const(16)  # a reply is due after this many steps, with or without p-values
_PAIRS_A_STEP = const(18)  # whose p-values and correlations fill a reply
_WORDS = const((protocol.LARGEST_REPLY - protocol.HEADER) // 4)


class ScreenJob:
    def __init__(self, request: "Request") -> None:
        self._request = request
        features, examples, alpha, seed, limit = request.fields(protocol.SCREEN_SETTINGS.FORMAT)
        ordered = request.flag(protocol.IN_ORDER)
        self._screen = Screen(
            features, 1, alpha, seed, ordered, _PAIRS_A_STEP, examples, None, limit or None
        )
        self._pages, self._items = self._pages_of_findings(), array("i")
        self.wipe = self._screen.wipe
        self.commands = {
            protocol.SCREEN_ADD: self._add,
            protocol.SCREEN_TELL: self._tell,
            protocol.SCREEN_STEP: self._step,
            protocol.SCREEN_READ: self._read,
            protocol.SCREEN_PAIR: lambda: bytes(self._screen.entry(*request.fields("<2i"))),
            protocol.SCREEN_FINDINGS: lambda: next(self._pages),
        }

    def _add(self) -> bytes:
        count, *samples = self._request.fields(protocol.SAMPLES.FORMAT)
        self._screen.extend(array("H", samples[:count]))
        return b""

    def _tell(self) -> bytes:
        what, count, *arguments = self._request.fields(protocol.TELLING.FORMAT)
        for at in range(0, 2 * count, 2):
            if what == protocol.DEMOTE:
                self._screen.demote(arguments[at])
            else:
                tell = self._screen.omit if what == protocol.OMIT else self._screen.prefer
                tell(arguments[at], arguments[at + 1])
        return b""

    def _step(self) -> bytes:
        screen = self._screen
        for _ in range(_QUIET_STEPS):
            more = screen.step()
            if screen.tested or not more:
                break
            if screen.buffers > 1:
                self._request.busy()
        pvalues, correlations = screen.pvalues, screen.correlations[: screen.tested]
        head = struct.pack(protocol.STEP_RESULT.FORMAT, more, screen.withheld)
        return head + bytes(pvalues[: screen.tested]) + bytes(array("h", list(correlations)))

    def _read(self) -> bytes:
        screen = self._screen
        what, start = self._request.fields(protocol.READING.FORMAT)
        if start == 0 and what == protocol.RESULT_WORDS:
            self._items = screen.result().words
        elif start == 0:
            self._items = array(
                "i", screen.copies() if what == protocol.COPIES else screen.repeats()
            )
        return bytes(self._items[start : start + _WORDS])

    def _pages_of_findings(self) -> "Iterator[bytes]":
        page = _WORDS // ENTRY.WORDS * ENTRY.WORDS
        for entries in self._screen.found_entries():
            for at in range(0, len(entries), page):
                yield bytes(entries[at : at + page])
        while True:
            yield b""
