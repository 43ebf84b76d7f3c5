"""`indep16.check`: the board's test on arrays, batched over leading axes."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from indep16.errors import InputError
from indep16.model import batch
from indep16.model.batch import Answers, Settings
from indep16.model.convert import to_samples
from indep16_device.layout.outcomes import CERTAIN, CONSTANT, FOUND
from indep16_device.verdicts import REASONS, VERDICTS

_CHUNK = 8192  # buffers at a time: few enough to stay in the cache


class CheckResult:
    """Fields have the inputs' shape less the last axis, and are worked out when first read.

    verdict     "dependent", "no dependence found" or "cannot tell"
    reason      for "cannot tell": "constant channel" or "serial correlation"
    dependent   whether the verdict is "dependent"
    pvalue      an upper bound; None for the paper's network
    r, r0, r1   the paper's functionals, whichever network decided; NaN for a constant channel
    code        their three bits, r's lowest
    hamming     how many of those bits are set
    """

    def __init__(self, answers: Answers, paper_answers: Callable[[], Answers]) -> None:
        self._answers, self._find_paper_answers = answers, paper_answers

    @cached_property
    def _paper(self) -> Answers:
        return self._find_paper_answers()

    def _functional(self, which: int) -> Any:
        values = self._paper["functionals"][..., which] / batch.FUNCTIONAL_UNIT
        return np.where(self._paper["outcome"] == CONSTANT, np.nan, values)[()]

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
        is_wide = self._answers.dtype == batch.ANSWERS["wide"]
        return self._answers["pvalue"] / CERTAIN if is_wide else None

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
        return self._paper["code"].astype(np.int64)[()]

    @cached_property
    def hamming(self) -> Any:
        return np.bitwise_count(self.code).astype(np.int64)

    def __repr__(self) -> str:
        detail = f"hamming={self.hamming}" if self.pvalue is None else f"pvalue={self.pvalue}"
        return f"CheckResult(verdict={np.array2string(np.asarray(self.verdict))}, {detail})"


def numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    """An array of real numbers with none masked, or an error that names the argument."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values: leave those samples out")
    try:
        array = np.asarray(values)
        if array.dtype == object:  # as from a DataFrame of nullable or mixed types
            array = np.array(array.tolist())
    except ValueError as error:
        raise InputError(f"{name} is not a rectangular array") from error
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise InputError(f"{name} must hold integers or floats of up to 64 bits, not {array.dtype}")
    return array


def require_finite(name: str, array: NDArray[Any]) -> None:
    for place in np.argwhere(~np.isfinite(array))[:1].tolist():
        raise InputError(f"{name}{place} is {array[tuple(place)]}: every sample must be finite")


def _paper_answers(samples: NDArray[np.uint16], shape: tuple[int, ...]) -> Answers:
    return batch.run("paper", samples[0], samples[1], Settings()).reshape(shape)


def check(
    x: ArrayLike,
    y: ArrayLike,
    network: str = "wide",
    alpha: float = 0.05,
    seed: int = 0,
    ordered: bool = True,
) -> CheckResult:
    """Test whether x and y depend on each other, in each buffer of 16 paired samples.

    x and y have shape (..., 16) and broadcast. `alpha` is the false-alarm rate, `seed` decides how
    ties are broken, and `ordered=False` says that the samples are not in time order. The paper's
    network has no use for those three.

    >>> x = np.random.default_rng(1).normal(size=16)
    >>> check(x, np.cos(x))
    CheckResult(verdict='dependent', pvalue=1e-05)
    """
    if network not in batch.ANSWERS:
        raise InputError(f'network must be "wide" or "paper", not {network!r}')
    settings = Settings(alpha, seed, ordered)
    given = {"x": numbers("x", x), "y": numbers("y", y)}
    for name, array in given.items():
        if array.shape[-1:] != (16,):
            raise InputError(f"{name} has shape {array.shape}, but its last axis must be 16")
    try:
        shape = np.broadcast_shapes(given["x"].shape, given["y"].shape)
    except ValueError as error:
        raise InputError(f"x has shape {given['x'].shape}, y {given['y'].shape}") from error
    x_rows, y_rows = (np.broadcast_to(array, shape).reshape(-1, 16) for array in given.values())

    answers = np.empty(len(x_rows), batch.ANSWERS[network])
    # The wide network keeps the samples, in case the caller asks for the paper's fields too.
    kept = np.empty((2, len(x_rows) if network == "wide" else 0, 16), np.uint16)

    def answer(start: int) -> None:
        rows = slice(start, start + _CHUNK)
        samples = to_samples(x_rows[rows]), to_samples(y_rows[rows])
        answers[rows] = batch.run(network, *samples, settings, start)
        if network == "wide":
            kept[0, rows], kept[1, rows] = samples

    try:
        answer(0)
        if len(answers) > _CHUNK:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(answer, range(_CHUNK, len(answers), _CHUNK)))
    except FloatingPointError:
        for name, array in given.items():
            require_finite(name, array)
        raise
    shaped = answers.reshape(shape[:-1])
    if network == "paper":
        return CheckResult(shaped, shaped.view)
    return CheckResult(shaped, partial(_paper_answers, kept, shape[:-1]))
