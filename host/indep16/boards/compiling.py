"""Compiles the firmware for one processor."""

import ast
import subprocess
import tempfile
from functools import partial
from operator import attrgetter
from pathlib import Path

import mpy_cross

from indep16.boards.hollowing import hollow
from indep16.boards.mpy import with_code
from indep16.boards.tuning import tune
from indep16.errors import BoardError
from indep16.model import caching
from indep16.model.preprocessor import is_kernel, preprocess
from indep16.model.sources import FIRMWARE, PACKAGE, board_modules, module_name
from indep16.native.for_board import PROCESSORS, compile_kernel
from indep16.native.kernels import find

FOLDER = f"lib/{PACKAGE}"
# By the number in `sys.implementation._mpy`. Code for the smallest Cortex-M runs on them all.
ARCHITECTURES = {
    **dict.fromkeys(range(4, 9), "armv6m"),
    9: "xtensa",
    10: "xtensawin",
    11: "rv32imc",
}
_FORMAT = (6, 3)
# Each import leaves garbage between the things that last. Unless the next one reuses those holes,
# a small heap soon has no piece large enough for a kernel.
_TIDY = "__import__('gc').collect()\n"


def architecture_of(mpy: int) -> str:
    """The `-march` for a board's `sys.implementation._mpy`, or an error saying what it lacks."""
    version, number = (mpy & 255, mpy >> 8 & 3), mpy >> 10 & 15
    if mpy and version[0] == _FORMAT[0] and number == 0:
        raise BoardError(
            "this board's MicroPython cannot load native code, which the firmware is: "
            "install a build with the native emitter"
        )
    if version < _FORMAT:
        raise BoardError("this board's MicroPython is older than 1.23: install 1.23 or later")
    if version > _FORMAT:
        raise BoardError(
            f"this board's MicroPython loads .mpy format {version[0]}.{version[1]}, not 6.3: "
            "upgrade indep16, or install MicroPython 1.29"
        )
    if number not in ARCHITECTURES:
        raise BoardError("this board's processor is not a 32-bit Cortex-M, Xtensa or RISC-V")
    return ARCHITECTURES[number]


class _Unpacker(ast.NodeTransformer):
    """Keeps MicroPython from making a tuple of `a, b = c, d`, which allocates and has no types."""

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.Assign]:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                if all(isinstance(value, ast.Constant) for value in values):
                    pairs = zip(targets, values, strict=True)
                    return [ast.copy_location(ast.Assign([a], b), node) for a, b in pairs]
                node.value = ast.Name(", ".join(map(ast.unparse, values)))  # with no brackets
        return node


def compile_text(text: str, name: str, architecture: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "module.py")
        source.write_text(text, encoding="utf-8")
        # -O3 drops the line numbers, which cost RAM and would be the preprocessed text's.
        arguments = [f"-march={architecture}", "-O3", "-s", name, str(source)]
        process = mpy_cross.run(*arguments, stderr=subprocess.PIPE, text=True)
        complaint = process.communicate()[1]
        if process.returncode:
            raise BoardError(f"mpy-cross failed: {' '.join(complaint.split())}")
        return source.with_suffix(".mpy").read_bytes()


def _compile_text_of(module: Path, tree: ast.Module, architecture: str) -> bytes:
    name = PACKAGE + module.as_posix().rpartition(PACKAGE)[2]  # a frozen module is found by it
    return compile_text(ast.unparse(_Unpacker().visit(tree)), name, architecture)


def viper_module(module: Path, architecture: str) -> bytes:
    """With viper's own machine code."""
    tree = tune(preprocess(module))
    tree.body[:0] = ast.parse(_TIDY * (module.parent.name == "kernels")).body
    return _compile_text_of(module, tree, architecture)


def llvm_module(module: Path, architecture: str) -> bytes:
    """With LLVM's machine code, which is smaller and faster. Methods keep viper's."""
    tree = hollow(module)
    functions = sorted(filter(is_kernel, ast.walk(tree)), key=attrgetter("lineno"))
    makers = [
        partial(compile_kernel, find(module, own.name), architecture) if own in tree.body else None
        for own in functions
        if isinstance(own, ast.FunctionDef)
    ]
    return with_code(_compile_text_of(module, tree, architecture), makers)


def build(architecture: str, llvm: bool = True) -> dict[str, bytes]:
    """The firmware's files, by their paths on the board."""
    make = llvm_module if llvm and architecture in PROCESSORS else viper_module

    def compiled(module: Path) -> bytes:
        name = f"{module_name(module)}.{architecture}.{make.__name__}"
        return caching.kept(name, partial(make, module, architecture))

    modules = board_modules()
    paths = [module.relative_to(FIRMWARE).with_suffix(".mpy").as_posix() for module in modules]
    files = {"wide.net": (FIRMWARE / "wide.net").read_bytes()}
    files |= zip(paths, map(compiled, modules), strict=True)
    return {f"{FOLDER}/{path}": content for path, content in files.items()}
