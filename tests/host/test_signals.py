"""`indep16.check` and `indep16.screen` on long columns that remember their past."""

import numpy as np
import pytest

import indep16
from indep16.model.convert import to_samples
from indep16.model.network_file import shipped
from indep16.reference import signals as reference
from indep16.reference.channel import describe
from indep16.reference.memory import are_signals
from tests.support import at_most
from tools.benchmarks import signal_suite


@pytest.mark.parametrize("name", signal_suite.UNRELATED)
def test_false_alarms_stay_at_alpha(rng, name):
    found = indep16.check(*signal_suite.UNRELATED[name](rng, (2000, 256))).dependent
    assert found.mean() <= at_most(0.05, 2000)


@pytest.mark.parametrize("samples", [100, 150, 400, 800, 1400])
@pytest.mark.parametrize("name", ["trend", "steep trend", "warming up"])
def test_so_they_do_for_trends_while_each_slower_scale_begins(rng, name, samples):
    found = indep16.check(*signal_suite.UNRELATED[name](rng, (1000, samples))).dependent
    assert found.mean() <= at_most(0.05, 1000)


def test_a_faint_trend_counts_as_a_memory(rng):
    x, y = np.linspace(0, 1, 150) + rng.normal(size=(2, 8000, 150))
    assert indep16.check(x, y).dependent.mean() <= at_most(0.05, 8000)


def test_faint_hum_beside_strong_hum_raises_no_more(rng):
    waves = np.sin(0.94 * np.arange(256) + rng.uniform(0, 7, (2, 4000, 1)))
    x, y = waves * [[[1.5]], [[0.35]]] + rng.normal(size=waves.shape)
    assert indep16.check(x, y).dependent.mean() <= at_most(0.05, 4000)


def test_so_they_do_on_unrelated_recordings(rng, data):
    for name, make in signal_suite.recorded(data)[1].items():
        assert indep16.check(*make(rng, (1000, 256))).dependent.mean() <= at_most(0.05, 1000), name


def test_the_mean_power_at_256_samples(rng):
    results = [indep16.check(*make(rng, (300, 256))) for make in signal_suite.RELATED.values()]
    assert np.mean([result.dependent for result in results]) >= 0.68


@pytest.mark.parametrize("name", ["smooth", "lagged", "slow", "square", "envelope"])
def test_the_signal_test_agrees_with_its_float_reference(rng, name):
    x, y = map(to_samples, signal_suite.RELATED[name](rng, (12, 300)))
    result, errors = indep16.check(x, y), []
    for at in np.flatnonzero(~np.isnan(result.signal_pvalue)):
        surprise = -np.log(reference.pvalue(1.0 * x[at], 1.0 * y[at]))
        errors.append(abs(np.log(result.signal_pvalue[at]) + surprise) / (1 + surprise))
    assert np.quantile(errors, 0.75) < 0.15


@pytest.mark.parametrize("name", ["hum at 250 Hz", "bursts", "AR(0.5)", "white"])
def test_so_does_the_choice_of_that_test(rng, name):
    x, y = map(to_samples, signal_suite.UNRELATED[name](rng, (600, 90)))
    channels = (describe(shipped(), own, 0, np.arange(600), at) for at, own in enumerate((x, y)))
    chosen = ~np.isnan(indep16.check(x, y).signal_pvalue)
    assert (chosen == are_signals(*channels)).mean() >= 0.96


@pytest.mark.parametrize("lag", [-8, 0, 3, 15])
def test_a_finding_gives_its_lag(rng, lag):
    x, noise = signal_suite.unit(0.8, rng, (2, 500))
    result = indep16.check(x, np.roll(x, lag) + noise)
    assert (result.verdict, result.kind, result.scale, result.lag) == (
        "dependent",
        "monotone",
        1,
        lag,
    )
    (finding,) = indep16.screen(np.c_[x, np.roll(x, lag) + noise]).findings
    assert (finding.lag, finding.signal_pvalue) == (lag, result.signal_pvalue)


@pytest.mark.parametrize(("name", "kind"), [("square", "curved"), ("envelope", "shared activity")])
def test_a_finding_gives_its_kind(rng, name, kind):
    assert (indep16.check(*signal_suite.RELATED[name](rng, (20, 2000))).kind == kind).mean() >= 0.8


def test_a_shared_slow_sine_is_never_cleared(rng):
    table = np.sin(np.arange(1600) / 100)[:, None] + 0.36 * rng.normal(size=(1600, 2))
    assert len(indep16.screen(table).keep) == 1
    assert indep16.check(*table.T).verdict != "no dependence found"


def test_white_or_unordered_columns_keep_the_exact_test(rng):
    x, y = signal_suite.unit(0.9, rng, (2, 200))
    assert not np.isnan(indep16.check(x, y).signal_pvalue)
    assert np.isnan(indep16.check(x, y, ordered=False).signal_pvalue)
    assert np.isnan(indep16.check(*rng.normal(size=(2, 500, 200))).signal_pvalue).mean() > 0.95


def test_two_leads_of_one_heart_are_dependent(cli, data):
    options = data / "icu_mixedsignals.csv", "--x", "II", "--y", "III"
    assert cli("check", *options, "--json").json()["verdict"] == "dependent"
    assert cli("monitor", *options).out.endswith("dependent\n")


@pytest.mark.parametrize(("rows", "levels"), [(700, 4096), (6000, 1024), (60_000, 4096)])
def test_a_converters_chance_repeats_are_not_taken_for_held_readings(rng, rows, levels):
    x, y = rng.integers(levels, size=(2, 100, rows))
    assert np.isnan(indep16.check(x, y).signal_pvalue).mean() >= 0.93


@pytest.mark.parametrize("rows", [66, 170, 1000])
@pytest.mark.parametrize("curve", [np.positive, np.sqrt, lambda t: t**3, lambda t: np.exp(-4 * t)])
def test_clean_trends_are_unrelated_unless_their_noise_is_shared(rng, curve, rows):
    time, (one, other) = np.linspace(0, 1, rows), rng.normal(size=(2, 400, rows))
    for height in (2000, 10_000, 50_000):
        x, y = height * curve(time) + [one, other]
        assert indep16.check(x, y).dependent.mean() <= at_most(0.05, len(x))
    x, y = 10 * curve(time) + [one, one + other / 2]
    assert indep16.check(x, y).dependent.mean() > 0.8


def test_a_noisy_trend_hides_no_slow_relation(rng):
    x, y = signal_suite.RELATED["slow"](rng, (400, 256))
    ramp = np.linspace(0, 10, 256)
    assert indep16.check(x + ramp, y + ramp).dependent.mean() > 0.4
