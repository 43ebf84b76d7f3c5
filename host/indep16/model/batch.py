"""Runs the firmware's kernels over many buffers."""

import numpy as np
from numpy.typing import NDArray

from indep16.model import loops
from indep16.model.convert import Samples
from indep16.model.dtypes import dtype_of
from indep16.model.settings import Settings
from indep16_device.layout.memory import ANSWER, LONG, MOST_EXAMPLES, PAPER, WIDE
from indep16_device.layout.outcomes import LARGEST_SEED
from indep16_device.layout.protocol import PAPER_REPLY
from indep16_device.layout.weights import MOST_SHORT
from indep16_device.network import shared, wide_memory
from indep16_device.signals.streams import signal_memory
from indep16_device.words import address_of, zeros

Answers = NDArray[np.void]
ANSWERS = {"paper": dtype_of(PAPER_REPLY), "wide": dtype_of(ANSWER)}
FUNCTIONAL_UNIT = 65536


def run(network: str, x: Samples, y: Samples, settings: Settings, first_number: int = 0) -> Answers:
    """Answer (buffers, count) samples."""
    buffers, count = x.shape
    answers = np.empty(buffers, ANSWERS[network])
    arrays = np.ascontiguousarray(x, np.uint16), np.ascontiguousarray(y, np.uint16), answers
    if network == "paper":
        memory = zeros(PAPER.WORDS)
        loops.answer_paper(address_of(memory), buffers, *arrays)
        return answers
    memory = wide_memory(LONG.WORDS if count > MOST_SHORT else WIDE.WORDS, count)
    memory[WIDE.alpha], memory[WIDE.ordered] = settings.alpha_ppb, bool(settings.ordered)
    memory[WIDE.seed], memory[WIDE.number] = settings.seed, first_number & LARGEST_SEED
    if count > MOST_SHORT:
        signals = signal_memory(2, MOST_EXAMPLES)
        loops.answer_long(address_of(memory), shared(count), address_of(signals), buffers, *arrays)
    else:
        loops.answer_short(address_of(memory), shared(count), buffers, *arrays)
    return answers
