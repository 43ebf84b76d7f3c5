"""An audit in words. Whatever was left out is named."""

from collections.abc import Iterable, Sequence

from indep16.auditing.audit import Audit

COLUMN_TROUBLES = {
    "constant": "Constant columns, which get no verdict",
    "mostly_missing": "Columns mostly missing, which a subset takes last",
    "untested": "Pairs with too few rows in common to be tested",
    "stepwise": "Sorted columns, which a subset takes last",
    "heavy_ties": "Columns with heavy ties, which weaken the test",
    "drifting": "Columns that drift over the rows",
    "label_like": "Columns that look like labels or counters",
}
ROW_TROUBLES = {
    "missing_rows": "Lines with fewer than two values, left out",
    "marker_rows": "Lines with one wild value in every column, left out",
    "copied_rows": "Lines that can only be copies of an earlier row, left out",
}


def listing(items: Iterable[object], most: int) -> str:
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if texts[most:] else "")


def sentence(what: str, items: Sequence[object], most: int = 40) -> list[str]:
    return [f"{what} ({len(items)}): {listing(items, most)}."] if items else []


def left_out(audit: Audit) -> list[str]:
    return [s for name, what in ROW_TROUBLES.items() for s in sentence(what, getattr(audit, name))]


def sentences(audit: Audit) -> list[str]:
    innocent = sorted(set(audit.repeated_rows) - set(audit.copied_rows))
    twins = [f"{later} = {earlier}" for later, earlier in audit.twins.items()]
    gaps = f"Empty cells, each of which costs only the pairs that it touches: {audit.gaps:,}."
    return [
        *left_out(audit),
        *[gaps] * bool(audit.gaps),
        *sentence("Lines that repeat an earlier row, kept as they may be real", innocent, 8),
        *sentence("Columns with the very ranks of an earlier one, or their reverse", twins),
        *(
            s
            for name, what in COLUMN_TROUBLES.items()
            for s in sentence(what, getattr(audit, name))
        ),
    ]
