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


@micropython.viper
def log(value: int) -> int:
    """The natural logarithm of a number from 1 up, in 256ths."""
    log2 = 14
    while value >> 15:
        value >>= 1
        log2 += 1
    while value < 1 << 14:
        value <<= 1
        log2 -= 1
    # Each squaring doubles the logarithm, and each halving then gives one of its bits.
    for _ in range(10):
        value = (value * value) >> 14
        log2 = 2 * log2 + (value >> 15)
        value >>= value >> 15
    return (log2 * 11357 + 0x8000) >> 16  # 11357 / 16384 is ln 2
