"""Pastes the firmware's `@inline` helpers into their callers."""

import ast
import pickle
from typing import TypeVar

_Tree = TypeVar("_Tree")


def copied(tree: _Tree) -> _Tree:
    """Several times as quick as `copy.deepcopy`, which a first run would wait for."""
    duplicate: _Tree = pickle.loads(pickle.dumps(tree))
    return duplicate


def is_inline(node: ast.AST) -> bool:
    return "inline" in map(ast.unparse, getattr(node, "decorator_list", []))


class _Renamer(ast.NodeTransformer):
    def __init__(self, meanings: dict[str, ast.expr]) -> None:
        self._meanings = meanings

    def visit_Name(self, node: ast.Name) -> ast.AST:
        meaning = self._meanings.get(node.id, node)
        return ast.Name(meaning.id, node.ctx) if isinstance(meaning, ast.Name) else meaning


def _pasted(helper: ast.FunctionDef, call: ast.Call) -> tuple[list[ast.stmt], ast.expr | None]:
    """A helper's statements for this call, and the expression that it returns."""
    body = copied(helper.body[bool(ast.get_docstring(helper)) :])
    nodes = [node for statement in body for node in ast.walk(statement)]
    if any(isinstance(node, ast.Return) and node is not body[-1] for node in nodes):
        raise SyntaxError(f"the inline helper {helper.name} may return only at its end")
    names = [node for node in nodes if isinstance(node, ast.Name)]
    stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    meanings: dict[str, ast.expr] = {name: ast.Name(f"{helper.name}_{name}") for name in stored}
    prologue: list[ast.stmt] = []
    for parameter, argument in zip(helper.args.args, call.args, strict=True):
        constant = isinstance(argument, ast.Constant) and parameter.arg not in stored
        once = len(body) == 1 and [name.id for name in names].count(parameter.arg) == 1
        if isinstance(argument, ast.Name) or constant or (once and not stored):
            meanings[parameter.arg] = argument
        else:
            meanings[parameter.arg] = local = ast.Name(f"{helper.name}_{parameter.arg}")
            prologue.append(ast.Assign([ast.Name(local.id, ast.Store())], argument))
    body = prologue + [_Renamer(meanings).visit(statement) for statement in body]
    if isinstance(body[-1], ast.Return):
        return body[:-1], body[-1].value
    return body, None


class Inliner(ast.NodeTransformer):
    """A helper with statements must be the whole of what a statement assigns, returns or does."""

    def __init__(self) -> None:
        self.helpers: dict[str, ast.FunctionDef] = {}

    def _helper(self, node: ast.expr | None) -> ast.FunctionDef | None:
        return self.helpers.get(ast.unparse(node.func)) if isinstance(node, ast.Call) else None

    def _statement(self, node: ast.Expr | ast.Assign | ast.Return) -> ast.AST | list[ast.stmt]:
        if not (helper := self._helper(node.value)):
            return self.generic_visit(node)
        assert isinstance(node.value, ast.Call)
        self.generic_visit(node.value)
        statements, result = _pasted(helper, node.value)
        if result is None or isinstance(node, ast.Expr):
            return statements
        node.value = result
        return [*statements, node]

    visit_Expr = visit_Assign = visit_Return = _statement

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not (helper := self._helper(node)):
            return node
        statements, result = _pasted(helper, node)
        if statements or result is None:
            raise SyntaxError(f"line {node.lineno}: call {helper.name} in a statement of its own")
        return result
