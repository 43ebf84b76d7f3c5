"""`indep16 monitor`."""

from argparse import Namespace
from contextlib import ExitStack
from dataclasses import asdict, fields

import numpy as np

from indep16.auditing.audit import clean
from indep16.boards.board import open_board
from indep16.boards.ports import AUTO, VIRTUAL
from indep16.cli import inputs
from indep16.cli.output import say, say_json
from indep16.errors import InputError
from indep16.jobs.watch import RECORDING_HEADER, Plan, Progress, follow

_GAUGE = 10


def _gauge(share: float) -> str:
    """A bar that grows right towards "dependent", and left away from it."""
    length = round(_GAUGE * min(1, abs(share))) * "#"
    return f"[{length * (share < 0):>{_GAUGE}}|{length * (share > 0):<{_GAUGE}}]"


def _line(step: Progress) -> str:
    reason = f": {step.reason}" if step.reason else ""
    withheld = f" (buffers withheld for drift: {step.withheld})" if step.withheld else ""
    return (
        f"{step.samples:5} samples  monotone {_gauge(step.monotone)}  "
        f"any shape {_gauge(step.shape)}  {step.verdict}{reason}{withheld}"
    )


def run(options: Namespace) -> int:
    replay, notes = None, []
    if options.file:
        if options.record:
            raise InputError("--record saves live samples, so it cannot go with a FILE")
        table, audit = clean(inputs.two_columns(options))
        if audit.copies_kept:
            raise InputError("too few rows remain without those that repeat an earlier one")
        replay, notes = table.values, [*table.notes, *audit.sentences()]
    elif options.board == VIRTUAL:
        raise InputError("the virtual board has no sensors: give a FILE to replay")
    if options.record and options.record.exists():
        raise InputError(f"{options.record} exists, and a recording is never overwritten")
    plan = Plan(**{field.name: getattr(options, field.name) for field in fields(Plan)})

    with ExitStack() as stack:
        board = stack.enter_context(
            open_board(options.board or (VIRTUAL if options.file else AUTO))
        )
        if options.record:
            recording = stack.enter_context(options.record.open("x", encoding="utf-8", buffering=1))
            recording.write(RECORDING_HEADER.format(rate=plan.rate))
        if not options.json:
            say(f"Monitoring on board {board.label}", *notes)
        for step in follow(board, plan, replay):
            if options.record:
                np.savetxt(recording, step.readings, "%d", ",")
            if options.json:
                state = {name: value for name, value in asdict(step).items() if name != "readings"}
                say_json({"board": board.label, **state, "notes": notes})
                notes = []
            else:
                say(_line(step))
            if step.decided and not options.repeat:
                break
    return 0
