"""One pair of a screen's columns."""

from dataclasses import dataclass

from indep16_device.layout.outcomes import CERTAIN, FOUND, NEAR_DUPLICATE
from indep16_device.screening.screen import Pair
from indep16_device.verdicts import REASONS, VERDICTS


@dataclass(frozen=True)
class Finding:
    """Two columns, by index, and all that their common rows say about them."""

    first: int
    second: int
    verdict: str
    reason: str
    dependent: bool
    pvalue: float  # with no allowance for drift
    raw_pvalue: float  # the same
    rank_correlation: float
    near_duplicate: bool
    withheld: int  # 1 if drift or a rhythm could explain the p-value
    rows: int
    signal_pvalue: float | None  # if the signal test decided
    kind: str  # these three describe what it found
    scale: int
    lag: int

    @classmethod
    def of(cls, pair: Pair) -> "Finding":
        found = pair.outcome == FOUND
        return cls(
            pair.first,
            pair.second,
            VERDICTS[pair.outcome],
            REASONS[pair.outcome],
            found,
            pair.pvalue / CERTAIN,
            pair.raw_pvalue / CERTAIN,
            pair.rank_correlation / 1000,
            abs(pair.rank_correlation) >= NEAR_DUPLICATE,
            pair.withheld,
            pair.rows,
            pair.signal_pvalue and pair.signal_pvalue / CERTAIN,
            pair.kind * found,
            pair.scale * found,
            pair.lag * found,
        )
