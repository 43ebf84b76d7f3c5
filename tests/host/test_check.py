"""`indep16.check`: its interface, and its agreement with the float reference."""

import math
import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import indep16
from indep16.model import batch, network_file
from indep16.model.convert import to_samples
from indep16.model.settings import Settings
from indep16.reference import paper, wide
from indep16.validation import agreement
from tests.support import mixed_buffers

seeded = settings(derandomize=True, deadline=None, max_examples=400)
FIELDS = (
    "verdict",
    "reason",
    "dependent",
    "pvalue",
    "r",
    "r0",
    "r1",
    "hamming",
    "rank_correlation",
    "lag",
)


def assert_agrees(x, y, seed=0):
    chosen = Settings(0.05, seed)
    result, expected = indep16.check(x, y, seed=seed), paper.evaluate(x, y).functionals
    np.testing.assert_allclose(result.r, expected[:, 0], rtol=0, atol=0.001)
    for ours, theirs in ((result.r0, expected[:, 1]), (result.r1, expected[:, 2])):
        assert not (np.abs(ours - theirs) > np.maximum(0.0005, 0.001 * theirs)).any()
    answers = batch.run("wide", to_samples(x), to_samples(y), chosen)
    reference = wide.evaluate(network_file.shipped(), x, y, seed, np.arange(len(x)))
    assert not agreement.of_wide(answers, reference, chosen, 16).fault.any()


def test_random_and_hostile_buffers_agree_with_the_reference(rng):
    assert_agrees(*mixed_buffers(rng, 60_000), seed=2**30 - 1)


@seeded
@given(arrays(np.int16, (1, 16)), arrays(np.uint16, (1, 16)), st.integers(0, 2**30 - 1))
def test_any_buffer_agrees_with_the_reference(x, y, seed):
    assert_agrees(x, y, seed)


@pytest.mark.parametrize("count", [5, 6, 9, 12, 21, 31, 40, 64, 65, 150, 1100])
def test_every_size_agrees_with_the_reference(rng, count):
    x, y = mixed_buffers(rng, 100_000 // count, count)
    chosen = Settings(0.2, 3)
    answers = batch.run("wide", to_samples(x), y, chosen)
    reference = wide.evaluate(network_file.shipped(), x, y, 3, np.arange(len(x)))
    assert not agreement.of_wide(answers, reference, chosen, count).fault.any()


@pytest.mark.parametrize("count", [5, 30, 65, 3000, 200_000])
def test_the_rank_correlation_is_spearmans_on_all_the_rows(rng, count):
    x, noise = rng.standard_cauchy((2, count))
    rare = np.arange(count) < max(2, count // 2000)
    for one, other in ((x, x + noise), (np.sign(x), np.round(x - noise)), (rare, np.roll(rare, 1))):
        result = indep16.check(one, other)
        assert result.rank_correlation == pytest.approx(
            stats.spearmanr(one, other).statistic, abs=0.002
        )
    assert result.r is result.code is result.hamming is None


@pytest.mark.parametrize("count", [5, 6, 8, 12, 16, 32, 51, 100])
def test_a_copy_in_random_order_is_a_finding_with_its_exact_p_value(rng, count):
    x = rng.normal(size=(3000, count))
    result = indep16.check(x, -np.exp(x))
    assert result.pvalue == pytest.approx(max(1e-9, 2 / math.factorial(count)), rel=1e-3, abs=1e-9)
    is_sorted = abs(np.sign(np.diff(x)).sum(axis=1)) == count - 1
    assert (result.dependent | is_sorted).all()


def test_tied_copies_and_rare_coincidences_are_found(rng):
    once = np.arange(30) == 7
    assert indep16.check(once, once).pvalue == pytest.approx(1 / 30)
    x, y = np.zeros((2, 1000))
    events = rng.choice(1000, 15, replace=False)
    x[events[:10]] = y[events[5:]] = 1
    assert indep16.check(x, y).pvalue < 1e-4


def test_the_papers_network_says_that_it_takes_16_samples():
    with pytest.raises(ValueError, match="exactly 16"):
        indep16.check(np.arange(20), np.arange(20), "paper")


def test_the_reference_is_the_formula(rng):
    x, y = rng.normal(size=(2, 1, 16))
    x[0, 3] = x[0, 9]
    points = sorted(zip(x[0], y[0], strict=True))
    slopes = [abs((d - b) / (c - a)) for (a, b), (c, d) in pairwise(points) if c > a]
    r, r0, _ = paper.evaluate(x, y).functionals[0]
    assert r == pytest.approx(stats.pearsonr(x[0], y[0]).statistic)
    assert r0 == pytest.approx(np.ptp(x) / np.ptp(y) * sum(slopes) * 15 / 14 / 1024)


def test_the_hamming_spectrum_is_the_papers(rng):
    result = indep16.check(*rng.normal(size=(2, 1_000_000, 16)), network="paper")
    spectrum = np.bincount(result.hamming) / 1e6
    assert spectrum == pytest.approx([0.506, 0.382, 0.103, 0.0094], abs=0.015)
    assert result.dependent.mean() == pytest.approx(0.112, abs=0.005)
    assert result.pvalue is None


@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 5)])
def test_fields_have_the_leading_shape(rng, shape):
    result = indep16.check(*rng.normal(size=(2, *shape, 16)))
    assert {np.shape(getattr(result, field)) for field in FIELDS} == {shape}
    assert np.asarray(result.dependent).dtype == bool


