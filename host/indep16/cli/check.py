"""`indep16 check`."""

import math
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from indep16.auditing.audit import Audit, clean_each
from indep16.cli import inputs
from indep16.cli.output import aside, say, say_json
from indep16.cli.saving import write_csv, write_whole
from indep16.errors import InputError
from indep16.jobs.pair_check import PairResult, examine
from indep16.jobs.workplace import open_workplace
from indep16.model.settings import Settings
from indep16.report import audit_wording, pair_wording
from indep16_device.layout.outcomes import CONSTANT
from indep16_device.verdicts import REASONS

_PAPERS = ("r", "r0", "r1", "code", "hamming")
_SIGNALS = ("signal_pvalue", "kind", "scale", "lag")
_VERDICTS = ("verdict", "reason", "dependent", "pvalue")
_COLUMNS = (*_VERDICTS, *_PAPERS, "borderline", "rank_correlation", "rows", *_SIGNALS)


def _record(result: PairResult, audit: Audit) -> dict[str, Any]:
    values = (getattr(result.paper, name).item() if result.paper else None for name in _PAPERS)
    fields = {k: v for k, v in vars(result.finding).items() if k not in ("first", "second")}
    fields |= {
        k: None if v is None or math.isnan(v) else v for k, v in zip(_PAPERS, values, strict=True)
    }
    if result.finding.reason == REASONS[CONSTANT]:
        fields["rank_correlation"] = None
    fields["borderline"] = result.borderline
    return fields | {"audit": asdict(audit), "buffers": [fields]}


def run(options: Namespace) -> int:
    steps = options.resolution
    if steps and len(steps) > 2:
        raise InputError("--resolution takes one step, or one for x and one for y")
    table = inputs.two_columns(options)
    settings = Settings(options.alpha, options.seed, not options.unordered)
    people, notes = clean_each(table, options.by)
    resolution = (steps[0], steps[-1]) if steps else None
    with open_workplace(options.board) as place:
        results = {
            who: examine(place, own.table.values, settings, resolution)
            for who, own in people.items()
        }
    records = {who: _record(result, people[who].audit) for who, result in results.items()}

    if options.csv:
        lines = [[who, "all", *map(record.get, _COLUMNS)] for who, record in records.items()]
        write_csv(options.csv, [["person", "buffer", *_COLUMNS], *lines])
    if options.report:
        from indep16.report import pages

        facts = inputs.provenance(options, table, place.label)
        write_whole(options.report, pages.check(facts, notes, people, results, settings))
    if options.json:
        body = {"people": records} if options.by else records[""]
        say_json({"board": place.label, "names": table.names, "notes": notes, **body})
        return 0
    with aside(options):
        say(f"{table.names[0]} against {table.names[1]}, on board {place.label}", *notes)
        for who, result in results.items():
            say(*["", f"{options.by} {who}"] * bool(options.by))
            say(*pair_wording.verdict(result, table.names, settings.alpha))
            say(*audit_wording.sentences(people[who].audit))
    return 0
