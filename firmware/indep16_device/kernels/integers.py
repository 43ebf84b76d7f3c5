"""Roots and logarithms without floats."""

import micropython


@micropython.viper
def root(square: int) -> int:
    """The square root, rounded down, of a number below 2**31."""
    result = 0
    bit = 1 << 28
    while bit > square:
        bit >>= 2
    if square >> 30:
        bit <<= 2
    while bit:
        if square - result >= bit:
            square -= result + bit
            result = (result >> 1) + bit
        else:
            result >>= 1
        bit >>= 2
    return result


def log_ratio(numerator: int, denominator: int) -> int:
    """The natural logarithm of a ratio of 1 or more, in 256ths, rounded up."""
    # Each squaring doubles the logarithm, and each halving then gives one of its bits.
    mantissa, log2 = (numerator << 20) // denominator, 0
    for _ in range(13):
        log2 *= 2
        while mantissa >> 21:
            mantissa >>= 1
            log2 += 1
        mantissa = (mantissa * mantissa) >> 20
    return (log2 * 45426 >> 20) + 1  # 45426 / 65536 is ln 2
