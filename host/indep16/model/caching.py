"""Where compiled firmware is kept between runs. A cache that fails costs only time."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
from platformdirs import user_cache_path

from indep16.model.sources import FIRMWARE

_HOST = Path(__file__).parents[1]
_SOURCES = FIRMWARE, _HOST / "model", _HOST / "native", _HOST / "boards"


@cache
def _folder() -> Path:
    """One for this exact source, and for all that compiles it."""
    digest = hashlib.sha256(bytes(FIRMWARE) + llvmlite.__version__.encode())
    for source in sorted(file for folder in _SOURCES for file in folder.rglob("*.py")):
        digest.update(source.read_bytes())
    return user_cache_path("indep16") / "model" / digest.hexdigest()[:16]


def kept(name: str, make: Callable[[], bytes]) -> bytes:
    file = _folder() / name
    with suppress(OSError, zlib.error):  # zlib sees any damage
        return zlib.decompress(file.read_bytes())
    content = make()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(zlib.compress(content))
    return content
