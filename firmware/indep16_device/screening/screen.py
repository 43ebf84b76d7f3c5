"""Tests every pair of features in an enrolment table, without the table leaving the board."""

import gc
from array import array
from collections import namedtuple
from typing import TYPE_CHECKING

import micropython
from micropython import const

from ..arguments import SampleGate, require_alpha, require_integer
from ..kernels import channel, evidence
from ..layout.memory import (
    EVIDENCE,
    FINDING,
    MOST_BUFFERS,
    MOST_FEATURES,
    RECORD,
    SORT,
    SWEEP,
    WIDE,
)
from ..layout.outcomes import CLEAR, CONSTANT, DRIFT, FOUND, LARGEST_SEED, NEAR_DUPLICATE
from ..network import clear, shared, zeros
from ..verdicts import PERCENT
from . import discoveries, sweep
from .graph import Graph, next_marked

if TYPE_CHECKING:
    from collections.abc import Iterator

    Storage = tuple[array[int], array[int], Graph, SampleGate]

PAIRS_A_STEP = const(24)
_SPARE_BYTES = const(8192)  # left free for the results and the caller

# P-values are in parts per billion and the correlation in thousandths. `outcome` indexes VERDICTS
# and REASONS, and `withheld` counts the buffers that drift kept out of the evidence.
Pair = namedtuple(
    "Pair", ("first", "second", "pvalue", "raw_pvalue", "rank_correlation", "outcome", "withheld")
)


@micropython.viper
def _copy_halves(target: ptr16, at: int, source: ptr16, start: int, step: int, count: int):
    for i in range(count):
        target[at + i] = source[start + i * step]


def _in_turn(*phases: "Iterator[None]") -> "Iterator[None]":
    for phase in phases:
        yield from phase


