"""Leaves of a module what MicroPython must compile when LLVM compiles the kernels.

A kernel that Python calls keeps its name, and gets its code later. That code holds the kernels
that it calls, so those are not defined, nor imported.
"""

import ast
from functools import cache
from pathlib import Path

from indep16.model.preprocessor import is_kernel, prepared, preprocess
from indep16.model.sources import board_modules


def _used_by_python(module: ast.Module) -> set[str]:
    """The names, dotted ones too, that stand outside the module's kernels."""
    parts = (part for node in module.body if not is_kernel(node) for part in ast.walk(node))
    return {ast.unparse(part) for part in parts if isinstance(part, ast.Name | ast.Attribute)}


@cache
def _imported_by_python() -> set[str]:
    """Each as `module.name`, with the module's last name only."""
    found: set[str] = set()
    for module in map(prepared, board_modules()):
        found |= (used := _used_by_python(module))
        for node in ast.walk(module):
            if isinstance(node, ast.ImportFrom):
                origin = (node.module or "").rpartition(".")[2]
                found |= {f"{origin}.{a.name}" for a in node.names if (a.asname or a.name) in used}
    return found


def hollow(path: Path) -> ast.Module:
    module = preprocess(path)
    used = _used_by_python(module)
    body: list[ast.stmt] = []
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and is_kernel(node):
            if node.name not in used and f"{path.stem}.{node.name}" not in _imported_by_python():
                continue
            node.args.args, node.returns, node.body = [], None, [ast.Pass()]
        elif isinstance(node, ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
            if not node.names:
                continue
        body.append(node)
    return ast.Module(body, [])
