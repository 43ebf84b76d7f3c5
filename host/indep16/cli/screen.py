"""`indep16 screen`."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from tqdm import tqdm

from indep16.api.findings import Finding
from indep16.api.people import PeopleResult
from indep16.api.running import Choice
from indep16.api.screening import ScreenResult
from indep16.auditing.audit import Audited, clean_each
from indep16.cli import inputs
from indep16.cli.output import aside, say, say_json, say_table
from indep16.cli.saving import write_csv, write_whole
from indep16.jobs.workplace import open_workplace
from indep16.model.settings import Settings
from indep16.report import screen_wording

_ROWS_SHOWN = 15
_PEOPLE_IN_FULL = 3
_FEATURE_FIELDS = "feature", "kept", "group", "depends_on", "rank_correlation"
_SIMPLE = "names", "rows", "buffers", "keep", "keep_names", "expected_keep", "could_miss"


def _record(result: ScreenResult, keep: int | None) -> dict[str, Any]:
    return {
        "audit": asdict(result.audit),
        **{
            name: getattr(result, name) for name in (*_SIMPLE, "too_few_rows", "groups", "withheld")
        },
        "least_dependent": result.least_dependent(keep) if keep else None,
        "findings": [vars(finding) for finding in result.findings],
        "pvalues": result.pvalues,
        "correlations": result.correlations.round(4),
    }


def _finding_rows(everyone: PeopleResult) -> Iterator[list[object]]:
    yield ["person", *(field.name for field in fields(Finding))]
    for person, result in everyone.people.items():
        yield from ([person, *row.values()] for row in result.finding_rows())


def _feature_rows(everyone: PeopleResult, keep: int | None) -> Iterator[list[object]]:
    yield ["person", *_FEATURE_FIELDS, "least_dependent"]
    for person, result in everyone.people.items():
        least = result.least_dependent(keep) if keep else []
        for at, row in enumerate(result.feature_rows()):
            yield [person, *row.values(), at in least if keep else None]


def _show(everyone: PeopleResult, by: str | None, keep: int | None) -> None:
    if by:
        say(*screen_wording.everyone(everyone))
        if everyone.common_pairs:
            say_table(screen_wording.common_table(everyone.common_pairs, _ROWS_SHOWN))
    if len(everyone.people) > _PEOPLE_IN_FULL:
        say(*screen_wording.audit_summary(everyone))
        say("Each person's own result is in --report, --json, --csv and --features-csv.")
        return
    for person, result in everyone.people.items():
        say(*["", f"{by} {person}"] * bool(by))
        say(*screen_wording.subset(result, keep), *screen_wording.groups(result))
        say(screen_wording.findings_heading(result))
        if len(result.entries):
            say_table(screen_wording.findings_table(result, _ROWS_SHOWN))
        say(*screen_wording.audit(result))


def run(options: Namespace) -> int:
    settings = Settings(options.alpha, options.seed, not options.unordered)
    table = inputs.table(options)
    priority = inputs.priority(options, table.names)
    tables, notes = clean_each(table, options.by)
    with (
        open_workplace(options.board) as place,
        tqdm(total=len(tables), unit=" people", disable=None, delay=2, leave=False) as progress,
    ):

        def screen(audited: Audited, settings: Settings, choice: Choice) -> ScreenResult:
            progress.update()
            return place.screen(audited, settings, choice)

        everyone = PeopleResult(screen, tables, settings, priority, options.max_correlation)

    if options.csv:
        write_csv(options.csv, _finding_rows(everyone))
    if options.features_csv:
        write_csv(options.features_csv, _feature_rows(everyone, options.keep))
    if options.report:
        from indep16.report import pages

        facts = inputs.provenance(options, table, place.label)
        write_whole(options.report, pages.screen(facts, notes, everyone, tables, options.keep))
    if options.json:
        records = {who: _record(result, options.keep) for who, result in everyone.people.items()}
        body = records.get("") or {
            "people": records,
            "most_people": [pair._asdict() for pair in everyone.common_pairs],
            **{
                name: getattr(everyone, name)
                for name in ("names", "keep", "keep_names", "kept_share")
            },
        }
        say_json({"board": place.label, "alpha": options.alpha, "notes": notes, **body})
        return 0
    with aside(options):
        _show(everyone, options.by, options.keep)
        say(*notes, f"Screened on board {place.label}")
    return 0
