from array import array
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from indep16.model.convert import to_samples
from indep16_device import Result, Screen
from indep16_device.layout.outcomes import CONSTANT, DRIFT
from tests.support import as_array
from tools.benchmarks import subsets


def screened(table, **settings):
    screen = Screen(table.shape[1], examples=len(table), **settings)
    for example in to_samples(table.T).T:
        screen.add(as_array(example))
    screen.run()
    return screen


def factor_table(rng, rows, features):
    return rng.normal(size=(rows, 3))[:, rng.integers(3, size=features)] + rng.normal(
        size=(rows, features)
    ) * rng.uniform(0, 1.5, features)


@pytest.mark.parametrize("rows", [9, 16, 48, 100])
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


@pytest.mark.parametrize(("features", "count"), [(14, 4), (14, 9), (150, 10), (150, 140)])
def test_least_dependent_is_no_worse_than_plain_elimination(rng, features, count):
    for _ in range(5):
        table = factor_table(rng, 30, features)
        matrix, subset = subsets.spearman(table), screened(table).least_dependent(count)
        assert len(set(subset)) == count
        plain = subsets.worst(matrix, subsets.eliminated(matrix, count))
        assert subsets.worst(matrix, subset) <= plain + (0.002 if count < 128 else 0.02)


def test_least_dependent_avoids_a_curve_that_has_no_correlation(rng):
    table = rng.normal(size=(41, 3))
    table[:, 0] = rng.permutation(41) - 20
    table[:, 1] = table[:, 0] ** 2
    assert 2 in screened(table).least_dependent(2)


def test_a_feature_is_grouped_with_its_strongest_partner(rng):
    one, other, *noise = rng.normal(size=(4, 60))
    middle = one + other
    table = np.c_[one, one + 0.01 * noise[0], middle, middle + 0.01 * noise[1], other, -other]
    groups = screened(table).groups()
    assert all(any({a, a + 1} <= set(group) for group in groups) for a in (0, 2, 4))


def test_priority_and_a_limit_on_the_correlation_choose_the_subset(rng):
    x, noise = rng.normal(size=(2, 60))
    table = np.c_[x, x + noise, -x]
    assert screened(table, priority=[0, 1, 0]).keep() == [1]
    assert screened(table, priority=[0, 0, 1], max_correlation=900).keep() == [1, 2]


def test_a_copied_example_is_named_and_is_no_evidence(rng):
    table = rng.integers(9999, size=(12, 8))
    screen = screened(table[[0, 1, 2, 1, *range(3, 12), 0]])
    assert (screen.copies(), screen.repeats()) == ([3, 13], [])
    assert screen.pair(2, 5) == screened(table).pair(2, 5)


def test_lists_may_turn_signed_while_the_earlier_samples_allow():
    screen = Screen(2, examples=5)
    for example in ([1, 2], (9, 18), [-4, -8], [3, 6], [-1, -2]):
        screen.add(example)
    screen.run()
    assert screen.pair(0, 1).rank_correlation == 1000
    screen = Screen(2, examples=5)
    screen.add([40_000, 1])
    with pytest.raises(ValueError, match="do not all fit"):
        screen.add([-1, 1])


def test_a_result_is_saved_without_samples_and_survives_a_power_cut(rng, tmp_path):
    path, draft = tmp_path / "result", tmp_path / "result.new"
    screen = screened(factor_table(rng, 20, 9))
    expected = screen.keep(), screen.groups(), screen.least_dependent(4)
    screen.wipe()
    screen.save(str(path))
    whole = path.read_bytes()

    def loaded():
        result = Result.load(str(path))
        return result.keep(), result.groups(), result.least_dependent(4)

    draft.write_bytes(whole[:50])  # cut off while writing
    assert loaded() == expected
    path.replace(draft)  # cut off between removing the old file and renaming the new
    assert loaded() == expected
    path.write_bytes(whole[:-4])
    with pytest.raises(ValueError, match="damaged"):
        loaded()


def test_wiping_leaves_no_sample_or_rank(rng):
    screen = screened(factor_table(rng, 16, 8))
    results = screen.keep(), screen.groups(), screen.least_dependent(3)
    screen.wipe()
    examples = screen._examples
    stores = screen._work.pairs.memory, examples._cells, examples.x, examples.y
    assert not any(any(store) for store in stores)
    assert screen._gate.held[:2] == [None, None]
    assert (screen.keep(), screen.groups(), screen.least_dependent(3)) == results
    with pytest.raises(ValueError, match="wiped"):
        screen.pair(0, 1)


def test_examples_that_do_not_fit_are_refused_and_change_nothing():
    screen = Screen(3)
    screen.add(array("h", [1, 2, 3]))
    for bad in (array("h", [1, 2]), array("i", [1, 2, 3]), array("H", [1, 2, 3]), [1, 2, 3.0]):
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


def test_asking_for_a_pair_does_not_disturb_the_findings(rng):
    screen = Screen(12, ordered=False, pairs_a_step=5)
    for row in 1000 * rng.normal(size=(16, 1)) + 100 * rng.normal(size=(16, 12)):
        screen.add(row.astype(int).tolist())
    screen.run()
    found = [screen.pair(*pair[:2]) for pair in screen.findings() if next(screen.findings())]
    assert sorted(pair[:2] for pair in found) == list(combinations(range(12), 2))
