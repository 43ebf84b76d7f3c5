"""What a screen keeps of a batch's answers."""

import micropython

from ..kernels.integers import root
from ..layout.memory import ANSWER, ENTRY, FINDING, SUSPECT, SWEEP
from ..layout.notation import inline
from ..layout.outcomes import CERTAIN, DRIFT, FOUND, NEAR_DUPLICATE, RHYTHM, UNIT
from ..layout.weights import FEWEST
from .batch import entry_at
from .discoveries import record
from .graph import mark, marked
from .search import strength_place


@inline
def _deciding_pvalue(entry: ptr32) -> int:
    signal = entry[ANSWER.signal_pvalue]
    return CERTAIN if entry[ANSWER.outcome] != FOUND else signal if signal else entry[ANSWER.pvalue]


@inline
def _strength(entry: ptr32) -> int:
    signed = entry[ANSWER.correlation]
    return -signed if signed < 0 else signed


@micropython.viper
def suspects(job: int, count: int, bits: int, counts: int, pvalues: int, correlations: int) -> None:
    """Mark the pairs that the subset must avoid, and count the p-values of possible findings."""
    own, relations, histogram = ptr32(job << 2), ptr8(bits << 2), ptr32(counts << 2)
    size, limit = own[SWEEP.features], own[SWEEP.limit]
    for number in range(count):
        entry = entry_at(job, number)
        ptr32(pvalues << 2)[number] = entry[ANSWER.pvalue]
        ptr32(correlations << 2)[number] = entry[ANSWER.correlation]
        outcome = entry[ANSWER.outcome]
        strength = _strength(entry)
        withheld = int(outcome == DRIFT) | int(outcome == RHYTHM)
        own[SWEEP.withheld] += withheld
        if outcome == FOUND or (withheld and 1000 * strength >= NEAR_DUPLICATE * UNIT):
            mark(relations, size, FINDING, entry[ENTRY.first], entry[ENTRY.second])
        if outcome == FOUND:
            pvalue = _deciding_pvalue(entry)
            record(histogram, pvalue)
        # Twins are never both kept, even if they are too coarse or too few for a finding.
        if strength > limit if limit else (outcome == FOUND or withheld or strength >= UNIT - 1):
            mark(relations, size, SUSPECT, entry[ENTRY.first], entry[ENTRY.second])


@micropython.viper
def findings(job: int, count: int, bits: int, partners: int) -> None:
    """Of the pairs marked as possible findings, leave those that pass the cutoff."""
    own, relations, partner = ptr32(job << 2), ptr8(bits << 2), ptr32(partners << 2)
    for number in range(count):
        entry = entry_at(job, number)
        first, second = entry[ENTRY.first], entry[ENTRY.second]
        pvalue = _deciding_pvalue(entry)
        strength = _strength(entry)
        # Drift does not excuse a near-duplicate: the user must hear of it either way.
        if 1000 * strength >= NEAR_DUPLICATE * UNIT and entry[ANSWER.pvalue] < pvalue:
            pvalue = entry[ANSWER.pvalue]
        if pvalue > own[SWEEP.cutoff]:
            bit = second * own[SWEEP.features] + first
            relations[bit >> 3] ^= 1 << (bit & 7)
            continue
        for _ in range(2):
            if strength >= partner[first] >> 13:
                partner[first] = (strength + 1) << 13 | second
            first, second = second, first


@micropython.viper
def strengths(job: int, count: int, places: int, table: int, loads: int, sign: int) -> None:
    """Keep the shortlist's strengths, and add to each feature's load or take from it.

    The load decides who makes the shortlist. Its eighth powers put the strongest pairs first.
    """
    place, load = ptr32(places << 2), ptr32(loads << 2)
    for number in range(count):
        entry = entry_at(job, number)
        first, second = entry[ENTRY.first], entry[ENTRY.second]
        strength = _strength(entry)
        if entry[ENTRY.rows] < FEWEST:  # for all that is known, they are copies
            strength = UNIT
        if sign:
            square = strength * strength >> 12
            fourth = square * square >> 12
            load[first] += sign * ((fourth * fourth >> 8) + (square >> 2))
            load[second] += sign * ((fourth * fourth >> 8) + (square >> 2))
        elif place[first] | place[second] >= 0:
            first, second = place[first], place[second]
            ptr16(table << 2)[strength_place(first, second)] = strength


@micropython.viper
def raise_findings(job: int, bits: int, shortlist: int, row: int, table: int) -> None:
    """A curved or lagged finding counts as at least the correlation that is just significant."""
    own, relations, feature = ptr32(job << 2), ptr8(bits << 2), ptr32(shortlist << 2)
    least = (32 * UNIT) // int(root(own[SWEEP.examples] << 8))
    strength = ptr16((table << 2) + row * (row - 1))
    for place in range(row):
        found = marked(relations, own[SWEEP.features], FINDING, feature[row], feature[place])
        if found and strength[place] < least:
            strength[place] = least


@micropython.viper
def heaviest(loads: int, places: int, size: int) -> int:
    load, place = ptr32(loads << 2), ptr32(places << 2)
    choice = -1
    for feature in range(size):
        if place[feature] >= 0 and (choice < 0 or load[feature] >= load[choice]):
            choice = feature
    return choice
