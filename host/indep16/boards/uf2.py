"""One drag-and-drop file for an RP2 board: MicroPython, and the firmware in its file system."""

import re
import struct
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from littlefs import LittleFS

from indep16.errors import InputError

_BLOCK = struct.Struct("<8I476sI")
_MAGICS, _END_MAGIC = (0x0A324655, 0x9E5D5157), 0x0AB16F30
_HAS_FAMILY, _RP2040, _ABSOLUTE = 0x2000, 0xE48BFF56, 0xE48BFF57
# By family: the RP2040, and the RP2350 on its Arm cores or on its RISC-V ones.
_ARCHITECTURES = {_RP2040: "armv6m", 0xE48BFF59: "armv6m", 0xE48BFF5A: "rv32imc"}
_FLASH_START, _FLASH_END = 0x1000_0000, 0x1200_0000
_PAGE, _SECTOR = 256, 4096
# The record by which MicroPython tells picotool where its file system starts, and its size.
_BLOCK_DEVICE = re.compile(rb"\x07\x00MP...\x10(\x00..[\x10\x11])(\x00..\x00)", re.DOTALL)


class Base(NamedTuple):
    preamble: bytes  # a block of its own, which works around the RP2350's erratum E10
    family: int
    pages: dict[int, bytes]

    @property
    def architecture(self) -> str:
        return _ARCHITECTURES[self.family]


def read(image: bytes) -> Base:
    if not image or len(image) % _BLOCK.size:
        raise InputError("the base is not a UF2 file, or is cut short")
    preamble = image[: _BLOCK.size * (_BLOCK.unpack_from(image)[7] == _ABSOLUTE)]
    blocks, pages = list(_BLOCK.iter_unpack(image[len(preamble) :])), {}
    for *magics, _, address, size, _, count, family, data, _ in blocks:
        if tuple(magics) != _MAGICS:
            raise InputError("the base is not a UF2 file")
        if (
            family not in _ARCHITECTURES
            or size != _PAGE
            or not _FLASH_START <= address < _FLASH_END
        ):
            raise InputError("the base is not for an RP2040 or RP2350: use `indep16 flash` instead")
        if count == len(blocks):
            pages[address] = data[:size]
    if not blocks or len(pages) < len(blocks):
        raise InputError("the base is cut short: download it again")
    return Base(preamble, blocks[0][7], pages)


def is_whole(image: bytes) -> bool:
    try:
        return bool(read(image))
    except InputError:
        return False


def _split(content: bytes, start: int) -> dict[int, bytes]:
    return {start + at: content[at : at + _PAGE] for at in range(0, len(content), _PAGE)}


def _pack(pages: Mapping[int, bytes], family: int) -> bytes:
    return b"".join(
        _BLOCK.pack(*_MAGICS, _HAS_FAMILY, at, _PAGE, n, len(pages), family, pages[at], _END_MAGIC)
        for n, at in enumerate(sorted(pages))
    )


def from_binary(program: bytes) -> bytes:
    return _pack(_split(program, _FLASH_START), _RP2040)


def _locate_file_system(pages: Mapping[int, bytes]) -> tuple[int, int]:
    """Its start and size. MicroPython reformats one of the wrong size unasked."""
    code = b"".join(pages[address] for address in sorted(pages))
    banner, devices = re.search(rb"MicroPython v(\d+)\.(\d+)", code), _BLOCK_DEVICE.findall(code)
    if not banner:
        raise InputError("the base is not MicroPython: use `indep16 flash` instead")
    if (int(banner[1]), int(banner[2])) < (1, 23):
        raise InputError(f"the base is {banner[0].decode()}, but 1.23 or later is needed")
    # A board that shows its files as a USB drive keeps them as FAT, and would reformat ours.
    if len(devices) != 1 or re.search(rb"Board MSC|Mass Storage", code):
        raise InputError("the base has no file system that is known here: use `indep16 flash`")
    start, size = struct.unpack("<2I", b"".join(devices[0]))
    return start, size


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
    preamble, family, pages = read(base)
    start, size = _locate_file_system(pages)
    if max(pages) >= start:
        raise InputError("the base already holds a file system: use MicroPython's own UF2")
    # The boot ROM erases a sector at a time, and mislays what follows a partly filled one.
    for address in range(_FLASH_START, max(pages) // _SECTOR * _SECTOR + _SECTOR, _PAGE):
        pages.setdefault(address, bytes(_PAGE))
    return preamble + _pack(pages | _split(_file_system(files, size), start), family)
