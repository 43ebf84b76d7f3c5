"""A pair's verdict, and a watch's progress, in words."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from indep16.jobs.pair_check import PairResult
from indep16_device.layout.outcomes import DRIFT, RHYTHM, TOO_FEW
from indep16_device.verdicts import REASONS

if TYPE_CHECKING:
    from indep16.jobs.watch import Progress

_GAUGE = 10
_CAUSES = {
    REASONS[DRIFT]: (
        "Both columns drift over the rows, and two unrelated drifts can agree this well."
    ),
    REASONS[RHYTHM]: "The signals agree about as well when one is shifted, as unrelated ones can.",
}


def relation(kind: str, scale: int, lag: int, first: str, second: str) -> str:
    earlier, later = (first, second) if lag > 0 else (second, first)
    pace = f"over {scale} samples" if scale > 1 else "from sample to sample"
    delay = f"{later} follows {earlier} by {abs(lag)} sample{'s' * (abs(lag) > 1)}"
    return f"{kind}, {pace}; {delay if lag else 'no lag'}"


def verdict(result: PairResult, names: Sequence[str], alpha: float) -> list[str]:
    found, paper = result.finding, result.paper
    answer = found.verdict + f": {found.reason}" * bool(found.reason)
    answer += " (borderline)" * bool(result.borderline)
    level = (
        f"signal test, p ≤ {found.signal_pvalue:.2g}"
        if found.signal_pvalue
        else f"p ≤ {found.pvalue:.2g}"
    )
    level += f", rank correlation {found.rank_correlation:.2f}"
    lines = [f"Verdict on {found.rows} rows: {answer} ({level})"]
    if found.kind:
        lines.append(
            f"  Found: {relation(found.kind, found.scale, found.lag, names[0], names[1])}."
        )
    if found.reason in _CAUSES:
        lines.append(f"  {_CAUSES[found.reason]}")
    if found.reason == REASONS[TOO_FEW]:
        least = 2 / math.factorial(found.rows)
        lines.append(
            f"  No finding is possible at an alpha of {alpha:g}: a copy has p = {least:.2g}."
        )
    if paper and not math.isnan(paper.r):
        code = f"{paper.code:03b}"[::-1]
        functionals = f"r = {paper.r:.3f}, r0 = {paper.r0:.3f}, r1 = {paper.r1:.3f}"
        lines.append(f"  The paper's network: {functionals}, code {code} (h = {paper.hamming})")
    return lines


def _gauge(share: float) -> str:
    return f"[{round(_GAUGE * min(1, max(0, share))) * '#':<{_GAUGE}}]"


def _found(step: "Progress", names: Sequence[str]) -> list[str]:
    named = [(names[pair.first], names[pair.second], pair) for pair in step.pairs]
    return [f"  {a} and {b}: {relation(p.kind, p.scale, p.lag, a, b)}" for a, b, p in named]


def _state(step: "Progress") -> str:
    return step.verdict + f": {step.reason}" * bool(step.reason)


def decision(step: "Progress", names: Sequence[str]) -> list[str]:
    return [f"After {step.samples} samples: {_state(step)}", *_found(step, names)]


def progress(step: "Progress", names: Sequence[str]) -> list[str]:
    towards, away = _gauge(max(step.monotone, step.shape, step.signal)), _gauge(step.clearance)
    line = f"{step.samples:5} samples  dependence {towards}  ruling out {away}  {_state(step)}"
    return [*_found(step, names), line]
