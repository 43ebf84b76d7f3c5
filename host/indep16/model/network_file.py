"""The network file as NumPy sees it: read by the float reference, written by training."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.errors import InputError
from indep16.model.dtypes import dtype_of
from indep16.model.sources import FIRMWARE
from indep16_device.layout.weights import (
    CHECK_MASK,
    COMMON,
    FEWEST,
    FORMAT,
    HEADER,
    LONGER,
    LONGEST,
    MOST_SHORT,
    SIZE,
    SIZES,
    WEIGHTS,
)

SHIPPED = FIRMWARE / "wide.net"
Part = NDArray[Any]


def size_number(count: int) -> int:
    """The float reference reads the file through this, so it does not share the firmware's."""
    return min(count, MOST_SHORT + 1) + (count >= LONGER) + (count >= LONGEST) - FEWEST


@dataclass
class Network:
    header: Part
    common: Part
    sizes: Part
    lanes: list[NDArray[np.int8]]  # each size's weights, as (words, 2); sizes may share an array

    def size(self, count: int) -> Part:
        return self.sizes[size_number(count), ...]

    def weights(self, count: int) -> dict[str, NDArray[np.float64]]:
        """Each part with its lanes apart: rows 2k and 2k + 1 along the last axis but one."""
        size, lanes, parts = self.size(count), self.lanes[size_number(count)], {}
        for name, (_, declared) in WEIGHTS.FIELDS.items():
            shape = (int(size["reach"]), int(size["width"])) if name == "table" else declared
            part = lanes[getattr(WEIGHTS, name) :][: np.prod(shape)].reshape(*shape, 2)
            parts[name] = part.astype(np.float64)
        return parts


def _checked(body: bytes) -> bytes:
    return (zlib.crc32(body, FORMAT) & CHECK_MASK).to_bytes(4, "little") + body


def _encode(network: Network) -> bytes:
    start = HEADER.BYTES + COMMON.BYTES + SIZES * SIZE.BYTES
    weights, places = b"", dict[bytes, int]()
    for size, lanes in zip(network.sizes, network.lanes, strict=True):
        if lanes.tobytes() not in places:
            places[lanes.tobytes()] = start + len(weights)
            weights += _checked(lanes.tobytes())
        size["weights"], size["weight_words"] = places[lanes.tobytes()], len(lanes)
    body = b"".join(_checked(part.tobytes()[4:]) for part in (network.common, *network.sizes))
    header = network.header
    header["magic"], header["format"] = list(b"i16n"), FORMAT
    header["digest"] = zlib.crc32(body + weights) & CHECK_MASK
    return _checked(header.tobytes()[4:]) + body + weights


def write(network: Network, path: Path) -> None:
    path.write_bytes(_encode(network))


def blank() -> Network:
    header, common = (np.zeros((), dtype_of(block)) for block in (HEADER, COMMON))
    return Network(header, common, np.zeros(SIZES, dtype_of(SIZE)), [])


def load(path: Path) -> Network:
    content, network = path.read_bytes(), blank()
    try:
        at = 0
        for part in (network.header, network.common, network.sizes):
            part[...] = np.frombuffer(content, part.dtype, part.size, at).reshape(part.shape)
            at += part.nbytes
        for place, words in network.sizes[["weights", "weight_words"]].tolist():
            lanes = np.frombuffer(content, np.int8, 2 * words, place + 4)
            network.lanes.append(lanes.reshape(-1, 2))
        if _encode(network) == content:
            return network
    except ValueError:
        pass
    raise InputError(f"{path} is damaged, or is not a network file of format {FORMAT}")


@cache
def shipped() -> Network:
    return load(SHIPPED)
