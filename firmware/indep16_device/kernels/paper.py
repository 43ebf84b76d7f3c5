"""The published network: three correlation functionals and a Hamming corrector."""

import micropython
from micropython import const

from ..layout.memory import PAPER, SORT
from ..layout.outcomes import CONSTANT
from .primitives import sort_samples

_ONE = const(1 << 16)
_R_LIMIT = const(_ONE * 33 // 100)
_PATH_LOW = const(_ONE * 13 // 100)
_PATH_HIGH = const(_ONE * 110 // 100)
_FULL_SCALE = const(1 << 27)


@micropython.viper
def evaluate(pair: ptr16, _size: int, x: object, y: object) -> int:
    """Test one buffer, leave the functionals in the memory and return the outcome.

    The first argument is the memory's word address. It lives in a register, and goes on to walk
    the sorted pairs: pair[1] is the sample that they are sorted by, and pair[0] its partner.
    This is one function because a call costs as much as a loop over the samples.
    """
    pair = ptr16(int(pair) << 2)
    word = ptr32(pair)
    word[SORT.count], word[SORT.keys] = 16, PAPER.x_keys
    sort_samples(int(word) >> 2, x, y, 1)
    x_low = pair[2 * PAPER.x_keys + 1]
    y_low = pair[2 * PAPER.y_keys + 1]
    x_range = pair[2 * PAPER.x_keys + 31] - x_low
    y_range = pair[2 * PAPER.y_keys + 31] - y_low
    if x_range == 0 or y_range == 0:
        for i in range(PAPER.r, PAPER.hamming + 1):
            word[i] = 0
        word[PAPER.outcome] = CONSTANT
        return CONSTANT

    # A gain stretches a channel's range to 2**27. It is 2048 or more, so right to 0.025%.
    x_gain = (_FULL_SCALE + (x_range >> 1)) // x_range
    y_gain = (_FULL_SCALE + (y_range >> 1)) // y_range

    # Pearson's r. Samples are centred and scaled to a range of 2**14, so a sum of squares lies
    # between 2**27 and 2**30. Together they exceed the lowest by 15 ranges at most, below 2**31.
    x_mean = ((word[SORT.x_sum] - 16 * x_low) * x_gain) >> 4
    y_mean = ((word[SORT.y_sum] - 16 * y_low) * y_gain) >> 4
    xx = yy = 0x4000  # rounds the shift below
    xy = 0
    pair = ptr16(int(word) + 4 * PAPER.x_keys)
    end = int(pair) + 64
    while int(pair) - end:
        a = ((pair[1] - x_low) * x_gain - x_mean) >> 13
        b = ((pair[0] - y_low) * y_gain - y_mean) >> 13
        xx = a * a + xx
        yy = b * b + yy
        xy = a * b + xy
        pair = ptr16(int(pair) + 4)
    xx >>= 15
    yy >>= 15
    # The factors differ by 8 times at most, so from their mean three Newton steps reach the root.
    square = xx * yy
    root = (xx + yy) >> 1
    root = (square // root + root) >> 1
    root = (square // root + root) >> 1
    root = (square // root + root + 1) >> 1
    r = 2 * (xy // root)
    if r > _ONE:
        r = _ONE
    if r < -_ONE:
        r = -_ONE
    word[PAPER.r] = r
    code = int(r > _R_LIMIT) | int(r < -_R_LIMIT)

    # r0 walks the pairs sorted by x, and r1 those sorted by y.
    pair = ptr16(int(word) + 4 * PAPER.x_keys)
    gain = y_gain
    run = x_range
    for neuron in range(1, 3):
        slopes = 0  # each of the 15 is 2**27 at most, so their sum is below 2**31
        steps = 15
        end = int(pair) + 60
        while int(pair) - end:
            a = pair[3] - pair[1]
            if a:
                b = pair[2] - pair[0]
                slopes = ((b >> 31) | 1) * b * gain // a + slopes
            else:
                steps -= 1
            pair = ptr16(int(pair) + 4)
        # The mean slope times the range needs 43 bits, so it is taken in two halves.
        slopes //= steps
        path = (slopes >> 13) * run + (((slopes & 0x1FFF) * run) >> 13)
        path = ((path >> 4) * 15) >> 4
        word[PAPER.r + neuron] = path
        code |= (int(path <= _PATH_LOW) | int(path > _PATH_HIGH)) << neuron
        pair = ptr16(int(word) + 4 * PAPER.y_keys)
        gain = x_gain
        run = y_range

    hamming = (code & 1) + ((code >> 1) & 1) + (code >> 2)
    word[PAPER.code] = code
    word[PAPER.hamming] = hamming
    word[PAPER.outcome] = hamming >> 1  # verdicts.FOUND from two votes up
    return hamming >> 1
