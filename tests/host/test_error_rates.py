"""The promised false-alarm rates and power, on seeds that training never used."""

import numpy as np
import pytest

import indep16
from tests.support import at_most
from tools.benchmarks import error_rates, signal_suite, signals, suites


def assert_calibrated(margins, rng, buffers, count):
    for first, second, shares in error_rates.by_margin(margins, rng, buffers, count):
        for alpha, share in zip(error_rates.ALPHAS, shares, strict=True):
            assert share <= at_most(alpha, buffers, 1e-6), (first, second, alpha)
        if first in signals.UNTIED and second in signals.UNTIED and 12 <= count <= 64:
            assert shares[0] >= 0.035, (first, second)


@pytest.mark.parametrize("count", [5, 7, 12, 16, 30, 51, 64, 65, 100, 160, 1000])
def test_false_alarms_stay_at_alpha_for_every_pairing_of_margins(rng, count):
    assert_calibrated(signals.MARGINS, rng, max(1000, 800_000 // count), count)


def test_false_alarms_stay_at_alpha_on_shuffled_real_features(rng, data):
    margins = {"real": error_rates.shuffled_features(data), "Cauchy": signals.MARGINS["Cauchy"]}
    assert_calibrated(margins, rng, 200_000, 16)


def test_tie_breaks_leak_no_time_order(rng):
    x = signals.MARGINS["90% zeros"](rng, (500_000, 16))
    pvalues = indep16.check(x, np.arange(16)).pvalue
    for alpha in error_rates.ALPHAS:
        assert (pvalues <= alpha).mean() <= at_most(alpha, len(x))


@pytest.mark.parametrize("name", ["two-valued", "90% zeros"])
def test_separate_calls_on_tied_data_keep_the_rate(rng, name):
    x, y = (signals.MARGINS[name](rng, (4000, 16)) for _ in "xy")
    found = [indep16.check(*pair).dependent for pair in zip(x, y, strict=True)]
    assert np.mean(found) <= at_most(0.05, 4000)


@pytest.mark.parametrize("count", [12, 13, 16, 30, 64, 65, 150])
@pytest.mark.parametrize("name", signals.DRIFTING)
def test_unrelated_drifting_signals_are_seldom_called_dependent(rng, name, count):
    buffers = 300_000 // count
    assert error_rates.with_drift(signals.DRIFTING[name], rng, buffers, count) <= at_most(
        0.06, buffers, 0.01
    )


@pytest.mark.parametrize("count", [36, 51, 64, 66])
@pytest.mark.parametrize("name", ["hum at 160 Hz", "hum at 333 Hz", "bursts"])
def test_so_are_short_stretches_of_faint_hum_and_of_bursts(rng, name, count):
    found = indep16.check(*signal_suite.UNRELATED[name](rng, (4000, count))).dependent
    assert found.mean() <= at_most(0.05, 4000)


@pytest.mark.parametrize("count", [12, 16, 30])
def test_few_true_findings_are_withheld(rng, count):
    assert error_rates.withheld(0.9, rng, 10_000, count) <= 0.015


@pytest.mark.parametrize(("name", "shape"), [("normal", (16, 30)), ("two-valued", (160, 5))])
def test_few_independent_tables_show_any_finding(rng, name, shape):
    assert error_rates.tables_with_a_finding(signals.MARGINS[name], rng, 600, shape) <= at_most(
        0.05, 600
    )


def test_power_for_a_correlation_of_a_half(rng):
    ((_, x, y),) = suites.normal(0.5, 50_000, rng)
    assert indep16.check(x, y).dependent.mean() >= 0.44


@pytest.mark.parametrize("count", [8, 16, 50, 500])
def test_the_correlation_that_could_be_missed_is_caught_four_times_in_five(rng, count):
    rho = indep16.screen(rng.normal(size=(count, 2))).could_miss
    ((_, x, y),) = suites.normal(rho, 2000, rng, count)
    assert indep16.check(x, y).dependent.mean() == pytest.approx(0.8, abs=0.08)
