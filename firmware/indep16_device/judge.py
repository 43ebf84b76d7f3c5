"""Decides from a stream of buffers, as soon as the evidence allows: Wald's sequential test.

A score with mean m has a log likelihood ratio of m * (sum - buffers * m / 2) against noise. Under
independence the ratio is a martingale, so the error rates hold however often the caller looks.
"""

from typing import TYPE_CHECKING

import micropython
from micropython import const

from .arguments import SampleGate, require_integer
from .kernels import channel, evidence
from .kernels.drift import explained
from .kernels.integers import log_ratio
from .layout.memory import EVIDENCE, RECORD, SORT, TALLY, WIDE
from .layout.outcomes import (
    ADRIFT,
    CERTAIN,
    FAULTS,
    LARGEST_SEED,
    OPEN,
    PROVEN,
    RULED_OUT,
    UNDECIDED,
)
from .network import shared, zeros
from .verdicts import CANNOT_TELL, DEPENDENT, PERCENT

if TYPE_CHECKING:
    from array import array

KEEP_SAMPLING = "keep sampling"
NOT_AS_STRONG = "no monotone dependence as strong as the stated one"

# A judge's state indexes both tuples.
VERDICTS = (KEEP_SAMPLING, DEPENDENT, NOT_AS_STRONG) + 6 * (CANNOT_TELL,)
REASONS = (
    "",
    "",
    "",
    "the signals drift: sample more slowly",
    "no decision within 160,000 samples",
    "x is stuck",
    "y is stuck",
    "x is saturated",
    "y is saturated",
)

