"""Writes a result as one HTML page that needs no other file and runs no script."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from indep16.jobs.enrolment import CommonPair, Enrolment
from indep16.report import plots, screen_wording, validation_wording
from indep16.validation.summary import Figures
from indep16.validation.tally import Tally

Block = dict[str, Any]  # any of: heading, text, rows, picture and its caption
_MOST_ROWS = 200


def _write(path: Path, title: str, blocks: Sequence[Block], people: dict[str, list[Block]]) -> None:
    templates = Environment(loader=PackageLoader("indep16.report", "."), autoescape=True)
    page = templates.get_template("page.html").render(title=title, blocks=blocks, people=people)
    path.write_text(page, encoding="utf-8")


def _person(enrolment: Enrolment) -> list[Block]:
    result = enrolment.result
    blocks: list[Block] = [
        {"text": screen_wording.audit(result)},
        {"heading": "Groups and the subset", "text": screen_wording.sets(enrolment)},
        {
            "picture": plots.dependence_matrix(enrolment),
            "caption": "Every pair's p-value, ordered by group. Groups are outlined.",
        },
        {"heading": "Findings", "text": [screen_wording.findings_heading(result)]},
    ]
    if result.findings:
        blocks += [
            {"picture": plots.strongest_pairs(enrolment), "caption": "The strongest pairs."},
            {"rows": screen_wording.findings_table(result, _MOST_ROWS)},
        ]
    return blocks


def write_screen(
    path: Path,
    source: str,
    board: str,
    notes: Sequence[str],
    people: dict[str, Enrolment],
    common: Sequence[CommonPair],
) -> None:
    blocks: list[Block] = [{"text": [f"Screened on board {board}.", *notes]}]
    sections = {person: _person(enrolment) for person, enrolment in people.items()}
    if "" in sections:
        blocks += sections.pop("")
    else:
        rows = screen_wording.common_table(common, _MOST_ROWS) if common else []
        blocks.append({"text": [screen_wording.common_heading(common, len(people))], "rows": rows})
    _write(path, f"indep16 screen of {Path(source).name}", blocks, sections)


def write_validation(path: Path, figures: Figures, tally: Tally) -> None:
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
    _write(path, "indep16 validation", blocks, {})
