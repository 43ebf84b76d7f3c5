"""The firmware's `Screen`, held by a board."""

import struct
from array import array
from collections.abc import Iterator

from tqdm import tqdm

from indep16.boards.board import Board
from indep16.model.settings import Settings
from indep16_device.layout import protocol
from indep16_device.layout.weights import MOST_SHORT
from indep16_device.screening.result import Result

(_SAMPLES_A_FRAME,) = protocol.SAMPLES.FIELDS["samples"].shape
_TELLINGS_A_FRAME, _ = protocol.TELLING.FIELDS["arguments"].shape
_SECONDS_A_ROW = 0.0002  # a Pico's time for one long pair, in the middle of which it cannot answer


class RemoteScreen:
    def __init__(
        self, board: Board, features: int, rows: int, settings: Settings, limit: int | None
    ) -> None:
        if rows > MOST_SHORT:
            board.require(protocol.LONG_PART)
        self._board, self._seconds = board, _SECONDS_A_ROW * rows * (rows > MOST_SHORT)
        self._told: dict[int, list[int]] = {}
        self.pvalues, self.correlations = array("i"), array("i")
        self.tested = self.withheld = 0
        fields = features, rows, settings.alpha_ppb, settings.seed, limit or 0
        begin = struct.pack(protocol.SCREEN_SETTINGS.FORMAT, *fields)
        board.ask(protocol.SCREEN_BEGIN, begin, protocol.IN_ORDER * bool(settings.ordered))
        pairs = features * (features - 1) // 2
        self._progress = tqdm(total=pairs, unit=" pairs", disable=None, delay=2, leave=False)

    def _ask(self, command: int, payload: bytes = b"") -> bytes:
        tests = command in (protocol.SCREEN_STEP, protocol.SCREEN_PAIR, protocol.SCREEN_FINDINGS)
        return self._board.ask(command, payload, seconds=self._seconds * tests)

    def omit(self, example: int, feature: int) -> None:
        self._told.setdefault(protocol.OMIT, []).extend((example, feature))

    def prefer(self, feature: int, priority: int) -> None:
        self._told.setdefault(protocol.PREFER, []).extend((feature, priority))

    def demote(self, feature: int) -> None:
        self._told.setdefault(protocol.DEMOTE, []).extend((feature, 0))

    def extend(self, samples: "array[int]") -> None:
        """Also send what has been told so far."""
        while self._told:
            what, arguments = self._told.popitem()
            for start in range(0, len(arguments), 2 * _TELLINGS_A_FRAME):
                own = array("i", arguments[start : start + 2 * _TELLINGS_A_FRAME])
                self._ask(
                    protocol.SCREEN_TELL, bytes(array("H", [what, len(own) // 2])) + bytes(own)
                )
        for start in range(0, len(samples), _SAMPLES_A_FRAME):
            own = samples[start : start + _SAMPLES_A_FRAME]
            self._ask(protocol.SCREEN_ADD, bytes(array("H", [len(own)]) + own))

    def step(self) -> bool:
        reply = self._ask(protocol.SCREEN_STEP)
        more, self.withheld = struct.unpack_from(protocol.STEP_RESULT.FORMAT, reply)
        self.tested = count = (len(reply) - protocol.STEP_RESULT.BYTES) // 6
        words = struct.unpack_from(f"<{count}i{count}h", reply, protocol.STEP_RESULT.BYTES)
        self.pvalues, self.correlations = array("i", words[:count]), array("i", words[count:])
        self._progress.update(count)
        if not more:
            self._progress.close()
        return bool(more)

    def run(self) -> None:
        while self.step():
            pass

    def _read(self, what: int) -> "array[int]":
        items = array("i")
        while page := self._ask(protocol.SCREEN_READ, struct.pack("<2i", what, len(items))):
            items.frombytes(page)
        return items

    def result(self) -> Result:
        return Result(self._read(protocol.RESULT_WORDS))

    def copies(self) -> list[int]:
        return self._read(protocol.COPIES).tolist()

    def repeats(self) -> list[int]:
        return self._read(protocol.REPEATS).tolist()

    def entry(self, first: int, second: int) -> "array[int]":
        return array("i", self._ask(protocol.SCREEN_PAIR, struct.pack("<2i", first, second)))

    def found_entries(self) -> "Iterator[array[int]]":
        while page := self._ask(protocol.SCREEN_FINDINGS):
            yield array("i", page)
