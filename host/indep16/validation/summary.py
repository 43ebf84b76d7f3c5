"""Turns a tally into the figures that `validate` reports."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from indep16.validation.scenarios import DEPENDENT, INDEPENDENT, KINDS, NORMAL, REAL, SHUFFLED
from indep16.validation.tally import ERROR_EDGES, LEVELS, R_BINS, Tally

Figures = dict[str, Any]
PUBLISHED_SPECTRUM = [0.506, 0.382, 0.103, 0.0094]
FUNCTIONALS = ("r", "r0", "r1")
FEWEST_FOR_ADVICE = 1000  # buffers
_Z = 1.959964


@dataclass(frozen=True)
class Costs:
    false_alarm: float
    miss: float
    dependent_share: float


def rate(count: float, total: int) -> Figures | None:
    """A share with Wilson's 95% interval."""
    if not total:
        return None
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    low, high = max(0.0, centre - reach), min(1.0, centre + reach)
    return {"rate": count / total, "low": low, "high": high, "buffers": total}


def _pearson_flagged(tally: Tally, false_alarms: int) -> list[float]:
    """By kind, the buffers past the limit on |r| that gives as many normal false alarms."""
    beyond = np.pad(np.cumsum(tally.by_correlation[:, ::-1], axis=1), ((0, 0), (1, 0)))
    place = np.interp(false_alarms, beyond[KINDS.index(NORMAL)], np.arange(R_BINS + 1))
    return [float(np.interp(place, np.arange(R_BINS + 1), row)) for row in beyond]


def _error_rates(tally: Tally, network: str) -> Figures:
    flagged = tally.flagged[network].tolist()
    pearson = _pearson_flagged(tally, flagged[KINDS.index(NORMAL)])

    def both(kind: str, missed: bool = False) -> Figures:
        at = KINDS.index(kind)
        total = int(tally.buffers[at])
        counts = {"network": flagged[at], "pearson": pearson[at]}
        return {who: rate(total - n if missed else n, total) for who, n in counts.items()}

    figures = {
        "false_alarms": {kind: both(kind) for kind in INDEPENDENT},
        "misses": {kind: both(kind, missed=True) for kind in DEPENDENT},
    }
    if tally.buffers[KINDS.index(REAL)]:
        figures["data"] = {"flagged": both(REAL), "shuffled": both(SHUFFLED)}
    return figures


def _paper_only(tally: Tally) -> Figures:
    medians = ERROR_EDGES[
        (2 * np.cumsum(tally.errors, axis=1) >= tally.buffers.sum()).argmax(axis=1)
    ]
    errors = zip(tally.largest_error, medians, tally.largest_share, strict=True)
    return {
        "errors": {
            name: {"largest": largest, "typical": median, "largest_share_of_tolerance": share}
            for name, (largest, median, share) in zip(FUNCTIONALS, errors, strict=True)
        },
        "spectrum": (tally.spectrum / max(1, tally.spectrum.sum())).tolist(),
        "published_spectrum": PUBLISHED_SPECTRUM,
    }


def _recommendation(tally: Tally, costs: Costs) -> Figures:
    def share_flagged(kinds: list[str]) -> Any:
        rows = [KINDS.index(kind) for kind in kinds]
        return np.cumsum(tally.by_level[rows].sum(axis=0)) / max(1, tally.buffers[rows].sum())

    false_alarms, misses = share_flagged([*INDEPENDENT]), 1 - share_flagged([*DEPENDENT])
    loss = costs.false_alarm * (1 - costs.dependent_share) * false_alarms
    loss += costs.miss * costs.dependent_share * misses
    best = int(np.argmin(loss[LEVELS <= 0.5]))
    return {
        "alpha": LEVELS[best],
        "expected_loss": loss[best],
        "false_alarms": false_alarms[best],
        "misses": misses[best],
    }


def summarise(tally: Tally, costs: Costs | None = None) -> Figures:
    networks = {
        network: {
            "near_threshold": tally.near_threshold[network],
            "faults": tally.fault_count[network],
            **_error_rates(tally, network),
            **(_paper_only(tally) if network == "paper" else {}),
        }
        for network in tally.networks
    }
    if costs and "wide" in networks and tally.buffers.sum() >= FEWEST_FOR_ADVICE:
        networks["wide"]["recommendation"] = _recommendation(tally, costs)
    return {
        "buffers": int(tally.buffers.sum()),
        "alpha": tally.settings.alpha,
        "seed": tally.settings.seed,
        "faults": tally.fault_count.total(),
        "networks": networks,
        "conversion": {
            "largest_change_in_r": tally.conversion_error,
            "paper_verdicts_changed": tally.conversion_flips,
        },
    }
