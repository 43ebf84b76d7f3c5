"""Reads sensors at a steady pace, asleep in between. The only code that touches hardware."""

import sys
import time

import machine
from micropython import const

if False:  # for mypy: a board has no `typing`
    from collections.abc import Callable

ADC_RAILS = (24, 4071)  # real converters stop a little short of 0 and 4095
_WORTH_SLEEPING_US = const(2000)


def adc_reader(pin: int) -> "Callable[[], int]":
    """A function that reads the pin's voltage, in 12 bits."""
    convert = machine.ADC(machine.Pin(pin)).read_u16

    def read() -> int:
        # The channels share one capacitor, whose leftover charge would look like dependence.
        convert()
        return convert() >> 4

    return read


def deepest_safe_sleep() -> "Callable[[int], None]":
    """`lightsleep` where it is known to keep the serial link alive, else an idle wait."""
    if sys.platform == "rp2" and sys.implementation.version >= (1, 24):
        return machine.lightsleep
    return time.sleep_ms


_timers: "list[machine.Timer]" = []


def start_timer(period_us: int, tick: "Callable[[], object]") -> None:
    """Call `tick` in the background, between the main program's own steps."""
    stop_timer()
    timer = machine.Timer(0 if sys.platform == "esp32" else -1)
    timer.init(period=max(1, period_us // 1000), callback=lambda _: tick())
    _timers.append(timer)


def stop_timer() -> None:
    while _timers:
        _timers.pop().deinit()


class Pacer:
    """Keeps the average period exact. From 2 ms up, a sample may be half a millisecond off."""

    def __init__(self, period_us: int, sleep_ms: "Callable[[int], None]") -> None:
        self._period, self._sleep_ms = period_us, sleep_ms
        self._due = time.ticks_us()

    def wait(self) -> None:
        left = time.ticks_diff(self._due, time.ticks_us())
        if not -self._period < left <= self._period + 500:
            # After a pause, start afresh: samples in a burst would be serially correlated.
            self._due, left = time.ticks_us(), 0
        if self._period >= _WORTH_SLEEPING_US:
            while left >= 500:  # USB traffic can end a sleep early
                self._sleep_ms((left + 500) // 1000)
                left = time.ticks_diff(self._due, time.ticks_us())
        elif left > 0:
            time.sleep_us(left)
        self._due = time.ticks_add(self._due, self._period)
