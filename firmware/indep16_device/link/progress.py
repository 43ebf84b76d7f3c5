"""How far a watch has come, for a host to show."""

from typing import TYPE_CHECKING

from ..layout.signals import SETTINGS, WATCHED

if TYPE_CHECKING:
    from ..judge import Judge


def evidence(judge: "Judge") -> "list[int]":
    """Thousandths of the way to a decision, for the pair that is furthest on.

    The first three lead to "dependent": Wald's monotone test, his test of any shape, and the
    signal test. The last leads to ruling out, and is for the pair that is furthest behind.
    """
    words = judge.words
    end = SETTINGS.WORDS + judge.channels * (judge.channels - 1) // 2 * WATCHED.WORDS

    def shares(field: int, bound: int) -> "list[int]":
        places = range(SETTINGS.WORDS + field, end, WATCHED.WORDS)
        return [max(-1000, 1000 * words[at] // max(1, words[bound])) for at in places]

    return [
        max(shares(WATCHED.monotone, SETTINGS.monotone_bound)),
        max(shares(WATCHED.shape, SETTINGS.shape_bound)),
        max(shares(WATCHED.surprise, SETTINGS.signal_bound)),
        min(shares(WATCHED.clearance, SETTINGS.clear_bound)),
    ]
