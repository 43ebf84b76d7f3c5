"""Turns a kernel, with all that it calls, into one LLVM module."""

import ast
from collections.abc import Iterable
from typing import Any

from llvmlite import ir

from indep16.native.arithmetic import BIT, FLOAT, INT, LONG, Builder, Value, widest
from indep16.native.kernels import Kernel, find

POINTER = ir.PointerType()
DIVIDER = ir.PointerType(ir.FunctionType(INT, [INT, INT]))
_BYTE = ir.IntType(8)
_ITEMS = {"ptr8": _BYTE, "ptr16": ir.IntType(16), "ptr32": INT, "floats": FLOAT}


class Program:
    """`word` is the type of an address. Without `divides`, kernels pass a divider along."""

    def __init__(self, word: ir.IntType, divides: bool = True) -> None:
        self.module, self.word, self.divides = ir.Module(), word, divides

    def call(self, builder: Builder, kernel: Kernel, arguments: list[Value], divider: Value) -> Any:
        """Call a kernel, and add it to the module if it is new there."""
        kinds = [self.word if own == "int" else POINTER for own in kernel.parameters.values()]
        arguments = [builder.convert(*pair) for pair in zip(arguments, kinds, strict=True)]
        if not self.divides:
            kinds, arguments = [*kinds, DIVIDER], [*arguments, divider]
        if kernel.name not in self.module.globals:
            function = ir.Function(self.module, ir.FunctionType(self.word, kinds), kernel.name)
            function.linkage = "internal"
            _Function(self, kernel, function).lower()
        return builder.call(self.module.globals[kernel.name], arguments)


