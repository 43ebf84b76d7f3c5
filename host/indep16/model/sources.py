"""Where the firmware's source is, and what its modules are called."""

from importlib.machinery import PathFinder
from pathlib import Path

PACKAGE = "indep16_device"
LAYOUT = f"{PACKAGE}.layout"


def _locate() -> Path:
    spec = PathFinder.find_spec(PACKAGE)
    assert spec and spec.origin, "the firmware is installed with the host package"
    return Path(spec.origin).parent


FIRMWARE = _locate()


def module_name(path: Path) -> str:
    parts = path.with_suffix("").parts
    start = len(parts) - 1 - parts[::-1].index(PACKAGE)
    return ".".join(parts[start:]).removesuffix(".__init__")


def source_of(module: str) -> Path:
    path = FIRMWARE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def board_modules() -> list[Path]:
    return [p for p in sorted(FIRMWARE.rglob("*.py")) if not module_name(p).startswith(LAYOUT)]
