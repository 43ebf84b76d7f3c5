"""Runs the firmware's kernels over many buffers, with answers laid out as a board sends them."""

from array import array
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.errors import InputError
from indep16.model.convert import Samples
from indep16.model.viper import compiled
from indep16_device.kernels import paper, wide
from indep16_device.layout.memory import PAPER, WIDE
from indep16_device.layout.outcomes import CERTAIN, LARGEST_SEED
from indep16_device.network import shared, zeros

Answers = NDArray[np.void]
ANSWERS = {
    "paper": np.dtype([("code", "<u2"), ("outcome", "<u2"), ("functionals", "<i4", 3)]),
    "wide": np.dtype([("score", "<u2"), ("outcome", "<u2"), ("pvalue", "<i4")]),
}
FUNCTIONAL_UNIT = 65536


@dataclass(frozen=True)
class Settings:
    """What the wide network needs to know beside the samples."""

    alpha: float = 0.05
    seed: int = 0
    ordered: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.alpha, float | np.floating) or not 1e-9 <= self.alpha <= 0.5:
            raise InputError(f"alpha must be from 1e-9 to 0.5, not {self.alpha!r}")
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed <= LARGEST_SEED:
            raise InputError(f"seed must be an integer from 0 to {LARGEST_SEED}, not {self.seed}")

    @property
    def shuffle(self) -> int | None:
        """The seed for dealing a table's rows to its buffers, unless their order matters."""
        return None if self.ordered else self.seed

    def for_person(self, number: int) -> "Settings":
        """With the same tie-breaks, tied columns would raise the same false alarms for everyone."""
        return replace(self, seed=(self.seed + number) & LARGEST_SEED)

    @property
    def alpha_ppb(self) -> int:
        # Rounded down, but not for the float error that leaves a product just short of whole.
        return int(float(self.alpha) * CERTAIN + 1e-3)


_CODE, _R, _SCORE, _PVALUE = PAPER.code, PAPER.r, WIDE.score, WIDE.pvalue  # numba reads no class


@partial(compiled, _nrt=False)
def _paper(memory: Any, x: Samples, y: Samples, out: NDArray[np.int32]) -> None:
    for i in range(len(x)):
        outcome = paper.evaluate(memory, 0, x[i], y[i])
        out[i, 0] = memory[_CODE] | outcome << 16
        for k in range(3):
            out[i, 1 + k] = memory[_R + k]


@partial(compiled, _nrt=False)
def _wide(memory: Any, weights: int, x: Samples, y: Samples, out: NDArray[np.int32]) -> None:
    for i in range(len(x)):
        outcome = wide.evaluate(memory, weights, x[i], y[i])
        out[i, 0] = memory[_SCORE] | outcome << 16
        out[i, 1] = memory[_PVALUE]


def run(
    network: str,
    x: Samples,
    y: Samples,
    settings: Settings,
    first_number: int = 0,
    weights: int | None = None,
) -> Answers:
    """Answer (buffers, 16) samples. `weights` may be another network's address."""
    answers = np.empty(len(x), ANSWERS[network])
    words = answers.view(np.int32).reshape(len(x), answers.itemsize // 4)
    if network == "paper":
        _paper(zeros(PAPER.WORDS), x, y, words)
        return answers
    memory = array("i", bytes(WIDE.BYTES))
    memory[WIDE.alpha], memory[WIDE.ordered] = settings.alpha_ppb, bool(settings.ordered)
    memory[WIDE.seed], memory[WIDE.number] = settings.seed, first_number & LARGEST_SEED
    _wide(memory, weights or shared(), x, y, words)
    return answers
