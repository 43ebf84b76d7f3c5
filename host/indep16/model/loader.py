"""Imports the firmware under CPython, with MicroPython's surroundings supplied."""

import ast
import builtins
import marshal
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType, SimpleNamespace
from typing import Any

from indep16.model import caching
from indep16.model.preprocessor import preprocess
from indep16.model.sources import PACKAGE, source_of
from indep16.model.viper import BUILT_INS, viper

_SURROUNDINGS = {
    "gc": SimpleNamespace(collect=lambda: None),  # slow here, and there is no small heap to tidy
    "time": SimpleNamespace(
        ticks_us=lambda: time.monotonic_ns() // 1000,
        ticks_add=int.__add__,
        ticks_diff=int.__sub__,
        sleep_ms=lambda ms: time.sleep(ms / 1e3),
        sleep_us=lambda us: time.sleep(us / 1e6),
    ),
}


@dataclass(frozen=True)
class Emitter:
    """What stands in for viper."""

    viper: Callable[[Any], Any]
    names: dict[str, Any]  # its built-ins, such as ptr32
    rewrite: Callable[[ast.Module], ast.Module] = lambda module: module
    cached: bool = False


class Firmware(MetaPathFinder, Loader):
    """Serves the firmware as `package`."""

    def __init__(self, package: str, emitter: Emitter) -> None:
        self._package, self._emitter = package, emitter

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        parts, source = name.split("."), source_of(name)
        if parts[0] != self._package or parts[1:2] == ["layout"] or not source.is_file():
            return None
        folders = [str(source.parent)] if source.stem == "__init__" else None
        return spec_from_file_location(
            name, source, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: ModuleType) -> None:
        emitter, source = self._emitter, source_of(module.__name__)
        micropython = SimpleNamespace(viper=emitter.viper, native=lambda function: function)
        surroundings = _SURROUNDINGS | {"micropython": micropython}

        def find(name: str, *rest: Any) -> Any:
            return surroundings.get(name) or __import__(name, *rest)

        vars(module).update(emitter.names, __builtins__=vars(builtins) | {"__import__": find})

        def make() -> bytes:
            return marshal.dumps(compile(emitter.rewrite(preprocess(source)), source, "exec"))

        name = f"{module.__name__}.{sys.implementation.cache_tag}"
        exec(marshal.loads(caching.kept(name, make) if emitter.cached else make()), vars(module))


_COMPILED = Firmware(PACKAGE, Emitter(viper, BUILT_INS, cached=True))


def install() -> None:
    if _COMPILED not in sys.meta_path:
        sys.meta_path.insert(0, _COMPILED)
