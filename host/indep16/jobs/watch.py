"""Follows a board's watch, on its own sensors or on samples sent to it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from indep16.auditing.detectors import Floats
from indep16.boards.board import Board
from indep16.boards.link import StateLostError
from indep16.errors import InputError
from indep16.model.convert import Samples, to_samples
from indep16_device import judge
from indep16_device.layout import protocol
from indep16_device.layout.outcomes import CERTAIN, PROVEN
from indep16_device.layout.signals import BUFFER, MOST_CHANNELS
from indep16_device.verdicts import KINDS

RECORDING_HEADER = "# indep16 recording, format 1, {rate:g} samples a second\n{names}\n"
_RESTARTS_IN_A_ROW = 5


@dataclass(frozen=True)
class Plan:
    false_alarm: float = 0.01
    miss: float = 0.01
    weakest: float = 0.5
    seed: int = 0
    pins: tuple[int | str, ...] = (26, 27)
    rate: float = 100

    def packed(self, channels: int) -> bytes:
        rate = Fraction(self.rate).limit_denominator(240)
        errors = round(self.false_alarm * CERTAIN), round(self.miss * CERTAIN)
        fields = channels, rate.numerator, rate.denominator, *errors
        settings = struct.pack(
            protocol.MONITOR_SETTINGS.FORMAT, *fields, int(1000 * self.weakest + 1e-6), self.seed
        )
        settings += ",".join(map(str, self.pins)).encode()
        if len(settings) > protocol.REQUEST - protocol.HEADER:
            raise InputError("the names of the --pins are too long together: use shorter ones")
        return settings


@dataclass(frozen=True)
class Progress:
    """The state after one buffer. Each kind of evidence is a share of the way to its decision."""

    verdict: str
    reason: str
    samples: int  # since the last decision
    monotone: float  # for this and the next two, 1 is "dependent"
    shape: float
    signal: float
    clearance: float  # at 1, the plain correlation is bounded below the weakest that matters
    pairs: list[judge.Finding]
    readings: Samples  # (16, channels)

    @property
    def decided(self) -> bool:
        return self.verdict != judge.KEEP_SAMPLING


def _step(board: Board, plan: Plan, channels: int, buffer: NDArray[np.uint16] | None) -> Progress:
    def ask(what: int, channel: int = 0, payload: bytes = b"", seconds: float = 0) -> bytes:
        return board.ask(protocol.MONITOR_STEP, bytes([what, channel]) + payload, seconds=seconds)

    for channel, samples in enumerate(() if buffer is None else buffer):
        ask(protocol.PUT, channel, samples.tobytes())
    reply = ask(protocol.GO, seconds=BUFFER / plan.rate * (buffer is None))
    state, faulty, buffers, *shares = struct.unpack(protocol.MONITOR_STATE.FORMAT, reply)
    if buffer is None:
        buffer = np.array([np.frombuffer(ask(protocol.GET, c), "<u2") for c in range(channels)])
    found = struct.iter_unpack("<3Bb", ask(protocol.FOUND_PAIRS) if state == PROVEN else b"")
    monotone, shape, signal, clearance = (share / 1000 for share in shares)
    return Progress(
        judge.VERDICTS[state],
        judge.reason_for(state, faulty, channels),
        BUFFER * buffers,
        monotone,
        shape,
        signal,
        clearance,
        [
            judge.Finding(xy // 8, xy % 8, KINDS[kind], scale, scale * lag)
            for xy, kind, scale, lag in found
        ],
        buffer.T,
    )


def follow(board: Board, plan: Plan, replay: Floats | None = None) -> Iterator[Progress]:
    """Yield after each buffer: for ever from the board's ADC, or through the replayed table.

    If the board restarts, so does the watch, from the next buffer.
    """
    channels = len(plan.pins) if replay is None else replay.shape[1]
    if not 2 <= channels <= MOST_CHANNELS:
        raise InputError(
            f"a monitor takes 2 to {MOST_CHANNELS} channels, not {channels}: use --columns"
        )
    buffers = None
    if replay is not None:
        whole = to_samples(replay.T)[:, : len(replay) // BUFFER * BUFFER]
        buffers = whole.reshape(channels, -1, BUFFER).swapaxes(0, 1)
    board.require(protocol.WATCH_PART)
    done = failures = 0
    while True:
        try:
            flags = protocol.REPLAY * (buffers is not None)
            board.ask(protocol.MONITOR_BEGIN, plan.packed(channels), flags)
            while buffers is None or done < len(buffers):
                yield _step(board, plan, channels, None if buffers is None else buffers[done])
                done, failures = done + 1, 0
            return
        except StateLostError:
            failures += 1
            if failures == _RESTARTS_IN_A_ROW:
                raise
