"""A screen's result in words, for the terminal and the page alike."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import median

import numpy as np

from indep16.api.people import CommonPair, PeopleResult
from indep16.api.screening import ScreenResult
from indep16.auditing.detectors import Floats
from indep16.report import audit_wording
from indep16.report.audit_wording import listing
from indep16.report.pair_wording import relation

Rows = list[list[object]]
_MOST_GROUPS, _MOST_MEMBERS = 20, 40


def _cut(rows: Rows, total: int) -> Rows:
    hidden = total - (len(rows) - 1)
    return rows + [[f"and {hidden:,} more", *(len(rows[0]) - 1) * [""]]] * (hidden > 0)


def _rule(limit: float | None) -> str:
    return "no pairwise dependence found" if limit is None else f"no correlation beyond ±{limit:g}"


def subset(result: ScreenResult, keep: int | None) -> list[str]:
    weakened = result.audit.drifting or result.audit.heavy_ties or result.audit.gaps
    caveat = ", or a stronger one where columns drift, tie or have gaps" if weakened else ""
    lines = [
        f"Keep {len(result.keep)} of {len(result.names)}, with {_rule(result.max_correlation)}: "
        + ", ".join(result.keep_names),
        f"  Wholly independent features would have yielded about {result.expected_keep}. "
        f"A correlation below {result.could_miss:.2f} could have been missed{caveat}.",
    ]
    if result.too_few_rows:
        least = 2 / math.factorial(result.rows)
        scope = (
            "any finding at this alpha"
            if least > result.alpha
            else "a lone finding among this many pairs"
        )
        lines.append(f"  {result.rows} rows are too few for {scope}: a copy has p = {least:.2g}.")
    if keep and (least_dependent := result.least_dependent(keep)):
        worst = np.abs(
            np.triu(result.correlations[np.ix_(least_dependent, least_dependent)], 1)
        ).max()
        names = ", ".join(result.names[column] for column in least_dependent)
        lines.append(f"The {len(least_dependent)} least dependent, within ±{worst:.2f}: {names}")
    return lines


def groups(result: ScreenResult) -> list[str]:
    lines = [
        f"Group {n}: {listing((result.names[column] for column in group), _MOST_MEMBERS)}"
        for n, group in enumerate(result.groups[:_MOST_GROUPS], 1)
    ]
    more = len(result.groups) - len(lines)
    return lines + [f"and {more:,} more groups"] * bool(more)


def dropped_table(result: ScreenResult) -> Rows:
    rows: Rows = [["dropped", "because"]]
    conflicts, kept = result.conflicts(), set(result.keep)
    for at, name in enumerate(result.names):
        if at in conflicts:
            other = conflicts[at]
            evidence = f"rank correlation {result.correlations[at, other]:+.2f}"
            evidence += f", p ≤ {result.pvalues[at, other]:.2g}"
            rows.append(
                [name, f"it may depend on {result.names[other]}, which is kept ({evidence})"]
            )
        elif at not in kept:
            rows.append([name, "it is constant, or has fewer than 5 values"])
    return rows


def audit(result: ScreenResult) -> list[str]:
    sentences = audit_wording.sentences(result.audit) or ["Nothing to report."]
    return [
        f"Audit: {len(result.names)} features, {result.rows} rows.",
        *(f"  {s}" for s in sentences),
    ]


def findings_heading(result: ScreenResult) -> str:
    near = np.count_nonzero(result.near_duplicates)
    text = f"Findings at a false discovery rate of {result.alpha:g}: {len(result.entries):,}"
    text += f", {near:,} of them near-duplicates." if near else "."
    if result.withheld:
        text += f" Cannot tell for {result.withheld:,} more, which drift or a rhythm could explain."
    return text


def findings_table(result: ScreenResult, most: int) -> Rows:
    rows: Rows = [["first", "second", "rank correlation", "p ≤", ""]]
    for found in result.strongest(most):
        names = result.names[found.first], result.names[found.second]
        remarks = ["near-duplicate"] * found.near_duplicate + ["drifting"] * (not found.dependent)
        remarks += [relation(found.kind, found.scale, found.lag, *names)] * bool(found.kind)
        pvalue = found.signal_pvalue if found.kind else found.pvalue
        rows.append([*names, f"{found.rank_correlation:+.3f}", f"{pvalue:.2g}", ", ".join(remarks)])
    return _cut(rows, len(result.entries))


def everyone(result: PeopleResult) -> list[str]:
    sizes, count = [len(own.keep) for own in result.people.values()], len(result.people)
    often = np.argsort(-result.kept_share, kind="stable")[:8]
    few = sum(own.too_few_rows for own in result.people.values())
    return [
        f"Keep {len(result.keep)} of {len(result.names)} for all {count} people, with "
        f"{_rule(result.max_correlation)} in their pooled evidence: "
        + ", ".join(result.keep_names),
        f"Each person's own subset has {min(sizes)} to {max(sizes)} features, "
        f"and {median(sizes):g} is usual."
        if min(sizes) < max(sizes)
        else f"Each person's own subset has {sizes[0]} of the features.",
        *[f"{few} people have too few rows for a lone finding among this many pairs."] * bool(few),
        "Most often kept: "
        + ", ".join(f"{result.names[at]} ({result.kept_share[at]:.0%})" for at in often),
        f"Pairs that are dependent for most of the {count} people: {len(result.common_pairs):,}.",
    ]


def pooled_dropped_table(result: PeopleResult, typical: Floats) -> Rows:
    rows: Rows = [
        ["dropped", "its strongest partner among the kept", "mean rank correlation", "kept for"]
    ]
    for at in sorted(set(range(len(result.names))) - set(result.keep)) if result.keep else ():
        other = result.keep[int(np.abs(typical[at, result.keep]).argmax())]
        share = f"{result.kept_share[at]:.0%} of the people"
        rows.append([result.names[at], result.names[other], f"{typical[at, other]:+.2f}", share])
    return rows


def audit_summary(result: PeopleResult) -> list[str]:
    audits, lines = [own.audit for own in result.people.values()], []
    for name, what in audit_wording.ROW_TROUBLES.items():
        lines += audit_wording.sentence(
            what, sorted(n for own in audits for n in getattr(own, name)), 8
        )
    for name, what in audit_wording.COLUMN_TROUBLES.items():
        people = Counter(column for own in audits for column in getattr(own, name))
        named = [
            f"{column} ({count} of {len(audits)} people)" for column, count in people.most_common()
        ]
        lines += audit_wording.sentence(what, named, 3)
    gaps = sum(own.gaps for own in audits)
    return lines + [f"Empty cells: {gaps:,}."] * bool(gaps)


def common_table(common: Sequence[CommonPair], most: int) -> Rows:
    heads: list[object] = ["first", "second", "people", "near-duplicate for"]
    return _cut([heads, *map(list, common[:most])], len(common))
