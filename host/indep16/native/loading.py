"""Puts a kernel's machine code in memory, from the cache if it is there."""

import ctypes
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from threading import Lock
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
_COMPILING = Lock()  # so that threads wait for one another's code, and do not all compile it
_in_use: list[object] = []  # machine code lasts only as long as its owners do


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


def _compile(source: Path, name: str) -> bytes:
    from indep16.native.for_host import compile_kernel

    return compile_kernel(source, name, _machine())


def _address(source: Path, name: str, symbol: str) -> int:
    processor = zlib.crc32(str(_processor()).encode())  # two computers may share a home folder
    with _COMPILING:
        code = caching.kept(f"{source.stem}.{name}.{processor:x}", partial(_compile, source, name))
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _in_use.append(engine)
    return int(engine.get_function_address(symbol))


def built_in(source: Path, name: str) -> Callable[..., int]:
    """For Python to call. A call through ctypes would take longer than most kernels do."""
    method = _MethodDefinition(name.encode(), _address(source, name, "built_in"), _TAKES_AN_ARRAY)
    _in_use.append(method)
    function: Callable[..., int] = _new_built_in(ctypes.byref(method), None, None)
    return function


def c_function(source: Path, name: str, arguments: int) -> Any:
    """For other compiled code to call. It takes each buffer as its address."""
    return ctypes.CFUNCTYPE(*(1 + arguments) * [ctypes.c_ssize_t])(_address(source, name, "plain"))
