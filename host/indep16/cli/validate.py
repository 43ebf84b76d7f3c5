"""`indep16 validate`."""

import sys
from argparse import Namespace
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from indep16.auditing.audit import clean_each
from indep16.auditing.detectors import Floats
from indep16.boards.board import Board, open_board
from indep16.boards.ports import PICO_SIM, VIRTUAL
from indep16.cli import INTERRUPTED, UNUSABLE, WRONG_ANSWER, inputs
from indep16.cli.output import say, say_json, say_table
from indep16.cli.saving import write_whole
from indep16.errors import BoardError, InputError
from indep16.model.settings import Settings
from indep16.reading import Table
from indep16.report import validation_wording
from indep16.report.audit_wording import left_out
from indep16.validation import faults, scenarios
from indep16.validation.summary import FEWEST_FOR_ADVICE, Costs, summarise
from indep16.validation.tally import Tally

_DEFAULT_BUFFERS = {VIRTUAL: 60_000, PICO_SIM: 1000}
_REAL_BOARD_BUFFERS = 10_000


def _costs(options: Namespace) -> Costs | None:
    given = options.false_alarm_cost, options.miss_cost, options.dependent_share
    if given == (None, None, None):
        return None
    if None in given or options.network == "paper":
        raise InputError(
            "a recommendation needs --false-alarm-cost, --miss-cost, --dependent-share "
            "and the wide network"
        )
    if (options.buffers or FEWEST_FOR_ADVICE) < FEWEST_FOR_ADVICE or options.replay:
        raise InputError(f"a recommendation needs at least {FEWEST_FOR_ADVICE} --buffers")
    return Costs(*given)


def _real_data(options: Namespace) -> tuple[Table | None, list[Floats], list[str]]:
    if not options.file:
        if options.by or options.columns or options.exclude:
            raise InputError("--by, --columns and --exclude need --data")
        return None, [], []
    table = inputs.table(options)
    audited, notes = clean_each(table, options.by)
    people = []
    for person, own in audited.items():
        notes += [f"{person}: {line}" if person else line for line in left_out(own.audit)]
        complete = own.table.values[~np.isnan(own.table.values).any(axis=1)]
        if len(complete) >= options.samples:
            people.append(complete)
        else:
            notes.append(f"Left out {person or 'the table'}: only {len(complete)} complete rows.")
    if not people:
        raise InputError(f"--data needs {options.samples} complete rows of one person. {notes[-1]}")
    return table, people, notes


def _simulate(
    board: Board, tally: Tally, total: int, people: Sequence[Floats], samples: int
) -> None:
    # Short rounds, so that little is lost if the board is.
    size = (32 if samples == 16 else 4) * board.link.greeting.window
    with tqdm(total=total, unit=" buffers", disable=None, leave=False) as progress:
        for kinds, x, y in scenarios.blocks(tally.settings.seed, people, samples):
            for start in range(0, len(kinds), size):
                rows = slice(start, start + min(size, total))
                tally.add(board, kinds[rows], x[rows], y[rows])
                progress.update(len(kinds[rows]))
                total -= len(kinds[rows])
                if not total:
                    return


def _replay(board: Board, tally: Tally, saved: list[faults.Fault]) -> None:
    kind = np.array([scenarios.KINDS.index(scenarios.HOSTILE)])
    for fault in saved:
        x, y = np.array([fault.x], np.int16), np.array([fault.y], np.uint16)
        tally.compare(board, kind, x, y, fault.number)


def run(options: Namespace) -> int:
    costs, (table, people, notes) = _costs(options), _real_data(options)
    settings = Settings(options.alpha, options.seed)
    saved, settings = faults.load(options.replay) if options.replay else ([], settings)
    samples = len(saved[0].x) if saved else options.samples
    if samples != 16 and options.network == "paper":
        raise InputError("the paper's network is a test of exactly 16 samples")
    both = ["paper", "wide"] if samples == 16 else ["wide"]
    tally = Tally(both if options.network == "both" else [options.network], settings)
    total = _DEFAULT_BUFFERS.get(options.board, _REAL_BOARD_BUFFERS)
    total = options.buffers or (total if samples == 16 else total // max(6, samples // 4))

    stopped, status = None, 0
    with open_board(options.board, trusted=False) as board:
        passed = board.link.greeting.self_test_passed
        try:
            passed = board.passes_whole_self_test()
            if options.replay:
                _replay(board, tally, saved)
            else:
                _simulate(board, tally, total, people, options.samples)
        except BoardError as error:
            stopped, status = str(error), UNUSABLE
        except KeyboardInterrupt:
            stopped, status = "interrupted", INTERRUPTED

    link = board.link
    figures = {
        "board": board.label,
        "description": link.greeting.board,
        "samples": samples,
        "self_test_passed": passed,
        "stopped_early": stopped,
        "notes": notes,
        "resends": link.resends,
        "restarts": link.restarts,
        **summarise(tally, costs),
        "saved": str(faults.save(tally.faults, settings)) if tally.faults and not saved else None,
    }
    if options.report:
        from indep16.report import pages

        facts = inputs.provenance(options, table, board.label)
        write_whole(options.report, pages.validation(facts, figures, tally))
    if options.json:
        say_json(figures)
    else:
        for text, rows in validation_wording.sections(figures):
            say(text)
            if rows:
                say_table(rows)
                say("")
    if stopped:
        print(f"indep16: {stopped}", file=sys.stderr)
    return WRONG_ANSWER if tally.faults or not passed else status
