"""The server's commands that keep state: a screen, or a monitor."""

import struct
from array import array
from typing import TYPE_CHECKING

from micropython import const

from ..judge import Judge
from ..layout import protocol
from ..monitor import Monitor
from ..screening.screen import Screen

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..screening.screen import Pair

_QUIET_STEPS = const(16)  # a reply is due after this many steps, with or without p-values
_ROOM = protocol.LARGEST_REPLY - protocol.HEADER


class Jobs:
    def __init__(self, request: bytearray, greeting: bytes) -> None:
        self._request = request
        self._screen: Screen | None = None
        self._judge: Judge | None = None
        self._example, self._filled = array("H"), 0
        self._commands = {
            protocol.HELLO: lambda: greeting,
            protocol.SCREEN_BEGIN: self._screen_begin,
            protocol.SCREEN_ADD: self._screen_add,
            protocol.SCREEN_STEP: self._screen_step,
            protocol.SCREEN_READ: self._screen_read,
            protocol.SCREEN_PAIR: self._screen_pair,
            protocol.SCREEN_FINDINGS: self._screen_findings,
            protocol.MONITOR_BEGIN: self._monitor_begin,
            protocol.MONITOR_STEP: self._monitor_step,
        }

    def run(self) -> bytes:
        """Carry out the request, and return what follows the reply's header."""
        if self._request[0] not in self._commands:
            raise ValueError("unknown command")
        return self._commands[self._request[0]]()

    def _fields(self, layout: str) -> "tuple[int, ...]":
        return struct.unpack_from(layout, self._request, protocol.HEADER)

    def _flag(self, flag: int) -> bool:
        return bool(self._request[1] & flag)

    def forget(self) -> None:
        """Wipe the last job's samples, and free its memory for the next."""
        if self._screen:
            self._screen.wipe()
            for i in range(len(self._example)):
                self._example[i] = 0
        self._screen = self._judge = None
        self._findings: Iterator[Pair] = iter(())

    def _begun(self) -> Screen:
        if not self._screen:
            raise ValueError("no screen has begun")
        return self._screen

    def _screen_begin(self) -> bytes:
        self.forget()
        features, buffers, alpha, seed = self._fields(protocol.SCREEN_SETTINGS)
        self._screen = Screen(features, buffers, alpha, seed, self._flag(protocol.IN_ORDER))
        self._findings = self._screen.findings()
        self._example, self._filled = array("H", range(features)), 0
        return b""

    def _screen_add(self) -> bytes:
        screen = self._begun()
        fields = self._fields("<38H")
        for sample in fields[1 : 1 + fields[0]]:
            self._example[self._filled] = sample
            self._filled = (self._filled + 1) % screen.features
            if not self._filled:
                screen.add(self._example)
        return b""

    def _screen_step(self) -> bytes:
        screen = self._begun()
        for _ in range(_QUIET_STEPS):
            more = screen.step()
            if screen.tested or not more:
                break
        pvalues = bytes(screen.pvalues[: screen.tested])
        return struct.pack(protocol.STEP_RESULT, more, screen.withheld) + pvalues

    def _screen_read(self) -> bytes:
        screen = self._begun()
        what, count, start = self._fields("<3I")
        if what == protocol.GROUPS:
            items = [item for group in screen.groups() for item in [len(group)] + group]
        else:
            items = screen.keep() if what == protocol.KEEP else screen.least_dependent(count)
        return bytes(array("H", items[start : start + _ROOM // 2]))

    def _screen_pair(self) -> bytes:
        return struct.pack(protocol.PAIR, *self._begun().pair(*self._fields("<2I")))

    def _screen_findings(self) -> bytes:
        self._begun()
        page = b""
        for pair in self._findings:
            page += struct.pack(protocol.PAIR, *pair)
            if len(page) + struct.calcsize(protocol.PAIR) > _ROOM:
                break
        return page

    def _monitor_begin(self) -> bytes:
        self.forget()
        settings = self._fields(protocol.MONITOR_SETTINGS)
        self._judge = Judge(*settings[4:]) if self._flag(protocol.REPLAY) else Monitor(*settings)  # type: ignore[arg-type]
        return b""

    def _monitor_step(self) -> bytes:
        judge, samples = self._judge, b""
        if isinstance(judge, Monitor):
            judge.step()
            samples = bytes(judge.x) + bytes(judge.y)
        elif judge:
            judge.add(array("H", self._request[16:48]), array("H", self._request[48:80]))
        else:
            raise ValueError("no monitor has begun")
        sums = (judge.state, judge.buffers, judge.withheld, judge.monotone, judge.shape)
        bounds = (judge.monotone_bound, judge.shape_bound, judge.clear_bound)
        return struct.pack(protocol.MONITOR_STATE, *(sums + bounds)) + samples
