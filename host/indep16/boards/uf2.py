"""One drag-and-drop file for a Pico: MicroPython, and a file system with the firmware in it."""

import re
import struct
from collections.abc import Mapping
from pathlib import PurePosixPath

from littlefs import LittleFS

from indep16.errors import InputError

_BLOCK = struct.Struct("<8I476sI")
_MAGICS, _END_MAGIC = (0x0A324655, 0x9E5D5157), 0x0AB16F30
_HAS_FAMILY, _RP2040 = 0x2000, 0xE48BFF56
_FLASH_START, _FLASH_END = 0x1000_0000, 0x1020_0000
_PAGE, _SECTOR = 256, 4096
# The file system is the end of the flash. MicroPython reformats one of the wrong size unasked.
_FILE_SYSTEM_KIB = {b"Raspberry Pi Pico": 1408, b"Raspberry Pi Pico W": 848}


def _pages(image: bytes) -> dict[int, bytes]:
    if not image or len(image) % _BLOCK.size:
        raise InputError("the base is not a UF2 file, or is cut short")
    pages = {}
    for *magics, _, address, size, _, count, family, data, _ in _BLOCK.iter_unpack(image):
        if tuple(magics) != _MAGICS:
            raise InputError("the base is not a UF2 file")
        if family != _RP2040 or size != _PAGE:
            raise InputError("the base is not for a Pico or Pico W: use `indep16 flash` instead")
        if count != len(image) // _BLOCK.size:
            raise InputError("the base is cut short: download it again")
        pages[address] = data[:size]
    return pages


def is_whole(image: bytes) -> bool:
    try:
        return bool(_pages(image))
    except InputError:
        return False


def _split(content: bytes, start: int) -> dict[int, bytes]:
    return {start + at: content[at : at + _PAGE] for at in range(0, len(content), _PAGE)}


def _pack(pages: Mapping[int, bytes]) -> bytes:
    return b"".join(
        _BLOCK.pack(*_MAGICS, _HAS_FAMILY, at, _PAGE, n, len(pages), _RP2040, pages[at], _END_MAGIC)
        for n, at in enumerate(sorted(pages))
    )


def from_binary(program: bytes) -> bytes:
    return _pack(_split(program, _FLASH_START))


def _file_system_size(pages: Mapping[int, bytes]) -> int:
    code = b"".join(pages[address] for address in sorted(pages))
    banner = re.search(rb"MicroPython v(\d+)\.(\d+)", code)
    board = re.search(rb"(Raspberry Pi Pico(?: W)?) with RP2040", code)
    if not banner or not board:
        raise InputError("the base is not MicroPython for a Pico or Pico W: use `indep16 flash`")
    if (int(banner[1]), int(banner[2])) < (1, 23):
        raise InputError(f"the base is {banner[0].decode()}, but 1.23 or later is needed")
    return 1024 * _FILE_SYSTEM_KIB[board[1]]


def _file_system(files: Mapping[str, bytes], size: int) -> bytes:
    # Disk version 2.0 is the one that every MicroPython mounts.
    disk = LittleFS(
        block_size=_SECTOR, block_count=size // _SECTOR, prog_size=_PAGE, disk_version=0x0002_0000
    )
    for path, content in files.items():
        if "/" in path:
            disk.makedirs(str(PurePosixPath(path).parent), exist_ok=True)
        with disk.open(path, "wb") as file:
            file.write(content)
    disk.unmount()
    return bytes(disk.context.buffer)


def combine(base: bytes, files: Mapping[str, bytes]) -> bytes:
    """The base with these files in place of whatever the board's file system held."""
    pages = _pages(base)
    size = _file_system_size(pages)
    if max(pages) >= _FLASH_END - size:
        raise InputError("the base already holds a file system: use MicroPython's own UF2")
    # The boot ROM erases a sector at a time, and mislays what follows a partly filled one.
    for address in range(_FLASH_START, max(pages) // _SECTOR * _SECTOR + _SECTOR, _PAGE):
        pages.setdefault(address, bytes(_PAGE))
    return _pack(pages | _split(_file_system(files, size), _FLASH_END - size))
