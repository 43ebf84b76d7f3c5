"""MicroPython's viper on a PC: each kernel is compiled when it is first called."""

import ctypes
import zlib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from llvmlite import binding

from indep16.model import caching

_TAKES_AN_ARRAY = 0x80  # METH_FASTCALL
_SERVICES = """PyBuffer_Release PyErr_BadArgument PyErr_Occurred
    PyEval_RestoreThread PyEval_SaveThread PyLong_FromSsize_t
    PyNumber_AsSsize_t PyObject_CheckBuffer PyObject_GetBuffer"""
_new_built_in = ctypes.PYFUNCTYPE(ctypes.py_object, *3 * [ctypes.c_void_p])(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def _processor() -> tuple[str, str]:
    """Make LLVM ready, and return the processor's name and features."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    for name in _SERVICES.split():
        binding.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    return binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()


def _machine() -> binding.TargetMachine:
    name, features = _processor()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(name, features, 3, jit=True)


class Compiled:
    """Takes integers and buffers, as a kernel does on a board."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source, self._name = Path(function.__code__.co_filename), function.__name__
        self._count = function.__code__.co_argcount
        self._in_use: list[object] = []  # the machine code lasts only as long as these do

    def _compile(self) -> bytes:
        from indep16.native.for_host import compile_kernel

        return compile_kernel(self._source, self._name, _machine())

    def _load(self, symbol: str) -> int:
        # Two computers may share a home folder.
        name = f"{self._source.stem}.{self._name}.{zlib.crc32(str(_processor()).encode()):x}"
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
        engine.add_object_file(binding.ObjectFileRef.from_data(caching.kept(name, self._compile)))
        engine.finalize_object()
        self._in_use.append(engine)
        return int(engine.get_function_address(symbol))

    @cached_property
    def c_function(self) -> Any:
        """For other compiled code to call. It takes each buffer as its address."""
        return ctypes.CFUNCTYPE(*(1 + self._count) * [ctypes.c_ssize_t])(self._load("plain"))

    @cached_property
    def _built_in(self) -> Any:
        """Calling through ctypes would take longer than most kernels do."""
        method = _MethodDefinition(self._name.encode(), self._load("built_in"), _TAKES_AN_ARRAY)
        self._in_use.append(method)
        return _new_built_in(ctypes.byref(method), None, None)

    def __call__(self, *arguments: Any) -> Any:
        return self._built_in(*arguments)


def viper(function: Callable[..., Any]) -> Callable[..., Any]:
    # A method handles objects, so CPython runs it.
    return function if "." in function.__qualname__ else Compiled(function)


def _cast(code: Any) -> Callable[[Any], Any]:
    return lambda buffer: memoryview(buffer).cast("B").cast(code)


BUILT_INS = {"ptr8": _cast("B"), "ptr16": _cast("H"), "ptr32": _cast("i")}
