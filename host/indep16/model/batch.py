"""Runs the firmware's kernels over many buffers, with answers laid out as a board sends them."""

from array import array
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.errors import InputError
from indep16.model.convert import Samples
from indep16.model.viper import compiled
from indep16_device.arguments import LARGEST_SEED
from indep16_device.kernels import channel, paper, wide
from indep16_device.verdicts import CERTAIN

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


@partial(compiled, _nrt=False)
def _paper(memory: Any, x: Samples, y: Samples, out: NDArray[np.int32]) -> None:
    for i in range(len(x)):
        outcome = paper.evaluate(memory, x[i], y[i])
        out[i, 0] = memory[paper.CODE] | outcome << 16
        for k in range(3):
            out[i, 1 + k] = memory[paper.R + k]


@partial(compiled, _nrt=False)
def _wide(memory: Any, x: Samples, y: Samples, out: NDArray[np.int32]) -> None:
    for i in range(len(x)):
        outcome = wide.evaluate(memory, x[i], y[i])
        out[i, 0] = memory[wide.SCORE] | outcome << 16
        out[i, 1] = memory[wide.PVALUE]


@cache
def _shipped_memory() -> "array[int]":
    return wide.new_memory()


def run(
    network: str,
    x: Samples,
    y: Samples,
    settings: Settings,
    first_number: int = 0,
    memory: "array[int] | None" = None,
) -> Answers:
    """Answer (buffers, 16) samples. `memory` may hold another wide network than the shipped one."""
    answers = np.empty(len(x), ANSWERS[network])
    words = answers.view(np.int32).reshape(len(x), answers.itemsize // 4)
    if network == "paper":
        _paper(paper.new_memory(), x, y, words)
        return answers
    memory = (memory or _shipped_memory())[:]
    memory[wide.ALPHA], memory[wide.ORDERED] = settings.alpha_ppb, bool(settings.ordered)
    memory[channel.SEED], memory[channel.NUMBER] = settings.seed, first_number & LARGEST_SEED
    _wide(memory, x, y, words)
    return answers
