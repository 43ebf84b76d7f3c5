"""Replaces the stub of this one module, which does not know that viper converts its arguments."""

from collections.abc import Callable
from typing import TypeVar

_Value = TypeVar("_Value")

def const(value: _Value) -> _Value: ...
def native(function: _Value) -> _Value: ...
def viper(function: Callable[..., _Value]) -> Callable[..., _Value]: ...
