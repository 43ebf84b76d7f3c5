"""Tells from 16 paired samples whether two signals depend on each other, in integers only."""

from .checker import Checker
from .judge import KEEP_SAMPLING, NOT_AS_STRONG, Judge
from .monitor import Monitor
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
    "Screen",
)
