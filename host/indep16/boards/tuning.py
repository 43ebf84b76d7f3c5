"""Rewrites kernels into the forms that viper compiles best, so that their source can stay plain.

Viper makes a boolean of every comparison, spills a left operand while it works out the right one,
and keeps only a function's first two names in registers.
"""

import ast
import copy
from collections import defaultdict
from dataclasses import dataclass

from indep16.model.preprocessor import is_kernel

_COMMUTING = (ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor)
_POINTERS = ("ptr8", "ptr16", "ptr32")
_SAFE_STORE_INDICES = range(256)
_TURNS = 6  # a guess at how often a loop goes round


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _as_word(test: ast.expr) -> ast.expr:
    """A condition that tests a word against zero, where one can."""
    word: ast.expr
    match test:
        case ast.BoolOp(operator, values):
            return ast.BoolOp(operator, [_as_word(value) for value in values])
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [right]):
            word = left if ast.unparse(right) == "0" else ast.BinOp(left, ast.BitXor(), right)
        case ast.Compare(left, [ast.Lt() | ast.GtE() as sign], [ast.Constant(0)]):
            word = ast.BinOp(left, ast.RShift(), ast.Constant(31))
        case _:
            return test
    return ast.UnaryOp(ast.Not(), word) if isinstance(sign, ast.Eq | ast.GtE) else word


class _Expressions(ast.NodeTransformer):
    def _branch(self, node: ast.If | ast.IfExp | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.test = _as_word(node.test)
        return node

    visit_If = visit_IfExp = visit_While = _branch

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        waits = isinstance(node.left, ast.Name) and isinstance(node.right, ast.BinOp)
        if waits and isinstance(node.op, _COMMUTING):
            node.left, node.right = node.right, node.left
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if not isinstance(getattr(node.target, "slice", None), ast.Constant | ast.Name | None):
            return self.generic_visit(node)
        value = ast.BinOp(copy.deepcopy(node.target), node.op, node.value)
        return self.generic_visit(ast.copy_location(ast.Assign([node.target], value), node))

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.Assign]:
        self.generic_visit(node)
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                written = [getattr(target, "id", None) for target in targets]
                if None not in written and not any(
                    _names(value) & set(written[:at]) for at, value in enumerate(values)
                ):
                    pairs = zip(targets, values, strict=True)
                    return [ast.copy_location(ast.Assign([a], b), node) for a, b in pairs]
        return node


class _FarStoreMender(ast.NodeTransformer):
    """Gives each store at a far constant index its index in a variable.

    For an ESP32, mpy-cross 1.29 compiles such a store with the register that holds the table of
    names, so that some later lookup fails or crashes.
    """

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        constant = not any(isinstance(part, ast.Name) for part in ast.walk(node.slice))
        near = getattr(node.slice, "value", None) in _SAFE_STORE_INDICES
        if isinstance(node.ctx, ast.Store) and constant and not near:
            # The value of `name := x` is x itself, still a constant, so read the name again.
            name, load = ast.Name("_far", ast.Store()), ast.Name("_far", ast.Load())
            node.slice = ast.BinOp(ast.NamedExpr(name, node.slice), ast.BitAnd(), load)
        return node


@dataclass
class _Variable:
    kind: str = ""  # its viper type, or "" if that is not plain to see
    uses: int = 0
    first: int = 1 << 30  # the places in the text between which it may be alive
    last: int = 0


def _kind(value: ast.expr, known: dict[str, _Variable]) -> str:
    match value:
        case ast.Call(ast.Name(name)):
            return name if name in ("int", *_POINTERS) else ""
        case ast.Name(name):
            return known[name].kind
        case ast.Constant(number):
            return "int" * (type(number) is int)
        case ast.Subscript(pointer):
            return "int" * (_kind(pointer, known) in _POINTERS)
        case ast.BinOp(left=part) | ast.UnaryOp(operand=part) | ast.IfExp(body=part):
            return _kind(part, known)
    return ""


def _variables(kernel: ast.FunctionDef) -> dict[str, _Variable]:
    found: dict[str, _Variable] = defaultdict(_Variable)
    for argument in kernel.args.args:
        found[argument.arg] = _Variable(ast.unparse(argument.annotation or ast.Name("")), 0, 0)

    def count(node: ast.AST, place: int, weight: int) -> None:
        match node:
            case ast.Name(name):
                own = found[name]
                own.uses, own.first, own.last = own.uses + weight, min(own.first, place), place
            case ast.For(ast.Name(name)):
                found[name].kind = "int"
            case ast.Assign(targets, value):
                for target in targets:
                    if isinstance(target, ast.Name):
                        found[target.id].kind = found[target.id].kind or _kind(value, found)
        for child in ast.iter_child_nodes(node):
            count(child, place, weight * _TURNS ** isinstance(node, ast.For | ast.While))

    for place, statement in enumerate(kernel.body, 1):
        count(statement, place, 1)
    return found


def _busiest(variables: dict[str, _Variable], kind: str) -> tuple[int, list[str]]:
    """Variables of one type that are never alive together, and their uses."""
    chosen: dict[str, _Variable] = {}
    for name, own in sorted(variables.items(), key=lambda item: -item[1].uses):
        apart = (own.last < other.first or other.last < own.first for other in chosen.values())
        if own.kind == kind and all(apart):
            chosen[name] = own
    return sum(own.uses for own in chosen.values()), list(chosen)


def _fill_registers(kernel: ast.FunctionDef) -> None:
    """Move each of the first two arguments out of its register, for variables that are busier."""
    variables, arguments = _variables(kernel), {argument.arg for argument in kernel.args.args}
    locals_ = {name: own for name, own in variables.items() if name not in arguments}
    for number, argument in enumerate(kernel.args.args[:2]):
        old, register = argument.arg, f"_r{number}"
        (uses, names), kind = max((_busiest(locals_, kind), kind) for kind in ("int", *_POINTERS))
        if variables[old].kind != "int" or uses < variables[old].uses + _TURNS:
            continue
        for node in ast.walk(kernel):
            if isinstance(node, ast.Name) and node.id in names:
                node.id = register
        locals_ = {name: own for name, own in locals_.items() if name not in names}
        argument.arg, argument.annotation = register, ast.Name(kind)
        kernel.body.insert(0, ast.parse(f"{old} = int({register})").body[0])


def tune(module: ast.Module) -> ast.Module:
    """Methods handle objects, so they are only mended."""
    for kernel in filter(is_kernel, module.body):
        assert isinstance(kernel, ast.FunctionDef)
        _Expressions().visit(kernel)
        _fill_registers(kernel)
    for function in filter(is_kernel, ast.walk(module)):
        _FarStoreMender().visit(function)
    return ast.fix_missing_locations(module)
