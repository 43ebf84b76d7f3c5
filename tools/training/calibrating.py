"""Sets the thresholds from the firmware's own scores of random pairings."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom

from indep16.model.network_file import Image
from indep16_device import network
from indep16_device.kernels import wide
from indep16_device.layout.memory import CLASSES, RECORD, WIDE
from indep16_device.link import selftest
from tools.training.exact import BILLION, LEVELS

_DOUBT = 0.005  # the chance that sampling error leaves any one threshold too low


def address(image: Image) -> int:
    return image.ctypes.data >> 2


_X, _Y, _CLASS, _SCORE = WIDE.x_record, WIDE.y_record, RECORD.shape_class, WIDE.score


@numba.njit(nogil=True)
def _null_scores(
    word: NDArray[np.int32], weights: int, low: int, high: int, rng: np.random.Generator, count: int
) -> NDArray[np.int64]:
    word[_X + _CLASS] = low
    word[_Y + _CLASS] = high
    first = word[_X : _X + 4].view(np.uint8)
    second = word[_Y : _Y + 4].view(np.uint8)
    first[:] = second[:] = np.arange(16)
    histogram = np.zeros(1 << 16, np.int64)
    for _ in range(count):
        for i in range(15, 0, -1):
            j = int(rng.random() * (i + 1))
            second[i], second[j] = second[j], second[i]
        wide.compare(word, weights, _X, _Y)
        histogram[word[_SCORE]] += 1
    return histogram


def calibrate(image: Image, rng: np.random.Generator, pairings: int) -> None:
    """Fill in the thresholds from this many pairings for each two classes, then the self-test."""
    allowed = binom.ppf(_DOUBT, pairings, LEVELS[1:] / BILLION) - 1

    def thresholds(low: int, high: int, stream: np.random.Generator) -> NDArray[np.int64]:
        word = np.zeros(WIDE.WORDS, np.int32)
        above = pairings - np.cumsum(
            _null_scores(word, address(image), low, high, stream, pairings)
        )
        return np.append(np.searchsorted(-above, -allowed).clip(max=0xFFFF), 0xFFFF)

    highs, lows = np.tril_indices(CLASSES)
    with ThreadPoolExecutor() as pool:
        image["thresholds"] = list(pool.map(thresholds, lows, highs, rng.spawn(len(lows))))
    image["known_answer"] = selftest.digest(network.zeros(WIDE.WORDS), address(image))
