"""The promised false-alarm rates and power, on seeds that training never used."""

import numpy as np
import pytest

import indep16
from tests.support import at_most
from tools.benchmarks import error_rates, signals, suites


def assert_calibrated(margins, rng, count):
    for first, second, shares in error_rates.by_margin(margins, rng, count):
        for alpha, share in zip(error_rates.ALPHAS, shares, strict=True):
            assert share <= at_most(alpha, count, 1e-5), (first, second, alpha)
            if first in signals.UNTIED and second in signals.UNTIED and alpha >= 0.01:
                assert share >= 0.9 * alpha, (first, second, alpha)


def test_false_alarms_stay_at_alpha_for_every_pairing_of_margins(rng):
    assert_calibrated(signals.MARGINS, rng, 300_000)


def test_false_alarms_stay_at_alpha_on_shuffled_real_features(rng, data):
    margins = {"real": error_rates.shuffled_features(data)}
    assert_calibrated(
        margins | {n: signals.MARGINS[n] for n in ("Cauchy", "two-valued")}, rng, 300_000
    )


def test_tie_breaks_leak_no_time_order(rng):
    x = signals.MARGINS["90% zeros"](rng, (1_000_000, 16))
    pvalues = indep16.check(x, np.arange(16)).pvalue
    for alpha in error_rates.ALPHAS:
        assert (pvalues <= alpha).mean() <= at_most(alpha, len(x))


@pytest.mark.parametrize("name", signals.DRIFTING)
def test_unrelated_drifting_signals_are_seldom_called_dependent(rng, name):
    assert error_rates.with_drift(signals.DRIFTING[name], rng, 50_000) <= 0.06


@pytest.mark.parametrize(("buffers", "features"), [(9, 150), (400, 60)])
@pytest.mark.parametrize("name", signals.OVER_BUFFERS)
def test_false_alarms_stay_at_alpha_over_many_buffers(rng, name, buffers, features):
    share = error_rates.over_buffers(signals.OVER_BUFFERS[name], buffers, rng, features)
    assert share <= at_most(0.05, features * (features - 1) // 2)


def test_few_independent_tables_show_any_finding(rng):
    assert error_rates.tables_with_a_finding(signals.MARGINS["normal"], rng, 600) <= at_most(
        0.05, 600
    )


def test_power_for_a_correlation_of_a_half(rng):
    ((_, x, y),) = suites.normal(0.5, 50_000, rng)
    assert (indep16.check(x, y).pvalue <= 0.05).mean() >= 0.42


@pytest.mark.parametrize("buffers", [1, 9])
def test_the_correlation_that_could_be_missed_is_caught_four_times_in_five(rng, buffers):
    rho = indep16.screen(rng.normal(size=(16 * buffers, 2))).could_miss
    ((_, x, y),) = suites.normal(rho, 600, rng, 16 * buffers)
    pvalues = [
        indep16.screen(np.column_stack(pair)).pvalues[0, 1] for pair in zip(x, y, strict=True)
    ]
    assert np.mean(np.less_equal(pvalues, 0.05)) == pytest.approx(0.8, abs=0.07)
