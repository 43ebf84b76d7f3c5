"""A screen's steps from a full table to a result."""

from typing import TYPE_CHECKING

from ..layout.memory import (
    DEMOTED,
    GROUPS,
    RANKING,
    RESULT,
    SHORTLIST,
    SORT,
    STRENGTHS,
    SUBSET,
    SWEEP,
    WIDE,
)
from ..words import address_of, clear, zeros
from . import batch, copies, discoveries, noting
from .graph import Graph
from .groups import Grouping
from .result import result_words

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .pairs import Pairs


class Work:
    """Claims all its memory at once. Each generator yields wherever the caller may pause."""

    def __init__(self, pairs: "Pairs") -> None:
        self.pairs, self.features = pairs, pairs.examples.features
        features, stride = self.features, pairs.job[SWEEP.stride]
        self.graph, self._grouping = Graph(features), Grouping(features)
        self.result, self.marks = result_words(features), zeros(pairs.examples.rows)
        self.usable, self.priority = bytearray(features), zeros(features)
        self._places, self._loads = zeros(features), zeros(features)
        self._histogram = zeros(discoveries.WORDS)
        self.pvalues, self.correlations, self.tested = zeros(stride), zeros(stride), 0
        self._for_noting = address_of(self._places), self._part(STRENGTHS), address_of(self._loads)
        # Making a generator allocates, so all are made now.
        self._subset = self.graph.subset(self.usable, self.priority)
        self.phases = (
            self._drop_copies(),
            self._survey(),
            pairs.describing(),
            self._sweep(),
            self._confirm(),
            self._keep(),
            self._shortlist(),
            self._grouping.steps(self.graph.bits, self._part(GROUPS)),
        )

    def _part(self, part: int) -> int:
        return address_of(self.result) + RESULT.parts + part * self.features

    def _drop_copies(self) -> "Iterator[None]":
        pairs, examples, size = self.pairs, self.pairs.examples, self.features
        table, rows, marks = examples.table, examples.rows, address_of(self.marks)
        work = pairs.address + pairs.memory[SORT.keys]  # the keys and two records
        distinct = copies.count_equal(table, work, rows, size, 0, size)
        if distinct < rows:
            copies.suspect(work, marks, rows, distinct, size)
            for feature in range(size):
                yield
                copies.count_equal(table, work, rows, size, feature, feature + 1)
                copies.weigh(work, marks, rows, examples.gaps, size, feature)
            examples.rows = copies.remove(table, examples.gaps, marks, rows, size)
            clear(pairs.memory, pairs.job[SWEEP.scratch], pairs.job[SWEEP.records])

    def _survey(self) -> "Iterator[None]":
        pairs, examples, job = self.pairs, self.pairs.examples, self.pairs.job
        given = job[SWEEP.examples]
        job[SWEEP.examples] = job[SWEEP.fewest] = job[SWEEP.fewest + 1] = examples.rows
        feature = 0
        while feature < self.features:
            feature = batch.survey(
                pairs.address,
                pairs.job_address,
                examples.table,
                examples.gaps,
                feature,
                self.usable,
            )
            yield
        if job[SWEEP.fewest] < given:
            pairs.prepare(job[SWEEP.fewest] + job[SWEEP.fewest + 1] - examples.rows)

    def _note_strengths(self, sign: int) -> None:
        places, strengths, loads = self._for_noting
        noting.strengths(self.pairs.job_address, self.pairs.count, places, strengths, loads, sign)

    def _list(self) -> int:
        """Number the features that are still in the running, and return their count."""
        listed, places, ranking = 0, self._places, RESULT.parts + RANKING * self.features
        for feature in range(self.features):
            if places[feature] >= 0:
                places[feature], self.result[ranking + listed] = listed, feature
                listed += 1
        self.result[RESULT.listed] = listed
        return listed

    def _sweep(self) -> "Iterator[None]":
        for feature in range(self.features):
            fit = self.usable[feature] and self.priority[feature] != DEMOTED
            self._places[feature] = 0 if fit else -1
        crowded, pairs, bits = int(self._list() > SHORTLIST), self.pairs, self.graph.bits
        histogram, pvalues = address_of(self._histogram), address_of(self.pvalues)
        correlations = address_of(self.correlations)
        pairs.aim(0, 1, self.features)
        while pairs.advance():
            self.tested = count = pairs.count
            noting.suspects(pairs.job_address, count, bits, histogram, pvalues, correlations)
            self._note_strengths(crowded)
            yield

    def _confirm(self) -> "Iterator[None]":
        pairs, bits, partners = self.pairs, self.graph.bits, address_of(self._grouping.partners)
        alpha, tests = pairs.memory[WIDE.alpha], self.features * (self.features - 1) // 2
        pairs.job[SWEEP.cutoff] = discoveries.cutoff(self._histogram, alpha, tests)
        pairs.aim(0, 1, self.features)
        while pairs.advance(bits):
            noting.findings(pairs.job_address, pairs.count, bits, partners)
            yield

    def _keep(self) -> "Iterator[None]":
        result, subset = self.result, RESULT.parts + SUBSET * self.features
        for feature in self._subset:
            if feature >= 0:
                result[subset + result[RESULT.kept]] = feature
                result[RESULT.kept] += 1
            yield

    def _shortlist(self) -> "Iterator[None]":
        """Drop the most loaded features until the rest's strengths fit their table."""
        result, pairs, size = self.result, self.pairs, self.features
        places, strengths, loads = self._for_noting
        ranking = RESULT.parts + RANKING * size
        ranked = fit = result[RESULT.listed]
        for feature in range(size):
            if self.usable[feature] and self._places[feature] < 0:
                result[ranking + ranked] = feature
                ranked += 1
        result[RESULT.ranked] = ranked
        for dropped in range(fit - SHORTLIST):
            feature = noting.heaviest(loads, places, size)
            result[ranking + fit - 1 - dropped], self._places[feature] = feature, -1
            pairs.aim(feature, 0, feature + 1)
            while pairs.advance(0, places):
                self._note_strengths(-1)
                yield
        if fit > SHORTLIST:
            self._list()
            pairs.aim(result[ranking], result[ranking] + 1, size)
            while pairs.advance(0, places):
                self._note_strengths(0)
                yield
        shortlist = self._part(RANKING)
        for row in range(result[RESULT.listed]):
            noting.raise_findings(pairs.job_address, self.graph.bits, shortlist, row, strengths)
            yield
