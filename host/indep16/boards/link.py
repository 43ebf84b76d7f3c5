"""Gets each request answered exactly once, over a link that may lose or damage anything."""

import re
import struct
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indep16.boards import repl
from indep16.boards.ports import PORT_ERRORS, Connection
from indep16.errors import BoardError
from indep16.model.loops import seal_requests
from indep16_device.layout import protocol
from indep16_device.link import wire

Bodies = NDArray[np.uint8]
_END = bytes([protocol.END])
_FRAME = protocol.REQUEST + protocol.TRAILER
_MOST_AT_ONCE = 1 << 14  # well short of the sequence numbers, so a stale reply matches nothing
_SILENCES_BEFORE_RESTART = 6  # a lost byte can cost two frames, and bad luck a few more
_SAME_COMPLAINTS = 4
_LAST_WORDS = re.compile(rb"\n(\w+(?:Error|Interrupt)\b[^\r\n]*)\r\n\x04>")


class StateLostError(BoardError):
    """The server had to be restarted, so the job that it held must begin again."""


@dataclass(frozen=True)
class Greeting:
    window: int
    self_test_passed: bool
    network_digest: int
    release: str
    board: str


def request(command: int, flags: int = 0, payload: bytes = b"") -> Bodies:
    body = (bytes([command, flags, 0, 0]) + payload).ljust(protocol.REQUEST, b"\0")
    return np.frombuffer(body, np.uint8)[None]


