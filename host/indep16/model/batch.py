"""Runs the firmware's kernels over many buffers."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.model.convert import Samples
from indep16.model.dtypes import dtype_of
from indep16.model.pointers import ptr32
from indep16.model.settings import Settings
from indep16.model.viper import compiled
from indep16_device.kernels import long, paper, verdict
from indep16_device.kernels.correlation import correlate
from indep16_device.layout.memory import ANSWER, LONG, MOST_EXAMPLES, PAPER, WIDE
from indep16_device.layout.outcomes import LARGEST_SEED
from indep16_device.layout.protocol import PAPER_REPLY
from indep16_device.layout.weights import MOST_SHORT
from indep16_device.network import shared, wide_memory
from indep16_device.signals import fixed
from indep16_device.signals.streams import signal_memory
from indep16_device.words import address_of, zeros

Answers = NDArray[np.void]
Words = NDArray[np.int32]
ANSWERS = {"paper": dtype_of(PAPER_REPLY), "wide": dtype_of(ANSWER)}
FUNCTIONAL_UNIT = 65536

# numba reads no class.
_CODE, _R, _ANSWER, _WORDS, _NUMBER = PAPER.code, PAPER.r, WIDE.answer, ANSWER.WORDS, WIDE.number
_X, _Y = WIDE.x_record, WIDE.y_record


@partial(compiled, _nrt=False)
def _paper(address: int, x: Samples, y: Samples, out: Words) -> None:
    word = ptr32(address << 2)
    for i in range(len(x)):
        outcome = paper.evaluate(address, 0, x[i], y[i])
        out[i, 0] = word[_CODE] | outcome << 16
        for k in range(3):
            out[i, 1 + k] = word[_R + k]


@partial(compiled, _nrt=False)
def _short(address: int, size: int, x: Samples, y: Samples, out: Words) -> None:
    word = ptr32(address << 2)
    for i in range(len(x)):
        verdict.evaluate(address, size, x[i], y[i])
        correlate(address, size, word[_X], word[_Y])
        for k in range(_WORDS):
            out[i, k] = word[_ANSWER + k]


@partial(compiled, _nrt=False)
def _long(address: int, size: int, signals: int, x: Samples, y: Samples, out: Words) -> None:
    word = ptr32(address << 2)
    for i in range(len(x)):
        long.describe(address, x[i], y[i], size)
        word[_NUMBER] = (word[_NUMBER] + 1) & LARGEST_SEED
        if fixed.are_signals(address, word[_X], word[_Y]):
            fixed.test(address, signals, x[i], y[i])
        long.compare(address, size, word[_X], word[_Y])
        verdict.decide(address, size, word[_X], word[_Y])
        correlate(address, size, word[_X], word[_Y])
        for k in range(_WORDS):
            out[i, k], word[_ANSWER + k] = word[_ANSWER + k], 0


def run(network: str, x: Samples, y: Samples, settings: Settings, first_number: int = 0) -> Answers:
    """Answer (buffers, count) samples."""
    buffers, count = x.shape
    answers = np.empty(buffers, ANSWERS[network])
    words = answers.view(np.int32).reshape(buffers, answers.itemsize // 4)
    memory: Any
    if network == "paper":
        memory = zeros(PAPER.WORDS)
        _paper(address_of(memory), x, y, words)
        return answers
    memory = wide_memory(LONG.WORDS if count > MOST_SHORT else WIDE.WORDS, count)
    memory[WIDE.alpha], memory[WIDE.ordered] = settings.alpha_ppb, bool(settings.ordered)
    memory[WIDE.seed], memory[WIDE.number] = settings.seed, first_number & LARGEST_SEED
    if count > MOST_SHORT:
        signals = signal_memory(2, MOST_EXAMPLES)
        _long(address_of(memory), shared(count), address_of(signals), x, y, words)
    else:
        _short(address_of(memory), shared(count), x, y, words)
    return answers
