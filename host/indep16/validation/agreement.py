"""Compares a board's answers with the float reference's, on the same 16-bit samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indep16.auditing.detectors import Floats
from indep16.model.batch import FUNCTIONAL_UNIT, Answers
from indep16.model.settings import Settings
from indep16.reference import paper, wide
from indep16_device.layout.outcomes import (
    CERTAIN,
    CLEAR,
    CONSTANT,
    DRIFT,
    FOUND,
    RHYTHM,
    TOO_FEW,
    UNIT,
)

Flags = NDArray[np.bool_]
R_TOLERANCE = 0.001
PATH_TOLERANCE, PATH_RELATIVE_TOLERANCE = 0.0005, 0.001
DRIFT_TOLERANCE = 0.08  # standard deviations
TIED_TOLERANCE = 0.08  # of 1 plus a p-value's logarithm, where ties make it a formula's


class Agreement(NamedTuple):
    near_threshold: Flags  # the verdict differs, but only as much as rounding allows
    fault: Flags


def functional_errors(answers: Answers, expected: paper.Answer) -> tuple[Floats, Floats]:
    """Each functional's error, and its tolerance."""
    wanted = np.nan_to_num(expected.functionals)
    tolerance = np.maximum(PATH_TOLERANCE, PATH_RELATIVE_TOLERANCE * wanted)
    tolerance[:, 0] = R_TOLERANCE
    return np.abs(answers["functionals"] / FUNCTIONAL_UNIT - wanted), tolerance


def of_paper(answers: Answers, expected: paper.Answer) -> Agreement:
    errors, tolerance = functional_errors(answers, expected)
    size, constant = np.abs(expected.functionals), np.isnan(expected.functionals[:, 0])
    limits = [
        [paper.R_LIMIT, paper.PATH_LOW, paper.PATH_LOW],
        [paper.R_LIMIT, *2 * [paper.PATH_HIGH]],
    ]
    near = (np.abs(size[:, None] - limits) <= tolerance[:, None]).any(axis=1)
    bits = (answers["code"][:, None] >> np.arange(3) & 1).astype(bool)
    outcome = np.where(constant, CONSTANT, np.where(bits.sum(axis=1) >= 2, FOUND, CLEAR))
    fault = ((errors > tolerance) | ((bits != expected.bits) & ~near)).any(axis=1)
    fault |= answers["outcome"] != outcome
    return Agreement(((outcome == FOUND) != expected.dependent) & ~fault, fault)


def of_wide(answers: Answers, expected: wide.Answer, settings: Settings, count: int) -> Agreement:
    """The signal test has a self-test of its own, so its p-value is taken as given."""
    pvalue, fields = answers["pvalue"] / CERTAIN, answers.dtype.names or ()
    slack = expected.tied * TIED_TOLERANCE * (1 + np.abs(np.log(expected.pvalues)))
    within = np.abs(np.log(pvalue / expected.pvalues)) <= slack + 1e-9
    fault = ~(within | expected.tied & (np.maximum(pvalue, expected.pvalues) < 1e-7)).any(axis=0)
    fault |= answers["score"] != expected.score
    if "correlation" in fields:
        fault |= np.abs(answers["correlation"] / UNIT - expected.correlation) > R_TOLERANCE

    flagged = answers["pvalue"] <= settings.alpha_ppb
    unflagged = TOO_FEW if 2 / math.factorial(min(count, 20)) > settings.alpha else CLEAR
    withheld = (expected.drift > 0) & settings.ordered
    outcome = np.where(flagged, np.where(withheld, DRIFT, FOUND), unflagged)
    if "signal_pvalue" in fields:
        signal = answers["signal_pvalue"]
        decided = np.where(signal <= settings.alpha_ppb, FOUND, np.where(flagged, RHYTHM, CLEAR))
        outcome = np.where(signal, decided, outcome)
    differs = answers["outcome"] != np.where(expected.constant, CONSTANT, outcome)
    near = flagged & (np.abs(expected.drift) <= DRIFT_TOLERANCE)
    fault |= differs & ~(near & np.isin(answers["outcome"], (FOUND, DRIFT)))
    return Agreement(
        (differs | (flagged != (expected.pvalues[0] <= settings.alpha))) & ~fault, fault
    )
