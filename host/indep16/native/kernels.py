"""Finds a kernel's source, and the kernels that it calls, without running any module."""

import ast
from dataclasses import dataclass
from pathlib import Path

from indep16.model.preprocessor import is_kernel, origin_of, prepared
from indep16.model.sources import PACKAGE, source_of


@dataclass(frozen=True)
class Kernel:
    source: Path
    definition: ast.FunctionDef

    @property
    def name(self) -> str:
        return f"{self.source.stem}.{self.definition.name}"

    @property
    def parameters(self) -> dict[str, str]:
        """Each one's viper type."""
        arguments = self.definition.args.args
        return {own.arg: getattr(own.annotation, "id", "object") for own in arguments}

    @property
    def has_result(self) -> bool:
        return self.definition.returns is not None


def find(source: Path, name: str) -> Kernel:
    """The kernel that a module knows as `name`, which may be `module.function`."""
    head, _, rest = name.partition(".")
    for node in prepared(source).body:
        if isinstance(node, ast.FunctionDef) and node.name == name and is_kernel(node):
            return Kernel(source, node)
        if not isinstance(node, ast.ImportFrom):
            continue
        origin = origin_of(node, source)
        for alias in node.names:
            if (alias.asname or alias.name) == head and origin.startswith(PACKAGE):
                if rest:
                    return find(source_of(f"{origin}.{alias.name}"), rest)
                return find(source_of(origin), alias.name)
    raise SyntaxError(f"{source.name}: a kernel may call only kernels, and {name} is not one")
