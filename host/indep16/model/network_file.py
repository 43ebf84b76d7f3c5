"""The network file as NumPy sees it: read by the float reference, written by training."""

import struct
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.errors import InputError
from indep16.model.dtypes import dtype_of
from indep16.model.sources import FIRMWARE
from indep16_device.layout.memory import NETWORK

SHIPPED = FIRMWARE / "wide.net"
_HEADER = struct.Struct("<4sIII")
_MAGIC, _FORMAT = b"i16n", 1

IMAGE = dtype_of(NETWORK)
Image = NDArray[Any]


def join_lanes(rows: NDArray[Any]) -> NDArray[np.int64]:
    """Pack rows 2k and 2k + 1, along the last axis but one, into row k."""
    rows = rows.astype(np.int64)
    return np.asarray(rows[..., 0::2, :] + (rows[..., 1::2, :] << 16))


def split_lanes(words: NDArray[Any]) -> NDArray[np.float64]:
    high = np.round(words / 65536)
    rows = np.stack([words - 65536 * high, high], axis=-2)
    return rows.reshape(*words.shape[:-2], -1, words.shape[-1])


def _header(body: bytes) -> bytes:
    return _HEADER.pack(_MAGIC, _FORMAT, IMAGE.itemsize // 4, zlib.crc32(body))


def write(image: Image, path: Path) -> None:
    path.write_bytes(_header(image.tobytes()) + image.tobytes())


@cache
def read(path: Path = SHIPPED) -> Image:
    content = path.read_bytes()
    header, body = content[: _HEADER.size], content[_HEADER.size :]
    if header != _header(body):
        raise InputError(f"{path} is damaged, or is not a network file of format {_FORMAT}")
    return np.frombuffer(body, IMAGE).reshape(())
