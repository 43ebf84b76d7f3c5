"""Loads the firmware under plain CPython, with every limit of a 32-bit board made an error.

A kernel fails here if any intermediate leaves 32 bits, if it reads or writes outside a buffer or
off alignment, or if it takes or returns a number that MicroPython would allocate.
"""

import ast
import sys
from bisect import bisect
from functools import wraps
from importlib import import_module

from indep16.model.loader import Emitter, Firmware
from indep16.model.preprocessor import is_kernel

PACKAGE = "strict_device"
_GAP = 1 << 12  # between buffers, so that a stray access lands in neither
# Each buffer keeps its address, as on a board. None of an ESP32-C6's is a small integer.
_starts, _buffers, _addresses = [0x4080_0000], [], {}


def fits(value, bits=32):
    if isinstance(value, int) and not -(1 << bits - 1) <= value < 1 << bits - 1:
        raise OverflowError(f"{value} needs more than {bits} bits")
    return value


def shift(count):
    if count > 31:  # processors differ in what this gives
        raise OverflowError(f"a shift by {count}")
    return count


class Pointer:
    def __init__(self, target):
        if isinstance(target, int | Pointer):
            self.address = int(target)
            return
        if id(target) not in _addresses:
            _addresses[id(target)] = _starts[-1], target
            _buffers.append(memoryview(target).cast("B"))
            _starts.append((_starts[-1] + len(_buffers[-1]) + _GAP) & -16)
        self.address = _addresses[id(target)][0]

    def __int__(self):
        return self.address

    def _cell(self, index):
        address = self.address + self.size * index
        place = bisect(_starts, address) - 1
        memory, at = _buffers[place], address - _starts[place]
        if at % self.size or not 0 <= at <= len(memory) - self.size:
            raise SystemExit(f"access at byte {at} of a buffer of {len(memory)}")
        return memory[at : at + self.size]

    def __getitem__(self, index):
        return int.from_bytes(self._cell(index), "little", signed=self.size == 4)

    def __setitem__(self, index, value):
        self._cell(index)[:] = (value % 256**self.size).to_bytes(self.size, "little")


POINTERS = {f"ptr{8 * size}": type("Sized", (Pointer,), {"size": size}) for size in (1, 2, 4)}


def viper(function):
    kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]
    kinds = [object] * (function.__code__.co_argcount - len(kinds)) + kinds

    @wraps(function)
    def call(*arguments):
        assert not any(isinstance(value, Pointer) for value in arguments), "it could allocate"
        converted = [
            kind(fits(value, 31)) if issubclass(kind, Pointer) else fits(value, 31)
            for kind, value in zip(kinds, arguments, strict=True)
        ]
        return fits(function(*converted), 31)

    return call


class _CheckArithmetic(ast.NodeTransformer):
    def visit_BinOp(self, node):
        if isinstance(node.op, ast.BitAnd) and getattr(node.right, "value", 0) == 2**30 - 1:
            return node  # the random number generator wraps on purpose
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.right = ast.Call(ast.Name("_shift", ast.Load()), [node.right], [])
        return ast.Call(ast.Name("_fits", ast.Load()), [node], [])

    def visit_AugAssign(self, node):
        value = ast.parse(ast.unparse(node.target), mode="eval").body
        return self.visit(ast.Assign([node.target], ast.BinOp(value, node.op, node.value)))


def _check_kernels(module):
    for kernel in list(filter(is_kernel, ast.walk(module))):
        _CheckArithmetic().visit(kernel)
    return ast.fix_missing_locations(module)


_BUILT_INS = {**POINTERS, "uint": lambda word: word % 2**32, "_fits": fits, "_shift": shift}
sys.meta_path.insert(0, Firmware(PACKAGE, Emitter(viper, _BUILT_INS, _check_kernels)))


def load(module=""):
    return import_module(f"{PACKAGE}.{module}".rstrip("."))
