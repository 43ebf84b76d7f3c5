"""The notation in which layouts are declared."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_ITEM_BYTES = {"B": 1, "H": 2, "i": 4}


class Field(NamedTuple):
    code: str  # as `struct` has it
    shape: tuple[int, ...]


def _declaring(code: str) -> Callable[..., int]:
    # Block replaces each Field by an int, which is all that the rest of the code sees.
    return lambda *shape: Field(code, shape)  # type: ignore[return-value]


u8, u16, i32 = map(_declaring, "BHi")


class Block:
    """A struct. Each field becomes its index for a pointer of its own width.

    >>> class REPLY(Block):
    ...     outcome = u8()
    ...     scores = u16(2)
    ...     pvalue = i32()
    >>> REPLY.outcome, REPLY.scores, REPLY.pvalue, REPLY.WORDS, REPLY.FORMAT
    (0, 1, 2, 3, '<1B1x2H2x1i')

    A subclass's fields follow its parent's. An array of length 0 marks where a part of variable
    length begins.
    """

    FIELDS: ClassVar[dict[str, Field]] = {}
    FORMAT = "<"
    BYTES = 0
    WORDS = 0

    def __init_subclass__(cls) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        cls.FIELDS = cls.FIELDS | own
        for name, (code, shape) in own.items():
            size, count = _ITEM_BYTES[code], 1
            for length in shape:
                count *= length
            padding = -cls.BYTES % size
            setattr(cls, name, (cls.BYTES + padding) // size)
            cls.FORMAT += f"{padding}x" * bool(padding) + f"{count}{code}"
            cls.BYTES += padding + size * count
        cls.WORDS = -(-cls.BYTES // 4)


def inline(function: _Function) -> _Function:
    """Have the build paste this function into each kernel that calls it, to save the call.

    It may return only at its end. A variable passed to it is shared, not copied: that is how a
    step walks with its kernel's cursor, which lives in a register.
    """
    return function
