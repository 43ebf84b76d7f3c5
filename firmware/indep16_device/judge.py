"""Decides from live signals, as soon as the evidence allows, on up to 8 channels."""

from array import array
from collections import namedtuple
from typing import TYPE_CHECKING

import micropython
from micropython import const

from .arguments import require_integer
from .gate import SampleGate
from .kernels.channel import describe
from .kernels.integers import log
from .layout.memory import RECORD, SORT, WIDE
from .layout.outcomes import (
    ADRIFT,
    CERTAIN,
    LARGEST_SEED,
    OPEN,
    PROVEN,
    RHYTHM,
    RULED_OUT,
    SATURATED,
    STUCK,
    UNIT,
)
from .layout.signals import (
    BUFFER,
    CHANNEL_WORDS,
    MOST_CHANNELS,
    NO_SCORE,
    PAIR_WORDS,
    PLAIN,
    SETTINGS,
    SIGNALS,
    WATCHED,
)
from .network import shared, wide_memory
from .signals import plain, streams, watch
from .signals.fisher import fisher
from .verdicts import CANNOT_TELL, DEPENDENT, KINDS, PERCENT, REASONS
from .words import address_of, clear, zeros

if TYPE_CHECKING:
    from typing import Any

KEEP_SAMPLING = "keep sampling"
NOT_AS_STRONG = "no monotone dependence as strong as the stated one"
VERDICTS = (KEEP_SAMPLING, DEPENDENT, NOT_AS_STRONG, CANNOT_TELL, CANNOT_TELL, CANNOT_TELL)

# Channels count from 0. The scale and the lag are in samples; at a positive lag, `second` follows.
Finding = namedtuple("Finding", ("first", "second", "kind", "scale", "lag"))

_STRONGEST_MEAN = const(512)  # aiming at more would only make weaker relations slower to find
_FADING = const(2048)
_FAULTY_BUFFERS = const(4)
_PAIRS_A_READING = const(2)  # so the 28 pairs of 8 channels are done before the next buffer
_RECORD = const(RECORD.rows + BUFFER)


def reason_for(state: int, channel: int, channels: int) -> str:
    if state < STUCK:
        return REASONS[RHYTHM] if state == ADRIFT else ""
    name = "xy"[channel] if channels == 2 else f"channel {channel}"
    return name + (" is stuck" if state == STUCK else " is saturated")


@micropython.viper
def _fault(samples: ptr16, flip: int, low: int, high: int) -> int:
    clipped = varies = 0
    for i in range(BUFFER):
        sample = (samples[i] ^ flip) - flip
        clipped += int(sample <= low) | int(sample >= high)
        varies |= samples[i] ^ samples[0]
    return SATURATED if 2 * clipped >= BUFFER else OPEN if varies else STUCK