def test_one_x_broadcasts_against_many_y(rng):
    x, y = rng.normal(size=16), rng.normal(size=(5, 16))
    assert (indep16.check(x, y).pvalue == indep16.check(np.tile(x, (5, 1)), y).pvalue).all()


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.where(np.arange(48).reshape(3, 16) == 21, np.nan, 1.0), r"x\[1, 5\] is nan"),
        (np.append(np.zeros(15), -np.inf), r"x\[15\] is -inf"),
        (np.zeros((16, 3)), r"x has shape \(16, 3\)"),
        (np.zeros((2, 16)), r"x has shape \(2, 16\), y \(3, 16\)"),
        (1.0, r"x has shape \(\)"),
        (16 * ["1"], "x must hold integers or floats"),
        (np.zeros(16, complex), "x must hold integers or floats"),
        ([[1] * 16, [1]], "x is not a rectangular"),
        (np.ma.masked_equal(np.arange(16), 3), "x has masked values"),
    ],
)
def test_bad_samples_are_named(x, message):
    with pytest.raises(ValueError, match=message):
        indep16.check(x, np.ones((3, 16)))


@pytest.mark.parametrize(
    "bad", [{"alpha": 0}, {"alpha": np.nan}, {"alpha": None}, {"seed": 0.5}, {"network": "x"}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        indep16.check(np.arange(16), np.arange(16), **bad)


def test_nullable_frames_are_taken_and_results_can_be_pickled(rng):
    x, y = rng.integers(99, size=(2, 3, 16))
    for network in ("paper", "wide"):
        result = pickle.loads(
            pickle.dumps(indep16.check(pd.DataFrame(x, dtype="Int64"), y, network))
        )
        assert (result.r == indep16.check(x, y).r).all()


def test_a_nan_far_into_a_batch_is_named():
    y = np.ones((20_000, 16), np.float32)
    y[19_999, 2] = np.nan
    with pytest.raises(ValueError, match=r"y\[19999, 2\]"):
        indep16.check(np.arange(16), y)


@seeded
@given(
    st.sampled_from(["f8", "f4", "f2", "i8", "u8", "i4", "i2", ">i2", "u1", "i1", "?"]).flatmap(
        lambda kind: arrays(kind, st.sampled_from([16, 70])).filter(
            lambda values: np.isfinite(values).all()
        )
    )
)
def test_conversion_keeps_order_and_distinctness(values):
    codes = to_samples(values)
    assert ((codes[:, None] < codes) == (values[:, None] < values)).all()


def test_one_wild_value_hides_nothing(rng):
    x = rng.normal(size=16)
    wild = np.where(x == x.max(), 1e300, x)
    assert indep16.check(wild, x, ordered=False).pvalue == 1e-9


def test_units_and_offsets_change_nothing(rng):
    x, y = rng.integers(0, 50, (2, 2000, 16))
    plain = indep16.check(x, y)
    for moved in (x + 2**62, 1000 * x, x * 1e-300, x + 1e15, (x - 32768).astype(np.int16)):
        result = indep16.check(moved, y)
        assert (result.pvalue != plain.pvalue).mean() < 0.01  # a shape on the edge of two classes
        np.testing.assert_allclose(result.r, plain.r, atol=0.001)


def test_exchanging_or_reflecting_or_reordering_changes_nothing_without_ties(rng):
    x, noise = rng.lognormal(size=(2, 50_000, 16))
    x, y = to_samples(x), to_samples(x + 3 * noise)
    pvalue, order = indep16.check(x, y).pvalue, rng.permutation(16)
    assert (indep16.check(y, x).pvalue == pvalue).all()
    assert (indep16.check(x[:, order], y[:, order]).pvalue == pvalue).all()
    assert (indep16.check(~x, y).pvalue == pvalue).mean() > 0.9999  # all but perfect symmetry


def test_a_constant_channel_gets_no_verdict():
    result = indep16.check(np.ones(16), np.arange(16))
    assert (result.verdict, result.reason) == ("cannot tell", "constant channel")
    assert (result.dependent, result.pvalue, np.isnan(result.r)) == (False, 1, True)


def test_p_values_reach_their_floors(rng):
    x = rng.uniform(-1, 1, (200, 16))
    assert indep16.check(x, -np.exp(9 * x)).pvalue.max() == 1e-9
    assert np.median(indep16.check(x, x * x).pvalue) <= 1e-4
    assert indep16.check(x, x * x).pvalue.min() <= 1e-5


def test_the_buffers_number_runs_on_across_threads(rng):
    x, y = rng.integers(0, 3, (2, 20_000, 16))
    expected = wide.evaluate(network_file.shipped(), x, y, 7, np.arange(len(x))).pvalues[0]
    assert indep16.check(x, y, seed=7).pvalue == pytest.approx(expected, rel=0.01)
    assert indep16.check(x, y, seed=8).pvalue != pytest.approx(expected, rel=0.01)
