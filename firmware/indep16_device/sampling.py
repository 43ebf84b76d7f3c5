"""Reads sensors at a steady pace, asleep in between."""

import sys
import time
from typing import TYPE_CHECKING

import micropython
from micropython import const

if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable, Sequence
    from typing import Any

ADC_RAILS = (24, 4071)  # real converters stop a little short of 0 and 4095
_WORTH_SLEEPING_US = const(2000)
_DEFAULT_HERTZ = const(125_000_000)


def is_adc(source: "Any") -> bool:
    """A pin's number or name, a Pin or an ADC. A Pin can be called, but reads only 0 or 1."""
    return not callable(source) or hasattr(source, "irq")


def _adc_reader(source: "Any") -> "Callable[[], int]":
    """A function that reads the source's voltage, in 12 bits."""
    import machine  # not at the top, so that a PC can run a monitor on functions

    if isinstance(source, (int, str)):
        source = machine.Pin(source)
    if not hasattr(source, "read_u16"):
        source = machine.ADC(source)
        if hasattr(source, "ATTN_11DB"):  # up to MicroPython 1.25, an ESP32 stops at 0.95 V
            source.atten(source.ATTN_11DB)
    convert: Callable[[], int] = source.read_u16

    def read() -> int:
        # The channels share one capacitor, whose leftover charge would look like dependence.
        convert()
        return convert() >> 4

    return read


def filler(sources: "Sequence[Any]") -> "Callable[[array[int]], None]":
    """A function that fills an array with one reading of each source."""
    readers = [_adc_reader(source) if is_adc(source) else source for source in sources]

    @micropython.native
    def fill(reading: "array[int]") -> None:
        channel = 0
        for read in readers:
            reading[channel] = read()
            channel += 1  # noqa: SIM113 (`enumerate` would allocate)

    return fill


@micropython.viper
def _may_sleep_deeply() -> int:
    """On an RP2040: whether a host has configured its USB, and its watchdog is off."""
    usb, watchdog = ptr32(0x5011 << 16), ptr32(0x4005_8 << 12)
    # An endpoint's control word is set once the host has chosen a configuration.
    configured = int(usb[0] & 0x7F != 0) & (ptr32(0x5010 << 16)[2] >> 31)
    return configured & ~(watchdog[0] >> 30) & 1


def deepest_safe_sleep() -> "Callable[[int], None]":
    """An idle wait, or on an RP2040 `lightsleep` while that is safe.

    `lightsleep` stops USB unless a host has mounted the board, sets the clock back to its default,
    and can lock up a board whose watchdog fires meanwhile. Each can change, so each sleep looks.
    """
    implementation = sys.implementation
    if "RP2040" not in getattr(implementation, "_machine", "") or implementation.version < (1, 24):
        return time.sleep_ms
    import machine

    hertz, deep, idle = machine.freq, machine.lightsleep, time.sleep_ms

    @micropython.native
    def sleep_ms(ms: int) -> None:
        (deep if hertz() == _DEFAULT_HERTZ and _may_sleep_deeply() else idle)(ms)

    return sleep_ms


class Pacer:
    def __init__(self, period_us: int, sleep_ms: "Callable[[int], None]") -> None:
        # Finding attributes one by one would keep the processor awake twice as long.
        self._at_hand = time.ticks_us, time.ticks_diff, time.ticks_add, sleep_ms, period_us
        self._due = time.ticks_us()

    @micropython.native
    def wait(self) -> None:
        """Wait for the next sample's time, keeping the average period exact.

        From a period of 2 ms up this sleeps, and a sample may be half a millisecond off.
        """
        now, difference, advance, sleep_ms, period = self._at_hand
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