class _Function:
    def __init__(self, program: Program, kernel: Kernel, function: ir.Function) -> None:
        self._program, self._kernel, self._function = program, kernel, function
        self._divider = None if program.divides else function.args[-1]
        self._kinds: dict[str, ir.Type] = {}
        self._items = {n: _ITEMS[own] for n, own in kernel.parameters.items() if own in _ITEMS}
        self._loops: list[tuple[ir.Block, ir.Block]] = []  # where `continue` and `break` lead

    def lower(self) -> None:
        """A variable is as wide as the widest value that it gets, so repeat until none grows."""
        self._grew = True
        while self._grew:
            self._grew, self._function.blocks = False, []
            self._entry = Builder(self._block())
            self._places: dict[str, Value] = {}
            self._builder = Builder(body := self._block(), self._divider)
            for name, value in zip(self._kernel.parameters, self._function.args, strict=False):
                self._set(name, value)
            self._statements([*self._kernel.definition.body, ast.Return()])
            self._builder.unreachable()
            self._entry.branch(body)

    def _refuse(self, node: ast.AST) -> SyntaxError:
        return SyntaxError(f"the kernel {self._kernel.name} cannot have `{ast.unparse(node)}`")

    def _block(self) -> ir.Block:
        return self._function.append_basic_block()

    def _jump(self, to: ir.Block, go_on_at: ir.Block) -> None:
        self._builder.branch(to)
        self._builder.position_at_end(go_on_at)

    def _fork(self, test: Value, otherwise: ir.Block) -> None:
        self._builder.cbranch(self._builder.truth(test), then := self._block(), otherwise)
        self._builder.position_at_end(then)

    def _set(self, name: str, value: Value) -> None:
        kind = POINTER if value.type.is_pointer else widest(value.type, self._kinds.get(name, INT))
        self._grew |= name in self._places and kind != self._kinds[name]
        self._kinds[name] = kind
        if name not in self._places or self._places[name].allocated_type != kind:
            self._places[name] = self._entry.alloca(kind)
        self._builder.store(self._builder.convert(value, kind), self._places[name])

    def _get(self, name: str) -> Value:
        return self._builder.load(self._places[name], typ=self._kinds[name])

    def _item(self, pointer: ast.expr) -> ir.Type | None:
        """What an expression points to, if it is a pointer."""
        match pointer:
            case ast.Call(ast.Name(cast)):
                return _ITEMS.get(cast)
            case ast.IfExp(body=body):
                return self._item(body)
        return self._items.get(getattr(pointer, "id", ""))

    def _cell(self, node: ast.Subscript) -> tuple[Value, ir.Type]:
        if not (item := self._item(node.value)):
            raise self._refuse(node)
        pointer, index = self._value(node.value), self._value(node.slice)
        return self._builder.gep(pointer, [index], source_etype=item), item

    def _assign(self, target: ast.expr, value: Value, item: ir.Type | None) -> None:
        if isinstance(target, ast.Subscript):
            cell, kind = self._cell(target)
            self._builder.store(self._builder.convert(value, kind), cell)
        elif isinstance(target, ast.Name):
            self._set(target.id, value)
            self._items |= {target.id: item} if item else {}
        else:
            raise self._refuse(target)

    def _statements(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        builder = self._builder
        match node:
            case ast.Expr(ast.Constant()):  # a docstring
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                found = [(self._value(value), self._item(value)) for value in values]
                for target, own in zip(targets, found, strict=True):
                    self._assign(target, *own)
            case ast.Assign(targets, value):
                own = self._value(value), self._item(value)
                for target in targets:
                    self._assign(target, *own)
            case ast.AugAssign(target, sign, value):
                self._assign(target, self._value(ast.BinOp(target, sign, value)), None)
            case ast.Return(value):
                result = self._value(value) if value else INT(0)
                builder.ret(builder.convert(result, self._program.word))
                builder.position_at_end(self._block())
            case ast.If(test, body, otherwise):
                second, end = self._block(), self._block()
                self._fork(self._value(test), second)
                self._statements(body)
                self._jump(end, second)
                self._statements(otherwise)
                self._jump(end, end)
            case ast.While(test, body, []):
                start, end = self._block(), self._block()
                self._jump(start, start)
                self._fork(self._value(test), end)
                self._loop(body, start, end)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), limits), body, []):
                self._count(name, limits, body)
            case ast.Continue() | ast.Break():
                self._jump(self._loops[-1][isinstance(node, ast.Break)], self._block())
            case _:
                raise self._refuse(node)

    def _loop(self, body: list[ast.stmt], start: ir.Block, end: ir.Block) -> None:
        self._loops.append((start, end))
        self._statements(body)
        self._loops.pop()
        self._jump(start, end)

    def _count(self, name: str, limits: list[ast.expr], body: list[ast.stmt]) -> None:
        values = [INT(0)] * (len(limits) == 1) + [self._value(limit) for limit in limits]
        first, last, step = [*values, INT(1)][:3]
        if getattr(step, "constant", 0) <= 0:
            raise self._refuse(limits[2])
        builder, word = self._builder, self._program.word
        start, end, counter = self._block(), self._block(), f"{name} at {id(body)}"
        self._set(counter, builder.convert(first, word))
        self._jump(start, start)
        now = self._get(counter)
        self._fork(builder.compare(now, ast.Lt(), last), end)
        self._set(name, now)
        self._set(counter, builder.add(now, word(step.constant), flags=["nsw"]))
        self._loop(body, start, end)

    def _choice(self, node: ast.AST, test: Value, chosen: ast.expr, other: ast.expr) -> Value:
        second, end, name = self._block(), self._block(), f"choice at {id(node)}"
        self._fork(test, second)
        self._set(name, self._value(chosen))
        self._jump(end, second)
        self._set(name, self._value(other))
        self._jump(end, end)
        return self._get(name)

    def _value(self, node: ast.expr) -> Value:
        builder = self._builder
        match node:
            case ast.Constant(int(number)):
                return INT(int(number))
            case ast.Constant(float(number)):
                return FLOAT(number)
            case ast.Name(name) if name in self._places:
                return self._get(name)
            case ast.Subscript():
                cell, item = self._cell(node)
                return builder.convert(builder.load(cell, typ=item), widest(item))
            case ast.BinOp(left, sign, right):
                return builder.operate(self._value(left), sign, self._value(right))
            case ast.UnaryOp(ast.USub(), operand):
                return builder.operate(INT(0), ast.Sub(), self._value(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return builder.operate(INT(-1), ast.BitXor(), self._value(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return builder.not_(builder.truth(self._value(operand)))
            case ast.Compare(left, signs, rights):
                result, values = BIT(1), [self._value(own) for own in (left, *rights)]
                for step in zip(values, signs, values[1:], strict=False):
                    result = builder.and_(result, builder.compare(*step))
                return result
            case ast.IfExp(test, chosen, other):
                return self._choice(node, self._value(test), chosen, other)
            case ast.BoolOp(sign, [first, *rest]):
                held = ast.Name(f"operand at {id(first)}")
                self._set(held.id, value := self._value(first))
                later = ast.BoolOp(sign, rest) if rest[1:] else rest[0]
                pair = (later, held) if isinstance(sign, ast.And) else (held, later)
                return self._choice(first, value, *pair)
            case ast.Call(function, arguments, []):
                return self._call(ast.unparse(function), arguments)
        raise self._refuse(node)

    def _pointer(self, node: ast.expr) -> Value:
        """LLVM follows a pointer that moves, and loses one that goes by way of a number."""
        match node:
            case ast.BinOp(ast.Call(ast.Name("int"), [base]), ast.Add() | ast.Sub() as sign, by):
                if self._item(base):
                    step = self._builder.operate(INT(0), sign, self._value(by))
                    return self._builder.gep(self._value(base), [step], source_etype=_BYTE)
        return self._builder.convert(self._value(node), POINTER)

    def _call(self, name: str, arguments: list[ast.expr]) -> Value:
        if name in _ITEMS:
            return self._pointer(*arguments)
        builder, values = self._builder, [self._value(argument) for argument in arguments]
        if name == "uint":
            return builder.zext(builder.convert(values[0], INT), LONG)
        if name == "floor":
            return builder.call(builder.module.declare_intrinsic("llvm.floor", [FLOAT]), values)
        if name == "int":
            kind = values[0].type
            kind = self._program.word if kind.is_pointer else INT if kind == FLOAT else widest(kind)
            return builder.convert(values[0], kind)
        return self._program.call(builder, find(self._kernel.source, name), values, self._divider)
