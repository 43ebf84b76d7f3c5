"""MicroPython's `micropython` module and viper's built-ins, on top of numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.types import unliteral

from indep16.model import caching
from indep16.model.pointers import NUMBA_TYPES, ptr8, ptr16, ptr32, uint

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class _ForgivingCache(FunctionCache):
    """A cache that is damaged, or cannot be written, costs only the time to compile."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)


def compiled(
    function: Callable[Parameters, Result], **options: Any
) -> Callable[Parameters, Result]:
    """Compile on first call, and keep the machine code for later runs."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(caching.folder())
    try:
        if caching.folder():
            dispatcher._cache = _ForgivingCache(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    return cast(Callable[Parameters, Result], dispatcher)


def viper(function: Callable[..., Any]) -> Callable[..., Any]:
    if "." in function.__qualname__:
        return function  # a method handles objects, so CPython runs it
    arguments = {
        name: NUMBA_TYPES[kind]
        for name, kind in function.__annotations__.items()
        if name != "return" and kind in NUMBA_TYPES
    }
    # Kernels allocate nothing, so they need no reference counts.
    kernel: Any = compiled(function, locals=arguments, _nrt=False, no_cfunc_wrapper=True)
    # Left to itself, numba would compile a kernel again for each constant that it is called with.
    template = kernel.get_call_template
    kernel.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)
    return cast(Callable[..., Any], kernel)


BUILT_INS = {"ptr8": ptr8, "ptr16": ptr16, "ptr32": ptr32, "uint": uint}
