"""Tells from a few paired samples whether two signals depend on each other, in integers only."""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .checker import Checker
    from .judge import KEEP_SAMPLING, NOT_AS_STRONG, Judge
    from .monitor import Monitor
    from .screening.result import Result
    from .screening.screen import Screen
    from .verdicts import CANNOT_TELL, DEPENDENT, NO_DEPENDENCE, PERCENT

__all__ = (
    "CANNOT_TELL",
    "DEPENDENT",
    "KEEP_SAMPLING",
    "NOT_AS_STRONG",
    "NO_DEPENDENCE",
    "PERCENT",
    "Checker",
    "Judge",
    "Monitor",
    "Result",
    "Screen",
)

__version__ = "0.2.0"

if sys.implementation.name != "micropython":  # a PC needs something to stand in for viper
    __import__("indep16.model.loader").model.loader.install()


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that a program pays only for what it needs."""
    if name in ("CANNOT_TELL", "DEPENDENT", "NO_DEPENDENCE", "PERCENT"):
        home = "verdicts"
    elif name in ("Judge", "KEEP_SAMPLING", "NOT_AS_STRONG"):
        home = "judge"
    elif name in ("Checker", "Monitor"):
        home = name.lower()
    elif name in ("Result", "Screen"):
        home = "screening." + name.lower()
    elif name in ("sampling", "verdicts"):  # MicroPython asks here before it looks for a file
        return __import__(f"{__name__}.{name}", None, None, (name,))
    else:
        raise AttributeError(name)
    return getattr(__import__(f"{__name__}.{home}", None, None, (name,)), name)
