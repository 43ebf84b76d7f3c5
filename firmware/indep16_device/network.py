"""Loads the network file, which is an image of the words that the kernels read."""

import struct
from array import array
from binascii import crc32

import micropython

from .layout.memory import NETWORK

FILE = __file__.rsplit("network.", 1)[0] + "wide.net"
_HEADER = "<4sIII"  # magic, format, the image's words, the image's CRC-32
_MAGIC, _FORMAT = b"i16n", 1


@micropython.viper
def clear(word: ptr32, start: int, end: int):
    for i in range(start, end):
        word[i] = 0


def zeros(words: int) -> "array[int]":
    memory = array("i", range(words))  # the one way to size an array without a second copy
    clear(memory, 0, words)
    return memory


@micropython.viper
def address_of(word: ptr32) -> int:
    """A word address, which always fits a small integer. The heap never moves an array."""
    return int(word) >> 2


_loaded: "list[array[int]]" = []


def image() -> "array[int]":
    if not _loaded:
        words = zeros(NETWORK.WORDS)
        with open(FILE, "rb") as file:
            header = file.read(struct.calcsize(_HEADER))
            file.readinto(words)
        if header != struct.pack(_HEADER, _MAGIC, _FORMAT, NETWORK.WORDS, crc32(words)):
            raise ValueError(FILE + " is damaged or from another release: run `indep16 flash`")
        _loaded.append(words)
    return _loaded[0]


def shared() -> int:
    """The address of the one copy of the network."""
    return address_of(image())
