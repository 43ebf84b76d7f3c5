"""`indep16.check`: the board's test on arrays, batched over leading axes."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from indep16.api import cores
from indep16.api.arrays import numbers, refuse
from indep16.auditing.detectors import marker_rows
from indep16.errors import InputError
from indep16.model import batch
from indep16.model.batch import Answers
from indep16.model.convert import to_samples
from indep16.model.settings import Settings
from indep16_device.layout.memory import MOST_EXAMPLES
from indep16_device.layout.outcomes import CERTAIN, CONSTANT, FOUND
from indep16_device.layout.weights import FEWEST, MOST_SHORT
from indep16_device.verdicts import KINDS, REASONS, VERDICTS, thousandths

_CHUNK = 1 << 17  # samples at a time: few enough to stay in the cache


class CheckResult:
    """Fields have the inputs' shape less the last axis, and are worked out when first read.

    verdict           "dependent", "no dependence found" or "cannot tell"
    reason            why it cannot tell
    dependent         whether the verdict is "dependent"
    pvalue            an upper bound, with no allowance for drift; None for the paper's network
    rank_correlation  Spearman's; NaN for a constant channel, and None for the paper's network
    signal_pvalue     the signal test's where that decided, and else NaN
    kind, scale, lag  what the signal test found; "" and 0 elsewhere
    r, r0, r1         the paper's functionals; NaN for a constant channel
    code, hamming     their three bits, r's lowest, and how many are set

    The paper's fields are None unless there are exactly 16 samples.
    """

    def __init__(self, answers: Answers, paper_answers: Callable[[], Answers] | None) -> None:
        self._answers, self._find_paper_answers = answers, paper_answers
        self._is_wide = answers.dtype == batch.ANSWERS["wide"]

    @cached_property
    def _paper(self) -> Any:
        return self._find_paper_answers() if self._find_paper_answers else None

    def _functional(self, which: int) -> Any:
        if self._paper is None:
            return None
        values = self._paper["functionals"][..., which] / batch.FUNCTIONAL_UNIT
        return np.where(self._paper["outcome"] == CONSTANT, np.nan, values)[()]

    def _signal(self, field: str) -> Any:
        """Only a finding has a kind, a scale and a lag."""
        return self._answers[field] * self.dependent if self._is_wide else None

    @cached_property
    def verdict(self) -> Any:
        return np.array(VERDICTS)[self._answers["outcome"]]

    @cached_property
    def reason(self) -> Any:
        return np.array(REASONS)[self._answers["outcome"]]

    @cached_property
    def dependent(self) -> Any:
        return self._answers["outcome"] == FOUND

    @cached_property
    def pvalue(self) -> Any:
        return self._answers["pvalue"] / CERTAIN if self._is_wide else None

    @cached_property
    def rank_correlation(self) -> Any:
        if not self._is_wide:
            return None
        values = thousandths(self._answers["correlation"]) / 1000  # type: ignore[arg-type]
        return np.where(self._answers["outcome"] == CONSTANT, np.nan, values)[()]

    @cached_property
    def signal_pvalue(self) -> Any:
        if not self._is_wide:
            return None
        pvalues = self._answers["signal_pvalue"]
        return np.where(pvalues, pvalues / CERTAIN, np.nan)[()]

    @cached_property
    def kind(self) -> Any:
        return np.array(KINDS)[self._signal("kind")] if self._is_wide else None

    @cached_property
    def scale(self) -> Any:
        return self._signal("scale")

    @cached_property
    def lag(self) -> Any:
        return self._signal("lag")

    @cached_property
    def r(self) -> Any:
        return self._functional(0)

    @cached_property
    def r0(self) -> Any:
        return self._functional(1)

    @cached_property
    def r1(self) -> Any:
        return self._functional(2)

    @cached_property
    def code(self) -> Any:
        return None if self._paper is None else self._paper["code"].astype(np.int64)[()]

    @cached_property
    def hamming(self) -> Any:
        return None if self._paper is None else np.bitwise_count(self.code).astype(np.int64)

    def __repr__(self) -> str:
        detail = f"pvalue={self.pvalue}" if self._is_wide else f"hamming={self.hamming}"
        return f"CheckResult(verdict={np.array2string(np.asarray(self.verdict))}, {detail})"


def _paper_answers(samples: NDArray[np.uint16], shape: tuple[int, ...]) -> Answers:
    return batch.run("paper", samples[0], samples[1], Settings()).reshape(shape)


def _paired_shape(x: NDArray[Any], y: NDArray[Any], network: str) -> tuple[int, ...]:
    for name, array in ("x", x), ("y", y):
        if network == "paper" and array.shape[-1:] != (16,):
            raise InputError(
                f"{name} has shape {array.shape}, but `paper` takes exactly 16 samples"
            )
        if not array.shape or not FEWEST <= array.shape[-1] <= MOST_EXAMPLES:
            raise InputError(
                f"{name} has shape {array.shape}, but its last axis must be from {FEWEST} "
                f"to {MOST_EXAMPLES:,} samples"
            )
    try:
        return np.broadcast_shapes(x.shape, y.shape)
    except ValueError as error:
        raise InputError(f"x has shape {x.shape}, y {y.shape}") from error


def _answer(network: str, x: Any, y: Any, settings: Settings, start: int, kept: Any) -> Answers:
    samples = to_samples(x), to_samples(y)
    kept[:, start : start + len(x)] = samples if kept.size else 0
    answers = batch.run(network, *samples, settings, start)
    for at in np.flatnonzero((x == y).any(axis=1)) if x.shape[1] > MOST_SHORT else ():
        pairs = np.column_stack([x[at], y[at]])
        if (markers := marker_rows(pairs.astype(float))).any():
            one, other = to_samples(pairs[~markers].T[:, None])
            answers[at] = batch.run(network, one, other, settings, start + int(at))[0]
    return answers


def check(
    x: ArrayLike,
    y: ArrayLike,
    network: str = "wide",
    alpha: float = 0.05,
    seed: int = 0,
    ordered: bool = True,
) -> CheckResult:
    """Test whether x and y depend on each other, on all the samples along their last axis.

    x and y have shape (..., n), with n from 5 up, and broadcast. `alpha` is the false-alarm rate,
    `seed` decides how ties are broken, and `ordered=False` says that the samples are not in time
    order. The paper's network takes exactly 16 samples, and has no use for those three.

    >>> x = np.random.default_rng(1).normal(size=12)
    >>> check(x, np.cos(x)).dependent
    np.True_
    """
    if network not in batch.ANSWERS:
        raise InputError(f'network must be "wide" or "paper", not {network!r}')
    settings = Settings(alpha, seed, ordered)
    given = {"x": numbers("x", x), "y": numbers("y", y)}
    *shape, count = whole = _paired_shape(given["x"], given["y"], network)
    x_rows, y_rows = (np.broadcast_to(array, whole).reshape(-1, count) for array in given.values())

    answers, chunk = np.empty(len(x_rows), batch.ANSWERS[network]), max(1, _CHUNK // count)
    # The wide network keeps 16 samples, in case the caller asks for the paper's fields too.
    kept = np.empty((2, len(x_rows), 16 * (network == "wide" and count == 16)), np.uint16)

    def answer(start: int) -> None:
        rows = slice(start, start + chunk)
        answers[rows] = _answer(network, x_rows[rows], y_rows[rows], settings, start, kept)

    starts = range(0, len(answers), chunk)
    try:
        cores.share([answer] * max(1, min(cores.CORES, len(starts))), starts)
    except FloatingPointError:
        for name, array in given.items():
            refuse(name, array, ~np.isfinite(array))
        raise
    shaped = answers.reshape(shape)
    if network == "paper":
        return CheckResult(shaped, shaped.view)
    return CheckResult(shaped, partial(_paper_answers, kept, tuple(shape)) if count == 16 else None)
