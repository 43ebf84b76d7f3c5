"""A result as one HTML page that needs no other file and runs no script."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from jinja2 import Environment, PackageLoader

from indep16.api.people import PeopleResult
from indep16.api.screening import ScreenResult
from indep16.auditing.audit import Audited
from indep16.jobs.pair_check import PairResult
from indep16.model.settings import Settings
from indep16.report import audit_wording, pair_wording, screen_plots, screen_wording, signal_plots

if TYPE_CHECKING:
    from indep16.jobs.watch import Progress
    from indep16.validation.summary import Figures
    from indep16.validation.tally import Tally

Block = dict[str, Any]  # any of: heading, text, rows, picture and its caption
Facts = Mapping[str, str]  # what made the page
_MOST_ROWS, _ROWS_A_PERSON, _MOST_PEOPLE_DRAWN = 200, 25, 12
_MAP = (
    "Rank correlations, from blue at -1 to red at +1. Kept features come first, outlined in black."
)


def _page(
    title: str,
    blocks: Sequence[Block],
    facts: Facts,
    people: Mapping[str, list[Block]] | None = None,
) -> bytes:
    templates = Environment(loader=PackageLoader("indep16.report", "."), autoescape=True)
    title = f"indep16 {title}" + (f" of {facts['Input']}" if "Input" in facts else "")
    template = templates.get_template("page.html")
    return template.render(title=title, blocks=blocks, people=people or {}, facts=facts).encode()


def _person(result: ScreenResult, audited: Audited, keep: int | None, alone: bool) -> list[Block]:
    draw = screen_plots.correlation_map if alone else screen_plots.small_map
    blocks: list[Block] = [
        {"text": screen_wording.subset(result, keep)},
        {"rows": dropped if len(dropped := screen_wording.dropped_table(result)) > 1 else []},
        {"picture": draw(result.correlations, result.keep, result.names), "caption": _MAP},
        {
            "heading": "Findings",
            "text": [screen_wording.findings_heading(result), *screen_wording.groups(result)],
        },
    ]
    if len(result.entries):
        blocks.append(
            {"rows": screen_wording.findings_table(result, _MOST_ROWS if alone else _ROWS_A_PERSON)}
        )
        if alone:
            picture = screen_plots.strongest_pairs(result, audited.table.values)
            blocks.append({"picture": picture, "caption": "The strongest pairs."})
    return [*blocks, {"heading": "Audit", "text": screen_wording.audit(result)}]


def screen(
    facts: Facts,
    notes: Sequence[str],
    everyone: PeopleResult,
    tables: Mapping[str, Audited],
    keep: int | None,
) -> bytes:
    people = {
        who: _person(result, tables[who], keep, alone=not who)
        for who, result in everyone.people.items()
    }
    if "" in people:
        return _page("screen", [*people[""], {"text": notes}], facts)
    typical = np.mean([result.correlations for result in everyone.people.values()], axis=0)
    *summary, common = screen_wording.everyone(everyone)
    blocks: list[Block] = [
        {"text": summary, "rows": screen_wording.pooled_dropped_table(everyone, typical)},
        {
            "picture": screen_plots.correlation_map(typical, everyone.keep, everyone.names),
            "caption": f"Mean over the people. {_MAP}",
        },
        {"text": [common], "rows": screen_wording.common_table(everyone.common_pairs, _MOST_ROWS)},
        {"text": [*screen_wording.audit_summary(everyone), *notes]},
    ]
    return _page("screen", blocks, facts, people)


def check(
    facts: Facts,
    notes: Sequence[str],
    tables: Mapping[str, Audited],
    results: Mapping[str, PairResult],
    settings: Settings,
) -> bytes:
    people: dict[str, list[Block]] = {}
    for who, result in results.items():
        names, values = tables[who].table.names, tables[who].table.values
        text = pair_wording.verdict(result, names, settings.alpha)
        people[who] = [{"text": text + audit_wording.sentences(tables[who].audit)}]
        if len(people) <= _MOST_PEOPLE_DRAWN:
            people[who] += [
                {"picture": signal_plots.signals(values, names), "caption": "The signals."},
                {
                    "picture": signal_plots.growing_evidence(values, settings),
                    "caption": "The evidence over time: the verdict's p-value on the rows so far.",
                },
                {
                    "picture": signal_plots.lags(values, names, [(0, 1)]),
                    "caption": "Correlation against lag.",
                },
            ]
    return _page("check", [*people.pop("", []), {"text": notes}], facts, people)


def monitor(facts: Facts, names: Sequence[str], steps: Sequence["Progress"]) -> bytes:
    values = np.concatenate([step.readings for step in steps]).astype(float)
    decided = [step for step in steps if step.decided] or [steps[-1]]
    found = {pair[:2]: None for step in steps for pair in step.pairs}
    lines = [
        line for step in decided[:_ROWS_A_PERSON] for line in pair_wording.decision(step, names)
    ]
    blocks: list[Block] = [
        {"text": lines},
        {"picture": signal_plots.signals(values, names), "caption": "The signals, in 16 bits."},
        {"picture": signal_plots.watch_evidence(steps), "caption": "The evidence over time."},
        {
            "picture": signal_plots.lags(values, names, list(found) or [(0, 1)]),
            "caption": "Correlation against lag.",
        },
    ]
    return _page("monitor", blocks, facts)


def validation(facts: Facts, figures: "Figures", tally: "Tally") -> bytes:
    from indep16.report import validation_plots as plots
    from indep16.report import validation_wording

    *sections, (outcome, _) = validation_wording.sections(figures)
    blocks: list[Block] = [{"heading": outcome}]
    blocks += [{"text": [text], "rows": rows} for text, rows in sections]
    networks = figures["networks"]
    blocks.append({"picture": plots.power_curves(networks, tally), "caption": "Power curves."})
    if "paper" in networks:
        blocks += [
            {"picture": plots.spectrum(networks["paper"]), "caption": "The Hamming spectrum."},
            {"picture": plots.error_histograms(tally), "caption": "Errors against the reference."},
        ]
    return _page("validation", blocks, facts)
