"""Tests two columns of a table, on all their rows."""

from dataclasses import dataclass

import numpy as np

from indep16.api.checking import CheckResult
from indep16.api.findings import Finding
from indep16.api.running import run
from indep16.auditing.detectors import Floats, varying
from indep16.jobs.workplace import Workplace
from indep16.model.convert import to_samples
from indep16.model.settings import Settings
from indep16_device.layout.weights import MOST_SHORT
from indep16_device.screening.screen import pair_from

REPEATS = 20


@dataclass(frozen=True)
class PairResult:
    finding: Finding
    paper: CheckResult | None  # for exactly 16 rows
    borderline: bool | None  # whether half a step can flip the verdict; None without a resolution


def _test(place: Workplace, values: Floats, settings: Settings) -> Finding:
    if len(values) <= MOST_SHORT:  # this needs far less of a board's memory than a screen
        x, y = to_samples(values.T[:, None])
        entry = [*place.check("wide", x, y, settings)[0].tolist(), 0, 1, len(values)]
    else:
        entry = place.retrying(lambda: run(place.make_screen, values, settings).screen.entry(0, 1))
    return Finding.of(pair_from(entry))


def examine(
    place: Workplace,
    values: Floats,
    settings: Settings,
    resolution: tuple[float, float] | None = None,
) -> PairResult:
    finding, paper, borderline = _test(place, values, settings), None, None
    if len(values) == 16:
        x, y = to_samples(values.T[:, None])
        answers = place.check("paper", x, y, settings).reshape(())
        paper = CheckResult(answers, answers.copy)
    if resolution:
        # Noise would make a constant column seem to vary, so that stays as it is.
        rng, steps = np.random.default_rng(settings.seed), resolution * varying(values)
        moved = (values + rng.uniform(-0.5, 0.5, values.shape) * steps for _ in range(REPEATS))
        borderline = any(
            _test(place, own, settings).dependent != finding.dependent for own in moved
        )
    return PairResult(finding, paper, borderline)
