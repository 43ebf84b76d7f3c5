"""False alarms of a check and of a screen, at every count of samples."""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from numpy.random import Generator

import indep16
from indep16.model.convert import to_samples
from tools.benchmarks import signal_suite, signals, suites
from tools.benchmarks.signals import Floats, Signal
from tools.markdown import table

ALPHAS = (0.05, 0.01, 0.001, 0.0001)
_CLOSELY = (12, 16, 30, 51)
_DRIFT_COUNTS = (5, 8, 12, 16, 20, 30, 64, 65, 150)


def shuffled_features(folder: Path) -> Signal:
    def draw(rng: Generator, shape: tuple[int, int]) -> Floats:
        pool = np.vstack([x for _, x, _ in suites.real(folder, 700, rng, min(shape[1], 150))])
        pool = np.tile(pool, -(-shape[1] // pool.shape[1]))[:, : shape[1]]
        return rng.permuted(rng.choice(pool, shape[0]), axis=1)

    return draw


def by_margin(
    margins: dict[str, Signal], rng: Generator, buffers: int, count: int = 16
) -> Iterator[tuple[str, str, Floats]]:
    """For each pairing of margins, the share of p-values at or below each of ALPHAS."""
    xs = {name: to_samples(make(rng, (buffers, count))) for name, make in margins.items()}
    ys = {name: rng.permuted(x[::-1], axis=1) for name, x in xs.items()}
    for first, second in combinations_with_replacement(margins, 2):
        seed = int(rng.integers(1 << 30))
        pvalues = indep16.check(xs[first], ys[second], seed=seed, ordered=False).pvalue
        yield first, second, (pvalues[:, None] <= ALPHAS).mean(axis=0)


def with_drift(pair: tuple[Signal, Signal], rng: Generator, buffers: int, count: int = 16) -> float:
    x, y = (signal(rng, (buffers, count)) for signal in pair)
    return float(indep16.check(x, y).dependent.mean())


def withheld(rho: float, rng: Generator, buffers: int, count: int) -> float:
    """The share of normal pairs in random order with p <= 0.05 that get "cannot tell"."""
    ((_, x, y),) = suites.normal(rho, buffers, rng, count)
    result = indep16.check(x, y)
    return float(1 - result.dependent.sum() / (result.pvalue <= 0.05).sum())


def tables_with_a_finding(
    signal: Signal, rng: Generator, tables: int, shape: tuple[int, int] = (16, 100)
) -> float:
    screens = (indep16.screen(signal(rng, shape[::-1]).T) for _ in range(tables))
    return float(np.mean([len(result.entries) > 0 for result in screens]))


def _margin_row(
    margins: dict[str, Signal], rng: Generator, counts: Iterable[int], buffers: int, levels: int
) -> list[object]:
    """The mean and the highest rate, over alpha, and the standard errors by which that is high."""
    shares = np.array([s for n in counts for *_, s in by_margin(margins, rng, buffers, n)])
    ratios, errors = shares / ALPHAS, 1 / np.sqrt(buffers * np.array(ALPHAS))
    cells = [
        f"{own.mean():.2f}, {own.max():.2f} ± {error:.2f}"
        for own, error in zip(ratios.T, errors, strict=True)
    ]
    return [len(shares), buffers, *cells[:levels], *[""] * (len(ALPHAS) - levels)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--data", type=Path, help="the folder with the public recordings")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    show = partial(print, end="\n\n", flush=True)

    rows: list[list[object]] = [
        [name, *(with_drift(pair, rng, 40_000 if n <= 64 else 10_000, n) for n in _DRIFT_COUNTS)]
        for name, pair in signals.DRIFTING.items()
    ]
    for name in ("hum at 250 Hz", "bursts"):
        pairs = (signal_suite.UNRELATED[name](rng, (10_000, n)) for n in _DRIFT_COUNTS)
        rows.append([name, *(indep16.check(*pair).dependent.mean() for pair in pairs)])
    for name, rho in {"Withheld: ρ = 0.9": 0.9, "Withheld: copies": 1}.items():
        rows.append([name, *(withheld(rho, rng, 10_000, n) for n in _DRIFT_COUNTS)])
    show(table(["Samples", *map(str, _DRIFT_COUNTS)], rows))
    shapes = (16, 100), (30, 20), (160, 5)
    rows = [
        [name, *(tables_with_a_finding(signals.MARGINS[name], rng, 1000, own) for own in shapes)]
        for name in ("normal", "three-valued", "two-valued")
    ]
    show(table(["Tables with a finding", *(f"{n} × {m}" for n, m in shapes)], rows))

    margins = signals.MARGINS | ({"real": shuffled_features(options.data)} if options.data else {})
    rows = [["Each from 5 to 64", *_margin_row(margins, rng, range(5, 65), 20_000, 3)]]
    rows += [[n, *_margin_row(margins, rng, [n], 300_000, 4)] for n in _CLOSELY]
    rows += [
        [n, *_margin_row(margins, rng, [n], 3_000_000 // max(150, n // 2), 3)]
        for n in (65, 100, 1000)
    ]
    show(table(["Samples", "Cases", "Buffers each", *map(str, ALPHAS)], rows))


if __name__ == "__main__":
    main()
