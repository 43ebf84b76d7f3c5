"""Compares a board's answers with the float reference's, on the same 16-bit samples."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indep16.auditing.detectors import Floats
from indep16.model.batch import FUNCTIONAL_UNIT, Answers, Settings
from indep16.reference import paper, wide
from indep16_device.layout.outcomes import CERTAIN, CLEAR, CONSTANT, DRIFT, FOUND

Flags = NDArray[np.bool_]
R_TOLERANCE = 0.001
PATH_TOLERANCE, PATH_RELATIVE_TOLERANCE = 0.0005, 0.001
DRIFT_TOLERANCE = 0.001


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


def of_wide(answers: Answers, expected: wide.Answer, settings: Settings) -> Agreement:
    pvalue = np.round(expected.pvalue * CERTAIN)
    flagged = pvalue <= settings.alpha_ppb
    outcome = np.where(
        flagged, np.where((expected.drift > 0) & settings.ordered, DRIFT, FOUND), CLEAR
    )
    differs = answers["outcome"] != np.where(expected.constant, CONSTANT, outcome)
    near = flagged & (np.abs(expected.drift) <= DRIFT_TOLERANCE)
    near &= np.isin(answers["outcome"], (FOUND, DRIFT))
    fault = (answers["score"] != expected.score) | (answers["pvalue"] != pvalue) | (differs & ~near)
    return Agreement(differs & ~fault, fault)
