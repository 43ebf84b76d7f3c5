"""Arrays of words, in which the kernels work."""

from array import array

import micropython


@micropython.viper
def clear(word: ptr32, start: int, end: int) -> None:
    for i in range(start, end):
        word[i] = 0


def zeros(words: int) -> "array[int]":
    if hasattr(array, "__mul__"):  # as a PC's has
        return array("i", (0,)) * words
    memory = array("i", range(words))  # a board's one way to size an array without a second copy
    clear(memory, 0, words)
    return memory


@micropython.viper
def address_of(word: ptr32) -> int:
    """A word address, which always fits a small integer. The heap never moves an array."""
    return int(word) >> 2
