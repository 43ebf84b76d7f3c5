"""Watches two live signals until it can say whether they depend on each other."""

from array import array
from typing import TYPE_CHECKING

from . import sampling
from .arguments import require_integer
from .judge import KEEP_SAMPLING, Judge
from .verdicts import DEPENDENT, PERCENT

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from machine import ADC, Pin

    Source = int | str | Pin | ADC | Callable[[], int]


def _reader(source: "Any") -> "Any":
    return sampling.adc_reader(source) if sampling.is_adc(source) else source


class Monitor(Judge):
    """A Judge that takes its own samples, `rate` of them every `seconds`, allocating nothing.

    `x` and `y` are ADC pins, or functions that return a 16-bit reading: from 0 to 65535,
    or with `signed=True` from -32768 to 32767. At each decision `pin` goes high for "dependent"
    and low otherwise, and `on_decision` is called with the monitor.
    """

    def __init__(
        self,
        x: "Source",
        y: "Source",
        rate: int = 100,
        seconds: int = 1,
        false_alarm: int = PERCENT,
        miss: int = PERCENT,
        weakest: int = 500,
        seed: int = 0,
        signed: bool = False,
        rails: "tuple[int, int] | None" = None,
        pin: "Pin | None" = None,
        on_decision: "Callable[[Monitor], None] | None" = None,
        sleep_ms: "Callable[[int], None] | None" = None,
    ) -> None:
        period_us = 1_000_000 * require_integer("seconds", seconds, 1, 240)
        period_us //= require_integer("rate", rate, 1, 5000 * seconds)
        if x == y:
            raise ValueError("x and y must be different sources")
        if sampling.is_adc(x) and sampling.is_adc(y):
            rails = rails or sampling.ADC_RAILS
        super().__init__(false_alarm, miss, weakest, seed, rails)
        self._pin, self._on_decision = pin, on_decision
        self._period_us = period_us
        # The latest buffer.
        self.x = array("h" if signed else "H", 16 * [0])
        self.y = array("h" if signed else "H", 16 * [0])
        sources, lowest = (_reader(x), _reader(y)), -0x8000 if signed else 0
        sleep_ms = sleep_ms or sampling.deepest_safe_sleep()
        self._sampler = sampling.Sampler(sources, (self.x, self.y), lowest, period_us, sleep_ms)

    def _judge(self) -> None:
        if self.add(self.x, self.y) != KEEP_SAMPLING:
            if self._pin is not None:
                self._pin.value(self.verdict == DEPENDENT)
            if self._on_decision:
                self._on_decision(self)

    def sample(self) -> None:
        """Take one sample now. Every sixteenth completes a buffer, which is judged at once."""
        if self._sampler.take():
            self._judge()

    def step(self) -> str:
        """Sample to the end of a buffer, asleep in between, and return the verdict so far."""
        sampler = self._sampler
        sampler.wait()
        while not sampler.take():
            sampler.wait()
        self._judge()
        return self.verdict

    def run(self) -> str:
        """Sample until there is a decision, and return it."""
        while self.step() == KEEP_SAMPLING:
            pass
        return self.verdict

    def start(self) -> None:
        """Sample from a timer until `stop`, so that the caller can go on with its own work."""
        sampling.start_timer(self, self._period_us, self.sample)

    def stop(self) -> None:
        sampling.stop_timer(self)