class Link:
    def __init__(self, connection: Connection) -> None:
        self._port, self._patience = connection.port, connection.patience
        self.label = connection.label
        self._table = wire.crc_table()
        self._sequence = 0
        self._unframed = b""  # what has come since the last END
        self._busy = False
        self.resends = self.restarts = 0
        self._frames(request(protocol.HELLO))  # a first compile must not count against the board
        self.restart()

    def restart(self) -> None:
        with self._reporting_loss():
            self.greeting = self._start(time.monotonic() + self._patience.give_up)

    def close(self) -> None:
        with suppress(*PORT_ERRORS):  # an unplugged board needs no releasing
            repl.release(self._port)

    @contextmanager
    def _reporting_loss(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError as error:
            raise BoardError(
                f"{self.label} gave no answer for {self._patience.give_up:g} s: "
                "check that it runs MicroPython, or reset it"
            ) from error
        except PORT_ERRORS as error:
            raise BoardError(f"{self.label} was unplugged or reset: plug it in again") from error

    def _frames(self, bodies: Bodies) -> tuple[int, list[bytes]]:
        first, self._sequence = self._sequence, (self._sequence + len(bodies)) & 0xFFFF
        frames = np.zeros((len(bodies), _FRAME), np.uint8)
        frames[:, : protocol.REQUEST] = bodies
        frames[:, 2:4] = (first + np.arange(len(bodies))).astype("<u2")[:, None].view(np.uint8)
        seal_requests(frames, len(frames), self._table)
        return first, frames.view(f"V{_FRAME}").ravel().tolist()

    def _replies(self) -> Iterator[bytearray]:
        *frames, rest = (self._unframed + repl.read_waiting(self._port)).split(_END)
        self._unframed = rest[-512:]
        self._busy = b"" in frames  # between the steps of a long job, the board sends a lone END
        for frame in frames:
            body = bytearray(frame + _END)
            if size := wire.unseal(body, len(body), self._table):
                yield body[:size]

    def _last_words(self) -> str:
        """The exception that stopped the server, if the REPL has just printed one."""
        found = _LAST_WORDS.search(self._unframed)
        return found[1].decode(errors="replace") if found else ""

    def _start(self, deadline: float) -> Greeting:
        complaints = Counter[str]()
        while time.monotonic() < deadline:
            with suppress(TimeoutError):
                repl.launch(self._port, repl.START_SERVER, self._patience.resend)
                self._unframed = b""
                if greeting := self._greet(
                    max(deadline, time.monotonic() + 6 * self._patience.resend)
                ):
                    return greeting
                complaint = self._last_words()
                if complaint.endswith("no module named 'indep16_device'"):
                    raise BoardError(f"{self.label} has no indep16 firmware: run `indep16 flash`")
                if complaint.endswith(("'indep16_device.link'", "import name link")):
                    raise BoardError(f"{self.label} has an older firmware: run `indep16 flash`")
                # Damage to the command gives a SyntaxError, or else seldom the same error twice.
                complaints[complaint] += "Error" in complaint and "Syntax" not in complaint
                if complaints[complaint] == _SAME_COMPLAINTS:
                    raise BoardError(
                        f"the firmware on {self.label} cannot start ({complaint}): "
                        "run `indep16 flash`"
                    )
        raise TimeoutError

    def _greet(self, deadline: float) -> Greeting | None:
        silences = 0
        while silences < _SILENCES_BEFORE_RESTART and time.monotonic() < deadline:
            self._port.write(self._frames(request(protocol.HELLO))[1][0])
            due = min(deadline, time.monotonic() + self._patience.resend)
            while True:
                for body in self._replies():
                    if body[0] == protocol.HELLO:
                        return self._read_greeting(bytes(body[protocol.HEADER :]))
                if self._last_words():
                    return None
                if time.monotonic() > due:
                    break
            silences += b"OK" not in self._unframed  # after the REPL's OK, imports are under way
        return None

    def _read_greeting(self, payload: bytes) -> Greeting:
        if payload[0] != protocol.VERSION:
            age = "an older" if payload[0] < protocol.VERSION else "a newer"
            raise BoardError(
                f"{self.label} has {age} firmware (protocol {payload[0]}, not {protocol.VERSION}): "
                "run `indep16 flash`"
            )
        _, window, passed, digest, *release = struct.unpack_from(protocol.GREETING.FORMAT, payload)
        board = payload[protocol.GREETING.BYTES :].decode(errors="replace")
        return Greeting(window, bool(passed), digest, ".".join(map(str, release)), board)

    def exchange(self, bodies: Bodies, job_seconds: float | None = None) -> list[bytearray]:
        """Return each request's reply, header included, keeping the board's window full.

        A request that relies on the server's state gives `job_seconds`, the time for which a Pico
        must stay silent over it. Then a restart raises StateLostError; otherwise it goes unnoticed.
        """
        replies: list[bytearray] = []
        with self._reporting_loss():
            for start in range(0, len(bodies), _MOST_AT_ONCE):
                replies += self._exchange(bodies[start : start + _MOST_AT_ONCE], job_seconds)
        return replies

    def _exchange(self, bodies: Bodies, job_seconds: float | None) -> list[bytearray]:
        first, frames = self._frames(bodies)
        replies: dict[int, bytearray] = {}
        waiting, in_flight = deque(range(len(frames))), deque[int]()
        allowance = (job_seconds or 0) * self._patience.slowdown
        answered_at = sent_at = time.monotonic()
        silences = 0
        while len(replies) < len(frames):
            outgoing = []
            while waiting and len(in_flight) < self.greeting.window:
                if (index := waiting.popleft()) not in replies:
                    in_flight.append(index)
                    outgoing.append(frames[index])
            if outgoing:
                self._port.write(b"".join(outgoing))
                sent_at = time.monotonic()

            before = len(replies)
            for body in self._replies():
                index = (body[2] + 256 * body[3] - first) & 0xFFFF
                if index < len(frames) and index not in replies:
                    replies[index] = body
                    # Replies keep their order, so whatever was sent before this one is lost.
                    while index in in_flight and (lost := in_flight.popleft()) != index:
                        waiting.appendleft(lost)
                        self.resends += 1

            now, stopped = time.monotonic(), self._last_words()
            if len(replies) > before or self._busy:
                answered_at = sent_at = now
                silences = 0
            elif stopped or now - sent_at > self._patience.resend + allowance:
                deadline = answered_at + self._patience.give_up + allowance
                if now > deadline:
                    raise TimeoutError
                self.resends += len(in_flight)
                waiting.extendleft(reversed(in_flight))
                in_flight.clear()
                silences += 1
                if stopped or silences % _SILENCES_BEFORE_RESTART == 0:
                    self.restarts += 1
                    self._start(deadline)
                    if job_seconds is not None:
                        raise StateLostError(f"{self.label} keeps restarting: check its cable")
        return [replies[index] for index in range(len(frames))]
