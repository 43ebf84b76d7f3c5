"""MicroPython's viper on a PC: each kernel is compiled when it is first called."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any


class Compiled:
    """Takes integers and buffers, as a kernel does on a board."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.source, self.name = Path(function.__code__.co_filename), function.__name__

    @cached_property
    def _code(self) -> Callable[..., int]:
        from indep16.native.loading import built_in  # `indep16 --help` need not wait for LLVM

        return built_in(self.source, self.name)

    def __call__(self, *arguments: Any) -> Any:
        return self._code(*arguments)


def viper(function: Callable[..., Any]) -> Callable[..., Any]:
    # A method handles objects, so CPython runs it.
    return function if "." in function.__qualname__ else Compiled(function)


def _cast(code: Any) -> Callable[[Any], Any]:
    return lambda buffer: memoryview(buffer).cast("B").cast(code)


BUILT_INS = {"ptr8": _cast("B"), "ptr16": _cast("H"), "ptr32": _cast("i")}
