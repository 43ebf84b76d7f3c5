"""MicroPython's `micropython` module and viper's built-ins, on top of numba."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from platformdirs import user_cache_path

from indep16.model.pointers import NUMBA_TYPES, ptr8, ptr16, ptr32, uint
from indep16.model.sources import FIRMWARE

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _cache_folder() -> Path:
    """A folder for this exact source: numba alone misses a change in a function's callees."""
    digest = hashlib.sha256()
    for source in sorted([*FIRMWARE.rglob("*.py"), *Path(__file__).parent.glob("*.py")]):
        digest.update(source.read_bytes())
    return user_cache_path("indep16") / "model" / digest.hexdigest()[:16]


CACHE = _cache_folder()


def compiled(
    function: Callable[Parameters, Result], **options: Any
) -> Callable[Parameters, Result]:
    """Compile on first call, and keep the machine code for later runs."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE)
    try:
        jit = numba.njit(cache=True, nogil=True, error_model="numpy", **options)
        return cast(Callable[Parameters, Result], jit(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def viper(function: Callable[..., Any]) -> Callable[..., Any]:
    if "." in function.__qualname__:
        return function  # a method handles objects, so CPython runs it
    arguments = {
        name: NUMBA_TYPES[kind]
        for name, kind in function.__annotations__.items()
        if name != "return" and kind in NUMBA_TYPES
    }
    # Kernels allocate nothing, so they need no reference counts.
    return compiled(function, locals=arguments, _nrt=False, forceinline=True)


BUILT_INS = {"ptr8": ptr8, "ptr16": ptr16, "ptr32": ptr32, "uint": uint}
