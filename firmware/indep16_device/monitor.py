"""Watches live signals until it can say whether they depend on each other."""

from array import array
from typing import TYPE_CHECKING

import micropython

from . import sampling
from .arguments import require_integer
from .judge import KEEP_SAMPLING, Judge
from .layout.signals import BUFFER, SETTINGS
from .verdicts import DEPENDENT, PERCENT

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from machine import ADC, Pin

    Source = int | str | Pin | ADC | Callable[[], int]


class Monitor(Judge):
    """A Judge that takes its own samples, `rate` of them every `seconds`, allocating nothing.

    `x` and `y` are ADC pins, or functions that return a 16-bit reading: from 0 to 65535, or with
    `signed=True` from -32768 to 32767. For more channels, `x` is a list of such sources; or, given
    `channels`, one function that fills an array. At each decision `pin` goes high for "dependent"
    and low otherwise, and `on_decision` is called with the monitor.
    """

    def __init__(
        self,
        x: "Source | Sequence[Source] | Callable[[array[int]], object]",
        y: "Source | None" = None,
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
        channels: "int | None" = None,
    ) -> None:
        period_us = 1_000_000 * require_integer("seconds", seconds, 1, 240)
        period_us //= require_integer("rate", rate, 1, 5000 * seconds)
        sources: Any = x if y is None else (x, y)
        fill, code = sources, "h" if signed else "H"
        if isinstance(sources, (list, tuple)):
            if any(sources[i] == other for i in range(len(sources)) for other in sources[:i]):
                raise ValueError("the channels must be different sources")
            if channels not in (None, len(sources)):
                raise ValueError(f"there are {len(sources)} sources for {channels} channels")
            if all(map(sampling.is_adc, sources)):
                rails = rails or sampling.ADC_RAILS
            channels, fill, code = len(sources), sampling.filler(sources), "i"
        elif channels is None or sampling.is_adc(sources):
            raise ValueError("give two sources, a list of them, or a function and its channels")
        super().__init__(false_alarm, miss, weakest, seed, rails, channels, signed)
        self._pin, self._on_decision, self._period_us = pin, on_decision, period_us
        self.x, self.y = self.readings[:2]
        self._for_sampling = fill, array(code, channels * [0]), self.feed
        self._sample = self.sample  # binding a method allocates
        self._wait = sampling.Pacer(period_us, sleep_ms or sampling.deepest_safe_sleep()).wait

    def _announce(self, verdict: str) -> None:
        if self._pin is not None:
            self._pin.value(verdict == DEPENDENT)
        if self._on_decision:
            self._on_decision(self)

    @micropython.native
    def sample(self) -> str:
        """Take one sample now, and return a verdict if it led to one."""
        fill, reading, feed = self._for_sampling
        fill(reading)
        verdict: str = feed(reading)
        if verdict is not KEEP_SAMPLING:
            self._announce(verdict)
        return verdict

    def step(self) -> str:
        """Sample to the end of a buffer, asleep in between, and return the verdict so far."""
        wait, sample = self._wait, self._sample
        for _ in range(BUFFER - self.words[SETTINGS.filled]):
            wait()
            verdict = sample()
        while self.words[SETTINGS.unweighed]:
            verdict = self._go_on()
            if verdict is not KEEP_SAMPLING:
                self._announce(verdict)
        return verdict

    def run(self) -> str:
        """Sample until there is a decision, and return it."""
        wait, sample, verdict = self._wait, self._sample, KEEP_SAMPLING
        while verdict is KEEP_SAMPLING:
            wait()
            verdict = sample()
        return verdict

    def start(self) -> None:
        """Sample from a timer until `stop`, so that the caller can go on with its own work."""
        from .timer import start_timer

        start_timer(self, self._period_us, self.sample)

    def stop(self) -> None:
        from .timer import stop_timer

        stop_timer(self)
