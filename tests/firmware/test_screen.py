from array import array
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from indep16.model.convert import to_samples
from indep16_device import Screen
from indep16_device.layout.outcomes import CONSTANT, DRIFT
from tests.support import as_array


def screened(table, **settings):
    buffers = len(table) // 16
    screen = Screen(table.shape[1], buffers, **settings)
    for rows in np.split(table, buffers):
        for example in to_samples(rows.T).T:
            screen.add(as_array(example))
    screen.run()
    return screen


def factor_table(rng, rows, features):
    return rng.normal(size=(rows, 3))[:, rng.integers(3, size=features)] + rng.normal(
        size=(rows, features)
    ) * rng.uniform(0, 1.5, features)


@pytest.mark.parametrize("rows", [16, 48])
def test_the_subset_avoids_every_suspect_and_groups_hold_only_findings(rng, rows):
    for _ in range(10):
        screen = screened(factor_table(rng, rows, 25))
        pairs = {pair: screen.pair(*pair) for pair in combinations(range(25), 2)}
        suspect = {k for k, pair in pairs.items() if min(pair.pvalue, pair.raw_pvalue) <= 5e7}
        keep, findings = screen.keep(), {pair[:2] for pair in screen.findings()}
        assert not suspect & set(combinations(keep, 2))
        for other in set(range(25)) - set(keep):  # nothing could be added to it
            assert any((min(other, k), max(other, k)) in suspect for k in keep)
        groups = screen.groups()
        assert all(len(g) > 1 and set(combinations(g, 2)) <= findings for g in groups)
        assert sum(map(len, groups)) == len(set().union(*groups)) > 0


def test_findings_are_those_of_benjamini_and_hochberg(rng):
    for _ in range(20):
        screen = screened(factor_table(rng, 16, 20), ordered=False)
        pairs = list(combinations(range(20), 2))
        adjusted = stats.false_discovery_control([screen.pair(*p).pvalue / 1e9 for p in pairs])
        found = {pair[:2] for pair in screen.findings()}
        assert {p for p, q in zip(pairs, adjusted, strict=True) if q < 0.0499} <= found
        assert found <= {p for p, q in zip(pairs, adjusted, strict=True) if q <= 0.0501}


def test_rank_correlation_is_spearmans_with_ties(rng):
    table = np.round(factor_table(rng, 16, 12))
    screen, expected = screened(table), stats.spearmanr(table).statistic
    for a, b in combinations(range(12), 2):
        assert screen.pair(a, b).rank_correlation / 1000 == pytest.approx(expected[a, b], abs=0.001)


def test_direction_survives_from_buffer_to_buffer_whichever_way_each_is_skewed(rng):
    x, noise = rng.normal(size=(2, 16 * 40))
    screen = screened(np.column_stack([x, -0.3 * x + noise]))
    assert screen.pair(0, 1).pvalue < 10_000


def test_a_drifting_copy_is_listed_first_and_kept_out_of_the_subset(rng):
    table = rng.normal(size=(16, 6))
    table[:, 1] = table[:, 0] ** 2
    table[:, 4], table[:, 5] = np.arange(16), np.exp(np.arange(16) / 4)
    table[:, 3] = 7
    screen = screened(table)
    first, *_ = screen.findings()
    assert (first.first, first.second, first.outcome, first.withheld) == (4, 5, DRIFT, 1)
    assert not {4, 5} <= set(screen.keep())
    assert 3 not in screen.least_dependent(5)
    assert screen.pair(2, 3).outcome == CONSTANT


def test_least_dependent_extends_the_subset(rng):
    screen = screened(factor_table(rng, 16, 15))
    sets = [set(screen.least_dependent(k)) for k in range(16)]
    assert all(len(sets[k]) == k and sets[k] < sets[k + 1] for k in range(15))
    assert sets[len(screen.keep())] == set(screen.keep())


def test_wiping_leaves_no_sample_or_rank(rng):
    screen = screened(factor_table(rng, 16, 8))
    results = screen.keep(), screen.groups()
    screen.wipe()
    stores = screen._memory, screen._examples, *screen._columns, screen._gate._gauge.getvalue()
    assert not any(any(store) for store in stores)
    assert (screen.keep(), screen.groups()) == results
    with pytest.raises(ValueError, match="wiped"):
        screen.pair(0, 1)


def test_examples_that_do_not_fit_are_refused_and_change_nothing():
    screen = Screen(3)
    screen.add(array("h", [1, 2, 3]))
    for bad in (array("h", [1, 2]), array("i", [1, 2, 3]), array("H", [1, 2, 3]), [1, 2, 3]):
        with pytest.raises((TypeError, ValueError)):
            screen.add(bad)
    assert screen.added == 1
    with pytest.raises(ValueError, match="needs 16 examples"):
        screen.step()
    with pytest.raises(ValueError, match="no results"):
        screen.keep()
    for _ in range(15):
        screen.add(array("h", [1, 2, 3]))
    with pytest.raises(ValueError, match="full"):
        screen.add(array("h", [1, 2, 3]))
    screen.run()
    assert (screen.keep(), screen.groups()) == ([], [])
