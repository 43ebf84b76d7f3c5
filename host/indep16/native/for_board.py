"""Machine code that MicroPython calls as it does viper's own.

The offsets here are part of .mpy format 6.3: mpy-cross writes the same ones into its own code.
"""

from typing import NamedTuple

from llvmlite import binding, ir

from indep16.native.arithmetic import INT, Builder, Value
from indep16.native.kernels import Kernel
from indep16.native.lowering import DIVIDER, POINTER, Program
from indep16.native.optimising import object_file


class _Processor(NamedTuple):
    triple: str
    features: str
    divides: bool


# By mpy-cross's name. LLVM has no code generator for Xtensa.
PROCESSORS = {
    "armv6m": _Processor("thumbv6m-none-eabi", "+strict-align", False),
    "rv32imc": _Processor("riscv32-unknown-elf", "+m,+c", True),
}
_CONTEXT, _CONSTANTS = 1, 3  # words into a function, and into its module's context
# Places in `mp_fun_table`, the runtime's services.
_NONE, _FROM_OBJECT, _TO_OBJECT, _CHECK_ARGUMENTS, _FLOOR_DIVIDE = 0, 3, 4, 44, 46
_AS_INT, _AS_POINTER = 2, 4


def _word(builder: Builder, block: Value, index: int, kind: ir.Type = POINTER) -> Value:
    return builder.load(builder.gep(block, [INT(index)], source_etype=INT), typ=kind)


def _serve(builder: Builder, services: Value, index: int, *arguments: Value) -> Value:
    kind = ir.PointerType(ir.FunctionType(INT, len(arguments) * [INT]))
    return builder.call(_word(builder, services, index, kind), arguments)


def _argument(builder: Builder, services: Value, given: Value, kind: str) -> Value:
    """A small integer is odd, and twice its value. The runtime converts all else."""
    small, before = builder.ashr(given, INT(1)), builder.block
    with builder.if_then(builder.not_(builder.trunc(given, ir.IntType(1)))):
        wanted = INT(_AS_INT if kind == "int" else _AS_POINTER)
        converted, inside = _serve(builder, services, _FROM_OBJECT, given, wanted), builder.block
    value = builder.phi(INT)
    value.add_incoming(small, before)
    value.add_incoming(converted, inside)
    return value


def _add_entry(program: Program, kernel: Kernel, services_at: int) -> None:
    entry = ir.Function(program.module, ir.FunctionType(INT, [POINTER, INT, INT, POINTER]), "entry")
    builder, (function, count, keywords, given) = Builder(entry.append_basic_block()), entry.args
    constants = _word(builder, _word(builder, function, _CONTEXT), _CONSTANTS)
    services, wanted = _word(builder, constants, services_at), len(kernel.parameters)
    with builder.if_then(builder.truth(builder.or_(builder.xor(count, INT(wanted)), keywords))):
        _serve(builder, services, _CHECK_ARGUMENTS, count, keywords, INT(wanted * 0x20002))
    arguments = [
        _argument(builder, services, _word(builder, given, at, INT), kind)
        for at, kind in enumerate(kernel.parameters.values())
    ]
    divider = _word(builder, services, _FLOOR_DIVIDE, DIVIDER)
    result = program.call(builder, kernel, arguments, divider)
    if kernel.has_result:
        builder.ret(_serve(builder, services, _TO_OBJECT, result, INT(_AS_INT)))
    else:
        builder.ret(_word(builder, services, _NONE, INT))


def compile_kernel(kernel: Kernel, architecture: str, services_at: int) -> bytes:
    """Code that starts at its first byte, runs at any address, and holds all that it calls.

    `services_at` is the place of `mp_fun_table` among the module's constants.
    """
    processor = PROCESSORS[architecture]
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(processor.triple).create_target_machine(
        features=processor.features, reloc="static", codemodel="small"
    )
    program = Program(INT, processor.divides)
    _add_entry(program, kernel, services_at)
    file = binding.ObjectFileRef.from_data(object_file(program.module, machine, small=True))
    sections = {own.name(): own.data() for own in file.sections() if own.name()}
    if {b".rel.text", b".rela.text"} & sections.keys():
        raise SyntaxError(f"the kernel {kernel.name} would need a linker on {architecture}")
    return bytes(sections[b".text"])
