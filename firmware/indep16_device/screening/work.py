"""A screen's memory, and its steps from a full table to a result."""

from typing import TYPE_CHECKING

from ..kernels.channel import describe
from ..layout.memory import (
    DEMOTED,
    ENTRY,
    FINDING,
    GROUPS,
    LONG,
    MOST_EXAMPLES,
    RANKING,
    RECORD,
    RESULT,
    SHORTLIST,
    SORT,
    STRENGTHS,
    SUBSET,
    SWEEP,
    WIDE,
)
from ..layout.weights import FEWEST, MOST_SHORT
from ..network import shared, wide_memory
from ..words import address_of, clear, zeros
from . import batch, copies, discoveries
from .examples import Examples, varies
from .graph import Graph
from .groups import Grouping
from .result import result_words

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class Work:
    """Claims all its memory at once. Each generator yields wherever the caller may pause."""

    def __init__(self, features: int, rows: int, stride: int) -> None:
        self.features, self.stride = features, stride
        span, is_long = RECORD.rows + rows, rows > MOST_SHORT
        self.memory = memory = wide_memory(
            LONG.WORDS if is_long else WIDE.WORDS, rows, features * span
        )
        self.graph, self.examples = Graph(features), Examples(features, rows)
        self.result, self._grouping = result_words(features), Grouping(features)
        self.job = job = zeros(SWEEP.entries + stride * ENTRY.WORDS)
        job[SWEEP.features], job[SWEEP.span] = features, span
        job[SWEEP.scratch], job[SWEEP.records] = (
            memory[WIDE.x_record],
            len(memory) - features * span,
        )
        self.marks, self.usable, self.priority = zeros(rows), bytearray(features), zeros(features)
        self._places, self._loads = zeros(features), zeros(features)
        self._histogram = zeros(discoveries.WORDS)
        self.pvalues, self.correlations = zeros(stride), zeros(stride)
        self._address, self._job = address_of(memory), address_of(job)
        self.tested = self._signals = 0
        self._general: Any = None
        self._prepare(rows, rows)
        # Making a generator allocates, so all are made now.
        self._subset = self.graph.subset(self.usable, self.priority)
        self._joining = self._grouping.steps(self.graph.bits, self._part(GROUPS))
        self.phases = self._drop_copies(), self._describe(), self._sweep(), self._confirm()
        self.phases += self._keep(), self._shortlist(), self._joining  # type: ignore[assignment]

    def _part(self, part: int) -> int:
        return address_of(self.result) + RESULT.parts + part * self.features

    def _prepare(self, rows: int, fewest: int) -> None:
        """Load what pairs of these many rows need. Only copies and gaps call for it again."""
        self.job[SWEEP.examples] = self.memory[SORT.count] = rows
        self._size = shared(max(FEWEST, rows), max(FEWEST, fewest))
        self._describe_two = describe
        if rows > MOST_SHORT or rows < FEWEST or self.examples.gaps:
            from . import general

            self._general = general.test
        if rows > MOST_SHORT:
            from ..kernels import long
            from ..signals.streams import signal_memory

            self._describe_two = long.describe
            self._signal_memory = signal_memory(2, MOST_EXAMPLES)
            self._signals = address_of(self._signal_memory)

    def _drop_copies(self) -> "Iterator[None]":
        examples, size = self.examples, self.features
        table, rows, marks = examples.table, examples.rows, address_of(self.marks)
        work = self._address + self.memory[SORT.keys]  # the keys and two records
        distinct = copies.count_equal(table, work, rows, size, 0, size)
        if distinct < rows:
            copies.suspect(work, marks, rows, distinct, size)
            for feature in range(size):
                yield
                copies.count_equal(table, work, rows, size, feature, feature + 1)
                copies.weigh(work, marks, rows, examples.gaps, size, feature)
            examples.rows = copies.remove(table, examples.gaps, marks, rows, size)
            clear(self.memory, self.job[SWEEP.scratch], self.job[SWEEP.records])
        fewest = next_fewest = examples.rows
        for feature in range(size):
            count = examples.gather(feature, feature)
            self.usable[feature] = count >= FEWEST and varies(examples.x, count)
            self.memory[self._record(feature) + RECORD.has_gaps] = count < max(
                FEWEST, examples.rows
            )
            next_fewest, fewest = min(next_fewest, max(count, fewest)), min(count, fewest)
            if feature % self.stride == 0:
                yield
        if fewest < rows:
            self._prepare(examples.rows, fewest + next_fewest - examples.rows)

    def _record(self, feature: int) -> int:
        return self.job[SWEEP.records] + feature * self.job[SWEEP.span]

    def _describe(self) -> "Iterator[None]":
        """Rank the features that have no gaps, two at a time."""
        memory, waiting = self.memory, -1
        for feature in range(self.features + 1):
            if feature < self.features and memory[self._record(feature) + RECORD.has_gaps]:
                continue
            if waiting < 0:
                waiting = feature
                continue
            paired = feature < self.features
            self.examples.gather(waiting, feature if paired else waiting)
            memory[WIDE.x_column], memory[WIDE.y_column] = waiting, feature
            memory[WIDE.x_record] = self._record(waiting)
            memory[WIDE.y_record] = self._record(feature) if paired else self.job[SWEEP.scratch]
            self._describe_two(self._address, self.examples.x, self.examples.y, self._size)
            waiting = -1
            yield

    def answer(self, first: int, start: int, most: int, found: bool = False, among: int = 0) -> int:
        """Answer the next batch of `first`'s partners from `start` on, and return its size.

        `found` takes only those marked as findings. `among` gives only the correlations, for the
        features whose word at that address is not negative.
        """
        job, examples = self._job, self.examples
        count = batch.choose(job, first, start, most, self.graph.bits * found, FINDING, among)
        if count and self._general:
            self._general(
                self._address,
                self._size,
                job,
                count,
                among,
                examples.table,
                examples.gaps,
                self._signals,
                examples.x,
                examples.y,
            )
        elif count:
            batch.test(self._address, self._size, job, count, among)
        self.after = (
            self.job[SWEEP.entries + (count - 1) * ENTRY.WORDS + ENTRY.second] + 1 if count else 0
        )
        return count

    def _note_strengths(self, count: int, sign: int) -> None:
        places, loads = address_of(self._places), address_of(self._loads)
        batch.note_strengths(self._job, count, places, self._part(STRENGTHS), loads, sign)

    def _list(self) -> int:
        """Number the features that are still in the running, and return their count."""
        listed = 0
        for feature in range(self.features):
            if self._places[feature] >= 0:
                self._places[feature] = listed
                self.result[RESULT.parts + RANKING * self.features + listed] = feature
                listed += 1
        self.result[RESULT.listed] = listed
        return listed

    def _sweep(self) -> "Iterator[None]":
        for feature in range(self.features):
            fit = self.usable[feature] and self.priority[feature] != DEMOTED
            self._places[feature] = 0 if fit else -1
        crowded = self._list() > SHORTLIST
        histogram, pvalues = address_of(self._histogram), address_of(self.pvalues)
        correlations = address_of(self.correlations)
        for first in range(self.features - 1):
            start = first + 1
            while start < self.features:
                self.tested = count = self.answer(first, start, self.stride)
                batch.note_suspects(
                    self._job, count, self.graph.bits, histogram, pvalues, correlations
                )
                self._note_strengths(count, int(crowded))
                start += count
                yield

    def _confirm(self) -> "Iterator[None]":
        pairs = self.features * (self.features - 1) // 2
        self.job[SWEEP.cutoff] = discoveries.cutoff(self._histogram, self.memory[WIDE.alpha], pairs)
        partners = address_of(self._grouping.partners)
        for first in range(self.features - 1):
            self.after = first + 1
            while count := self.answer(first, self.after, self.stride, True):
                batch.note_findings(self._job, count, self.graph.bits, partners)
                yield

    def _keep(self) -> "Iterator[None]":
        for feature in self._subset:
            if feature >= 0:
                self.result[RESULT.parts + SUBSET * self.features + self.result[RESULT.kept]] = (
                    feature
                )
                self.result[RESULT.kept] += 1
            yield

    def _shortlist(self) -> "Iterator[None]":
        """Drop the most loaded features until the rest's strengths fit their table."""
        result, places = self.result, address_of(self._places)
        ranking = RESULT.parts + RANKING * self.features
        ranked = fit = result[RESULT.listed]
        for feature in range(self.features):
            if self.usable[feature] and self._places[feature] < 0:
                result[ranking + ranked] = feature
                ranked += 1
        result[RESULT.ranked] = ranked
        for dropped in range(fit - SHORTLIST):
            feature = batch.heaviest(address_of(self._loads), places, self.features)
            result[ranking + fit - 1 - dropped], self._places[feature] = feature, -1
            self.after = 0
            while count := self.answer(feature, self.after, self.stride, False, places):
                self._note_strengths(count, -1)
                yield
        for row in range(self._list() if fit > SHORTLIST else 0):
            self.after = result[ranking + row] + 1
            while count := self.answer(
                result[ranking + row], self.after, self.stride, False, places
            ):
                self._note_strengths(count, 0)
                yield
        for row in range(result[RESULT.listed]):
            shortlist, strengths = self._part(RANKING), self._part(STRENGTHS)
            batch.raise_findings(self._job, self.graph.bits, shortlist, row, strengths)
            yield

    def wipe(self) -> None:
        self.examples.wipe()
        clear(self.memory, 0, len(self.memory))
        if self._signals:
            clear(self._signal_memory, 0, len(self._signal_memory))
