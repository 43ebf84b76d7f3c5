"""Tests every pair of features in an enrolment table, without the table leaving the board."""

import gc
from collections import namedtuple
from typing import TYPE_CHECKING

from micropython import const

from ..arguments import as_samples, require_alpha, require_integer
from ..gate import SampleGate
from ..layout.memory import (
    ANSWER,
    COPY,
    DEMOTED,
    ENTRY,
    MOST_BUFFERS,
    MOST_EXAMPLES,
    MOST_FEATURES,
    REPEAT,
    SWEEP,
    WIDE,
)
from ..layout.outcomes import DRIFT, LARGEST_SEED, NEAR_DUPLICATE, RHYTHM, UNIT
from ..layout.weights import FEWEST
from ..network import shared
from ..verdicts import KINDS, PERCENT, thousandths
from .examples import Examples
from .pairs import Pairs
from .result import Result
from .work import Work

if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterator, Sequence
    from typing import Any

_PAIRS_A_STEP = const(24)
_SPARE_BYTES = const(4096)  # left free for the results and the caller

# P-values are in parts per billion and the correlation in thousandths. `outcome` indexes VERDICTS
# and REASONS. `signal_pvalue` is None, and the three after it mean nothing, unless it decided.
Pair = namedtuple(
    "Pair",
    "first second pvalue raw_pvalue rank_correlation outcome withheld "
    "signal_pvalue kind scale lag rows",
)


def pair_from(entry: "Sequence[int]") -> Pair:
    outcome, pvalue = entry[ANSWER.outcome], entry[ANSWER.pvalue]
    return Pair(
        entry[ENTRY.first],
        entry[ENTRY.second],
        pvalue,
        pvalue,
        thousandths(entry[ANSWER.correlation]),
        outcome,
        int(outcome == DRIFT or outcome == RHYTHM),
        entry[ANSWER.signal_pvalue] or None,
        KINDS[entry[ANSWER.kind]],
        entry[ANSWER.scale],
        entry[ANSWER.lag],
        entry[ENTRY.rows],
    )


def _in_turn(phases: "Sequence[Iterator[None]]") -> "Iterator[None]":
    for phase in phases:
        yield from phase


