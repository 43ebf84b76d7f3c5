"""Loads the firmware under plain CPython, with every limit of a 32-bit board made an error.

A kernel fails here if any intermediate leaves 32 bits, if it reads or writes outside a buffer or
off alignment, or if it takes or returns a number that MicroPython would allocate.
"""

import ast
import builtins
import sys
from functools import wraps
from importlib import import_module
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import SimpleNamespace

from indep16.model.importer import FIRMWARE

PACKAGE = "strict_device"
_RAM, _REGION = 0x4080_0000, 1 << 20  # as on an ESP32-C6, where no address is a small integer
_regions = []


def fits(value, bits=32):
    if isinstance(value, int) and not -(1 << bits - 1) <= value < 1 << bits - 1:
        raise OverflowError(f"{value} needs more than {bits} bits")
    return value


class Pointer:
    def __init__(self, target):
        if isinstance(target, int | Pointer):
            self.address = int(target)
        else:
            self.address = _RAM + _REGION * len(_regions) + _REGION // 2
            _regions.append(memoryview(target).cast("B"))

    def __int__(self):
        return self.address

    def _cell(self, index):
        region, at = divmod(self.address + self.size * index - _RAM, _REGION)
        memory, at = _regions[region], at - _REGION // 2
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
        held = len(_regions)
        try:
            converted = [
                kind(fits(value, 31)) if issubclass(kind, Pointer) else fits(value, 31)
                for kind, value in zip(kinds, arguments, strict=True)
            ]
            return fits(function(*converted), 31)
        finally:
            del _regions[held:]

    return call


class _CheckArithmetic(ast.NodeTransformer):
    def visit_BinOp(self, node):
        if isinstance(node.op, ast.BitAnd) and getattr(node.right, "id", "") == "_STATE_MASK":
            return node  # the random number generator wraps on purpose
        return ast.Call(ast.Name("_fits", ast.Load()), [self.generic_visit(node)], [])

    def visit_AugAssign(self, node):
        value = ast.parse(ast.unparse(node.target), mode="eval").body
        return self.visit(ast.Assign([node.target], ast.BinOp(value, node.op, node.value)))


class _Loader(SourceFileLoader):
    def get_code(self, name):
        tree = ast.parse(self.get_data(self.path))
        for node in ast.walk(tree):
            if any("viper" in ast.unparse(d) for d in getattr(node, "decorator_list", [])):
                _CheckArithmetic().visit(node)
        return compile(ast.fix_missing_locations(tree), self.path, "exec")

    def exec_module(self, module):
        def same(value):
            return value

        board = {
            "micropython": SimpleNamespace(const=same, native=same, viper=viper),
            "machine": SimpleNamespace(),
        }
        names = {"__import__": lambda name, *rest: board.get(name) or __import__(name, *rest)}
        names |= {**POINTERS, "uint": lambda word: word % 2**32, "_fits": fits}
        module.__builtins__ = vars(builtins) | names
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        if name == f"{PACKAGE}.kernels.thumb":
            raise ModuleNotFoundError(name)
        if name.partition(".")[0] != PACKAGE:
            return None
        file = PathFinder.find_spec(name, path).origin if path else str(FIRMWARE / "__init__.py")
        return spec_from_file_location(name, file, loader=_Loader(name, file))


sys.meta_path.insert(0, _Finder)


def load(module=""):
    return import_module(f"{PACKAGE}.{module}".rstrip("."))
