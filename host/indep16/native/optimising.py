"""From an LLVM module to an object file."""

from llvmlite import binding, ir

# No board has a linker, so the code may neither call a C library nor keep tables of its own.
_SELF_CONTAINED = 'nounwind "no-builtins" "no-jump-tables"="true"'


def object_file(module: ir.Module, machine: binding.TargetMachine, small: bool) -> bytes:
    """`small` is for a board, where code costs RAM."""
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for function in module.functions:
        if not function.is_declaration:
            function.attributes.add("nounwind")  # llvmlite knows only this one of those above
    text = str(module).replace("nounwind", _SELF_CONTAINED + " optsize" * small)
    parsed = binding.parse_assembly(text)
    parsed.verify()
    tuning = binding.create_pipeline_tuning_options(speed_level=2 if small else 3)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = not small
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(parsed, passes)
    return bytes(machine.emit_object(parsed))
