"""The wide network's power and false alarms beside six standard tests, in one run."""

import argparse
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import indep16
from tools.benchmarks import peers, suites
from tools.benchmarks.suites import Case, Floats
from tools.markdown import table

ALPHA = 0.05
TESTS = ["wide", *peers.PEERS]
_MOST_ROWS = 40  # every person in the recordings has more


def _power(test: str, cases: Iterable[Case], rng: np.random.Generator) -> Floats:
    def share(case: Case, stream: np.random.Generator) -> float:
        _, x, y = case
        if test == "wide":
            return float(np.mean(indep16.check(x, y).pvalue <= ALPHA))
        return float(np.mean(peers.pvalues(peers.PEERS[test], x, y, stream) <= ALPHA))

    listed = list(cases)
    with ThreadPoolExecutor() as pool:
        return np.array(list(pool.map(share, listed, rng.spawn(len(listed)))))


def _samples_to_match(
    test: str, suite: Callable[..., Iterable[Case]], target: float, rng: np.random.Generator
) -> str:
    """The fewest samples at which the test's mean power reaches the target, by bisection."""
    short, enough = 8, _MOST_ROWS + 1
    while enough - short > 1:
        rows = (short + enough) // 2
        if _power(test, suite(rows=rows), rng).mean() >= target:
            enough = rows
        else:
            short = rows
    return f"over {_MOST_ROWS}" if enough > _MOST_ROWS else str(enough)


def _draw(powers: dict[str, Floats], path: Path) -> None:
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    panels = figure.subplots(1, len(powers), sharey=True, squeeze=False)[0]
    for panel, (name, power) in zip(panels, powers.items(), strict=True):
        bars = panel.barh(TESTS, power.mean(axis=1), color=["#c2410c"] + 6 * ["#94a3b8"])
        panel.bar_label(bars, fmt="%.3f", padding=3)
        panel.set(title=name, xlim=(0, 0.9), ylim=(len(TESTS) - 0.4, -0.6))
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Share of dependent pairs caught from 16 samples, at 5% false alarms")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buffers", type=int, default=2000, help="for each simulated family")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--data", type=Path, help="the folder with the three public recordings")
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--match", action="store_true", help="find the samples that peers need")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    peers.confirm(rng)

    makers: dict[str, Callable[..., Iterable[Case]]] = {
        "Noisy shapes": partial(suites.simulated, True, options.buffers, options.seed),
        "Clean shapes": partial(suites.simulated, False, options.buffers, options.seed),
        "Real features": partial(suites.real, options.data, 10 * options.buffers, rng),
        "Normal, ρ = 0.5": partial(suites.normal, 0.5, 10 * options.buffers, rng),
    }
    if not options.data:
        del makers["Real features"]
    cases = {name: list(make()) for name, make in makers.items()}
    powers = {name: np.array([_power(t, cases[name], rng) for t in TESTS]) for name in cases}
    shuffled = [
        (name, x[:500], rng.permuted(y[:500], axis=1))
        for suite in cases.values()
        for name, x, y in suite
    ]

    rows: list[list[object]] = [
        [test, *(power[i].mean() for power in powers.values()), _power(test, shuffled, rng).mean()]
        for i, test in enumerate(TESTS)
    ]
    hindsight = [power[1:].max(axis=0).mean() for power in powers.values()]
    rows.append(["The best peer for each case, with hindsight", *hindsight, ""])
    ratios = [power[0].mean() / power[1:].mean(axis=1).max() for power in powers.values()]
    rows.append(["wide ÷ the best peer", *ratios, ""])
    print(table(["Test", *powers, "False alarms, all shuffled"], rows), end="\n\n")

    by_case = [
        [f"{suite}: {case[0]}", *powers[suite][:, i]]
        for suite in cases
        for i, case in enumerate(cases[suite])
    ]
    print(table(["Case", *TESTS], by_case), end="\n\n", flush=True)
    if options.picture:
        _draw(powers, options.picture)
    if options.match:
        rows = []
        for name, power in powers.items():
            best = TESTS[1 + power[1:].mean(axis=1).argmax()]
            needs = [
                _samples_to_match(t, makers[name], power[0].mean(), rng) for t in ("Pearson", best)
            ]
            rows.append([name, needs[0], f"{needs[1]} ({best})"])
        print(table(["Samples to match wide's 16", "Pearson", "The best peer"], rows))


if __name__ == "__main__":
    main()
