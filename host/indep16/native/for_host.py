"""Machine code for this computer."""

from pathlib import Path

from llvmlite import binding, ir

from indep16.native.arithmetic import Builder
from indep16.native.kernels import find
from indep16.native.lowering import Program
from indep16.native.optimising import object_file

_WORD = ir.IntType(64)


def compile_kernel(source: Path, name: str, machine: binding.TargetMachine) -> bytes:
    """An object file with one C function, `entry`, whose arguments and result are whole words."""
    kernel, program = find(source, name), Program(_WORD)
    signature = ir.FunctionType(_WORD, len(kernel.parameters) * [_WORD])
    entry = ir.Function(program.module, signature, "entry")
    entry.attributes.add("nounwind")
    builder = Builder(entry.append_basic_block())
    builder.ret(program.call(builder, kernel, list(entry.args), None))
    return object_file(program.module, machine, small=False)
