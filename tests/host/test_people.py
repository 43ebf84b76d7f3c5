"""`indep16.screen_people` and the scikit-learn selector."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif
from sklearn.utils.estimator_checks import check_estimator

import indep16
from indep16.sklearn import IndependentFeatures
from tools.benchmarks.subsets import spearman


def people_table(rng, people=12, rows=16):
    """`plain` and `telling` depend on each other, and only the second differs between people."""
    who = np.repeat(np.arange(people), rows)
    shared, *noise = rng.normal(size=(4, len(who)))
    columns = {"plain": shared + 0.3 * noise[0], "telling": shared + 0.3 * noise[1] + 9 * who}
    return pd.DataFrame(columns | {"other": np.round(noise[2]), "who": 100 - who})


def test_each_person_gets_the_result_of_their_own_rows_under_their_own_label(rng):
    frame = people_table(rng)
    result = pickle.loads(pickle.dumps(indep16.screen_people(frame.iloc[:-13], "who")))
    assert (list(result.people), list(result.left_out)) == (list(range(100, 89, -1)), [89])
    alone = indep16.screen(frame[frame.who == 95].drop(columns="who"))
    assert (result.people[95].pvalues == alone.pvalues).all()
    assert result.kept_share[:2].sum() == 1
    assert set(result.to_frames()) == {"features", "findings", "subsets"}


def test_quality_prefers_the_feature_that_tells_people_apart(rng):
    result = indep16.screen_people(people_table(rng), "who", alpha=0.001, priority="quality")
    assert result.keep_names == ["telling", "other"]
    assert result.kept_share[1] == 1


def test_pooled_evidence_parts_a_pair_that_no_one_person_shows(rng):
    x, noise = rng.normal(size=(2, 40 * 16))
    table, labels = np.c_[x, 0.4 * x + noise], np.repeat(np.arange(40), 16)
    result = indep16.screen_people(table, labels)
    assert len(result.keep) == 1 < result.kept_share.sum()
    assert indep16.screen_people(table, labels, max_correlation=0.6).keep == [0, 1]


def test_other_peoples_rows_improve_each_persons_correlations(rng):
    mixing = rng.normal(size=(6, 6))
    truth, table = (
        spearman(rng.normal(size=(20_000, 6)) @ mixing),
        rng.normal(size=(320, 6)) @ mixing,
    )
    result = indep16.screen_people(table, [f"p{row // 16}" for row in range(320)])
    own = np.mean([(person.correlations - truth) ** 2 for person in result.people.values()])
    assert np.mean([(matrix - truth) ** 2 for matrix in result.correlations.values()]) < own / 3


@pytest.mark.parametrize(
    ("by", "message"),
    [("nobody", "name one column"), ([1, 2], "2 labels"), (192 * [np.nan], "row 0")],
)
def test_bad_labels_are_named(rng, by, message):
    with pytest.raises(ValueError, match=message):
        indep16.screen_people(people_table(rng), by)


def test_the_selector_passes_scikit_learns_own_checks():
    results = check_estimator(IndependentFeatures(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


def test_the_selector_keeps_names_and_takes_a_score_function(rng):
    frame = people_table(rng, people=2, rows=30)
    frame["telling"] += 8 * frame.who
    selector = IndependentFeatures(0.001, priority=f_classif).set_output(transform="pandas")
    assert list(selector.fit_transform(frame.drop(columns="who"), frame.who)) == [
        "telling",
        "other",
    ]


def test_labels_that_are_times_come_back_as_given_and_tables_are_refused(rng):
    days = np.array(["2020-01-01", "2020-01-02"], "datetime64[ns]").repeat(10)
    table = rng.normal(size=(20, 3))
    assert list(indep16.screen_people(table, days).people) == [days[0], days[-1]]
    with pytest.raises(ValueError, match="one label for each row"):
        indep16.screen_people(table, np.arange(20)[:, None] // 10)


def test_the_selector_reads_a_frame_as_screen_does(rng):
    grades = pd.Categorical(rng.choice(["low", "high"], 30), ["low", "high"], ordered=True)
    frame = pd.DataFrame({"id": rng.permutation(30) + 2**62, "b": rng.random(30), "c": grades})
    selector = IndependentFeatures(alpha=0.001).fit(frame)
    assert selector.get_feature_names_out().tolist() == ["id", "b", "c"]
    assert not IndependentFeatures().fit(np.ones((9, 1))).get_support().any()
