"""The server's commands that keep state. Each job loads its code only when it is asked for."""

import struct
from typing import TYPE_CHECKING

from ..layout import protocol

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_WATCH = ("signals.streams", "signals.criteria", "signals.watch", "judge")
_SCREEN = (
    "screening.batch",
    "screening.copies",
    "screening.pairs",
    "screening.work",
    "screening.screen",
)
_LONG = ("kernels.long", "screening.general")


class Request:
    """`busy` tells the host that the board is still at work."""

    def __init__(self, frame: bytearray, busy: "Callable[[], object]") -> None:
        self.frame, self.busy = frame, busy

    def fields(self, layout: str) -> "tuple[int, ...]":
        return struct.unpack_from(layout, self.frame, protocol.HEADER)

    def flag(self, flag: int) -> bool:
        return bool(self.frame[protocol.HEAD.flags] & flag)


class Jobs:
    def __init__(self, request: Request, greeting: bytes) -> None:
        self._request, self._greeting = request, greeting
        self._job: Any = None

    def run(self) -> bytes:
        """Carry out the request, and return what follows the reply's header."""
        request = self._request
        command = request.frame[protocol.HEAD.command]
        if command == protocol.HELLO:
            return self._greeting
        if command == protocol.SELF_TEST:
            part = request.frame[protocol.HEAD.flags]
            self._load(_WATCH if part == protocol.WATCH_PART else _SCREEN + _LONG)
            from . import signal_selftest

            return bytes([signal_selftest.passes(part, request.busy)])
        if command == protocol.SCREEN_BEGIN:
            self._load(_SCREEN)
            from .screen_job import ScreenJob

            self._job = ScreenJob(request)
            return b""
        if command == protocol.MONITOR_BEGIN:
            self._load(_WATCH)
            from .watch_job import WatchJob

            self._job = WatchJob(request)
            return b""
        if command == protocol.CHECK_PART and not (self._job and command in self._job.commands):
            self.forget()
            from .check_job import CheckJob

            self._job = CheckJob(request)
        if not self._job or command not in self._job.commands:
            raise ValueError("unknown command, or its job has not begun")
        return self._job.commands[command]()  # type: ignore[no-any-return]

    def _load(self, modules: "tuple[str, ...]") -> None:
        """Import the larger modules one by one, so that the host never waits long for a sign."""
        self.forget()
        for module in modules:
            self._request.busy()
            __import__(__name__.split(".")[0] + "." + module)

    def forget(self) -> None:
        """Wipe the last job's samples, and free its memory for the next."""
        if self._job:
            self._job.wipe()
        self._job = None
