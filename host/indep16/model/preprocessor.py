"""What every build does to the firmware's source, for a board and for this computer alike.

It folds in the layouts' numbers, pastes inline helpers and removes what only type checkers read.
"""

import ast
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from indep16.model.inlining import Inliner, copied, is_inline
from indep16.model.sources import LAYOUT, module_name, source_of

_TYPING_MODULES = ("typing", "collections.abc")
_VIPER_TYPES = ("int", "uint", "ptr8", "ptr16", "ptr32", "floats")
_SCOPES = (type, ModuleType)


def is_kernel(node: ast.AST) -> bool:
    decorators = getattr(node, "decorator_list", [])
    return any(ast.unparse(decorator) in ("micropython.viper", "viper") for decorator in decorators)


class _Folder(ast.NodeTransformer):
    """Replaces each known name by its value, and each operation on values by its result."""

    def __init__(self) -> None:
        self.known: dict[str, Any] = {}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self.known:
            return node
        return ast.copy_location(ast.Constant(self.known[node.id]), node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, _SCOPES):
            return ast.copy_location(ast.Constant(getattr(node.value.value, node.attr)), node)
        return node

    def visit_BinOp(self, node: ast.BinOp | ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        operands = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        if not all(isinstance(getattr(operand, "value", None), int) for operand in operands):
            return node
        value = eval(compile(ast.Expression(node), "", "eval"))
        return ast.copy_location(ast.Constant(value), node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        return self.visit_BinOp(node)


class _TypeEraser(ast.NodeTransformer):
    """Leaves only viper's own annotations. To viper, any other type is `object`."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        def erased(annotation: ast.expr | None) -> ast.expr | None:
            if not annotation or not is_kernel(node) or ast.unparse(annotation) == "None":
                return None
            native = ast.unparse(annotation) in _VIPER_TYPES
            return annotation if native else ast.Name("object", ast.Load())

        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = erased(argument.annotation)
        node.returns = erased(node.returns)
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(plain, node)


def _is_const(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and ast.unparse(node.value).startswith("const(")


def origin_of(node: ast.ImportFrom, path: Path) -> str:
    """The module that an import in `path` names. The host's own modules import none relatively."""
    package = module_name(path.with_name("__init__.py")) if node.level else None
    return resolve_name("." * node.level + (node.module or ""), package)


@cache
def _fold(path: Path) -> tuple[list[ast.stmt], Inliner]:
    """A module's statements with its constants folded, and the inline helpers that it knows."""
    folder, inliner, body = _Folder(), Inliner(), list[ast.stmt]()
    for node in ast.parse(path.read_bytes(), str(path)).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            continue
        if isinstance(node, ast.ImportFrom):
            origin = origin_of(node, path)
            if origin.startswith(LAYOUT):
                names = [name.name for name in node.names if name.name != "inline"]
                layout = __import__(origin, fromlist=names)
                folder.known |= {name: getattr(layout, name) for name in names}
                continue
            if node.level and b"@inline" in source_of(origin).read_bytes():
                theirs = _fold(source_of(origin))[1].helpers
                inliner.helpers |= {n.name: theirs[n.name] for n in node.names if n.name in theirs}
            node.names = [n for n in node.names if n.name not in ("const", *inliner.helpers)]
            if origin in _TYPING_MODULES or not node.names:
                continue
        node = folder.visit(node)
        if _is_const(node):
            folder.known[node.targets[0].id] = ast.literal_eval(node.value.args[0])
        elif is_inline(node):
            inliner.helpers[node.name] = inliner.visit(node)
        else:
            body.append(inliner.visit(node))
    return body, inliner


@cache
def prepared(path: Path) -> ast.Module:
    """A firmware module, as it is to be compiled. All callers share it, so none may change it."""
    module = ast.fix_missing_locations(ast.Module(_fold(path)[0], []))
    _Folder().visit(module)  # pasting may have made more constants
    _TypeEraser().visit(module)
    return ast.fix_missing_locations(module)


def preprocess(path: Path) -> ast.Module:
    """A copy of that, which the caller may change."""
    return copied(prepared(path))
