"""The firmware's features, on whichever board is at the other end of a link."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from indep16.boards.link import Link, StateLostError, request
from indep16.boards.ports import Connection, connect
from indep16.errors import BoardError, WrongAnswerError
from indep16.model import network_file
from indep16.model.batch import ANSWERS, Answers
from indep16.model.dtypes import dtype_of
from indep16.model.settings import Settings
from indep16_device import __version__
from indep16_device.layout import protocol
from indep16_device.layout.outcomes import LARGEST_SEED

Result = TypeVar("Result")
_NETWORK_FLAGS = {"paper": protocol.PAPER, "wide": protocol.WIDE}
_REPLIES = {"paper": dtype_of(protocol.PAPER_REPLY), "wide": dtype_of(protocol.WIDE_REPLY)}
(_SAMPLES_A_PART,) = protocol.PART.FIELDS["samples"].shape
_ATTEMPTS = 5


def _flags(x: NDArray[Any], y: NDArray[Any], settings: Settings) -> int:
    signs = protocol.X_SIGNED * (x.dtype.kind == "i") + protocol.Y_SIGNED * (y.dtype.kind == "i")
    return signs + protocol.IN_ORDER * bool(settings.ordered)


class Board:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.label = link.label
        self._parts_passed: dict[int, bool] = {}

    def check(
        self,
        networks: Sequence[str],
        x: NDArray[Any],
        y: NDArray[Any],
        settings: Settings,
        first_number: int = 0,
    ) -> dict[str, Answers]:
        """Answer (buffers, count) samples of 16 bits, signed or not, for a count up to 64."""
        if x.shape[1] != 16:
            return {"wide": self.check_in_parts(x, y, settings, first_number)}
        numbers = (first_number + np.arange(len(x))) & LARGEST_SEED
        bodies = np.zeros(len(x), dtype_of(protocol.CHECKING))
        bodies["command"] = protocol.CHECK
        bodies["flags"] = sum(map(_NETWORK_FLAGS.__getitem__, networks)) + _flags(x, y, settings)
        bodies["alpha"], bodies["seed"] = settings.alpha_ppb, settings.seed
        bodies["number"] = numbers
        bodies["x"], bodies["y"] = x.view(np.uint16), y.view(np.uint16)
        frames = self.link.exchange(bodies.view(np.uint8).reshape(-1, protocol.REQUEST))
        layout = [("head", "<u4")] + [part for part in _REPLIES.items() if part[0] in networks]
        answers = np.frombuffer(b"".join(frames), layout)
        return {network: answers[network] for network in networks}

    def check_in_parts(
        self, x: NDArray[Any], y: NDArray[Any], settings: Settings, first_number: int = 0
    ) -> Answers:
        """The wide network's whole answers, one buffer at a time."""
        replies = [
            self.retrying(partial(self._in_parts, *pair, settings, number & LARGEST_SEED))
            for number, pair in enumerate(zip(x, y, strict=True), first_number)
        ]
        return np.frombuffer(b"".join(replies), ANSWERS["wide"])

    def _in_parts(self, x: NDArray[Any], y: NDArray[Any], settings: Settings, number: int) -> bytes:
        samples = [*x.view(np.uint16), *y.view(np.uint16), *_SAMPLES_A_PART * [0]]
        for start in range(0, 2 * len(x), _SAMPLES_A_PART):
            fields = settings.alpha_ppb, settings.seed, number, len(x), start
            part = struct.pack(protocol.PART.FORMAT, *fields, *samples[start:][:_SAMPLES_A_PART])
            reply = self.ask(protocol.CHECK_PART, part, _flags(x, y, settings))
        return reply

    def _passes(self, part: int) -> bool:
        if part not in self._parts_passed:
            reply = self.retrying(lambda: self.ask(protocol.SELF_TEST, flags=part))
            self._parts_passed[part] = reply == b"\1"
            if part == protocol.LONG_PART:
                self.link.restart()  # a small board has no room for what that left in its heap
        return self._parts_passed[part]

    def require(self, part: int) -> None:
        """Run the part of the self-test for the kernels that a job is about to use."""
        if not self._passes(part):
            raise WrongAnswerError(f"{self.label} failed its self-test: run `indep16 flash`")

    def passes_whole_self_test(self) -> bool:
        passed = self.link.greeting.self_test_passed and self._passes(protocol.WATCH_PART)
        self.link.restart()  # which frees that part's code
        return passed and self._passes(protocol.LONG_PART)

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


@contextmanager
def serving(connection: Connection, *, trusted: bool = True) -> Iterator[Board]:
    """Start the server, and afterwards the user's own program. Only `validate` needs no trust."""
    with closing(Link(connection)) as link:
        if link.greeting.release != __version__:
            raise BoardError(
                f"{link.label} has firmware {link.greeting.release}, and this is indep16 "
                f"{__version__}: run `indep16 flash`"
            )
        if link.greeting.network_digest != network_file.shipped().header["digest"]:
            raise BoardError(f"{link.label} has another release's network: run `indep16 flash`")
        if trusted and not link.greeting.self_test_passed:
            raise WrongAnswerError(f"{link.label} failed its self-test: run `indep16 flash`")
        yield Board(link)


@contextmanager
def open_board(name: str, *, trusted: bool = True) -> Iterator[Board]:
    with connect(name) as connection, serving(connection, trusted=trusted) as board:
        yield board
