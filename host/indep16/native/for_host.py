"""Machine code for this computer."""

import struct
from pathlib import Path

from llvmlite import binding, ir

from indep16.native.arithmetic import INT, Builder, Value
from indep16.native.kernels import Kernel, find
from indep16.native.lowering import POINTER, Program
from indep16.native.optimising import object_file

_WORD = ir.IntType(8 * struct.calcsize("P"))
_VIEW_WORDS = 11  # of a Py_buffer, which starts with the address


def _define(program: Program, name: str, arguments: int) -> tuple[ir.Function, Builder]:
    function = ir.Function(program.module, ir.FunctionType(_WORD, arguments * [_WORD]), name)
    function.attributes.add("noinline")
    return function, Builder(function.append_basic_block())


def _python(builder: Builder, name: str, *arguments: Value, result: ir.Type = _WORD) -> Value:
    """Call a function of CPython's stable interface."""
    if name not in builder.module.globals:
        ir.Function(builder.module, ir.FunctionType(result, [own.type for own in arguments]), name)
    return builder.call(builder.module.globals[name], arguments)


def _fail_if(builder: Builder, failed: Value) -> None:
    with builder.if_then(builder.truth(failed)):
        builder.ret(_WORD(0))


def _argument(builder: Builder, given: Value, kind: str, view: Value) -> Value:
    """A number, or a buffer's address. The caller keeps the buffer alive."""
    is_buffer = INT(0)
    if kind != "int":
        is_buffer = _python(builder, "PyObject_CheckBuffer", given, result=INT)
    with builder.if_else(builder.truth(is_buffer)) as (buffer, number):
        with buffer:
            refused = _python(builder, "PyObject_GetBuffer", given, view, INT(0), result=INT)
            _fail_if(builder, refused)
            address = builder.load(view, typ=_WORD)
            _python(builder, "PyBuffer_Release", view, result=ir.VoidType())
            builder.store(address, view)
        with number:
            builder.store(_python(builder, "PyNumber_AsSsize_t", given, _WORD(0)), view)
            _fail_if(builder, _python(builder, "PyErr_Occurred"))
    return builder.load(view, typ=_WORD)


def _add_built_in(program: Program, kernel: Kernel, plain: ir.Function) -> None:
    function, builder = _define(program, "built_in", 3)
    (_, given, count), view = function.args, builder.alloca(_WORD, _VIEW_WORDS)
    with builder.if_then(builder.icmp_signed("!=", count, _WORD(len(kernel.parameters)))):
        _python(builder, "PyErr_BadArgument", result=INT)
        builder.ret(_WORD(0))
    arguments = []
    for at, kind in enumerate(kernel.parameters.values()):
        place = builder.gep(builder.inttoptr(given, POINTER), [INT(at)], source_etype=_WORD)
        arguments.append(_argument(builder, builder.load(place, typ=_WORD), kind, view))
    thread = _python(builder, "PyEval_SaveThread")  # so that other threads run meanwhile
    result = builder.call(plain, arguments)
    _python(builder, "PyEval_RestoreThread", thread, result=ir.VoidType())
    builder.ret(_python(builder, "PyLong_FromSsize_t", result))


def compile_kernel(source: Path, name: str, machine: binding.TargetMachine) -> bytes:
    """An object file with two functions: `plain` takes words, and `built_in` CPython's objects."""
    kernel, program = find(source, name), Program(_WORD)
    plain, builder = _define(program, "plain", len(kernel.parameters))
    builder.ret(program.call(builder, kernel, list(plain.args), None))
    _add_built_in(program, kernel, plain)
    return object_file(program.module, machine, small=False)
