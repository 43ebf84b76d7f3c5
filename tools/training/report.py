"""What training learns about its own design, on buffers that gradient descent did not see."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from indep16_device.layout.weights import FIRST_SCORES, SECOND_SCORES
from tools.markdown import table
from tools.training import buffers, fitting
from tools.training.buffers import Buffers
from tools.training.fitting import Design, Weights
from tools.training.sizes import Group

Rows = list[list[object]]
_DESIGNS = [Design(1, 1, 1), Design(2, 2, 2), Design(), Design(7, 7, 2)]
_CRITERIA = [f"score {a + 1} × score {b + 1}" for a, b in np.ndindex(FIRST_SCORES, SECOND_SCORES)]
_CRITERIA += ["table 1", "table 2", "Spearman's statistic", "its modulus"]


@dataclass
class Findings:
    power: list[object]
    significance: Rows = field(default_factory=list)  # these two are studied at 16 samples only
    by_design: Rows = field(default_factory=list)


def study(
    weights: Weights, group: Group, rng: np.random.Generator, sets: Sequence[Buffers], effort: float
) -> Findings:
    count = group.counts[len(group.counts) // 2]
    held_out = buffers.sample(rng, max(2000, int(effort * 40_000)), count)
    power = np.mean(fitting.pvalues(weights, group, rng, held_out) <= 0.05)
    findings = Findings([group.name, group.reach, count, power])
    if count != 16:
        return findings

    gains = fitting.significance(weights, group, rng, held_out)
    findings.significance = [[_CRITERIA[k], f"{gains[k]:.4f}"] for k in np.argsort(-gains)]
    for design in _DESIGNS if effort >= 1 else _DESIGNS[:1]:
        rival = fitting.fit(design, group, rng, sets, max(300, int(effort * 3000)))
        pvalues, levels = fitting.pvalues(rival, group, rng, held_out), np.linspace(0, 1, 1001)
        equal_error = np.maximum(levels, (pvalues > levels[:, None]).mean(axis=1)).min()
        # The paper's straight line on log axes, through 0.205 at 1 and 0.112 at 3.
        forecast = 0.205 * design.criteria ** (np.log(0.112 / 0.205) / np.log(3))
        row = [design.criteria, np.mean(pvalues <= 0.05), 1 - equal_error, 1 - forecast]
        findings.by_design.append(row)
    return findings


def text(findings: Sequence[Findings], seed: int) -> str:
    (at_16,) = (own for own in findings if own.significance)
    sections = [
        "# Training report",
        f"Written by `make train`, from seed {seed}. Every figure is the float network's, from the "
        "project's own generator, on buffers that gradient descent did not see. Power is at 5% "
        "false alarms.",
        "## Each range of counts",
        "The generator weakens its dependence as the count grows, so the rows are not comparable.",
        table(["Samples", "Neighbours", "Measured at", "Power"], [own.power for own in findings]),
        "## Criteria by significance",
        "The rise in loss, at 16 samples, when a criterion is held at its mean.",
        table(["Criterion", "Significance"], at_16.significance),
        "## Power against the number of criteria",
        "Each design gets the same short training, at 16 samples. Confidence is 1 less the rate at "
        "which false alarms and misses are equal. The paper's forecast counts false alarms only.",
        table(["Criteria", "Power", "Confidence", "The paper's forecast"], at_16.by_design),
    ]
    return "\n\n".join(sections) + "\n"
