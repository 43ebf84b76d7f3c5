"""Tell from a few paired samples, or from live signals, whether two things depend on each other."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from indep16.api.checking import CheckResult, check
    from indep16.api.findings import Finding
    from indep16.api.people import PeopleResult, screen_people
    from indep16.api.screening import ScreenResult, screen

__all__ = [
    "CheckResult",
    "Finding",
    "PeopleResult",
    "ScreenResult",
    "check",
    "screen",
    "screen_people",
]
_HOMES = {
    "checking": ("CheckResult", "check"),
    "findings": ("Finding",),
    "people": ("PeopleResult", "screen_people"),
    "screening": ("ScreenResult", "screen"),
}


def __getattr__(name: str) -> Any:
    """Import on first use: NumPy and LLVM would make `indep16 --help` wait."""
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"indep16.api.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'indep16' has no attribute {name!r}")
