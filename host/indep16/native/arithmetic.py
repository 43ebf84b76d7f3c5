"""Viper's operators, in LLVM's instructions.

A number has 32 bits, as on a board. On a PC an address needs 64, so an operation is as wide as
its wider operand. Only the host's own loops have floats.
"""

import ast
from typing import Any

from llvmlite import ir

Value = Any  # llvmlite has no types
BIT, INT, LONG, FLOAT = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_WIDENING = [BIT, ir.IntType(8), ir.IntType(16), INT, LONG, FLOAT]
_OF_INTEGERS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "ashr",
}
_OF_FLOATS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_SIGNS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


def widest(*kinds: ir.Type) -> ir.Type:
    return max(INT, *kinds, key=_WIDENING.index)


class Builder(ir.IRBuilder):
    """`divider` is a function that divides and rounds down, for a processor that cannot."""

    def __init__(self, block: ir.Block, divider: Value = None) -> None:
        super().__init__(block)
        self._divider = divider

    def convert(self, value: Value, kind: ir.Type) -> Value:
        """Anything narrower than 32 bits is unsigned."""
        if value.type == kind:
            return value
        if value.type.is_pointer:
            return self.ptrtoint(value, kind)
        if kind.is_pointer:
            return self.inttoptr(value, kind)
        if FLOAT in (kind, value.type):
            return (self.sitofp if kind == FLOAT else self.fptosi)(value, kind)
        if kind.width < value.type.width:
            return self.trunc(value, kind)
        return (self.zext if value.type.width < 32 else self.sext)(value, kind)

    def _alike(self, left: Value, right: Value) -> tuple[Value, Value]:
        kind = widest(left.type, right.type)
        return self.convert(left, kind), self.convert(right, kind)

    def compare(self, left: Value, sign: ast.cmpop, right: Value) -> Value:
        left, right = self._alike(left, right)
        if left.type != FLOAT:
            return self.icmp_signed(_SIGNS[type(sign)], left, right)
        compare = self.fcmp_unordered if isinstance(sign, ast.NotEq) else self.fcmp_ordered
        return compare(_SIGNS[type(sign)], left, right)

    def truth(self, value: Value) -> Value:
        return value if value.type == BIT else self.compare(value, ast.NotEq(), INT(0))

    def operate(self, left: Value, sign: ast.operator, right: Value) -> Value:
        constant = getattr(right, "constant", 0)
        left, right = self._alike(left, right)
        if left.type == FLOAT:
            return getattr(self, _OF_FLOATS[type(sign)])(left, right)
        if not isinstance(sign, ast.FloorDiv | ast.Mod):
            return getattr(self, _OF_INTEGERS[type(sign)])(left, right)
        if constant > 0 and constant.bit_count() == 1:
            quotient = self.ashr(left, left.type(constant.bit_length() - 1))
        else:
            quotient = self._floor_divide(left, right)
        return self.sub(left, self.mul(quotient, right)) if isinstance(sign, ast.Mod) else quotient

    def _floor_divide(self, left: Value, right: Value) -> Value:
        if self._divider:
            return self.call(self._divider, [left, right])
        zero = left.type(0)
        right = self.select(self.truth(right), right, left.type(1))  # on a PC, 0 would be a crash
        rest = self.srem(left, right)
        above = self.and_(self.truth(rest), self.icmp_signed("<", self.xor(rest, right), zero))
        return self.sub(self.sdiv(left, right), self.zext(above, left.type))
