"""Viper's `ptr8`, `ptr16` and `ptr32` for numba.

As on a board, the narrow ones load unsigned, stores truncate, and nothing checks bounds. Every
load widens to a signed word, so numba never slips into unsigned arithmetic.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.imputils import lower_cast
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, models, overload, register_jitable, register_model


class Pointer(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"ptr{bits}")

    def can_convert_from(self, typingctx: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, _SOURCES) else None


_SOURCES = (types.Buffer, types.Integer, Pointer)


@register_model(Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: Pointer) -> None:
        super().__init__(manager, pointer, ir.IntType(pointer.bits).as_pointer())


@lower_cast(types.Buffer, Pointer)
@lower_cast(Pointer, Pointer)
def _take(context: Any, builder: Any, source: types.Type, pointer: Pointer, value: Any) -> Any:
    if isinstance(source, types.Buffer):
        value = context.make_array(source)(context, builder, value).data
    return builder.bitcast(value, context.get_value_type(pointer))


@lower_cast(types.Integer, Pointer)
def _point(context: Any, builder: Any, source: types.Type, pointer: Pointer, value: Any) -> Any:
    return builder.inttoptr(value, context.get_value_type(pointer))


@intrinsic
def _address(typingctx: Any, pointer: Pointer) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], ir.IntType(64))

    return types.int64(pointer), emit


@overload(int, strict=False)
def _int(pointer: types.Type) -> Any:
    return (lambda pointer: _address(pointer)) if isinstance(pointer, Pointer) else None


@register_jitable
def uint(word: int) -> int:
    return word & 0xFFFFFFFF


@intrinsic
def _cast(typingctx: Any, buffer: types.Type, target: types.TypeRef) -> Any:
    pointer = target.instance_type
    return pointer(pointer, target), lambda context, builder, signature, args: args[0]


@intrinsic
def _load(typingctx: Any, pointer: Pointer, index: types.Integer) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        widen = builder.sext if pointer.bits == 32 else builder.zext
        return widen(builder.load(builder.gep(args[0], [args[1]])), ir.IntType(64))

    return types.int64(pointer, types.int64), emit


@intrinsic
def _store(typingctx: Any, pointer: Pointer, index: types.Integer, value: types.Integer) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        narrow = builder.trunc(args[2], ir.IntType(pointer.bits))
        builder.store(narrow, builder.gep(args[0], [args[1]]))

    return types.void(pointer, types.int64, types.int64), emit


@overload(operator.getitem, strict=False)
def _getitem(pointer: types.Type, index: types.Type) -> Any:
    if isinstance(pointer, Pointer):
        return lambda pointer, index: _load(pointer, index)
    return None


@overload(operator.setitem, strict=False)
def _setitem(pointer: types.Type, index: types.Type, value: types.Type) -> Any:
    if isinstance(pointer, Pointer):
        return lambda pointer, index, value: _store(pointer, index, value)
    return None


def _caster(bits: int, code: Any) -> Any:
    """A cast that works both in compiled kernels and in methods that CPython runs."""
    pointer = Pointer(bits)

    def cast(buffer: Any) -> Any:
        return memoryview(buffer).cast("B").cast(code)

    overload(cast)(lambda buffer: lambda buffer: _cast(buffer, pointer))
    return cast


ptr8, ptr16, ptr32 = _caster(8, "B"), _caster(16, "H"), _caster(32, "i")
NUMBA_TYPES = {ptr8: Pointer(8), ptr16: Pointer(16), ptr32: Pointer(32), int: types.int64}
