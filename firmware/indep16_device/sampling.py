"""Reads sensors at a steady pace, asleep in between. The only code that touches hardware."""

import sys
import time
from typing import TYPE_CHECKING

import micropython
from micropython import const

if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable
    from typing import Any

ADC_RAILS = (24, 4071)  # real converters stop a little short of 0 and 4095
_WORTH_SLEEPING_US = const(2000)


def is_adc(source: "Any") -> bool:
    """A pin's number or name, a Pin or an ADC. A Pin can be called, but reads only 0 or 1."""
    return not callable(source) or hasattr(source, "irq")


def adc_reader(source: "Any") -> "Callable[[], int]":
    """A function that reads the source's voltage, in 12 bits."""
    import machine  # not at the top, so that a PC can run a monitor on functions

    if isinstance(source, (int, str)):
        source = machine.Pin(source)
    convert: Callable[[], int] = (
        source if hasattr(source, "read_u16") else machine.ADC(source)
    ).read_u16

    def read() -> int:
        # The channels share one capacitor, whose leftover charge would look like dependence.
        convert()
        return convert() >> 4

    return read


def deepest_safe_sleep() -> "Callable[[int], None]":
    """`lightsleep` where it is known to keep the serial link alive, else an idle wait."""
    if sys.platform == "rp2" and sys.implementation.version >= (1, 24):
        import machine

        return machine.lightsleep
    return time.sleep_ms


_timers: "dict[object, Any]" = {}


def start_timer(owner: object, period_us: int, tick: "Callable[[], None]") -> None:
    """Call `tick` in the background, between the main program's own steps."""
    import machine

    if _timers:
        raise ValueError("a monitor is already sampling from the timer: stop it first")
    timer = machine.Timer(0 if sys.platform == "esp32" else -1)
    timer.init(period=max(1, period_us // 1000), callback=lambda _: tick())
    _timers[owner] = timer


def stop_timer(owner: object = None) -> None:
    """Stop the owner's timer, or with no owner anyone's."""
    if _timers and (owner is None or owner in _timers):
        _timers.popitem()[1].deinit()


class Sampler:
    """Fills two arrays of 16 samples. `lowest` is the least value that they can hold."""

    def __init__(
        self,
        sources: "tuple[Callable[[], int], Callable[[], int]]",
        arrays: "tuple[array[int], array[int]]",
        lowest: int,
        period_us: int,
        sleep_ms: "Callable[[int], None]",
    ) -> None:
        # Finding attributes one by one would keep the processor awake twice as long.
        self._for_taking = sources + arrays + (lowest,)
        self._for_waiting = time.ticks_us, time.ticks_diff, time.ticks_add, sleep_ms, period_us
        self._filled, self._due = 0, time.ticks_us()

    @micropython.native
    def take(self) -> bool:
        """Add one sample now, and say whether it completed a buffer."""
        read_x, read_y, xs, ys, lowest = self._for_taking
        x, y, at = read_x(), read_y(), self._filled
        if ((x - lowest) | (y - lowest)) >> 16:  # an array would wrap it silently
            raise ValueError(f"a reading of {x}, {y} needs more than 16 bits, or signed=True")
        xs[at] = x
        ys[at] = y
        self._filled = (at + 1) & 15
        return at == 15

    @micropython.native
    def wait(self) -> None:
        """Wait for the next sample's time, keeping the average period exact.

        From a period of 2 ms up this sleeps, and a sample may be half a millisecond off.
        """
        now, difference, advance, sleep_ms, period = self._for_waiting
        due = self._due
        left = difference(due, now())
        if not -period < left <= period + 500:
            # After a pause, start afresh: samples in a burst would be serially correlated.
            due, left = now(), 0
        if period >= _WORTH_SLEEPING_US:
            while left >= 500:  # USB traffic can end a sleep early
                sleep_ms((left + 500) // 1000)
                left = difference(due, now())
        elif left > 0:
            time.sleep_us(left)
        self._due = advance(due, period)
