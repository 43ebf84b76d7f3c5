"""Watches two live signals until it can say whether they depend on each other."""

from array import array

from .arguments import require_integer
from .judge import KEEP_SAMPLING, Judge
from .sampling import ADC_RAILS, Pacer, adc_reader, deepest_safe_sleep, start_timer, stop_timer
from .verdicts import DEPENDENT, PERCENT

if False:  # for mypy: a board has no `typing`
    from collections.abc import Callable

    from machine import Pin


class Monitor(Judge):
    """A Judge that takes its own samples, `rate` of them every `seconds`, allocating nothing.

    `x` and `y` are ADC pin numbers, or functions that return a 16-bit reading: from 0 to 65535,
    or with `signed=True` from -32768 to 32767. At each decision `pin` goes high for "dependent"
    and low otherwise, and `on_decision` is called with the monitor.
    """

    def __init__(
        self,
        x: "int | Callable[[], int]",
        y: "int | Callable[[], int]",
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
        if isinstance(x, int) and isinstance(y, int):
            rails = rails or ADC_RAILS
        super().__init__(false_alarm, miss, weakest, seed, rails)
        self._read_x = adc_reader(x) if isinstance(x, int) else x
        self._read_y = adc_reader(y) if isinstance(y, int) else y
        self._lowest = -0x8000 if signed else 0
        self._pin, self._on_decision = pin, on_decision
        self._pacer = Pacer(period_us, sleep_ms or deepest_safe_sleep())
        self._period_us, self._filled = period_us, 0
        # The latest buffer.
        self.x = array("h" if signed else "H", 16 * [0])
        self.y = array("h" if signed else "H", 16 * [0])

    def sample(self) -> None:
        """Take one sample now. Every sixteenth completes a buffer, which is judged at once."""
        x, y = self._read_x(), self._read_y()
        if ((x - self._lowest) | (y - self._lowest)) >> 16:  # an array would wrap it silently
            raise ValueError(f"a reading of {x}, {y} needs more than 16 bits, or signed=True")
        self.x[self._filled] = x
        self.y[self._filled] = y
        self._filled = (self._filled + 1) % 16
        if self._filled == 0 and self.add(self.x, self.y) != KEEP_SAMPLING:
            if self._pin is not None:
                self._pin.value(self.verdict == DEPENDENT)
            if self._on_decision:
                self._on_decision(self)

    def step(self) -> str:
        """Sample to the end of a buffer, asleep in between, and return the verdict so far."""
        for _ in range(16 - self._filled):
            self._pacer.wait()
            self.sample()
        return self.verdict

    def run(self) -> str:
        """Sample until there is a decision, and return it."""
        while self.step() == KEEP_SAMPLING:
            pass
        return self.verdict

    def start(self) -> None:
        """Sample from a timer until `stop`, so that the caller can go on with its own work."""
        start_timer(self._period_us, self.sample)

    def stop(self) -> None:
        stop_timer()
