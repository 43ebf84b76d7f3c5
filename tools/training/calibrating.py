"""Sets the thresholds from the firmware's own scores of random pairings."""

from array import array
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from indep16.model.network_file import CLASSES, Image
from indep16_device import network
from indep16_device.kernels import channel, wide
from indep16_device.link import selftest
from tools.training.exact import BILLION, LEVELS

_DOUBT = 0.005  # the chance that sampling error leaves any one threshold too low


def memory_for(image: Image) -> "array[int]":
    """The wide network's working memory, with this image in place of the shipped one."""
    memory: array[int] = network.zeros(wide.WORDS)
    np.frombuffer(memory, np.int32)[wide.KNOWN_ANSWER :] = np.frombuffer(image, np.int32)
    return memory


@numba.njit(nogil=True)
def _null_scores(
    word: NDArray[np.int32], low: int, high: int, rng: np.random.Generator, count: int
) -> NDArray[np.int64]:
    word[channel.X_RECORD + channel.RECORD_CLASS] = low
    word[channel.Y_RECORD + channel.RECORD_CLASS] = high
    first = word[channel.X_RECORD : channel.X_RECORD + 4].view(np.uint8)
    second = word[channel.Y_RECORD : channel.Y_RECORD + 4].view(np.uint8)
    first[:] = second[:] = np.arange(16)
    histogram = np.zeros(1 << 16, np.int64)
    for _ in range(count):
        for i in range(15, 0, -1):
            j = int(rng.random() * (i + 1))
            second[i], second[j] = second[j], second[i]
        wide.compare(word, channel.X_RECORD, channel.Y_RECORD)
        histogram[word[wide.SCORE]] += 1
    return histogram


def calibrate(image: Image, rng: np.random.Generator, pairings: int) -> None:
    """Fill in the thresholds from this many pairings for each two classes, then the self-test."""
    allowed = binom.ppf(_DOUBT, pairings, LEVELS[1:] / BILLION) - 1

    def thresholds(low: int, high: int, stream: np.random.Generator) -> NDArray[np.int64]:
        word = np.frombuffer(memory_for(image), np.int32)
        above = pairings - np.cumsum(_null_scores(word, low, high, stream, pairings))
        return np.append(np.searchsorted(-above, -allowed).clip(max=0xFFFF), 0xFFFF)

    highs, lows = np.tril_indices(CLASSES)
    with ThreadPoolExecutor() as pool:
        image["thresholds"] = list(pool.map(thresholds, lows, highs, rng.spawn(len(lows))))
    image["known_answer"] = selftest.digest(memory_for(image))
