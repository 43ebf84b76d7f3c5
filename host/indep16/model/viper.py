"""MicroPython's viper on a PC: each kernel is compiled when it is first called."""

import ctypes
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from llvmlite import binding

from indep16.model import caching

_COMPILING = Lock()


def _address(buffer: Any) -> int:
    if isinstance(buffer, int):
        return buffer
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(buffer))
    except (TypeError, ValueError):  # the quick way refuses one that is read-only or empty
        return np.frombuffer(buffer, np.uint8).ctypes.data


def _machine() -> binding.TargetMachine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    features = binding.get_host_cpu_features().flatten()
    return target.create_target_machine(binding.get_host_cpu_name(), features, 3, jit=True)


class Compiled:
    """Takes integers and buffers, as a kernel does on a board. Other threads run meanwhile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source, self._name = Path(function.__code__.co_filename), function.__name__
        kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]
        self._buffers = [at for at, kind in enumerate(kinds) if kind not in (int, "int")]
        self._prototype = ctypes.CFUNCTYPE(*(1 + len(kinds)) * [ctypes.c_ssize_t])

    def _compile(self) -> bytes:
        from indep16.native.for_host import compile_kernel

        return compile_kernel(self._source, self._name, _machine())

    @cached_property
    def machine_code(self) -> Any:
        """A C function, which takes each buffer as its address."""
        with _COMPILING:
            # Two computers may share a home folder.
            processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
            name = f"{self._source.stem}.{self._name}.{zlib.crc32(processor.encode()):x}"
            engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
            engine.add_object_file(
                binding.ObjectFileRef.from_data(caching.kept(name, self._compile))
            )
            engine.finalize_object()
            function = self._prototype(engine.get_function_address("entry"))
        function.engine = engine  # type: ignore[attr-defined]  # it owns the code
        return function

    def __call__(self, *arguments: Any) -> Any:
        words = list(arguments)
        for at in self._buffers:
            words[at] = _address(words[at])
        return self.machine_code(*words)


def viper(function: Callable[..., Any]) -> Callable[..., Any]:
    # A method handles objects, so CPython runs it.
    return function if "." in function.__qualname__ else Compiled(function)


def _cast(code: Any) -> Callable[[Any], Any]:
    return lambda buffer: memoryview(buffer).cast("B").cast(code)


BUILT_INS = {"ptr8": _cast("B"), "ptr16": _cast("H"), "ptr32": _cast("i")}
