"""Tell from 16 paired samples whether two signals depend on each other."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from indep16.api.checking import CheckResult, check
    from indep16.api.screening import Finding, ScreenResult, screen

__all__ = ["CheckResult", "Finding", "ScreenResult", "check", "screen"]


def __getattr__(name: str) -> Any:
    """Import on first use: NumPy and numba would make `indep16 --help` wait."""
    if name not in __all__:
        raise AttributeError(f"module 'indep16' has no attribute {name!r}")
    home = "checking" if name in ("check", "CheckResult") else "screening"
    globals()[name] = getattr(import_module(f"indep16.api.{home}"), name)
    return globals()[name]
