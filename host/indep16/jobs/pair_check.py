"""Tests two columns of a table on a board: each buffer, then all of them together."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from indep16.api import screening
from indep16.api.checking import CheckResult
from indep16.api.screening import Finding
from indep16.auditing.audit import Audit
from indep16.auditing.detectors import Floats, as_buffers
from indep16.boards.board import Board, RemoteScreen
from indep16.model.batch import Settings
from indep16.model.convert import to_samples
from indep16_device.layout.outcomes import DRIFT
from indep16_device.verdicts import CANNOT_TELL, REASONS

REPEATS = 20


@dataclass(frozen=True)
class PairResult:
    buffers: CheckResult
    overall: Finding
    # Whether moving the samples within the resolution flips a verdict; None without a resolution.
    borderline: bool | None = None
    borderline_buffers: list[bool] | None = None


def _test(board: Board, values: Floats, settings: Settings) -> PairResult:
    x, y = (to_samples(column) for column in as_buffers(values).swapaxes(0, 1))
    answers = board.check(["paper", "wide"], x, y, settings)

    def combine() -> Finding:
        screen, _ = screening.run(partial(RemoteScreen, board), values, settings)
        return Finding.of(screen.pair(0, 1))

    return PairResult(CheckResult(answers["wide"], answers["paper"].copy), board.retrying(combine))


def examine(
    board: Board,
    values: Floats,
    audit: Audit,
    settings: Settings,
    resolution: tuple[float, float] | None = None,
) -> PairResult:
    result = _test(board, values, settings)
    if resolution:
        rng = np.random.default_rng(settings.seed)
        # Noise would make a constant buffer seem to vary, so those stay as they are.
        varies = np.repeat(np.ptp(as_buffers(values), axis=-1) > 0, 16, axis=0)
        errors = (
            rng.uniform(-0.5, 0.5, values.shape) * resolution * varies for _ in range(REPEATS)
        )
        moved = [_test(board, values + error, settings) for error in errors]
        flips = np.any([m.buffers.dependent != result.buffers.dependent for m in moved], axis=0)
        borderline = any(m.overall.dependent != result.overall.dependent for m in moved)
        result = replace(result, borderline=borderline, borderline_buffers=flips.tolist())
    overall = result.overall
    if audit.copies_kept and overall.dependent and not overall.near_duplicate:
        overall = replace(overall, verdict=CANNOT_TELL, reason="repeated rows", dependent=False)
    elif audit.stepwise and not overall.dependent and overall.reason != REASONS[DRIFT]:
        overall = replace(overall, verdict=CANNOT_TELL, reason="too little change within 16 rows")
    return replace(result, overall=overall)
