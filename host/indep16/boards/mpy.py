"""Replaces the machine code of functions in a .mpy file of format 6.3."""

from collections.abc import Callable, Sequence
from io import BytesIO

_BYTECODE, _NATIVE, _VIPER = range(3)
_SERVICES, _ELLIPSIS, _TEXT, _BYTES, _TUPLE = 0, 4, 5, 6, 10  # kinds of constant

Maker = Callable[[int], bytes]  # given the place of the runtime's services among the constants


def _number(file: BytesIO) -> int:
    """Seven bits a byte, the highest first; every byte but the last has its top bit set."""
    value, byte = 0, 0x80
    while byte & 0x80:
        (byte,) = file.read(1)
        value = value << 7 | byte & 0x7F
    return value


def _encoded(value: int, more: int = 0) -> bytes:
    return (_encoded(value >> 7, 0x80) if value >> 7 else b"") + bytes([value & 0x7F | more])


def _skip_constant(file: BytesIO) -> int:
    (kind,) = file.read(1)
    if kind == _TUPLE:
        for _ in range(_number(file)):
            _skip_constant(file)
    elif kind > _ELLIPSIS:
        file.read(_number(file) + (kind in (_TEXT, _BYTES)))
    return kind


def _skip_function(file: BytesIO) -> list[tuple[int, int]]:
    """Return where the head and the code lie for it, if it is viper's, and for such children."""
    start, head = file.tell(), _number(file)
    file.read(head >> 3)
    spans = [(start, file.tell())] * (head & 3 == _VIPER)
    if head & 3 != _BYTECODE:
        _number(file)
    for _ in range(_number(file) if head & 4 else 0):
        spans += _skip_function(file)
    return spans


def with_code(module: bytes, makers: Sequence[Maker | None]) -> bytes:
    """`makers` has an item for each viper function, in the source's order; None leaves one be."""
    file = BytesIO(module)
    file.seek(4)
    names, constants = _number(file), _number(file)
    for _ in range(names):
        head = _number(file)
        file.read(0 if head & 1 else head // 2 + 1)
    kinds = [_skip_constant(file) for _ in range(constants)]
    for (start, end), make in reversed(list(zip(_skip_function(file), makers, strict=True))):
        if make:
            code = make(kinds.index(_SERVICES))
            module = module[:start] + _encoded(len(code) << 3 | _VIPER) + code + module[end:]
    return module
