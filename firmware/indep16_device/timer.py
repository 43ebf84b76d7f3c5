"""Samples in the background. One timer serves one monitor at a time."""

import sys
from typing import TYPE_CHECKING

import micropython

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_LONGEST_STEP_US = 16_000_000  # an nRF's timer has 24 bits
_timers: "dict[object, Any]" = {}


def start_timer(owner: object, period_us: int, tick: "Callable[[], object]") -> None:
    """Call `tick` in the background, between the main program's own steps.

    A timer counts whole milliseconds, so it runs a little fast and some of its ticks are skipped.
    """
    import machine

    if _timers:
        raise ValueError("a monitor is already sampling from the timer: stop it first")
    if period_us < 1000:
        raise ValueError("a timer gives 1,000 samples a second at most: use run() or step()")
    step_us, credit = period_us // 1000 * 1000, [0]
    if step_us > _LONGEST_STEP_US:
        step_us = 1_000_000

    def callback(_: object) -> None:
        credit[0] += step_us
        if credit[0] >= period_us:
            credit[0] -= period_us
            tick()

    if sys.platform.startswith("nrf"):
        # Its timers count microseconds, and call from an interrupt that must stay short.
        timer: Any = machine.Timer(
            2,  # 0 may be Bluetooth's, and 1 the ticker's
            period=step_us,
            mode=machine.Timer.PERIODIC,
            callback=lambda _: micropython.schedule(callback, None),
        )
        timer.start()
    else:
        timer = machine.Timer(0 if sys.platform == "esp32" else -1)
        timer.init(period=step_us // 1000, callback=callback)
    _timers[owner] = timer


def stop_timer(owner: object = None) -> None:
    """Stop the owner's timer, or with no owner anyone's."""
    if _timers and (owner is None or owner in _timers):
        _timers.popitem()[1].deinit()
