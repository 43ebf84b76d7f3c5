import sys
from array import array
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from indep16.model.convert import to_samples
from indep16.reference import watch as reference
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
from indep16_device.layout.signals import SETTINGS, WATCHED
from tests.support import at_most
from tools.benchmarks import signal_suite, signals
from tools.benchmarks.watches import first_decisions, samples_to_find, verdicts


@pytest.mark.parametrize("name", signal_suite.UNRELATED)
def test_false_alarms_stay_at_one_percent_over_a_whole_watch(rng, name):
    found = samples_to_find(*signal_suite.UNRELATED[name](rng, (150, 1024))) < np.inf
    assert found.mean() <= at_most(0.01, 150)


@pytest.mark.parametrize("name", ["Cauchy", "two-valued", "90% zeros"])
def test_odd_margins_raise_no_more(rng, name):
    x, y = (signals.MARGINS[name](rng, (400, 256)) for _ in "xy")
    assert (samples_to_find(x, y) < np.inf).mean() <= at_most(0.01, 400)


@pytest.mark.parametrize("name", signal_suite.RELATED)
def test_each_related_kind_is_found_within_1024_samples(rng, name):
    assert (samples_to_find(*signal_suite.RELATED[name](rng, (60, 1024))) <= 1024).mean() >= 0.75


def test_a_correlation_of_a_half_is_found_within_70_samples(rng):
    endings, samples = first_decisions(*scenarios.DEPENDENT["normal, ρ = 0.5"](rng, (2000, 512)))
    assert endings[DEPENDENT] >= 0.99 * 2000
    assert samples <= 70


@pytest.mark.parametrize("shape", ["parabola", "ring"])
def test_other_shapes_end_as_dependent(rng, shape):
    assert first_decisions(*scenarios.DEPENDENT[shape](rng, (300, 512)))[0][DEPENDENT] >= 285


@pytest.mark.parametrize(("percent", "weakest"), [(20, 900), (5, 300)])
def test_other_settings_keep_their_error_rates(rng, percent, weakest):
    judge = Judge(percent * PERCENT, percent * PERCENT, weakest)
    for rho, right in ((0, NOT_AS_STRONG), (-weakest / 1000, DEPENDENT)):
        endings, _ = first_decisions(*scenarios._normal(rho, rng, (400, 1024)), judge)
        assert 1 - endings[right] / 400 <= at_most(percent / 100, 400)


@pytest.mark.parametrize("phi", [0, 0.8])
def test_the_evidence_adds_up_as_the_float_reference_has_it(rng, phi):
    errors = []
    for x, y in zip(*signal_suite.correlated(phi, 0.15, False, rng, (8, 320)), strict=True):
        judge, x, y = Judge(1000, 1000, 250), to_samples(x), to_samples(y)
        steps = zip(verdicts(judge, x, y), reference.follow(1.0 * x, 1.0 * y, 0.25), strict=True)
        for verdict, expected in steps:
            state = judge.words[SETTINGS.WORDS :]
            assert verdict == KEEP_SAMPLING
            if expected.signal is not None:
                ours = [
                    state[at] / 256
                    for at in (WATCHED.monotone, WATCHED.surprise, WATCHED.clearance)
                ]
                floors = -np.inf, 0, -np.inf  # a look that finds nothing is not worked out
                errors.append(np.abs(np.maximum(ours, floors) - np.maximum(expected, floors)))
    assert (np.quantile(errors, 0.8, axis=0) < 0.4).all()


def test_a_stepping_level_is_found_although_each_level_rules_dependence_out(rng):
    x, y = signal_suite.stepping_level(rng, (40, 4096))
    assert NOT_AS_STRONG in list(verdicts(Judge(), x[0, :496], y[0, :496]))
    assert (samples_to_find(x, y) <= 4096).mean() >= 0.85


def test_a_shared_rhythm_cannot_be_told(rng):
    judge = Judge()
    x, y = np.sin(np.arange(2048) * 0.9) + 0.5 * rng.normal(size=(2, 2048))
    assert first_decisions([x], [y], judge)[0] == {CANNOT_TELL: 1}
    assert judge.reason == "shared rhythm or trend"


def test_dependence_that_begins_late_is_found_soon(rng):
    x, noise = rng.normal(size=(2, 10, 8192 + 512))
    noise[:, 8192:] += 0.6 * x[:, 8192:]
    assert 0 < np.median(samples_to_find(x, noise)) - 8192 <= 256


def test_eight_channels_fed_one_reading_at_a_time_name_the_pair_and_its_lag(rng):
    channels = signal_suite.unit(0.7, rng, (8, 600))
    channels[6, 5:] += 2 * channels[2, :-5]
    judge = Judge(channels=8, signed=True)
    readings = iter((1000 * channels).T.astype(int).tolist())
    while judge.feed(next(readings)) != DEPENDENT:
        pass
    for _ in range(20):  # the decision stays readable
        judge.feed(next(readings))
    assert (judge.verdict, judge.last_verdict) == (KEEP_SAMPLING, DEPENDENT)
    assert (judge.pairs, judge.lag, judge.kind) == ([(2, 6, "monotone", 1, 5)], 5, "monotone")


def test_the_false_alarm_rate_is_for_all_the_channels(rng):
    judge = Judge(5 * PERCENT, channels=5)
    alarms = [DEPENDENT in verdicts(judge, *rng.normal(size=(5, 256))) for _ in range(150)]
    assert np.mean(alarms) <= at_most(0.05, 150)


def test_one_function_may_fill_every_channel(rng, clock):
    def fill(reading):
        reading[:] = array("h", rng.integers(-999, 999, 3))
        reading[2] = reading[0] ** 2 // 100

    monitor = Monitor(fill, channels=3, signed=True)
    assert (monitor.run(), monitor.pairs[0][:3]) == (DEPENDENT, (0, 2, "curved"))


def test_the_timer_keeps_the_average_rate(monkeypatch):
    settings, calls = {}, count()
    timer = SimpleNamespace(init=settings.update, deinit=settings.clear)
    monkeypatch.setitem(sys.modules, "machine", SimpleNamespace(Timer=lambda _: timer))
    monitor = Monitor(lambda: next(calls) % 1000, lambda: 0, rate=833)
    monitor.start()
    for _ in range(1000 // settings["period"]):
        settings["callback"](timer)
    monitor.stop()
    assert (next(calls), settings) == (833, {})


def test_rails_in_the_wrong_order_are_refused():
    with pytest.raises(ValueError, match="rails"):
        Judge(rails=(4000, 10))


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


def test_a_pc_refuses_float_readings_as_a_board_does():
    with pytest.raises(TypeError):
        Judge().feed([0.98, 0.02])
