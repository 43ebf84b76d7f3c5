"""`indep16 screen`."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, astuple, fields
from typing import Any

from tqdm import tqdm

from indep16.api.screening import Finding
from indep16.auditing.audit import clean_each
from indep16.boards.board import open_board
from indep16.cli import inputs
from indep16.cli.output import aside, say, say_json, say_table, write_csv
from indep16.jobs.enrolment import Enrolment, common_pairs, enrol
from indep16.model.batch import Settings
from indep16.report import screen_wording

_FINDINGS_SHOWN = 15


def _record(enrolment: Enrolment) -> dict[str, Any]:
    result = enrolment.result
    simple = "names", "buffers", "keep", "expected_keep", "could_miss", "groups", "withheld"
    return {
        "audit": asdict(result.audit),
        **{name: getattr(result, name) for name in simple},
        "least_dependent": enrolment.least_dependent,
        "findings": [vars(finding) for finding in result.findings],
        "pvalues": result.pvalues,
    }


def _csv_rows(people: dict[str, Enrolment]) -> Iterator[list[object]]:
    heads = [field.name for field in fields(Finding)]
    yield ["person", "kind", *heads]
    for person, enrolment in people.items():
        result = enrolment.result
        for finding in result.findings:
            first, second, *rest = astuple(finding)
            yield [person, "finding", result.names[first], result.names[second], *rest]
        sets = {f"group {n}": group for n, group in enumerate(result.groups, 1)}
        sets |= {"keep": result.keep, "least dependent": enrolment.least_dependent or []}
        for kind, members in sets.items():
            for member in members:
                yield [person, kind, result.names[member], *(len(heads) - 1) * [""]]


def _show(enrolment: Enrolment) -> None:
    result = enrolment.result
    say(*screen_wording.audit(result), screen_wording.findings_heading(result))
    if result.findings:
        say_table(screen_wording.findings_table(result, _FINDINGS_SHOWN))
    say(*screen_wording.sets(enrolment))


def run(options: Namespace) -> int:
    settings = Settings(options.alpha, options.seed, not options.unordered)
    cleaned, notes = clean_each(inputs.table(options), settings.shuffle)
    progress = tqdm(cleaned.items(), disable=None, delay=2, leave=False)
    with open_board(options.board) as board:
        people = {
            person: enrol(board, table, audit, settings.for_person(n), options.keep)
            for n, (person, (table, audit)) in enumerate(progress)
        }
    common = common_pairs(list(people.values())) if options.by else []

    if options.csv:
        write_csv(options.csv, _csv_rows(people))
    if options.report:
        from indep16.report import pages

        pages.write_screen(options.report, options.file, board.label, notes, people, common)
    if options.json:
        records = {person: _record(enrolment) for person, enrolment in people.items()}
        most = [pair._asdict() for pair in common]
        body = {"people": records, "most_people": most} if options.by else records[""]
        say_json({"board": board.label, "alpha": options.alpha, "notes": notes, **body})
        return 0
    with aside(options):
        say(f"Screened on board {board.label}", *notes)
        for person, enrolment in people.items():
            say(*["", f"{options.by} {person}"] * bool(options.by))
            _show(enrolment)
        if options.by:
            say("", screen_wording.common_heading(common, len(people)))
            if common:
                say_table(screen_wording.common_table(common, 4 * _FINDINGS_SHOWN))
    return 0
