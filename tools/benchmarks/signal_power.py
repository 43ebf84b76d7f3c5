"""The signal test's power and false alarms, beside three peers, and in a watch."""

import argparse
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.random import Generator

import indep16
from indep16.validation import scenarios
from indep16_device import DEPENDENT, NOT_AS_STRONG
from tools.benchmarks import signal_suite, watches
from tools.benchmarks.signal_peers import PEERS
from tools.benchmarks.signal_suite import Maker
from tools.markdown import table

_SAMPLES = 256


def _row(make: Maker, rng: Generator, series: int, watched: int, within: int) -> list[float]:
    x, y = make(rng, (series, _SAMPLES))
    fixed = [indep16.check(x, y).dependent, *(peer(x, y, rng) <= 0.05 for peer in PEERS.values())]
    x, y = make(rng, (watched, within))
    longer = indep16.check(x[:, :1024], y[:, :1024]).dependent
    return [
        float(np.mean(flags)) for flags in (*fixed, longer, watches.samples_to_find(x, y) <= within)
    ]


def _draw(related: dict[str, list[float]], unrelated: dict[str, list[float]], path: Path) -> None:
    figure = Figure(figsize=(10, 2.3), layout="constrained")
    names = ["indep16", *PEERS]
    panels = {
        "Mean share of related pairs caught": np.mean(list(related.values()), axis=0),
        "False alarms on the worst unrelated kind": np.max(list(unrelated.values()), axis=0),
    }
    for axes, (title, values) in zip(
        figure.subplots(1, 2, sharey=True), panels.items(), strict=True
    ):
        axes.bar_label(
            axes.barh(names, values[:4], color=["#c2410c"] + 3 * ["#94a3b8"]), fmt="%.2f", padding=3
        )
        axes.set(title=title, xlim=(0, 1.1), ylim=(3.6, -0.6))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(f"{_SAMPLES} samples of two signals, at a promised 5% false alarms")
    figure.savefig(path, dpi=100)


def _white_rows(rng: Generator, count: int) -> list[list[object]]:
    rows: list[list[object]] = []
    for name, make in (
        {"unrelated": scenarios.INDEPENDENT["normal"]} | scenarios.DEPENDENT
    ).items():
        endings, samples = watches.first_decisions(*make(rng, (count, 1536)))
        rows.append(
            [name, endings[DEPENDENT] / count, endings[NOT_AS_STRONG] / count, f"{samples:.0f}"]
        )
    return rows


def _delay_rows(rng: Generator, count: int) -> list[list[object]]:
    rows: list[list[object]] = []
    for name, phi in {"white": 0, "AR(0.9)": 0.9}.items():
        delays = []
        for quiet in (0, 1024, 16_384):
            before = signal_suite.correlated(phi, 0, False, rng, (count, quiet))
            after = signal_suite.correlated(phi, 0.5, False, rng, (count, 2048))
            x, y = np.concatenate([before, after], axis=2)
            delays.append(f"{np.median(watches.samples_to_find(x, y)) - quiet:.0f}")
        rows.append([name, *delays])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--series", type=int, default=2000, help="of each kind; a fifth are watched"
    )
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--data", type=Path, help="the folder with the public recordings")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    rng, show = np.random.default_rng(options.seed), partial(print, end="\n\n", flush=True)
    series, watched = options.series, options.series // 5
    related, unrelated = dict(signal_suite.RELATED), signal_suite.UNRELATED
    if options.data:
        related["gait"], recorded = signal_suite.recorded(options.data)
        unrelated = recorded | unrelated

    power = {name: _row(make, rng, series, watched, 1024) for name, make in related.items()}
    rows = [
        [name, *row]
        for name, row in (power | {"Mean": np.mean(list(power.values()), axis=0).tolist()}).items()
    ]
    show(
        table(["Related", "`check`", *PEERS, "`check` of 1,024", "The monitor, within 1,024"], rows)
    )
    steps = watches.samples_to_find(*signal_suite.stepping_level(rng, (watched, 4096)))
    show(f"The stepping level is found within 4,096 samples: {np.mean(steps <= 4096):.3f}")
    show(
        table(
            ["White signals", "Dependent", "Not as strong", "Mean samples"],
            _white_rows(rng, series),
        )
    )
    show(table(["ρ = 0.5 begins after", "0", "1,024", "16,384"], _delay_rows(rng, watched // 20)))
    if options.data:
        icu = np.loadtxt(options.data / "icu_mixedsignals.csv", delimiter=",", skiprows=1).T
        for one, other in list(combinations(range(6), 2))[::12]:
            result = indep16.check(icu[one], icu[other])
            samples = watches.samples_to_find(icu[[one]], icu[[other]])[0]
            show(f"ICU {one} and {other}: {result.verdict}, lag {result.lag}; watched: {samples}")
    alarms = {name: _row(make, rng, series, watched, 4096) for name, make in unrelated.items()}
    show(
        table(
            ["Unrelated", "`check`", *PEERS, "`check` of 1,024", "The monitor, within 4,096"],
            [[n, *row] for n, row in alarms.items()],
        )
    )
    if options.picture:
        _draw(power, alarms, options.picture)


if __name__ == "__main__":
    main()
