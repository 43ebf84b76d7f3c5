"""`indep16.screen` and the audit."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import indep16
from indep16.auditing.audit import clean
from indep16.reading import Table


@pytest.mark.parametrize("features", [416, 2000])
def test_one_duplicate_stands_out_among_all_pairs(rng, features):
    table = rng.normal(size=(16, features))
    table[:, -1] = 3 * table[:, 17] + 1
    result = indep16.screen(table)
    first = result.findings[0]
    assert (first.first, first.second, first.near_duplicate) == (17, features - 1, True)
    assert [17, features - 1] in result.groups
    assert not {17, features - 1} <= set(result.keep)


def test_planted_groups_are_recovered_nonlinear_ones_too(rng):
    recovered = 0
    for _ in range(20):
        table = rng.normal(size=(48, 30))
        a, b = rng.uniform(-1, 1, (2, 48))
        planted = np.column_stack([a, np.exp(a), -a, b, b * b, np.abs(b)])
        table[:, :6] = planted + 0.02 * rng.normal(size=planted.shape)
        groups = indep16.screen(table).groups
        recovered += all(any(set(g) >= wanted for g in groups) for wanted in ({0, 1, 2}, {3, 4, 5}))
    assert recovered >= 19


def test_pvalues_are_those_of_check(rng):
    table = rng.normal(size=(16, 9))
    table[:, 4] = 2
    result = indep16.screen(table)
    expected = indep16.check(table.T[:, None], table.T).pvalue
    np.fill_diagonal(expected, 0)
    assert (result.pvalues == expected).all()
    assert 4 not in result.keep
    assert result.audit.constant == ["4"]


def test_the_expected_subset_size_is_that_of_independent_tables(rng):
    results = [indep16.screen(rng.normal(size=(16, 416))) for _ in range(5)]
    assert np.mean([len(r.keep) for r in results]) == pytest.approx(results[0].expected_keep, abs=4)


def test_a_data_frame_keeps_its_names_and_its_integers(rng):
    noise = rng.permutation(16)
    frame = pd.DataFrame({"id": 2**60 + noise, "copy": 0.5 * noise, "flag": rng.random(16) < 0.5})
    result = indep16.screen(frame, ordered=False)
    assert (result.names, result.groups) == (["id", "copy", "flag"], [[0, 1]])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.ones((4, 3)), "only 4 rows"),
        (np.ones((0, 3)), "only 0 rows"),
        (np.ones((16, 1)), "fewer than two columns"),
        (np.ones(16), r"shape \(16,\)"),
        (np.ones((16, 5001)), "5,001 features"),
        (np.where(np.eye(16, 3, -2), np.inf, 1), r"table\[2, 0\] is inf"),
        (pd.DataFrame({"a": range(16), "who": 16 * ["x"]}), "column 'who'"),
    ],
)
def test_bad_tables_are_named(table, message):
    with pytest.raises(ValueError, match=message):
        indep16.screen(table)


def test_copied_rows_never_become_findings(rng):
    rows = rng.normal(size=(16, 12))
    doubled = indep16.screen(np.repeat(rows, 2, axis=0))
    assert (doubled.rows, len(doubled.audit.repeated_rows)) == (16, 16)
    assert (doubled.pvalues == indep16.screen(rows).pvalues).all()

    short = indep16.screen(np.tile(rows[:8], (2, 1)))
    assert (short.rows, short.audit.copied_rows) == (8, list(range(8, 16)))
    assert indep16.screen(np.tile(rows[:4], (4, 1))).findings == []


def test_coarse_columns_repeat_rows_by_chance_and_keep_them(rng):
    result = indep16.screen(rng.integers(0, 3, (160, 2)))
    assert (result.rows, result.audit.copied_rows) == (160, [])
    assert len(result.audit.repeated_rows) == 160 - 9


@pytest.mark.parametrize("features", [2, 30])
def test_a_shared_resting_state_is_dependence_and_not_copying(rng, features):
    result = indep16.screen((rng.random((160, 1)) < 0.6) * rng.uniform(1, 9, (160, features)))
    assert (result.buffers, len(result.keep)) == (10, 1)


def test_sorted_rows_hide_no_dependence(rng):
    x = np.sort(rng.normal(size=1600))
    table = np.c_[x, x + 0.5 * rng.normal(size=1600)]
    in_order = indep16.screen(table)
    assert (in_order.audit.stepwise, len(in_order.keep)) == (["0"], 1)
    assert indep16.screen(table, ordered=False).groups == [[0, 1]]


def test_twins_too_coarse_for_a_finding_are_named_and_never_both_kept(rng):
    table = rng.normal(size=(16, 4))
    table[:, 1] = np.arange(16) == 5
    table[:, 3] = 7 - table[:, 1]
    for seed in range(30):
        result = indep16.screen(table, alpha=0.01, seed=seed)
        assert result.audit.twins == {"3": "1"}
        assert not {1, 3} <= set(result.keep)
    assert len(result.least_dependent(np.int64(2))) == 2


def test_the_audit_names_each_kind_of_trouble(rng):
    columns = {
        "fine": rng.normal(size=70),
        "flat": np.ones(70),
        "coarse": rng.integers(0, 2, 70),
        "walk": np.cumsum(rng.normal(size=70)) + np.arange(70),
        "rep": np.arange(70) % 35,
        "session": np.arange(70) // 35,
        "empty": np.where(np.arange(70) < 60, np.nan, 1),
    }
    values = np.column_stack(list(columns.values()))
    values[5, 0] = np.nan
    audit = clean(Table(tuple(columns), values, np.arange(70) + 2, None, ())).audit
    assert (audit.constant, audit.mostly_missing, audit.gaps) == (["flat"], ["empty"], 61)
    assert (audit.heavy_ties, audit.label_like) == (["coarse", "session"], ["rep", "session"])
    assert {"walk", "rep"} <= set(audit.drifting) <= {"walk", "rep", "session"}
    assert audit.stepwise == ["session"]


def test_columns_that_share_a_name_are_each_kept(rng):
    frame = pd.DataFrame(rng.normal(size=(40, 4)), columns=list("aaab"))
    frame.iloc[:, 1] = 2 * frame.iloc[:, 0]
    assert indep16.screen(frame, alpha=0.001).keep == [0, 2, 3]


@pytest.mark.parametrize("rows", [30, 1600])
def test_a_sorted_column_comes_last_in_every_subset(rng, rows):
    x, *noise = rng.normal(size=(3, rows))
    result = indep16.screen(np.c_[np.sort(x), np.sort(x) + 0.5 * noise[0], noise[1]], alpha=0.001)
    assert result.keep == result.least_dependent(2) == [1, 2]


def test_sorting_the_rows_changes_no_p_value(rng):
    table = rng.normal(size=(47, 1)) + 2 * rng.normal(size=(47, 8))
    in_order = indep16.screen(table[np.argsort(table[:, 0])])
    assert (in_order.pvalues == indep16.screen(table).pvalues).all()
    assert (
        in_order.pvalues[np.ix_(in_order.keep, in_order.keep)] + np.eye(len(in_order.keep)) > 0.05
    ).all()


@pytest.mark.parametrize("rows", [20, 70])
def test_a_gap_costs_only_the_pairs_that_it_touches(rng, rows):
    whole = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 5))
    table = whole.copy()
    table[:4, 0] = table[3:9, 1] = table[4:, 4] = np.nan
    result = indep16.screen(table)
    assert result.pvalues[2, 3] == indep16.screen(whole).pvalues[2, 3]
    assert result.correlations[0, 1] == pytest.approx(spearmanr(whole[9:, :2]).statistic, abs=0.001)
    assert result.pvalues[1, 2] == pytest.approx(
        indep16.check(*np.delete(whole, range(3, 9), 0).T[1:3]).pvalue, rel=1
    )
    assert (result.pvalues[4, :4] == 1).all()
    assert 4 not in result.keep


def test_too_few_rows_for_a_lone_finding_are_named(rng):
    assert indep16.screen(rng.normal(size=(6, 10))).too_few_rows
    assert not indep16.screen(rng.normal(size=(8, 10))).too_few_rows


def test_a_result_turns_into_frames_and_can_be_pickled(rng):
    grade = rng.integers(3, size=40)
    words = pd.Categorical.from_codes(grade, ["low", "medium", "high"], ordered=True)
    frame = pd.DataFrame({"grade": words, "score": grade + rng.random(40), "other": rng.random(40)})
    result = pickle.loads(
        pickle.dumps(indep16.screen(frame, 0.001, priority={"grade": 1, "score": 2, "other": 0}))
    )
    frames = result.to_frames()
    assert (result.keep_names, result.least_dependent(2)[1]) == (["score", "other"], 2)
    assert frames["correlations"].loc["grade", "score"] > 0.9
    assert frames["findings"][["first", "second"]].values.tolist() == [["grade", "score"]]
    assert frames["features"].loc[0, ["kept", "depends_on"]].tolist() == [False, "score"]


@pytest.mark.parametrize(
    "bad", [{"priority": [1, 2]}, {"priority": [1, 2, np.nan]}, {"max_correlation": 2}]
)
def test_a_bad_choice_is_named(rng, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        indep16.screen(rng.normal(size=(9, 3)), **bad)


@pytest.mark.parametrize("filling", [np.nan, 7])
@pytest.mark.parametrize("rows", [slice(None), [5, 15, 25, 35]])
def test_markers_are_found_beside_empty_and_constant_columns(rng, filling, rows):
    table = rng.normal(size=(40, 5))
    table[[5, 15, 25, 35]] = -999
    table[rows, :2] = filling if rows == slice(None) else np.nan
    assert indep16.screen(table).audit.marker_rows == [5, 15, 25, 35]


@pytest.mark.parametrize("shape", [(30, 4), (10, 5), (100, 3)])
def test_a_table_pasted_twice_is_the_table(rng, shape):
    table = rng.normal(size=shape)
    twice = indep16.screen(np.vstack([table, table]))
    assert twice.audit.copied_rows == list(range(len(table), 2 * len(table)))
    assert (twice.pvalues == indep16.screen(table).pvalues).all()


def test_a_pair_with_no_rows_in_common_is_named_and_is_not_the_least_dependent(rng):
    table = rng.normal(size=(30, 4))
    table[:15, 1] = table[15:, 3] = np.nan
    result = indep16.screen(table)
    assert result.audit.untested == ["1 with 3"]
    assert not {1, 3} <= set(result.least_dependent(3))
    with pytest.raises(ValueError, match="fewer than two columns with any values"):
        indep16.screen(table[:15, :2])


def test_threads_and_batch_sizes_change_no_answer(rng, monkeypatch):
    table = np.round(rng.normal(size=(20, 150)) + rng.normal(size=(20, 1)).cumsum(axis=0) / 2, 1)

    def answers(cores, pairs_a_step):
        monkeypatch.setattr("indep16.api.cores.CORES", cores)
        monkeypatch.setattr("indep16.api.local._PAIRS_A_STEP", pairs_a_step)
        result = indep16.screen(table)
        chosen = result.keep, result.groups, result.least_dependent(9)
        return result.pvalues.tolist(), result.entries.tolist(), result.withheld, chosen

    assert answers(3, 1 << 16) == answers(1, 7)


def test_a_thread_that_outlives_the_main_one_can_still_use_every_core():
    program = """
import threading, numpy, indep16
indep16.screen, indep16.check
def late():
    threading.main_thread().join()
    x = numpy.random.default_rng(0).normal(size=(20_000, 16))
    print(indep16.screen(x[:120].T).rows, indep16.check(x, x).dependent.all())
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"16", b"True"]
