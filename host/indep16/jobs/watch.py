"""Follows a board's sequential test, on its own sensors or on samples sent to it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from indep16.auditing.detectors import Floats, as_buffers
from indep16.boards.board import Board
from indep16.boards.link import StateLostError
from indep16.model.convert import to_samples
from indep16_device import judge
from indep16_device.layout import protocol
from indep16_device.layout.outcomes import CERTAIN

RECORDING_HEADER = "# indep16 recording, format 1, {rate:g} samples a second\nx,y\n"
_RESTARTS_IN_A_ROW = 5


@dataclass(frozen=True)
class Plan:
    false_alarm: float = 0.01
    miss: float = 0.01
    weakest: float = 0.5
    seed: int = 0
    pins: tuple[int, int] = (26, 27)
    rate: float = 100

    def packed(self) -> bytes:
        rate = Fraction(self.rate).limit_denominator(240)
        errors = round(self.false_alarm * CERTAIN), round(self.miss * CERTAIN)
        fields = *self.pins, rate.numerator, rate.denominator, *errors
        return struct.pack(
            protocol.MONITOR_SETTINGS, *fields, int(1000 * self.weakest + 1e-6), self.seed
        )


@dataclass(frozen=True)
class Progress:
    """The state after one buffer. Each kind of evidence is a share of the way to its decision."""

    verdict: str
    reason: str
    samples: int
    withheld: int
    monotone: float  # 1 is "dependent", and -1 rules out the stated correlation
    shape: float  # 1 is "dependent"
    readings: NDArray[np.uint16]  # (16, 2) from live sensors, else empty

    @property
    def decided(self) -> bool:
        return self.verdict != judge.KEEP_SAMPLING


def _progress(reply: bytes) -> Progress:
    state, buffers, withheld, monotone, shape, *bounds = struct.unpack_from(
        protocol.MONITOR_STATE, reply
    )
    found, shape_found, clear = bounds
    readings = np.frombuffer(reply, "<u2", offset=struct.calcsize(protocol.MONITOR_STATE))
    return Progress(
        judge.VERDICTS[state],
        judge.REASONS[state],
        16 * buffers,
        withheld,
        round(monotone / (found if monotone > 0 else -clear), 3),
        round(shape / shape_found, 3),
        readings.reshape(2, -1).T,
    )


def follow(board: Board, plan: Plan, replay: Floats | None = None) -> Iterator[Progress]:
    """Yield after each buffer: for ever from the board's ADC, or through the replayed table.

    If the board restarts, so does the test in hand, from the next buffer.
    """
    buffers = None if replay is None else to_samples(as_buffers(replay))
    flags, seconds = (0, 16 / plan.rate) if buffers is None else (protocol.REPLAY, 0)
    done = failures = 0
    while True:
        try:
            board.ask(protocol.MONITOR_BEGIN, plan.packed(), flags, seconds=0.5)
            while buffers is None or done < len(buffers):
                payload = b"" if buffers is None else bytes(12) + buffers[done].tobytes()
                yield _progress(board.ask(protocol.MONITOR_STEP, payload, seconds=seconds))
                done, failures = done + 1, 0
            return
        except StateLostError:
            failures += 1
            if failures == _RESTARTS_IN_A_ROW:
                raise
