"""Where compiled firmware is kept between runs. A cache that fails costs only time."""

import hashlib
import marshal
import sys
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType

from platformdirs import user_cache_path

from indep16.model.sources import FIRMWARE


@cache
def folder() -> Path | None:
    """A folder for this exact source: numba alone misses a change in a function's callees."""
    digest = hashlib.sha256(bytes(FIRMWARE))
    for source in sorted([*FIRMWARE.rglob("*.py"), *Path(__file__).parent.glob("*.py")]):
        digest.update(source.read_bytes())
    own = user_cache_path("indep16") / "model" / digest.hexdigest()[:16]
    try:
        own.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=own).close()
    except OSError:
        return None
    return own


def bytecode(name: str, make: Callable[[], CodeType]) -> CodeType:
    if not (own := folder()):
        return make()
    file = own / f"{name}.{sys.implementation.cache_tag}"
    try:
        code: CodeType = marshal.loads(zlib.decompress(file.read_bytes()))  # zlib sees any damage
    except (OSError, zlib.error):
        code = make()
        with suppress(OSError):
            file.write_bytes(zlib.compress(marshal.dumps(code)))
    return code
