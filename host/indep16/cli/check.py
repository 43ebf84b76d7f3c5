"""`indep16 check`."""

import math
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from indep16.auditing.audit import Audit, clean_each
from indep16.boards.board import open_board
from indep16.cli import inputs
from indep16.cli.output import aside, say, say_json, say_table, write_csv
from indep16.errors import InputError
from indep16.jobs.pair_check import PairResult, examine
from indep16.model.batch import Settings

_FIELDS = ("verdict", "reason", "dependent", "pvalue", "r", "r0", "r1", "code", "hamming")
_BUFFERS_SHOWN = 20


def _record(result: PairResult, audit: Audit) -> dict[str, Any]:
    columns = [getattr(result.buffers, name).tolist() for name in _FIELDS]
    columns.append(result.borderline_buffers or len(columns[0]) * [None])
    buffers = [
        {
            name: None if isinstance(value, float) and math.isnan(value) else value
            for name, value in zip((*_FIELDS, "borderline"), row, strict=True)
        }
        for row in zip(*columns, strict=True)
    ]
    overall = {k: v for k, v in asdict(result.overall).items() if k not in ("first", "second")}
    return {
        **(buffers[0] if len(buffers) == 1 else {}),
        **overall,
        "borderline": result.borderline,
        "audit": asdict(audit),
        "buffers": buffers,
    }


def _verdict(record: dict[str, Any]) -> str:
    reason = f": {record['reason']}" if record["reason"] else ""
    return f"{record['verdict']}{reason}" + (" (borderline)" if record["borderline"] else "")


def _show(record: dict[str, Any], audit: Audit) -> None:
    buffers = record["buffers"]
    rows: list[list[object]] = [["buffer", "verdict", "p ≤", "r", "r0", "r1", "paper's code"]]
    for number, one in enumerate(buffers[:_BUFFERS_SHOWN], 1):
        functionals = ["-" if one[k] is None else f"{one[k]:.3f}" for k in ("r", "r0", "r1")]
        code = f"{one['code']:03b}"[::-1] + f" (h = {one['hamming']})"
        rows.append([number, _verdict(one), f"{one['pvalue']:.2g}", *functionals, code])
    say(*audit.sentences())
    say_table(rows)
    if buffers[_BUFFERS_SHOWN:]:
        say(f"  and {len(buffers) - _BUFFERS_SHOWN} more: --csv and --json give them all")
    withheld = f"; {record['withheld']} of {len(buffers)} buffers withheld for drift"
    say(
        f"Verdict on {16 * len(buffers)} rows: {_verdict(record)} (p ≤ {record['pvalue']:.2g}, "
        f"rank correlation{' within buffers' * (len(buffers) > 1)} "
        f"{record['rank_correlation']:.2f}{withheld * bool(record['withheld'])})"
    )


def run(options: Namespace) -> int:
    steps = options.resolution
    if steps and len(steps) > 2:
        raise InputError("--resolution takes one step, or one for x and one for y")
    table = inputs.two_columns(options)
    settings = Settings(options.alpha, options.seed, not options.unordered)
    people, notes = clean_each(table, settings.shuffle)
    resolution = (steps[0], steps[-1]) if steps else None
    with open_board(options.board) as board:
        records = {
            person: _record(
                examine(board, rows.values, audit, settings.for_person(n), resolution), audit
            )
            for n, (person, (rows, audit)) in enumerate(people.items())
        }

    heading = f"{table.names[0]} against {table.names[1]}, on board {board.label}"
    if options.csv:
        fields = (*_FIELDS, "borderline")
        lines = [
            [person, number, *map(one.get, fields)]
            for person, record in records.items()
            for number, one in [*enumerate(record["buffers"], 1), ("all", record)]
        ]
        write_csv(options.csv, [["person", "buffer", *fields], *lines])
    if options.json:
        body = {"people": records} if options.by else records[""]
        say_json({"board": board.label, "names": table.names, "notes": notes, **body})
        return 0
    with aside(options):
        say(heading, *notes)
        for person, record in records.items():
            say(*["", f"{options.by} {person}"] * bool(options.by))
            _show(record, people[person][1])
    return 0
