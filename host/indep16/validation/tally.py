"""Sends buffers to a board and counts what comes back, in memory that does not grow."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indep16.api.running import run
from indep16.auditing.detectors import Floats
from indep16.boards.board import Board
from indep16.boards.remote_screen import RemoteScreen
from indep16.model import network_file
from indep16.model.batch import Answers
from indep16.model.convert import to_samples
from indep16.model.dtypes import dtype_of
from indep16.model.settings import Settings
from indep16.reference import paper, wide
from indep16.validation import agreement
from indep16.validation.faults import Fault
from indep16.validation.scenarios import HOSTILE, KINDS, NORMAL
from indep16_device.layout.memory import ENTRY
from indep16_device.layout.outcomes import CERTAIN, FOUND
from indep16_device.layout.weights import MOST_SHORT

Kinds = NDArray[np.int64]
R_BINS = 2000
ERROR_EDGES = np.logspace(-7, 0, 57)
LEVELS = network_file.shipped().common["level_pvalues"][::-1] / CERTAIN
_FAULTS_KEPT = 100


def _screened(board: Board, x: NDArray[Any], y: NDArray[Any], settings: Settings) -> Answers:
    def entry(table: NDArray[Any]) -> bytes:
        screen = run(partial(RemoteScreen, board), table, settings).screen
        return bytes(screen.entry(0, 1))

    tables = np.stack([x.astype(float), y], axis=-1)
    return np.frombuffer(
        b"".join(board.retrying(partial(entry, own)) for own in tables), dtype_of(ENTRY)
    )


class Tally:
    def __init__(self, networks: Sequence[str], settings: Settings) -> None:
        self.networks, self.settings = networks, settings
        self.buffers = np.zeros(len(KINDS), np.int64)
        self.flagged = {network: np.zeros(len(KINDS), np.int64) for network in networks}
        self.by_level = np.zeros((len(KINDS), len(LEVELS)), np.int64)  # wide, drift permitting
        self.by_correlation = np.zeros((len(KINDS), R_BINS), np.int64)
        self.spectrum = np.zeros(4, np.int64)
        self.errors = np.zeros((3, len(ERROR_EDGES)), np.int64)
        self.largest_error, self.largest_share = np.zeros(3), np.zeros(3)
        self.near_threshold, self.fault_count = Counter[str](), Counter[str]()
        self.faults: list[Fault] = []
        self.conversion_error, self.conversion_flips = 0.0, 0

    def add(self, board: Board, kinds: Kinds, x: Floats, y: Floats) -> None:
        # Hostile samples are sent as they are, offsets and all; x goes signed and y unsigned.
        as_is = (kinds == KINDS.index(HOSTILE))[:, None]
        x16, y16 = (np.where(as_is, v, to_samples(v)).astype(np.uint16) for v in (x, y))
        expected = self.compare(board, kinds, (x16 ^ 0x8000).view(np.int16), y16)

        exact = paper.evaluate(x, y)
        moved = np.nan_to_num(np.abs(exact.functionals[:, 0] - expected.functionals[:, 0]))
        self.conversion_error = max(self.conversion_error, moved.max())
        self.conversion_flips += int((exact.dependent != expected.dependent).sum())

    def compare(
        self, board: Board, kinds: Kinds, x: NDArray[Any], y: NDArray[Any], first: int | None = None
    ) -> paper.Answer:
        first = int(self.buffers.sum()) if first is None else first
        if x.shape[1] > MOST_SHORT:  # only a screen takes so many, and its buffers have no numbers
            answers = {"wide": _screened(board, x, y, self.settings)}
        else:
            answers = board.check(self.networks, x, y, self.settings, first)
        expected, verdicts = paper.evaluate(x, y), {}
        if "paper" in answers:
            verdicts["paper"] = agreement.of_paper(answers["paper"], expected)
            self._count_paper(kinds, answers["paper"], expected)
        if "wide" in answers:
            numbers = (first + np.arange(len(x))) * (x.shape[1] <= MOST_SHORT)
            reference = wide.evaluate(network_file.shipped(), x, y, self.settings.seed, numbers)
            verdicts["wide"] = agreement.of_wide(
                answers["wide"], reference, self.settings, x.shape[1]
            )
            passed = reference.drift <= 0
            levels = np.searchsorted(LEVELS, answers["wide"]["pvalue"][passed] / CERTAIN)
            np.add.at(self.by_level, (kinds[passed], levels.clip(max=len(LEVELS) - 1)), 1)

        for network, (near, fault) in verdicts.items():
            np.add.at(self.flagged[network], kinds, answers[network]["outcome"] == FOUND)
            self.near_threshold[network] += int(near.sum())
            self.fault_count[network] += int(fault.sum())
            for i in np.flatnonzero(fault)[: _FAULTS_KEPT - len(self.faults)].tolist():
                self.faults.append(Fault(network, first + i, x[i].tolist(), y[i].tolist()))
        size = np.nan_to_num(np.abs(expected.functionals[:, 0]))
        np.add.at(self.by_correlation, (kinds, (size * R_BINS).astype(int).clip(max=R_BINS - 1)), 1)
        np.add.at(self.buffers, kinds, 1)
        return expected

    def _count_paper(self, kinds: Kinds, answers: Answers, expected: paper.Answer) -> None:
        hamming = np.bitwise_count(answers["code"][kinds == KINDS.index(NORMAL)] & 7)
        self.spectrum += np.bincount(hamming, minlength=4)
        errors, tolerance = agreement.functional_errors(answers, expected)
        bins = np.searchsorted(ERROR_EDGES, errors).clip(max=len(ERROR_EDGES) - 1)
        np.add.at(self.errors, (np.arange(3), bins), 1)
        self.largest_error = np.maximum(self.largest_error, errors.max(axis=0))
        self.largest_share = np.maximum(self.largest_share, (errors / tolerance).max(axis=0))
