"""A screen's result in words, for the terminal and the page alike."""

from collections.abc import Sequence

from indep16.api.screening import ScreenResult
from indep16.auditing.audit import listing
from indep16.jobs.enrolment import CommonPair, Enrolment

Rows = list[list[object]]


def _cut(rows: Rows, total: int) -> Rows:
    hidden = total - (len(rows) - 1)
    return rows + [[f"and {hidden:,} more", *(len(rows[0]) - 1) * [""]]] * (hidden > 0)


def audit(result: ScreenResult) -> list[str]:
    size = f"{len(result.names)} features, {16 * result.buffers} rows."
    return [
        f"Audit: {size}",
        *(f"  {s}" for s in result.audit.sentences() or ["Nothing to report."]),
    ]


def findings_heading(result: ScreenResult) -> str:
    near = sum(finding.near_duplicate for finding in result.findings)
    text = f"Findings at a false discovery rate of {result.alpha:g}: {len(result.findings):,}"
    text += f", {near:,} of them near-duplicates." if near else "."
    if result.withheld:
        text += f" Pairs withheld because drift could explain them: {result.withheld:,}."
    return text


def findings_table(result: ScreenResult, most: int) -> Rows:
    rows: Rows = [["first", "second", "rank correlation", "p ≤", ""]]
    for found in result.findings[:most]:
        remarks = ["near-duplicate"] * found.near_duplicate + ["drifting"] * (not found.dependent)
        pvalue = found.pvalue if found.dependent else found.raw_pvalue
        names = result.names[found.first], result.names[found.second]
        rows.append([*names, f"{found.rank_correlation:+.3f}", f"{pvalue:.2g}", ", ".join(remarks)])
    return _cut(rows, len(result.findings))


def sets(enrolment: Enrolment) -> list[str]:
    result = enrolment.result

    def named(columns: Sequence[int]) -> str:
        return listing((result.names[column] for column in columns), len(columns))

    weakened = result.audit.drifting or result.audit.heavy_ties
    caveat = ", or a stronger one where columns drift or tie" if weakened else ""
    lines = [f"Group {n}: {named(group)}" for n, group in enumerate(result.groups, 1)]
    lines += [
        f"Keep {len(result.keep)} of {len(result.names)}, with no pairwise dependence found: "
        + named(result.keep),
        f"  Wholly independent features would have yielded about {result.expected_keep}. "
        f"A correlation below {result.could_miss:.2f} could have been missed{caveat}.",
    ]
    if least := enrolment.least_dependent:
        lines.append(f"The {len(least)} least dependent: {named(least)}")
    return lines


def common_heading(common: Sequence[CommonPair], people: int) -> str:
    return f"Pairs that are dependent for most of the {people} people: {len(common):,}."


def common_table(common: Sequence[CommonPair], most: int) -> Rows:
    heads: list[object] = ["first", "second", "people", "near-duplicate for"]
    return _cut([heads, *map(list, common[:most])], len(common))
