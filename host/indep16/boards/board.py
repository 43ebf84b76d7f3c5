"""The firmware's features, on whichever board is at the other end of a link."""

import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from indep16.boards.link import Link, StateLostError, request
from indep16.boards.ports import Connection, connect
from indep16.errors import BoardError, WrongAnswerError
from indep16.model import network_file
from indep16.model.batch import ANSWERS, Answers, Settings
from indep16_device.layout import protocol
from indep16_device.layout.outcomes import LARGEST_SEED
from indep16_device.screening.screen import Pair

Result = TypeVar("Result")
_HEADER = [("command", "u1"), ("flags", "u1"), ("sequence", "<u2")]
_SETTINGS = [("alpha", "<u4"), ("seed", "<u4"), ("number", "<u4")]
_CHECK = np.dtype([*_HEADER, *_SETTINGS, ("x", "<u2", 16), ("y", "<u2", 16)])
_NETWORK_FLAGS = {"paper": protocol.PAPER, "wide": protocol.WIDE}
_SAMPLES_A_FRAME = 37
_SECONDS_A_BUFFER = 0.002  # a Pico's time for one step's work on one buffer, generously
_ATTEMPTS = 5


class Board:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.label = link.label

    def check(
        self,
        networks: Sequence[str],
        x: NDArray[Any],
        y: NDArray[Any],
        settings: Settings,
        first_number: int = 0,
    ) -> dict[str, Answers]:
        """Answer (buffers, 16) samples of 16 bits, signed or not, with each network."""
        bodies = np.zeros(len(x), _CHECK)
        bodies["command"] = protocol.CHECK
        bodies["flags"] = (
            sum(_NETWORK_FLAGS[network] for network in networks)
            + protocol.IN_ORDER * bool(settings.ordered)
            + protocol.X_SIGNED * (x.dtype.kind == "i")
            + protocol.Y_SIGNED * (y.dtype.kind == "i")
        )
        bodies["alpha"], bodies["seed"] = settings.alpha_ppb, settings.seed
        bodies["number"] = (first_number + np.arange(len(x))) & LARGEST_SEED
        bodies["x"], bodies["y"] = x.view(np.uint16), y.view(np.uint16)
        replies = self.link.exchange(bodies.view(np.uint8).reshape(-1, protocol.REQUEST))
        layout = [("header", "<u4")] + [(n, ANSWERS[n]) for n in _NETWORK_FLAGS if n in networks]
        answers = np.frombuffer(b"".join(replies), layout)
        return {network: answers[network] for network in networks}

    def ask(self, command: int, payload: bytes = b"", flags: int = 0, seconds: float = 0) -> bytes:
        """Carry out one step of a job that the board holds."""
        (reply,) = self.link.exchange(request(command, flags, payload), seconds)
        if reply[0] == protocol.REFUSED:
            raise BoardError(
                f"{self.label} refused: {reply[protocol.HEADER :].decode(errors='replace')}"
            )
        return bytes(reply[protocol.HEADER :])

    def retrying(self, job: Callable[[], Result]) -> Result:
        """Run a job again from its start whenever the board loses it."""
        for _ in range(_ATTEMPTS - 1):
            try:
                return job()
            except StateLostError:
                continue
        return job()


class RemoteScreen:
    """The firmware's `Screen`, held by a board."""

    def __init__(self, board: Board, features: int, buffers: int, settings: Settings) -> None:
        self._ask = board.ask
        self._seconds = _SECONDS_A_BUFFER * buffers
        self._unsent, self._samples_left = array("H"), 16 * buffers * features
        self.pvalues, self.tested, self.withheld = array("i"), 0, 0
        fields = struct.pack(
            protocol.SCREEN_SETTINGS, features, buffers, settings.alpha_ppb, settings.seed
        )
        self._ask(
            protocol.SCREEN_BEGIN, fields, protocol.IN_ORDER * bool(settings.ordered), seconds=2
        )

    def add(self, example: "array[int]") -> None:
        self._unsent += example
        while (count := min(_SAMPLES_A_FRAME, self._samples_left)) and len(self._unsent) >= count:
            payload = struct.pack(f"<{1 + count}H", count, *self._unsent[:count])
            self._ask(protocol.SCREEN_ADD, payload, seconds=0.2)
            del self._unsent[:count]
            self._samples_left -= count

    def step(self) -> bool:
        reply = self._ask(protocol.SCREEN_STEP, seconds=self._seconds)
        more, self.withheld = struct.unpack_from(protocol.STEP_RESULT, reply)
        self.pvalues = array("i", reply[struct.calcsize(protocol.STEP_RESULT) :])
        self.tested = len(self.pvalues)
        return bool(more)

    def _read(self, what: int, count: int = 0) -> list[int]:
        items: list[int] = []
        while page := self._ask(protocol.SCREEN_READ, struct.pack("<3I", what, count, len(items))):
            items += array("H", page)
        return items

    def keep(self) -> list[int]:
        return self._read(protocol.KEEP)

    def least_dependent(self, count: int) -> list[int]:
        return self._read(protocol.LEAST_DEPENDENT, count)

    def groups(self) -> list[list[int]]:
        items = iter(self._read(protocol.GROUPS))  # each group's size, then its members
        return [[next(items) for _ in range(size)] for size in items]

    def pair(self, first: int, second: int) -> Pair:
        reply = self._ask(protocol.SCREEN_PAIR, struct.pack("<2I", first, second), 0, self._seconds)
        return Pair(*struct.unpack(protocol.PAIR, reply))

    def findings(self) -> Iterator[Pair]:
        # To find the near-duplicates, the board may pass over every other finding in one request.
        while page := self._ask(protocol.SCREEN_FINDINGS, seconds=self._seconds + 1):
            yield from map(Pair._make, struct.iter_unpack(protocol.PAIR, page))


@contextmanager
def serving(connection: Connection, *, trusted: bool = True) -> Iterator[Board]:
    """Start the server, and afterwards the user's own program. Only `validate` needs no trust."""
    with closing(Link(connection)) as link:
        if link.greeting.network_digest != network_file.read()["known_answer"]:
            raise BoardError(f"{link.label} has another release's network: run `indep16 flash`")
        if trusted and not link.greeting.self_test_passed:
            raise WrongAnswerError(f"{link.label} failed its self-test: run `indep16 flash`")
        yield Board(link)


@contextmanager
def open_board(name: str, *, trusted: bool = True) -> Iterator[Board]:
    with connect(name) as connection, serving(connection, trusted=trusted) as board:
        yield board
