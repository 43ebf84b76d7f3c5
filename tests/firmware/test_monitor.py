from array import array
from functools import partial
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from indep16.validation import scenarios
from indep16_device import (
    CANNOT_TELL,
    DEPENDENT,
    KEEP_SAMPLING,
    NOT_AS_STRONG,
    PERCENT,
    Judge,
    Monitor,
    sampling,
)
from tests.support import at_most
from tools.benchmarks import signals
from tools.benchmarks.error_rates import sequential, unrelated

STREAMS = signals.MARGINS | signals.OVER_BUFFERS


@pytest.mark.parametrize("name", STREAMS)
def test_false_alarms_stay_at_one_percent(rng, name):
    decisions = 4000 if name in signals.MARGINS else 1000
    endings, _ = sequential(partial(unrelated, STREAMS[name]), rng, decisions)
    assert endings[DEPENDENT] / decisions <= at_most(0.01, decisions)


def test_a_correlation_of_a_half_is_found_within_72_samples(rng):
    endings, samples = sequential(scenarios.DEPENDENT["normal, ρ = 0.5"], rng, 5000)
    assert endings[DEPENDENT] >= 0.99 * 5000
    assert samples <= 72


@pytest.mark.parametrize("shape", ["parabola", "ring"])
def test_other_shapes_end_as_dependent(rng, shape):
    assert sequential(scenarios.DEPENDENT[shape], rng, 1000)[0][DEPENDENT] >= 950


@pytest.mark.parametrize(("percent", "weakest"), [(20, 900), (5, 300), (10, 150)])
def test_other_settings_keep_their_error_rates(rng, percent, weakest):
    judge = Judge(percent * PERCENT, percent * PERCENT, weakest)
    for rho, right in ((0, NOT_AS_STRONG), (-weakest / 1000, DEPENDENT)):
        endings, _ = sequential(partial(scenarios._normal, rho), rng, 1500, judge)
        assert 1 - endings[right] / 1500 <= at_most(percent / 100, 1500)


def test_drift_asks_for_slower_sampling(rng):
    judge = Judge()
    walks = partial(unrelated, signals.AUTOREGRESSIVE["AR(1), φ = 1"])
    assert sequential(walks, rng, 200, judge)[0][CANNOT_TELL] >= 195
    assert judge.reason == "the signals drift: sample more slowly"


def test_a_slow_signal_and_its_noisy_copy_are_never_cleared(rng):
    def slow_pair(rng, shape):
        x = np.sin(np.arange(shape[1]) / 300 + rng.random((shape[0], 1)))
        return x, x + 0.3 * rng.normal(size=shape)

    assert sequential(slow_pair, rng, 200)[0][NOT_AS_STRONG] == 0


@pytest.mark.parametrize(
    ("low", "high", "reason"), [(900, 901, "y is stuck"), (4080, 4096, "y is saturated")]
)
def test_a_faulty_channel_is_named(rng, low, high, reason):
    judge = Judge(rails=sampling.ADC_RAILS)
    verdicts = [
        judge.add(array("H", rng.integers(99, 999, 16)), array("H", rng.integers(low, high, 16)))
        for _ in range(4)
    ]
    assert (verdicts, judge.reason) == (3 * [KEEP_SAMPLING] + [CANNOT_TELL], reason)


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only during sleeps, each of which USB cuts short after 3 ms."""
    state = SimpleNamespace(now=0)

    def sleep_ms(ms):
        state.now += 1000 * min(ms, 3) + 37

    ticks = {"ticks_us": lambda: state.now, "ticks_diff": int.__sub__, "ticks_add": int.__add__}
    monkeypatch.setattr(sampling, "time", SimpleNamespace(sleep_ms=sleep_ms, **ticks))
    return state


def test_a_monitor_keeps_its_rate_and_reports_each_decision(rng, clock):
    values, times, levels, calls = iter(np.repeat(rng.integers(-999, 999, 999), 2)), [], [], []
    monitor = Monitor(
        lambda: (times.append(clock.now), int(next(values)))[1],
        lambda: int(next(values)),
        rate=30,
        signed=True,
        pin=SimpleNamespace(value=levels.append),
        on_decision=calls.append,
    )
    assert [monitor.run() for _ in range(5)] == 5 * [DEPENDENT]
    assert (levels, calls) == (5 * [True], 5 * [monitor])
    assert np.abs(times - 33_333 * np.arange(len(times))).max() <= 600


def test_a_pause_does_not_cause_a_burst_of_samples(clock):
    times, ramp = [], count()
    monitor = Monitor(lambda: (times.append(clock.now), 1)[1], lambda: next(ramp))
    monitor.step()
    clock.now += 5_000_000
    monitor.step()
    assert np.diff(times).min() > 9000


@pytest.mark.parametrize("reading", [-1, 65536])
def test_a_reading_that_would_wrap_is_refused(clock, reading):
    with pytest.raises(ValueError, match="more than 16 bits"):
        Monitor(lambda: reading, lambda: 0).step()