# Scores and logarithms are in 256ths.
_STRONGEST_MEAN = const(512)  # aiming at more would only make weaker relations slower to find
_SHAPE_MEAN = const(384)
_SHAPE_PATIENCE = const(600)  # how far the other shapes' evidence must fall before giving up
_LONGEST_TEST = const(10_000)
_DRIFT_BUFFERS = const(8)
_SMOOTH_LAG = const(4096 * 45 // 100)  # a mean autocorrelation at lag 1
_FAULTY_BUFFERS = const(4)


def _bound(odds: int, mean: int) -> int:
    """How far a sum must pass its midline for the likelihood ratio to reach `odds` hundredths.

    A normal sum overshoots a line by 0.583 on average (Siegmund), so the line is that much nearer.
    """
    return 256 * log_ratio(odds, 100) // mean - 149


@micropython.viper
def _at_rails(samples: ptr16, flip: int, low: int, high: int) -> int:
    count = 0
    for i in range(16):
        sample = (samples[i] ^ flip) - flip
        if sample <= low or sample >= high:
            count += 1
    return count


class Judge:
    """Takes buffers through `add` until the verdict is no longer KEEP_SAMPLING.

    `false_alarm` and `miss` are in parts per billion. `weakest` is the smallest correlation that
    must not be missed, in thousandths. `rails` are the two readings at or beyond which a sensor
    is saturated. The buffer after a decision starts a new test.
    """

    def __init__(
        self,
        false_alarm: int = PERCENT,
        miss: int = PERCENT,
        weakest: int = 500,
        seed: int = 0,
        rails: "tuple[int, int] | None" = None,
    ) -> None:
        require_integer("false_alarm (parts per billion)", false_alarm, 1000, 20 * PERCENT)
        require_integer("miss (parts per billion)", miss, 1000, 20 * PERCENT)
        require_integer("weakest (thousandths)", weakest, 100, 999)
        require_integer("seed", seed, 0, LARGEST_SEED)
        self._memory = zeros(EVIDENCE.WORDS)
        self._network = shared()
        self._memory[WIDE.ordered] = 1
        self._memory[WIDE.seed] = seed
        self._gate = SampleGate(16)
        self._rails = rails

        # The monotone score of normal pairs averages a little over 3.4 * atanh(correlation).
        self._mean = min(_STRONGEST_MEAN, 870 * (weakest + weakest**3 // 3_000_000) // 1000)
        # Each direction gets 47% of the false alarms, and other shapes the rest.
        self.monotone_bound = _bound(CERTAIN * 10_000 // (47 * false_alarm), self._mean)
        self.shape_bound = _bound(CERTAIN * 10_000 // (6 * false_alarm), _SHAPE_MEAN)
        self.clear_bound = -_bound(CERTAIN * 100 // miss, self._mean)
        # Weak drift can stall a test for ever. By this length, noise no longer passes for it.
        self._long_test = 28 * _STRONGEST_MEAN**2 // self._mean**2
        self._faulty_runs = [0, 0]
        self.restart()

    def restart(self) -> None:
        """Forget the evidence so far."""
        evidence.reset(self._memory)
        self._faulty_runs[0] = self._faulty_runs[1] = 0
        self.state = OPEN
        self.buffers = self.withheld = 0
        # Either of these reaching its bound means "dependent".
        self.monotone = self.shape = 0

    @property
    def verdict(self) -> str:
        return VERDICTS[self.state]

    @property
    def reason(self) -> str:
        return REASONS[self.state]

    def add(self, x: "array[int]", y: "array[int]") -> str:
        """Take the next 16 samples of each channel, and return the verdict so far."""
        memory = self._memory
        x_flip, y_flip = self._gate.sign_flip(x), self._gate.sign_flip(y)
        if self.state != OPEN:
            self.restart()
        memory[SORT.x_flip], memory[SORT.y_flip] = x_flip, y_flip
        channel.prepare(memory, x, y, self._network)
        channel.measure_drift(memory)
        memory[WIDE.number] = (memory[WIDE.number] + 1) & LARGEST_SEED
        self.buffers += 1
        if self._sound(0, x) & self._sound(1, y):
            evidence.add(memory, self._network, WIDE.x_record, WIDE.y_record)
            self.state = self._decide()
        if self.state == OPEN and self.buffers == _LONGEST_TEST:
            self.state = UNDECIDED
        return VERDICTS[self.state]

    def _sound(self, side: int, samples: "array[int]") -> bool:
        """Whether this channel's buffer can count. Several in a row that cannot end the test."""
        rails = self._rails
        flip = self._memory[SORT.x_flip + side]
        clipped = _at_rails(samples, flip, rails[0], rails[1]) if rails else 0
        record = WIDE.x_record + side * RECORD.WORDS
        sound = clipped < 8 and self._memory[record + RECORD.shape_class] >= 0
        self._faulty_runs[side] = 0 if sound else self._faulty_runs[side] + 1
        if self._faulty_runs[side] == _FAULTY_BUFFERS and self.state == OPEN:
            self.state = FAULTS + side + (2 if clipped >= 8 else 0)
        return sound

    def _decide(self) -> int:
        memory = self._memory
        counted, seen = memory[EVIDENCE.counted], memory[EVIDENCE.every]
        self.withheld = seen - counted
        direction = memory[EVIDENCE.counted + TALLY.direction]
        monotone = (direction if direction > 0 else -direction) - counted * self._mean // 2
        shape = memory[EVIDENCE.counted + TALLY.shape] - counted * _SHAPE_MEAN // 2

        # Drift may have raised the scores or lowered them, so it counts against either decision.
        doubt = explained(memory)
        self.monotone, self.shape = monotone - counted * doubt, shape - counted * doubt
        if self.monotone >= self.monotone_bound or self.shape >= self.shape_bound:
            return PROVEN
        if monotone + counted * doubt <= self.clear_bound and shape <= -_SHAPE_PATIENCE:
            # A smooth channel shows little of its range in one buffer, so it can hide a relation.
            smooth = _SMOOTH_LAG * seen
            hidden = (
                memory[EVIDENCE.drift_sums] > smooth or memory[EVIDENCE.drift_sums + 3] > smooth
            )
            return ADRIFT if hidden else RULED_OUT
        if seen >= _DRIFT_BUFFERS and self.withheld >= counted:
            return ADRIFT
        if seen >= self._long_test and 4 * doubt >= self._mean:
            return ADRIFT
        return OPEN
