"""False alarms of a check, a screen and a monitor, and the samples that the monitor needs."""

import argparse
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from numpy.random import Generator

import indep16
from indep16.model.convert import to_samples
from indep16.validation import scenarios
from indep16_device import DEPENDENT, KEEP_SAMPLING, NOT_AS_STRONG, Judge
from tools.benchmarks import signals, suites
from tools.benchmarks.signals import Floats, Shape, Signal
from tools.markdown import table

ALPHAS = (0.05, 0.01, 0.001, 0.0001)
PairMaker = Callable[[Generator, Shape], tuple[Floats, Floats]]


def shuffled_features(folder: Path) -> Signal:
    pool = np.vstack([x for _, x, _ in suites.real(folder, 5000, np.random.default_rng(0))])
    return lambda rng, shape: rng.permuted(rng.choice(pool, shape[0]), axis=1)


def by_margin(
    margins: dict[str, Signal], rng: Generator, count: int
) -> Iterator[tuple[str, str, Floats]]:
    """For each pairing of margins, the share of p-values at or below each of ALPHAS."""
    xs, ys = ({name: make(rng, (count, 16)) for name, make in margins.items()} for _ in range(2))
    for first, second in combinations_with_replacement(margins, 2):
        pvalues = indep16.check(xs[first], ys[second], seed=int(rng.integers(1 << 30))).pvalue
        yield first, second, (pvalues[:, None] <= ALPHAS).mean(axis=0)


def with_drift(pair: tuple[Signal, Signal], rng: Generator, count: int) -> float:
    x, y = (signal(rng, (count, 16)) for signal in pair)
    return float(indep16.check(x, y).dependent.mean())


def over_buffers(signal: Signal, buffers: int, rng: Generator, features: int) -> float:
    """The share of pairs among so many unrelated features that get p <= 0.05."""
    pvalues = indep16.screen(signal(rng, (features, 16 * buffers)).T).pvalues
    return float(np.mean(pvalues[np.triu_indices(features, 1)] <= 0.05))


def tables_with_a_finding(signal: Signal, rng: Generator, tables: int) -> float:
    return float(
        np.mean([bool(indep16.screen(signal(rng, (100, 16)).T).findings) for _ in range(tables)])
    )


def unrelated(signal: Signal, rng: Generator, shape: Shape) -> tuple[Floats, Floats]:
    return signal(rng, shape), signal(rng, shape)


def sequential(
    make: PairMaker, rng: Generator, decisions: int, judge: Judge | None = None
) -> tuple[Counter[str], float]:
    """How a judge's tests end, and their mean number of samples."""
    judge, endings, buffers = judge or Judge(), Counter[str](), 0
    while True:
        x, y = (to_samples(stream.reshape(-1, 16)) for stream in make(rng, (4, 4096)))
        for x_row, y_row in zip(x, y, strict=True):
            verdict = judge.add(array("H", x_row.tobytes()), array("H", y_row.tobytes()))
            buffers += 1
            if verdict != KEEP_SAMPLING:
                endings[verdict] += 1
                if endings.total() == decisions:
                    return endings, 16 * buffers / decisions


def _margin_rows(margins: dict[str, Signal], rng: Generator, count: int) -> list[list[object]]:
    results = list(by_margin(margins, rng, count))
    every = np.array([shares for _, _, shares in results]) / ALPHAS
    untied = every[[a in signals.UNTIED and b in signals.UNTIED for a, b, _ in results]]
    return [
        [f"Highest of {len(every)} pairings", *every.max(axis=0)],
        ["Mean", *every.mean(axis=0)],
        [f"Lowest of {len(untied)} untied pairings", *untied.min(axis=0)],
        ["Standard error of one pairing", *(1 / np.sqrt(count * np.array(ALPHAS)))],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--data", type=Path, help="the folder with the three public recordings")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    show = partial(print, end="\n\n", flush=True)

    margins = signals.MARGINS | ({"real": shuffled_features(options.data)} if options.data else {})
    show(table(["False alarms ÷ alpha", *map(str, ALPHAS)], _margin_rows(margins, rng, 2_000_000)))
    rows: list[list[object]] = [
        [name, with_drift(pair, rng, 200_000)] for name, pair in signals.DRIFTING.items()
    ]
    show(table(["Unrelated signals, one buffer", "Called dependent"], rows))
    rows = [
        [name, over_buffers(signal, 9, rng, 400), over_buffers(signal, 400, rng, 100)]
        for name, signal in signals.OVER_BUFFERS.items()
    ]
    show(table(["Unrelated signals", "9 buffers", "400 buffers"], rows))
    rows = [
        [n, tables_with_a_finding(signals.MARGINS[n], rng, 2000)]
        for n in ("normal", "three-valued")
    ]
    show(table(["100 independent features", "Tables with a finding"], rows))

    streams: dict[str, PairMaker] = {
        f"unrelated: {name}": partial(unrelated, signal)
        for name, signal in (signals.MARGINS | signals.OVER_BUFFERS).items()
    }
    rows = []
    for name, make in (streams | scenarios.DEPENDENT).items():
        endings, samples = sequential(make, rng, 10_000)
        found, clear = endings[DEPENDENT] / 10_000, endings[NOT_AS_STRONG] / 10_000
        rows.append(
            [name, *(f"{s:.4f}" for s in (found, clear, abs(1 - found - clear))), f"{samples:.1f}"]
        )
    show(table(["Monitor", "Dependent", "Not as strong", "Cannot tell", "Mean samples"], rows))


if __name__ == "__main__":
    main()