class Judge:
    """Takes buffers through `add`, or readings through `feed`. Neither allocates.

    `false_alarm` and `miss` are in parts per billion; the first is for all the channels and for the
    whole watch, up to its first "dependent". `weakest` is the smallest correlation that must not be
    missed, in thousandths. `rails` are the readings at or beyond which a sensor is saturated.
    """

    def __init__(
        self,
        false_alarm: int = PERCENT,
        miss: int = PERCENT,
        weakest: int = 500,
        seed: int = 0,
        rails: "tuple[int, int] | None" = None,
        channels: int = 2,
        signed: bool = False,
    ) -> None:
        require_integer("false_alarm (parts per billion)", false_alarm, 1000, 20 * PERCENT)
        require_integer("miss (parts per billion)", miss, 1000, 20 * PERCENT)
        require_integer("weakest (thousandths)", weakest, 100, 999)
        self.channels = require_integer("channels", channels, 2, MOST_CHANNELS)
        if rails and not (len(rails) == 2 and rails[0] < rails[1]):
            raise ValueError("rails must be the low reading and then the high one")
        self._rails = rails or (-0x8001, 0x10000)
        self._pairs = [(x, y) for x in range(channels) for y in range(x + 1, channels)]
        self._pair_count = len(self._pairs)  # finding a built-in costs 1,900 cycles
        self._signals = streams.signal_memory(channels, _FADING)
        self._size = shared(BUFFER)
        self._wide = wide_memory(WIDE.WORDS, BUFFER, (channels - 1) // 2 * 2 * _RECORD)
        self._wide[WIDE.seed] = require_integer("seed", seed, 0, LARGEST_SEED)
        self._records = self._wide[WIDE.x_record]
        self._plain = SETTINGS.WORDS + self._pair_count * WATCHED.WORDS
        self.words = zeros(self._plain + channels * PLAIN.WORDS)
        self._addresses = address_of(self.words), address_of(self._signals), address_of(self._wide)
        self._aim(false_alarm, miss, weakest)

        self._gate = SampleGate(BUFFER)
        self._lowest = -0x8000 if signed else 0
        # The latest buffer of readings.
        self.readings = [array("h" if signed else "H", BUFFER * [0]) for _ in range(channels)]
        self._given, self._flips = list(self.readings), channels * [-self._lowest]
        self._for_feeding = len, self.readings, channels, self._lowest, self.words, KEEP_SAMPLING
        self._faulty_runs, self._exchangeable = channels * [0], channels * [False]
        self._found = zeros(3 * self._pair_count)  # each pair's kind, scale and lag
        self.restart()

    def _aim(self, false_alarm: int, miss: int, weakest: int) -> None:
        words = self.words
        words[SETTINGS.weakest] = z = fisher(weakest * UNIT // 1000)
        words[SETTINGS.mean] = mean = min(_STRONGEST_MEAN, 34 * z // 10)
        # Of each pair's false alarms, the signal test has half, each direction 22%, and other
        # shapes 6%. A normal sum overshoots its line by 0.583 (Siegmund), so the line is nearer.
        each = log(CERTAIN) - log(false_alarm) + log(self._pair_count)
        words[SETTINGS.signal_bound] = each + 178
        words[SETTINGS.monotone_bound] = each + 388 - 149 * mean // 256
        words[SETTINGS.shape_bound] = each + 720 - 223
        words[SETTINGS.clear_bound] = clear_bound = log(CERTAIN) - log(miss)
        # 32 times as long as unrelated white signals take to be cleared.
        words[SETTINGS.patience] = max(32, 1024 * clear_bound // (z * z))

    def restart(self) -> None:
        """Forget all that has been seen, and begin a new watch."""
        clear(self._signals, SIGNALS.clock, len(self._signals))
        clear(self.words, SETTINGS.buffers, len(self.words))
        clear(self._found, 0, len(self._found))
        for channel in range(self.channels):
            self._faulty_runs[channel] = 0
        self.state = self._last_state = self._fault = OPEN
        self.faulty_channel = self.decisions = self.last_samples = 0

    def add(self, x: "Any", y: "array[int] | None" = None) -> str:
        """Take the next 16 samples of x and y, or of each array in the list x; give a verdict."""
        if (len(x) if y is None else 2) != self.channels:
            raise ValueError(f"expected an array for each of {self.channels} channels")
        self._finish()
        for channel in range(self.channels):
            samples = x[channel] if y is None else y if channel else x
            self._flips[channel] = self._gate.sign_flip(samples)
            self._given[channel] = samples
        self._begin()
        self._finish()
        return VERDICTS[self.state]

    @micropython.viper
    def feed(self, reading: "Any") -> "Any":
        """Take one value for each channel, and return a verdict if this call reached one.

        A buffer's work is spread over the next readings, so that no call takes long.
        """
        length, readings, channels, lowest, words, keep_sampling = self._for_feeding
        if length(reading) is not channels:
            raise ValueError(f"expected {channels} values, got {length(reading)}")
        word = ptr32(words)
        filled = word[SETTINGS.filled]
        for channel in range(int(channels)):
            value = int(~~reading[channel])  # on a PC, `int` alone would take a float
            if (value - int(lowest)) >> 16:  # an array would wrap it silently
                raise ValueError(f"a reading of {value} needs more than 16 bits, or signed=True")
            ptr16(readings[channel])[filled] = value & 0xFFFF
        word[SETTINGS.filled] = (filled + 1) & (BUFFER - 1)
        if filled == BUFFER - 1:
            self._take_readings()
        return self._go_on() if word[SETTINGS.unweighed] else keep_sampling

    def _take_readings(self) -> None:
        for channel in range(self.channels):
            self._given[channel], self._flips[channel] = self.readings[channel], -self._lowest
        self._begin()

    def _finish(self) -> None:
        while self.words[SETTINGS.unweighed]:
            self._go_on()

    def _begin(self) -> None:
        """Do each channel's work on the buffer."""
        settings, signals, address = self._addresses
        words, wide = self.words, self._wide
        if self.state != OPEN:
            self._start_again()
        words[SETTINGS.buffers] += 1
        for channel in range(self.channels):
            streams.load(signals, channel, self._given[channel], 0, BUFFER, self._flips[channel])
            self._check_sensor(channel)
        streams.advance(signals, BUFFER)
        any_exchangeable = False
        for channel in range(self.channels):
            samples = signals + SIGNALS.WORDS + channel * CHANNEL_WORDS
            plain.add(
                settings + self._plain + channel * PLAIN.WORDS, samples, words[SETTINGS.buffers]
            )
            white = watch.whiteness(signals, channel) == 2 and not self._signals[SIGNALS.markers]
            self._exchangeable[channel] = white
            any_exchangeable |= white
        wide[WIDE.number] = (wide[WIDE.number] + 1) & LARGEST_SEED
        for x in range(0, self.channels if any_exchangeable else 0, 2):
            y = x + 1 if x + 1 < self.channels else x
            wide[WIDE.x_column], wide[WIDE.y_column] = x, y
            wide[SORT.x_flip], wide[SORT.y_flip] = self._flips[x], self._flips[y]
            wide[WIDE.x_record] = self._records + x * _RECORD
            wide[WIDE.y_record] = self._records + (x + 1) * _RECORD
            describe(address, self._given[x], self._given[y], self._size)
        words[SETTINGS.unweighed] = self._pair_count

    def _check_sensor(self, channel: int) -> None:
        fault = _fault(self._given[channel], self._flips[channel], self._rails[0], self._rails[1])
        self._faulty_runs[channel] = self._faulty_runs[channel] + 1 if fault else 0
        if self._faulty_runs[channel] == _FAULTY_BUFFERS:
            self._faulty_runs[channel] = 0
            if not self._fault:
                self._fault, self._faulty = fault, channel

    def _start_again(self) -> None:
        """After a decision. Only a pair that was found forgets its evidence."""
        words, signals = self.words, self._signals
        for pair in range(self._pair_count):
            at = SETTINGS.WORDS + pair * WATCHED.WORDS
            found = words[at + WATCHED.state] == PROVEN
            clear(words, at if found else at + WATCHED.state, at + WATCHED.WORDS)
            if found:
                end = len(signals) - (self._pair_count - 1 - pair) * PAIR_WORDS
                clear(signals, end - PAIR_WORDS, end)
        self.state = self._fault = OPEN
        words[SETTINGS.buffers] = 0

    def _go_on(self) -> str:
        """Weigh the next few pairs, and after the last decide for them all."""
        settings, signals, wide = self._addresses
        sums, records, exchangeable = settings + self._plain, self._records, self._exchangeable
        words = self.words
        for _ in range(_PAIRS_A_READING):
            if words[SETTINGS.unweighed]:
                pair = self._pair_count - words[SETTINGS.unweighed]
                x, y = self._pairs[pair]
                state, shape = settings + SETTINGS.WORDS + pair * WATCHED.WORDS, NO_SCORE
                if exchangeable[x] or exchangeable[y]:
                    shape = watch.shape_score(
                        wide, self._size, records + x * _RECORD, records + y * _RECORD
                    )
                plain.bound(settings, state, sums + x * PLAIN.WORDS, sums + y * PLAIN.WORDS)
                watch.weigh(settings, state, signals, pair, x, y, shape)
                words[SETTINGS.unweighed] -= 1
        if not words[SETTINGS.unweighed]:
            self._decide()
        return VERDICTS[self.state]

    def _decide(self) -> None:
        words, seen = self.words, 0
        for pair in range(self._pair_count):
            seen |= 1 << words[SETTINGS.WORDS + pair * WATCHED.WORDS + WATCHED.state]
        if seen & 1 << PROVEN:
            self.state = PROVEN
        elif self._fault:
            self.state, self.faulty_channel = self._fault, self._faulty
        elif seen & 1 << OPEN:
            return
        else:
            self.state = ADRIFT if seen & 1 << ADRIFT else RULED_OUT
        self._last_state, self.last_samples = self.state, BUFFER * self.buffers
        self.decisions = (self.decisions + 1) & LARGEST_SEED
        for i in range(len(self._found)):
            self._found[i] = words[SETTINGS.WORDS + i // 3 * WATCHED.WORDS + WATCHED.kind + i % 3]

    @property
    def buffers(self) -> int:
        """How many the test in hand has taken."""
        return self.words[SETTINGS.buffers]

    @property
    def verdict(self) -> str:
        return VERDICTS[self.state]

    @property
    def reason(self) -> str:
        return reason_for(self.state, self.faulty_channel, self.channels)

    @property
    def last_verdict(self) -> str:
        """This, and the fields below, stay as the last decision left them until the next."""
        return VERDICTS[self._last_state]

    @property
    def last_reason(self) -> str:
        return reason_for(self._last_state, self.faulty_channel, self.channels)

    def _first_found(self, field: int) -> int:
        for at in range(0, len(self._found), 3):
            if self._found[at]:
                return self._found[at + field]
        return 0

    @property
    def kind(self) -> str:
        return KINDS[self._first_found(0)]

    @property
    def scale(self) -> int:
        return self._first_found(1)

    @property
    def lag(self) -> int:
        return self._first_found(2)

    @property
    def pairs(self) -> "list[Finding]":
        """The pairs found dependent. Unlike the other fields, this one allocates."""
        found = self._found
        return [
            Finding(x, y, KINDS[found[3 * pair]], found[3 * pair + 1], found[3 * pair + 2])
            for pair, (x, y) in enumerate(self._pairs)
            if found[3 * pair]
        ]
