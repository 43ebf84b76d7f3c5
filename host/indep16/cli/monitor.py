"""`indep16 monitor`."""

from argparse import Namespace
from contextlib import ExitStack
from dataclasses import fields

import numpy as np

from indep16.auditing.audit import clean
from indep16.boards.board import open_board
from indep16.boards.ports import AUTO, VIRTUAL
from indep16.cli import inputs
from indep16.cli.output import say, say_json
from indep16.cli.saving import write_whole
from indep16.errors import InputError
from indep16.jobs.watch import RECORDING_HEADER, Plan, Progress, follow
from indep16.reading import Table
from indep16.report import audit_wording, pair_wording
from indep16_device.layout.signals import BUFFER

_MOST_STEPS_DRAWN = 20_000


def _replay(options: Namespace) -> tuple[Table, list[str]]:
    if options.record:
        raise InputError("--record saves live samples, so it cannot go with a FILE")
    named = [name for name in (options.x, options.y) if name is not None]
    audited = clean(inputs.table(options, named + options.columns))
    table = audited.table
    if len(table.values) < BUFFER:
        raise InputError(f"only {len(table.values)} rows, but a monitor takes {BUFFER} at a time")
    # A gap is a sensor that had no new reading, so its last one stands.
    rows = np.where(np.isnan(table.values), -1, np.arange(len(table.values))[:, None])
    rows = np.maximum(np.maximum.accumulate(rows), (rows >= 0).argmax(axis=0))
    table.values[:] = np.nan_to_num(np.take_along_axis(table.values, rows, axis=0))
    return table, [*table.notes, *audit_wording.left_out(audited.audit)]


def _json(step: Progress, names: list[str]) -> dict[str, object]:
    state = {name: value for name, value in vars(step).items() if name != "readings"}
    pairs = [p._asdict() | {"first": names[p.first], "second": names[p.second]} for p in step.pairs]
    first = pairs[0] if pairs else {"kind": "", "scale": 0, "lag": 0}
    return state | {"pairs": pairs} | {name: first[name] for name in ("kind", "scale", "lag")}


def run(options: Namespace) -> int:
    plan = Plan(**{field.name: getattr(options, field.name) for field in fields(Plan)})
    table, notes = _replay(options) if options.file else (None, [])
    if not table and options.board == VIRTUAL:
        raise InputError("the virtual board has no sensors: give a FILE to replay")
    pins = ["x", "y"] if len(plan.pins) == 2 else [f"pin {pin}" for pin in plan.pins]
    names, steps = list(table.names) if table else pins, list[Progress]()

    def report() -> None:
        from indep16.report import pages

        if steps:
            facts = inputs.provenance(options, table, board.label)
            write_whole(options.report, pages.monitor(facts, names, steps))

    with ExitStack() as stack:
        board = stack.enter_context(open_board(options.board or (VIRTUAL if table else AUTO)))
        if options.record:
            recording = stack.enter_context(options.record.open("x", encoding="utf-8", buffering=1))
            recording.write(RECORDING_HEADER.format(rate=plan.rate, names=",".join(names)))
        if options.report:
            stack.callback(report)  # Ctrl-C is how a live watch ends
        if not options.json:
            say(f"Monitoring on board {board.label}", *notes)
        for step in follow(board, plan, table.values if table else None):
            if options.record:
                np.savetxt(recording, step.readings, "%d", ",")
            if options.report and len(steps) < _MOST_STEPS_DRAWN:
                steps.append(step)
            if options.json:
                say_json({"board": board.label, **_json(step, names), "notes": notes})
                notes = []
            else:
                say(*pair_wording.progress(step, names))
            if step.decided and not options.repeat:
                break
    return 0
