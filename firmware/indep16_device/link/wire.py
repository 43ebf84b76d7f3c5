"""The serial protocol's frames, for board and host alike. docs/formats.md has the layouts.

A frame is a body and its CRC-24, XORed with a key; then the key; then END. The key is chosen so
that neither END nor Ctrl-C appears inside, which costs one byte whatever the data.
"""

from array import array

import micropython
from micropython import const

from ..layout.protocol import END, HEADER, TRAILER

_CTRL_C = const(3)
_CRC_START = const(0xB704CE)  # OpenPGP's CRC-24, since a CRC-32 would allocate
_CRC_POLYNOMIAL = const(0x1864CFB)


def crc_table() -> "array[int]":
    table = array("i", range(256))
    for byte in range(256):
        crc = byte << 16
        for _ in range(8):
            crc = (crc << 1) ^ (_CRC_POLYNOMIAL if crc >> 23 else 0)
        table[byte] = crc
    return table


@micropython.viper
def seal(frame: ptr8, size: int, table: ptr32) -> int:
    """Turn a body of `size` bytes into a frame, in place, and return the frame's size."""
    crc = _CRC_START ^ size  # without the size, a repeated key would pass as a longer body
    for i in range(size):
        crc = table[(crc >> 16) ^ frame[i]] ^ ((crc & 0xFFFF) << 8)
    frame[size] = crc >> 16
    frame[size + 1] = crc >> 8
    frame[size + 2] = crc
    frame[size + 3] = 0  # masked, this byte is the key itself

    key = 0
    i = size + 4
    while i:
        i -= 1
        masked = frame[i] ^ key
        if masked == END or masked == _CTRL_C:
            key += 1
            i = size + 4
    if key:
        for i in range(size + 4):
            frame[i] ^= key
    frame[size + 4] = END
    return size + TRAILER


@micropython.viper
def unseal(frame: ptr8, size: int, table: ptr32) -> int:
    """Turn a frame of `size` bytes, END included, back into its body. Return 0 if it is damaged."""
    if size < HEADER + TRAILER or frame[size - 1] != END:
        return 0
    key = frame[size - 2]
    crc = _CRC_START ^ ((size - TRAILER) & 0xFFFF)
    end = int(frame) + size - 2
    while int(frame) - end:
        frame[0] ^= key
        crc = table[(crc >> 16) ^ frame[0]] ^ ((crc & 0xFFFF) << 8)
        frame = ptr8(int(frame) + 1)
    return 0 if crc else size - TRAILER  # a body followed by its own CRC has a CRC of 0