class Screen:
    """Takes 16 * `buffers` examples through `add`, then works through `step` or `run`.

    >>> from array import array
    >>> screen = Screen(features=3, ordered=False)
    >>> for t in range(16):
    ...     screen.add(array("h", [t * 7 % 16, t * 7 % 16 * 3, t * t % 17]))
    >>> screen.run()
    >>> screen.groups(), screen.keep()
    ([[0, 1]], [0, 2])

    Pairs with a p-value up to `alpha` are kept apart in the subset, and `alpha` is also the
    findings' false discovery rate. Neither `add` nor `step` allocates.
    """

    def __init__(
        self,
        features: int,
        buffers: int = 1,
        alpha: int = 5 * PERCENT,
        seed: int = 0,
        ordered: bool = True,
        pairs_a_step: int = PAIRS_A_STEP,
    ) -> None:
        self.features = require_integer("features", features, 2, MOST_FEATURES)
        self.buffers = require_integer("buffers", buffers, 1, MOST_BUFFERS)
        self.alpha = require_alpha(alpha)
        require_integer("seed", seed, 0, LARGEST_SEED)
        require_integer("pairs_a_step", pairs_a_step, 1, MOST_FEATURES)
        self._stride = max(1, pairs_a_step // buffers)
        self._network = shared()
        storage = self._allocate(features)
        if not storage:
            raise MemoryError(
                f"{features} features of {16 * buffers} examples do not fit this board's memory: "
                f"{self._largest_fit()} features would"
            )
        self._memory, self._examples, self._graph, self._gate = storage
        self._memory[WIDE.alpha] = alpha
        self._memory[WIDE.ordered] = bool(ordered)
        self._memory[WIDE.seed] = seed
        self._columns = (array("H", 16 * [0]), array("H", 16 * [0]))
        self._histogram = zeros(discoveries.WORDS)
        self._job = array("i", [features, buffers, 0])
        # Making a generator allocates, so all are made now.
        self._steps = _in_turn(self._sweep(), self._graph.rank(), self._graph.find_groups())
        self._cutoff = 0
        self._done = self._wiped = False
        self.added = 0
        # The p-values from the last step, `tested` of them. Pairs come row by row: (0, 1), (0, 2)
        self.pvalues = zeros(self._stride)
        self.tested = 0

    def _allocate(self, features: int) -> "Storage | None":
        gc.collect()
        try:
            records = features * self.buffers * RECORD.WORDS
            memory = zeros(EVIDENCE.WORDS + records)
            storage = (memory, zeros(8 * features), Graph(features), SampleGate(features))
            bytearray(_SPARE_BYTES)
        except MemoryError:
            return None
        return storage

    def _largest_fit(self) -> int:
        """Found by trying, since free memory need not be in one piece."""
        fits, too_many = 0, self.features
        while too_many - fits > 1:
            middle = (fits + too_many) // 2
            if self._allocate(middle):
                fits = middle
            else:
                too_many = middle
        return fits - fits // 16  # a margin for what the caller allocates before trying again

    def _records(self, feature: int) -> int:
        return EVIDENCE.WORDS + feature * self.buffers * RECORD.WORDS

    def add(self, example: "array[int]") -> None:
        """Take one example: an array('h') or array('H') with a sample of each feature."""
        if self.added == 16 * self.buffers or self._wiped:
            raise ValueError("the table is full or wiped: make a new Screen")
        flip = self._gate.sign_flip(example)
        if self.added and flip != self._memory[SORT.x_flip]:
            raise TypeError("every example must have the first one's type")
        self._memory[SORT.x_flip] = self._memory[SORT.y_flip] = flip
        _copy_halves(self._examples, self.added % 16 * self.features, example, 0, 1, self.features)
        self.added += 1
        if self.added % 16 == 0:
            self._prepare(self.added // 16 - 1)

    def _prepare(self, buffer: int) -> None:
        memory, size = self._memory, RECORD.WORDS
        x, y = self._columns
        memory[WIDE.number] = buffer
        for column in range(0, self.features, 2):
            paired = column + 1 < self.features
            _copy_halves(x, 0, self._examples, column, self.features, 16)
            _copy_halves(y, 0, self._examples, column + paired, self.features, 16)
            memory[WIDE.column] = column
            channel.prepare(memory, x, y, self._network)
            channel.measure_drift(memory)
            for side in range(1 + paired):
                source = WIDE.x_record + side * size
                target = self._records(column + side) + buffer * size
                _copy_halves(memory, 2 * target, memory, 2 * source, 1, 2 * size)
                if memory[source + RECORD.shape_class] >= 0:
                    self._graph.usable[column + side] = 1

    def step(self) -> bool:
        """Do a few milliseconds of work, and return whether any is left."""
        if self.added < 16 * self.buffers or self._wiped:
            raise ValueError(f"the table needs {16 * self.buffers} examples first")
        self.tested = 0
        for _ in self._steps:
            return True
        self._done = True
        return False

    def run(self) -> None:
        while self.step():
            pass

    def _sweep(self) -> "Iterator[None]":
        memory, job = self._memory, self._job  # four at once would allocate a tuple
        bits, size = self._graph.bits, self.features
        for first in range(size - 1):
            second = first + 1
            while second < size:
                count = size - second if size - second < self._stride else self._stride
                self.tested = count
                sweep.test(
                    memory,
                    self._network,
                    job,
                    bits,
                    self._histogram,
                    self.pvalues,
                    first,
                    second,
                    count,
                )
                second += count
                yield
        self._cutoff = discoveries.cutoff(self._histogram, self.alpha, size * (size - 1) // 2)
        for first in range(size - 1):
            second = first + 1
            while second < size:
                second = sweep.confirm(
                    memory, self._network, job, bits, self._cutoff, first, second, self._stride
                )
                yield

    def _results(self) -> Graph:
        if not self._done:
            raise ValueError("there are no results until step() has returned False")
        return self._graph

    def keep(self) -> "list[int]":
        """A large subset with no pairwise dependence found, and no constant feature."""
        return self.least_dependent(self._results().kept)

    def least_dependent(self, count: int) -> "list[int]":
        """The `count` features with the fewest suspect pairs among them."""
        graph = self._results()
        require_integer("the number of features to keep", count, 0, graph.ranked)
        return sorted(graph.ranking[:count])

    def groups(self) -> "list[list[int]]":
        """Sets of features, without overlap, in which every pair is a finding."""
        group = self._results().group
        groups: list[list[int]] = [[] for _ in range(max(group))]
        for feature in range(self.features):
            if group[feature]:
                groups[group[feature] - 1].append(feature)
        return groups

    def pair(self, first: int, second: int) -> Pair:
        """All that is known about two features, at the level `alpha` for this pair alone."""
        self._results()
        if self._wiped:
            raise ValueError("the samples are wiped; only the subset and the groups remain")
        memory, buffers = self._memory, self.buffers
        a = self._records(require_integer("first", first, 0, self.features - 1))
        b = self._records(require_integer("second", second, 0, self.features - 1))
        pvalue = evidence.weigh(memory, self._network, a, b, buffers)
        raw = memory[EVIDENCE.raw_pvalue]
        outcome = FOUND if pvalue <= self.alpha else DRIFT if raw <= self.alpha else CLEAR
        if buffers == 1:
            pvalue, withheld = raw, int(outcome == DRIFT)
            varied = (memory[a + RECORD.shape_class] | memory[b + RECORD.shape_class]) >= 0
        else:
            withheld = memory[EVIDENCE.every] - memory[EVIDENCE.counted]
            varied = memory[EVIDENCE.every] > 0
        correlation = evidence.rank_correlation(memory, a, b, buffers)
        return Pair(
            first, second, pvalue, raw, correlation, outcome if varied else CONSTANT, withheld
        )

    def findings(self) -> "Iterator[Pair]":
        """The pairs that pass the false discovery rule, near-duplicates first."""
        bits, size = self._results().bits, self.features
        for near in (True, False):
            for first in range(size - 1):
                second = next_marked(bits, size, FINDING, first, first + 1)
                while second < size:
                    pair = self.pair(first, second)
                    if (abs(pair.rank_correlation) >= NEAR_DUPLICATE) == near:
                        yield pair
                    second = next_marked(bits, size, FINDING, first, second + 1)

    @property
    def withheld(self) -> int:
        """How many pairs would have had a p-value up to `alpha`, but for drift."""
        return self._job[SWEEP.withheld]

    def wipe(self) -> None:
        """Overwrite the samples and their ranks. The subset and the groups remain."""
        self._wiped = True
        self._gate.wipe()
        for words in (self._memory, self._examples):
            clear(words, 0, len(words))
        for column in self._columns:
            clear(column, 0, 8)
