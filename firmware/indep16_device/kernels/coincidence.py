"""A p-value for long columns that are mostly ties, such as records of rare events."""

import micropython

from ..layout.memory import RANK_BITS, RECORD, SORT
from ..layout.outcomes import CERTAIN
from .correlation import correlation
from .integers import log, root
from .ties import midrank_shift


@micropython.viper
def chance(surprise: int) -> int:
    """exp(-surprise / 256) in parts per billion, rounded up. It is right to 0.6%."""
    if surprise <= 0:
        return CERTAIN
    if surprise > 5400:
        return 1
    halvings = (surprise * 5909) >> 8  # in 4096ths
    part = halvings & 4095
    share = 4096 - ((part * (2740 - ((692 * part) >> 12))) >> 12)
    return (((CERTAIN >> 12) * share) >> (halvings >> 12)) + 1


@micropython.viper
def coincidence(address: int, first: int, second: int) -> int:
    """Bennett's bound on the chance of so large a correlation, in parts per billion.

    Dealing ranks to a long run of ties drowns the other samples in noise. Midranks do not, and this
    bound holds for them even when a few coincidences of rare events make the whole correlation.
    """
    word = ptr32(address << 2)
    count = word[SORT.count]
    strength = int(correlation(address, first, second, 0))
    if strength < 0:
        strength = -strength
    z = strength * int(root((count - 1) << 8)) >> 10  # in 64ths
    # How many times its usual size the largest product is, times the correlation; in 256ths.
    skew = strength >> 4
    shift = midrank_shift(count)
    scale = int(root((count << 8) >> shift))
    for _ in range(2):
        largest = 0
        for i in range(first + RECORD.rows, first + RECORD.rows + count):
            midrank = word[i] >> RANK_BITS
            if midrank > largest or -midrank > largest:
                largest = midrank if midrank > 0 else -midrank
        norm = word[first + RECORD.norm]
        length = (norm << 2) >> (norm & 15)  # in 64ths
        peak = (largest * scale << 6) // length + 1  # in 16ths; the root of `count` at most
        skew = skew * peak >> 4 if (skew >> 8) * peak < 1 << 21 else 1 << 28
        first = second
    # The exponent is z**2 * h(skew) / skew**2. Each of these is a lower bound on that ratio.
    ratio = (384 << 12) // (768 + skew)
    if skew > 1024:
        other = ((int(log(256 + skew)) - 1676) << 12) // skew
        ratio = other if other > ratio else ratio
    z = z if z < 8000 else 8000
    return int(chance(((z * z >> 7) * ratio >> 9) - 178))
