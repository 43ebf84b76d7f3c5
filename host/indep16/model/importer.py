"""Lets CPython import `indep16_device`, by giving its modules MicroPython's surroundings."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

PACKAGE = "indep16_device"


def _locate() -> Path:
    spec = PathFinder.find_spec(PACKAGE)
    assert spec and spec.origin, "the firmware is installed with the host package"
    return Path(spec.origin).parent


FIRMWARE = _locate()


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        from indep16.model import viper  # numba is slow to import, so not before it is needed

        vars(module).update(viper.MODULE_GLOBALS)
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == f"{PACKAGE}.kernels.thumb":
            raise ModuleNotFoundError("only Cortex-M boards get the assembly twins", name=name)
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] == PACKAGE else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder)
