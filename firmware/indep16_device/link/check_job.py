"""Checks of any count of samples up to 64, which take several frames."""

from array import array
from typing import TYPE_CHECKING

from ..arguments import require_integer
from ..kernels.correlation import correlate
from ..kernels.verdict import evaluate
from ..layout import protocol
from ..layout.memory import ANSWER, SORT, WIDE
from ..layout.outcomes import LARGEST_SEED
from ..layout.weights import FEWEST, MOST_SHORT
from ..network import shared, wide_memory
from ..words import address_of, clear

if TYPE_CHECKING:
    from .jobs import Request


class CheckJob:
    def __init__(self, request: "Request") -> None:
        self._request, self.commands = request, {protocol.CHECK_PART: self._part}
        self._samples = array("H", bytearray(4 * MOST_SHORT))

    def _part(self) -> bytes:
        request = self._request
        alpha, seed, number, count, start, *samples = request.fields(protocol.PART.FORMAT)
        require_integer("samples", count, FEWEST, MOST_SHORT)
        for at in range(start, min(start + len(samples), 2 * count)):
            self._samples[at] = samples[at - start]
        if start + len(samples) < 2 * count:
            return b""
        memory, size = wide_memory(WIDE.WORDS, count), shared(count)
        memory[WIDE.alpha], memory[WIDE.ordered] = alpha, request.flag(protocol.IN_ORDER)
        memory[WIDE.seed], memory[WIDE.number] = seed & LARGEST_SEED, number & LARGEST_SEED
        memory[SORT.x_flip] = 0x8000 * request.flag(protocol.X_SIGNED)
        memory[SORT.y_flip] = 0x8000 * request.flag(protocol.Y_SIGNED)
        evaluate(address_of(memory), size, self._samples[:count], self._samples[count : 2 * count])
        correlate(address_of(memory), size, memory[WIDE.x_record], memory[WIDE.y_record])
        return bytes(memory[WIDE.answer : WIDE.answer + ANSWER.WORDS])

    def wipe(self) -> None:
        clear(self._samples, 0, MOST_SHORT)
