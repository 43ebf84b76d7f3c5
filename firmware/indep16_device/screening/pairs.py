"""Goes through a table's pairs, a batch at a time, and leaves each batch's answers in the job."""

from typing import TYPE_CHECKING

from ..kernels.channel import describe
from ..layout.memory import ENTRY, LONG, MOST_EXAMPLES, RECORD, SORT, SWEEP, WIDE
from ..layout.weights import FEWEST, MOST_SHORT
from ..network import shared, wide_memory
from ..words import address_of, clear, zeros
from . import batch

if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterator
    from typing import Any

    from .examples import Examples


class Pairs:
    """`memory` is the network's, and holds each feature's record."""

    def __init__(self, examples: "Examples", stride: int) -> None:
        self.examples, features, rows = examples, examples.features, examples.rows
        span, fixed = RECORD.rows + rows, LONG.WORDS if rows > MOST_SHORT else WIDE.WORDS
        self.memory = memory = wide_memory(fixed, rows, features * span)
        self.job = job = zeros(SWEEP.entries + stride * ENTRY.WORDS)
        job[SWEEP.features], job[SWEEP.span], job[SWEEP.stride] = features, span, stride
        job[SWEEP.scratch] = memory[WIDE.x_record]
        job[SWEEP.records] = len(memory) - features * span
        self.address, self.job_address = address_of(memory), address_of(job)
        self.count = self._signals = 0
        self.general: Any = None
        self.prepare(rows)

    def prepare(self, fewest: int) -> None:
        """Load what pairs of `fewest` rows and up need. Only copies and gaps call for it again."""
        self.job[SWEEP.examples] = self.memory[SORT.count] = rows = self.examples.rows
        self.size = shared(max(FEWEST, rows), max(FEWEST, fewest))
        self._describe_two = describe
        if rows > MOST_SHORT or rows < FEWEST or self.examples.gaps:
            from . import general

            self.general = general.test
        if rows > MOST_SHORT:
            from ..kernels import long
            from ..signals.streams import signal_memory

            self._describe_two = long.describe
            self._signal_memory = signal_memory(2, MOST_EXAMPLES)
            self._signals = address_of(self._signal_memory)

    def describing(self) -> "Iterator[None]":
        """Rank the features that have no gaps, two at a time."""
        examples, feature = self.examples, 0
        while feature := batch.take_two(
            self.address, self.job_address, examples.table, feature, examples.x, examples.y
        ):
            self._describe_two(self.address, examples.x, examples.y, self.size)
            yield

    def aim(self, first: int, second: int, last: int) -> None:
        """Start at this pair. Each later feature before `last` then meets all those after it."""
        job = self.job
        job[SWEEP.first], job[SWEEP.second], job[SWEEP.last] = first, second, last

    def advance(self, findings: int = 0, among: int = 0) -> bool:
        """Answer the next `count` pairs, which may be none; or say that all are done.

        `findings` is a graph's address, and takes only the pairs so marked there. `among` gives
        only the correlations, of the features whose word at that address is not negative.
        """
        count = self.count = batch.choose(self.job_address, findings, among)
        if count > 0:
            self.test(count, among)
        return count >= 0

    def test(self, count: int, only_strength: int) -> None:
        if self.general:
            own, job = self.examples, self.job_address
            table, gaps, signals = own.table, own.gaps, self._signals
            self.general(
                self.address,
                self.size,
                job,
                count,
                only_strength,
                table,
                gaps,
                signals,
                own.x,
                own.y,
            )
        else:
            batch.test(self.address, self.size, self.job_address, 0, count, only_strength)

    def entries(self, count: int) -> "array[int]":
        """A copy of the batch's first `count`."""
        return self.job[SWEEP.entries : SWEEP.entries + count * ENTRY.WORDS]

    def wipe(self) -> None:
        self.examples.wipe()
        clear(self.memory, 0, len(self.memory))
        if self._signals:
            clear(self._signal_memory, 0, len(self._signal_memory))