class Screen:
    """Takes `examples` examples through `add`, then works through `step` or `run`.

    >>> screen = Screen(features=3, examples=12, ordered=False)
    >>> for t in range(12):
    ...     screen.add([t * 7 % 12, t * 7 % 12 * 3, t * t * t % 13])
    >>> screen.run()
    >>> screen.groups(), screen.keep()
    ([[0, 1]], [0, 2])

    Pairs with a p-value up to `alpha` are kept apart in the subset, or with `max_correlation` (in
    thousandths) the pairs beyond that. `alpha` is also the findings' false discovery rate. The
    subset takes the features of higher `priority` first.
    """

    _pairs_type = Pairs  # a PC has its own, which uses every core

    def __init__(
        self,
        features: int,
        buffers: int = 1,
        alpha: int = 5 * PERCENT,
        seed: int = 0,
        ordered: bool = True,
        pairs_a_step: int = _PAIRS_A_STEP,
        examples: "int | None" = None,
        priority: "Sequence[int] | None" = None,
        max_correlation: "int | None" = None,
    ) -> None:
        self.features = require_integer("features", features, 2, MOST_FEATURES)
        if examples is None:
            examples = 16 * require_integer("buffers", buffers, 1, MOST_BUFFERS)
        elif buffers != 1:
            raise ValueError("give examples or buffers, not both")
        self.examples = require_integer("examples", examples, FEWEST, MOST_EXAMPLES)
        self.buffers = max(1, examples // 16)
        self.alpha = require_alpha(alpha)
        require_integer("seed", seed, 0, LARGEST_SEED)
        require_integer("pairs_a_step", pairs_a_step, 1, MOST_EXAMPLES)
        if priority is not None and len(priority) != features:
            raise ValueError(f"priority needs a number for each of {features} features")
        self._stride = max(1, pairs_a_step // self.buffers)
        shared(examples)
        work = self._allocate(features)
        if not work:
            raise MemoryError(
                f"{features} features of {examples} examples do not fit this board's memory: "
                f"{self._largest_fit()} features would"
            )
        self._work, self._examples, self._gate = work, work.pairs.examples, SampleGate(features)
        memory = work.pairs.memory
        memory[WIDE.alpha], memory[WIDE.seed], memory[WIDE.ordered] = alpha, seed, bool(ordered)
        if max_correlation is not None:
            limit = require_integer("max_correlation (thousandths)", max_correlation, 1, 1000)
            work.pairs.job[SWEEP.limit] = limit * UNIT // 1000
        self._begun = self._done = self._wiped = False
        for feature, value in enumerate(() if priority is None else priority):
            self.prefer(feature, value)
        self._steps = _in_turn(work.phases)
        self._flip = -1
        # From the last step, `tested` of each. Pairs come row by row: (0, 1), (0, 2) and so on.
        self.pvalues, self.correlations, self.tested = work.pvalues, work.correlations, 0

    def _allocate(self, features: int) -> "Work | None":
        gc.collect()
        try:
            stride = min(self._stride, features * (features - 1) // 2) or 1
            work = Work(self._pairs_type(Examples(features, self.examples), stride))
            bytearray(_SPARE_BYTES + 2 * features)
        except MemoryError:
            return None
        return work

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

    def _feature(self, feature: int) -> int:
        return require_integer("the feature", feature, 0, self.features - 1)

    def _before_steps(self) -> Work:
        if self._begun:
            raise ValueError("the screen has already begun its steps")
        return self._work

    def prefer(self, feature: int, priority: int) -> None:
        priority = require_integer("a priority", priority, -(1 << 29), 1 << 29)
        self._before_steps().priority[self._feature(feature)] = priority

    def demote(self, feature: int) -> None:
        """Have every subset take this feature last."""
        self._before_steps().priority[self._feature(feature)] = DEMOTED

    def omit(self, example: int, feature: int) -> None:
        """Say that one sample is missing. It then costs only the pairs that it touches."""
        row = require_integer("the example", example, 0, self.examples - 1)
        self._before_steps().pairs.examples.omit(row * self.features + self._feature(feature))

    @property
    def added(self) -> int:
        return self._examples.filled // self.features

    def add(self, example: "Any") -> None:
        """Take one sample of each feature: in an array('h') or array('H'), a list or a tuple."""
        samples = as_samples(example)
        flip = self._gate.sign_flip(samples)
        if self._flip >= 0 and flip != self._flip:
            if samples is example:
                raise TypeError("every example must have the first one's type")
            # A list has no type of its own. Both types hold 0 to 32767, so either side may change.
            if min(samples) >= 0 and max(samples) < 0x8000:
                flip = self._flip
            elif not self._examples.retype(self._flip):
                raise ValueError("the samples do not all fit -32768 to 32767, or 0 to 65535")
        self._examples.store(samples, self.features, flip)
        self._flip = flip

    def extend(self, samples: "array[int]") -> None:
        """Take any number of samples from an array('H'), example after example."""
        if self._flip > 0 or (len(samples) and SampleGate(len(samples)).sign_flip(samples)):
            raise TypeError("extend takes only unsigned samples")
        self._examples.store(samples, len(samples), 0)
        self._flip = 0

    def step(self) -> bool:
        """Do a few milliseconds of work, and return whether any is left."""
        if self.added < self.examples or self._wiped:
            raise ValueError(f"the table needs {self.examples} examples first")
        self._begun, self._work.tested = True, 0
        for _ in self._steps:
            self.tested = self._work.tested
            return True
        self._done, self.tested = True, 0
        return False

    def run(self) -> None:
        """Only the first step and the last need `step`'s checks, and those are dear."""
        self.step()
        for _ in self._steps:
            pass
        self.step()

    def _finished(self, whole: bool = False) -> Work:
        if not self._done:
            raise ValueError("there are no results until step() has returned False")
        if whole and self._wiped:
            raise ValueError("the samples are wiped; only the subset and the groups remain")
        return self._work

    def result(self) -> Result:
        return Result(self._finished().result)

    def keep(self) -> "list[int]":
        return self.result().keep()

    def least_dependent(self, count: int) -> "list[int]":
        return self.result().least_dependent(count)

    def groups(self) -> "list[list[int]]":
        return self.result().groups()

    def save(self, path: str) -> None:
        self.result().save(path)

    def _marked(self, mark: int) -> "list[int]":
        return [row for row, own in enumerate(self._finished().marks) if own == mark]

    def copies(self) -> "list[int]":
        """The examples, counted from 0, that were left out as copies of earlier ones."""
        return self._marked(COPY)

    def repeats(self) -> "list[int]":
        """The examples that equal an earlier one, but may be real, and were kept."""
        return self._marked(REPEAT)

    def entry(self, first: int, second: int) -> "array[int]":
        """The words of one pair's ENTRY."""
        if self._feature(first) == self._feature(second):
            raise ValueError("a pair needs two different features")
        pairs = self._finished(True).pairs
        job = pairs.job
        job[SWEEP.entries + ENTRY.first], job[SWEEP.entries + ENTRY.second] = first, second
        pairs.test(1, 0)
        return pairs.entries(1)

    def found_entries(self) -> "Iterator[array[int]]":
        """The findings' entries, a batch at a time."""
        first, second = 0, 1
        while True:
            pairs = self._finished(True).pairs
            pairs.aim(first, second, self.features)  # meanwhile, the caller may have used it
            if not pairs.advance(self._work.graph.bits):
                return
            first, second = pairs.job[SWEEP.first], pairs.job[SWEEP.second]
            yield pairs.entries(pairs.count)

    def pair(self, first: int, second: int) -> Pair:
        """All that is known about two features, at the level `alpha` for this pair alone."""
        return pair_from(self.entry(first, second))

    def findings(self) -> "Iterator[Pair]":
        """The pairs that pass the false discovery rule, near-duplicates first."""
        for near in (True, False):
            for entries in self.found_entries():
                for at in range(0, len(entries), ENTRY.WORDS):
                    pair = pair_from(entries[at : at + ENTRY.WORDS])
                    if (abs(pair.rank_correlation) >= NEAR_DUPLICATE) == near:
                        yield pair

    @property
    def withheld(self) -> int:
        """How many pairs have a p-value up to `alpha` that drift or a rhythm could explain."""
        return self._work.pairs.job[SWEEP.withheld]

    def wipe(self) -> None:
        """Overwrite the samples and their ranks. The result remains."""
        self._wiped = True
        self._work.pairs.wipe()
