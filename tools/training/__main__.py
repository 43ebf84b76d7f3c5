"""Train, prune, quantise and calibrate the wide network, and write its file and its report."""

import argparse
import sys
from pathlib import Path

import numpy as np

from indep16.model import batch, network_file
from indep16.model.convert import to_samples
from indep16.model.network_file import Image
from tools.markdown import table
from tools.training import buffers, fitting, generator
from tools.training.audit import audit
from tools.training.buffers import Buffers
from tools.training.calibrating import address, calibrate
from tools.training.fitting import Design, Weights
from tools.training.quantising import quantise

_SIZES = [Design(1, 0), Design(1), Design(2), Design(3), Design(4), Design(6), Design(15)]
_CANDIDATE, _SHIPPED = Design(6), Design(4)
_MOST_CONTRADICTED = 1e-4


class Training:
    """One run. `effort` scales every count, so that a test can run the whole of it."""

    def __init__(self, seed: int, effort: float) -> None:
        self.rng, self.effort = np.random.default_rng(seed), effort
        self.report = [
            "# Training report",
            f"Written by `make train`, from seed {seed}. Every figure is from the project's own "
            "generator, on buffers that gradient descent did not see. Power is at 5% false alarms.",
        ]
        self.train: Buffers = buffers.sample(self.rng, self.count(4_000_000))
        self.held_out: Buffers = buffers.sample(self.rng, self.count(150_000))

    def count(self, full: int) -> int:
        return max(50, int(full * self.effort))

    def fit(self, start: Design | Weights, steps: int) -> Weights:
        print(f"fitting for {self.count(steps)} steps", file=sys.stderr)
        if isinstance(start, Design):
            start = fitting.initial(start, self.rng, self.train)
        return fitting.fit(start, self.rng, self.train, self.count(steps))

    def pruned_network(self) -> Weights:
        weights, size = self.fit(_CANDIDATE, 15_000), _CANDIDATE.scores
        before = np.mean(fitting.pvalues(weights, self.rng, self.held_out) <= 0.05)
        gains = fitting.significance(weights, self.rng, self.held_out)
        weights, kept = fitting.prune(weights, gains, _SHIPPED.scores)
        weights = self.fit(weights, 40_000)
        after = np.mean(fitting.pvalues(weights, self.rng, self.held_out) <= 0.05)

        names = [f"score {a + 1} × score {b + 1}" for a in range(size) for b in range(size)]
        names += [f"table {n + 1}" for n in range(_CANDIDATE.tables)]
        rows = [[names[c], f"{gains[c]:.4f}", c in kept] for c in np.argsort(-gains)]
        self.report += [
            "## Criteria by significance",
            "Significance is the rise in loss when a criterion is held at its mean. Only whole "
            "rows and columns of products are pruned, since only that saves time. "
            f"Power is {before:.3f} with all {len(gains)} criteria, "
            f"and {after:.3f} with {len(kept)} and more training.",
            table(["Criterion", "Significance", "Kept"], rows),
        ]
        return weights

    def power_against_size(self) -> None:
        rows = []
        for design in _SIZES if self.effort >= 1 else _SIZES[:2]:
            pvalues = fitting.pvalues(self.fit(design, 6000), self.rng, self.held_out)
            levels = np.linspace(0, 1, 1001)
            equal_error = np.maximum(levels, (pvalues > levels[:, None]).mean(axis=1)).min()
            # The paper's straight line on log axes, through 0.205 at 1 and 0.112 at 3.
            forecast = 0.205 * design.criteria ** (np.log(0.112 / 0.205) / np.log(3))
            rows.append([design.criteria, np.mean(pvalues <= 0.05), 1 - equal_error, 1 - forecast])
        self.report += [
            "## Power against the number of criteria",
            "Each size gets the same short training. Confidence is 1 less the rate at which false "
            "alarms and misses are equal. The paper's forecast counts false alarms only.",
            table(["Criteria", "Power", "Confidence", "The paper's forecast"], rows),
        ]

    def best_depth(self, weights: Weights) -> Image:
        x, y = (to_samples(v) for v in generator.draw(self.rng, self.count(200_000))[:2])
        rows, candidates = [], []
        for depth in range(1, 9):
            image = quantise(weights, depth)
            found = audit(image, self.rng, x, y)
            calibrate(image, np.random.default_rng(0), 20_000)
            answers = batch.run("wide", x, y, batch.Settings(), weights=address(image))
            power = np.mean(answers["pvalue"] <= batch.Settings().alpha_ppb)
            rows.append([depth, *(f"{share:.5f}" for share in found), power])
            if found.contradicted <= _MOST_CONTRADICTED:
                candidates.append((power, depth, image))
        _, depth, image = max(candidates)
        self.report += [
            "## Quantiser depth",
            f"A code is the 18 criteria of one of {len(x):,} dependent buffers or of their "
            "shuffles. "
            "Repeatability is the share of codes that recur, and contradiction the share of those "
            f"seen with both labels. Of the depths that contradict under {_MOST_CONTRADICTED:.2%} "
            f"of buffers, the integer network is most powerful at **{depth} bits**.",
            table(
                ["Bits", "Repeatability", "Contradiction", "Buffers contradicted", "Power"], rows
            ),
        ]
        return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=16)
    parser.add_argument("--effort", type=float, default=1, help="below 1 for a quick, weak network")
    parser.add_argument("--network", type=Path, default=network_file.SHIPPED)
    parser.add_argument("--report", type=Path, default=Path("docs/training.md"))
    options = parser.parse_args()

    training = Training(options.seed, options.effort)
    image = training.best_depth(training.pruned_network())
    print("calibrating", file=sys.stderr)
    calibrate(image, training.rng, training.count(10_000_000))
    network_file.write(image, options.network)
    training.power_against_size()
    options.report.write_text("\n\n".join(training.report) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
