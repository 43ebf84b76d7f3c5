"""How well subsets verify people, how weak their worst pair is, and what other people add."""

import argparse
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

import indep16
from indep16.api import pooling
from indep16.reading import read_table
from tools.benchmarks.signals import Floats
from tools.benchmarks.suites import RECORDINGS
from tools.markdown import table

_ENROLMENT, _ATTEMPTS = 30, 10


def spearman(values: Floats) -> Floats:
    ranks = rankdata(values, axis=0) - (len(values) + 1) / 2
    ranks /= np.linalg.norm(ranks, axis=0).clip(min=1e-9)
    return np.asarray(ranks.T @ ranks)


def worst(correlations: Floats, subset: list[int]) -> float:
    return float(np.abs(np.triu(correlations[np.ix_(subset, subset)], 1)).max())


def eliminated(correlations: Floats, count: int) -> list[int]:
    """Keep dropping the feature with the largest sum of squared correlations."""
    left = np.flatnonzero(np.diag(correlations) > 0.5).tolist()
    while len(left) > count:
        del left[int((correlations[np.ix_(left, left)] ** 2).sum(axis=1).argmax())]
    return list(left)


def _best(correlations: Floats, count: int) -> float:
    subsets = np.array(list(combinations(range(len(correlations)), count)))
    pairs = combinations(subsets.T, 2)
    return float(np.max([np.abs(correlations[one, other]) for one, other in pairs], axis=0).min())


def _equal_error(genuine: Floats, impostors: Floats) -> float:
    limits = np.concatenate([genuine, impostors])[:, None]
    rejected, accepted = (genuine > limits).mean(axis=1), (impostors <= limits).mean(axis=1)
    at = np.abs(rejected - accepted).argmin()
    return float(rejected[at] + accepted[at]) / 2


def _mrmr(correlations: Floats, quality: Floats, count: int) -> list[int]:
    chosen = [int(quality.argmax())]
    while len(chosen) < count:
        merit = quality / quality.max() - np.abs(correlations[chosen]).mean(axis=0)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return chosen


def _verification(people: list[Floats], rng: np.random.Generator) -> list[list[object]]:
    enrolled = [own[:_ENROLMENT] for own in people]
    whole, labels = np.concatenate(enrolled), np.repeat(range(len(people)), _ENROLMENT)
    plain, best, limited = (
        indep16.screen_people(whole, labels, priority=priority, max_correlation=limit)
        for priority, limit in ((None, None), ("quality", None), ("quality", 0.6))
    )
    qualities, features = pooling.qualities(enrolled), whole.shape[1]
    matrices = [spearman(own) for own in enrolled]
    methods: dict[str, Callable[[int], list[int]]] = {
        "Every feature": lambda _: list(range(features)),
        "`keep`, by quality": lambda who: best.people[who].keep,
        "The same, with `max_correlation=0.6`": lambda who: limited.people[who].keep,
        "`keep`, with no priority": lambda who: plain.people[who].keep,
        "One `keep` for everyone, by quality": lambda _: best.keep,
        "Random, as many as by quality": lambda who: list(
            rng.choice(features, len(best.people[who].keep), False)
        ),
        "Dropping \\|r\\| > 0.9": lambda who: list(
            np.flatnonzero(~np.triu(np.abs(matrices[who]) > 0.9, 1).any(axis=0))
        ),
        "mRMR, as many as by quality": lambda who: _mrmr(
            matrices[who], qualities[who], len(best.people[who].keep)
        ),
    }
    rows: list[list[object]] = []
    for name, choose in methods.items():
        figures = []
        for who, own in enumerate(people):
            subset, genuine = choose(who), own[_ENROLMENT:]
            others = np.concatenate(
                [p[_ENROLMENT:][:_ATTEMPTS] for at, p in enumerate(people) if at != who]
            )
            scores = (
                pooling.distances(enrolled[who], v)[:, subset].mean(axis=1)
                for v in (genuine, others)
            )
            figures.append([len(subset), _equal_error(*scores), worst(spearman(genuine), subset)])
        size, error, strongest = np.mean(figures, axis=0)
        rows.append([name, f"{size:.0f}", f"{error:.1%}", f"{strongest:.2f}"])
    return rows


def _weakest(people: list[Floats], count: int) -> list[object]:
    matrices = [spearman(own) for own in people]
    ours = np.array(
        [
            worst(m, indep16.screen(own).least_dependent(count))
            for m, own in zip(matrices, people, strict=True)
        ]
    )
    plain = np.array([worst(m, eliminated(m, count)) for m in matrices])
    best = (
        float(np.mean([_best(m, count) for m in matrices]))
        if len(matrices[0]) <= 31 and count <= 5
        else ""
    )
    return [count, ours.mean(), plain.mean(), best, int((ours > plain + 0.002).sum())]


def _learning(people: list[Floats], rng: np.random.Generator) -> list[object]:
    """Squared errors against each person's other rows, less those rows' own sampling error."""
    people = [rng.permutation(own) for own in people]
    upper = np.triu_indices(people[0].shape[1], 1)
    first = [own[:16] for own in people]
    shrunk = indep16.screen_people(
        np.concatenate(first), np.repeat(range(len(people)), 16)
    ).correlations
    errors = np.zeros(3)
    for who, own in enumerate(people):
        target = spearman(own[16:])[upper]
        halves = [spearman(half)[upper] for half in (own[16::2], own[17::2])]
        errors[:2] += [
            np.mean((m[upper] - target) ** 2) for m in (spearman(first[who]), shrunk[who])
        ]
        errors[2] += np.mean((halves[0] - halves[1]) ** 2) / 4
    own_error, pooled_error = errors[:2] - errors[2]
    return [
        f"{errors[0] / errors[1]:.1f}",
        f"{own_error / pooled_error:.1f}",
        f"{1 + 15 * own_error / pooled_error:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="the folder with the public recordings"
    )
    options = parser.parse_args()
    rng, weakest, learning = np.random.default_rng(2027), [], []
    for name, (person, features) in RECORDINGS.items():
        whole = read_table(str(options.data / name), by=person, columns=[features])
        people = [own.values for own in whole.by_person().values()]
        if not name.startswith("parkinsons"):  # its people are patients, not users to verify
            print(
                table(
                    [name, "Features", "Equal error rate", "Worst correlation"],
                    _verification(people, rng),
                ),
                end="\n\n",
            )
        weakest += [[name, *_weakest(people, count)] for count in (5, 10)]
        learning.append([name, *_learning(people, rng)])
    print(
        table(
            ["File", "k", "`least_dependent`", "Plain elimination", "The best", "People worse off"],
            weakest,
        ),
        end="\n\n",
    )
    print(
        table(
            [
                "File",
                "Squared error, times smaller",
                "Less the target's own error",
                "16 rows are worth",
            ],
            learning,
        )
    )


if __name__ == "__main__":
    main()
