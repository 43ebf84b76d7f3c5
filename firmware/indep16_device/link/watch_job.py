"""A watch that a host follows: on the board's own sensors, or on samples that the host sends."""

import struct
from array import array
from typing import TYPE_CHECKING

from ..judge import Judge
from ..layout import protocol
from ..layout.signals import BUFFER
from ..verdicts import KINDS
from .progress import evidence

if TYPE_CHECKING:
    from typing import Any

    from .jobs import Request


class WatchJob:
    def __init__(self, request: "Request") -> None:
        self._request, self.commands = request, {protocol.MONITOR_STEP: self._step}
        channels, rate, seconds, false_alarm, miss, weakest, seed = request.fields(
            protocol.MONITOR_SETTINGS.FORMAT
        )
        self._judge: Any
        self._replay = request.flag(protocol.REPLAY)
        if self._replay:
            self._judge = Judge(false_alarm, miss, weakest, seed, None, channels)
            return
        from ..monitor import Monitor

        text = request.frame[protocol.HEADER + protocol.MONITOR_SETTINGS.BYTES : protocol.REQUEST]
        names = bytes(text).rstrip(b"\0").decode().split(",")
        pins = [int(name) if name.isdigit() else name for name in names]
        self._judge = Monitor(pins, None, rate, seconds, false_alarm, miss, weakest, seed)

    def _step(self) -> bytes:
        judge = self._judge
        what, channel, *samples = self._request.fields(f"<BB{BUFFER}H")
        if what == protocol.PUT:
            judge.readings[channel][:] = array("H", samples)
            return b""
        if what == protocol.GET:
            return bytes(judge.readings[channel])
        if what == protocol.FOUND_PAIRS:
            # A lag is 144 samples at most, and a multiple of its scale.
            return b"".join(
                struct.pack("<3Bb", 8 * x + y, KINDS.index(kind), scale, lag // scale)
                for x, y, kind, scale, lag in judge.pairs
            )
        if self._replay:
            judge.add(judge.readings)
        else:
            judge.step()
        state = [judge.state, judge.faulty_channel, judge.buffers] + evidence(judge)
        return struct.pack(protocol.MONITOR_STATE.FORMAT, *state)

    def wipe(self) -> None:
        self._judge.restart()
