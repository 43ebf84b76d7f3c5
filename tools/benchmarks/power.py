"""The default verdict's power and false alarms against the count of samples, beside six peers."""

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
_COUNTS = "5,8,12,16,20,30,51,150"
_MOST_FOR_EVERY_PEER = 64  # beyond this, only real features and the two quick peers are run
_HHG_SAMPLES = 20  # its cost is cubic, so beyond this it gets fewer of the buffers


def _power(test: str, cases: Iterable[Case], rng: np.random.Generator) -> float:
    def share(case: Case, stream: np.random.Generator) -> float:
        _, x, y = case
        if test == "wide":
            return float(np.mean(indep16.check(x, y).dependent))
        if x.shape[1] > _MOST_FOR_EVERY_PEER and test not in ("Pearson", "Spearman"):
            return np.nan
        some = round(len(x) * min(1, (_HHG_SAMPLES / x.shape[1]) ** 2)) if test == "HHG" else len(x)
        return float(np.mean(peers.pvalues(peers.PEERS[test], x[:some], y[:some], stream) <= ALPHA))

    listed = list(cases)
    with ThreadPoolExecutor() as pool:
        return float(np.mean(list(pool.map(share, listed, rng.spawn(len(listed))))))


def _draw(powers: dict[str, dict[int, Floats]], path: Path) -> None:
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panels = figure.subplots(1, len(powers), squeeze=False)[0]
    for panel, (name, by_count) in zip(panels, powers.items(), strict=True):
        counts = [count for count in by_count if count <= _MOST_FOR_EVERY_PEER]
        for at, test in enumerate(TESTS):
            style = {"linewidth": 1} if at else {"color": "black", "linewidth": 2.5, "zorder": 3}
            panel.plot(counts, [by_count[count][at] for count in counts], label=test, **style)
        panel.set(title=name, xscale="log", ylim=(0, None))
        panel.set_xticks(counts, map(str, counts))
        panel.minorticks_off()
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set(ylabel="caught, at 5% false alarms")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.supxlabel("Samples")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buffers", type=int, default=500, help="for each simulated family")
    parser.add_argument("--counts", default=_COUNTS)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--data", type=Path, help="the folder with the public recordings")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    peers.confirm(rng)

    makers: dict[str, Callable[..., Iterable[Case]]] = {
        "Noisy shapes": partial(suites.simulated, True, options.buffers, options.seed),
        "Clean shapes": partial(suites.simulated, False, options.buffers, options.seed),
        "Real features": partial(suites.real, options.data, 8 * options.buffers, rng),
        "Normal, ρ = 0.5": partial(suites.normal, 0.5, 4 * options.buffers, rng),
    }
    if not options.data:
        del makers["Real features"]
    powers: dict[str, dict[int, Floats]] = {name: {} for name in makers}
    print(table(["Suite", "n", *TESTS, "wide ÷ the best", "wide's false alarms"], []))
    for name, make in makers.items():
        for count in map(int, options.counts.split(",")):
            if count > _MOST_FOR_EVERY_PEER and name != "Real features":
                continue
            cases = list(make(rows=count))
            power = powers[name][count] = np.array([_power(test, cases, rng) for test in TESTS])
            shuffled = [(case, x, rng.permuted(y, axis=1)) for case, x, y in cases]
            shown = ["" if np.isnan(value) else value for value in power]
            row = [
                name,
                count,
                *shown,
                power[0] / np.nanmax(power[1:]),
                _power("wide", shuffled, rng),
            ]
            print(table([], [row]).splitlines()[-1], flush=True)
    if options.picture:
        _draw({name: powers[name] for name in list(makers)[:-1]}, options.picture)


if __name__ == "__main__":
    main()
