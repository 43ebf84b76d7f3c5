"""Screens people's tables on a board, and finds what most of them share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from indep16.api.screening import ScreenResult
from indep16.auditing.audit import Audit
from indep16.boards.board import Board, RemoteScreen
from indep16.model.batch import Settings
from indep16.reading import Table


@dataclass(frozen=True)
class Enrolment:
    table: Table
    result: ScreenResult
    least_dependent: list[int] | None


class CommonPair(NamedTuple):
    first: str
    second: str
    people: int
    near_duplicate_for: int


def enrol(
    board: Board, table: Table, audit: Audit, settings: Settings, keep: int | None
) -> Enrolment:
    def attempt() -> Enrolment:
        result = ScreenResult(partial(RemoteScreen, board), table, audit, settings)
        _ = result.findings  # fetched now, since the board holds one table at a time
        return Enrolment(table, result, result.least_dependent(keep) if keep else None)

    return board.retrying(attempt)


def common_pairs(people: Sequence[Enrolment]) -> list[CommonPair]:
    """The pairs that are findings for more than half of the people, near-duplicates first."""
    found, near = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for person in people:
        for finding in person.result.findings:
            pair = person.result.names[finding.first], person.result.names[finding.second]
            found[pair] += 1
            near[pair] += finding.near_duplicate
    common = [CommonPair(*pair, n, near[pair]) for pair, n in found.items() if 2 * n > len(people)]
    return sorted(common, key=lambda pair: (-pair.near_duplicate_for, -pair.people))
