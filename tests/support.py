"""What several test modules need: hard buffers, and a link that goes wrong."""

from array import array

import numpy as np
from scipy.stats import binom
from serial import SerialException

from indep16.model import batch
from indep16.model.convert import to_samples
from indep16.validation import scenarios


def mixed_buffers(rng, count, samples=16):
    """Half hostile, and half normal with every strength of correlation: x signed, y unsigned."""
    x, noise = rng.normal(size=(2, count, samples))
    plain = to_samples(np.array([x, rng.uniform(-3, 3, (count, 1)) * x + noise]))
    hostile = np.array(scenarios.hostile(rng, (count, samples))).astype(np.uint16)
    x, y = np.where(np.arange(count)[:, None] % 2, plain, hostile)
    return (x ^ 0x8000).view(np.int16), y


def assert_equal_answers(answers, expected):
    for name in answers.dtype.names:
        np.testing.assert_array_equal(answers[name], expected[name], name)


def assert_as_the_model(board, rng, count, samples, settings, first=0):
    x, y = mixed_buffers(rng, count, samples)
    for network, answers in board.check(["paper", "wide"], x, y, settings, first).items():
        assert_equal_answers(answers, batch.run(network, x.view("u2") ^ 0x8000, y, settings, first))


def as_array(row):
    return array("h" if row.dtype.kind == "i" else "H", row.tobytes())


def at_most(rate, count, doubt=1e-4):
    """The highest share that sampling error allows when the true rate is `rate`."""
    return binom.isf(doubt, count, rate) / count


class FaultyPort:
    """Wraps a port, and drops, flips, repeats or delays one byte in `one_in`, both ways."""

    def __init__(self, port, rng, one_in=None, ctrl_c=0.0):
        self.port, self.rng, self.one_in, self.ctrl_c = port, rng, one_in, ctrl_c
        self.late = {"out": b"", "in": b""}
        self.written = self.interrupts = 0
        self.at_byte = {}  # events, by the number of bytes written before them
        self.unplugged = self.dead = False

    def _damage(self, way, data):
        data, self.late[way] = bytearray(self.late[way] + data), b""
        count = self.rng.binomial(len(data), 1 / self.one_in) if self.one_in and data else 0
        for at in sorted(self.rng.choice(len(data), count, False), reverse=True) if count else ():
            if way == "out" and self.rng.random() < self.ctrl_c:
                data[at] = 3
                self.interrupts += 1
            elif (kind := self.rng.integers(4)) == 0:
                del data[at]
            elif kind == 1:
                data[at] ^= self.rng.integers(1, 256)
            elif kind == 2:
                data.insert(at, data[at])
            else:
                data, self.late[way] = data[:at], bytes(data[at:]) + self.late[way]
        return bytes(data)

    def write(self, data):
        self.written += len(data)
        for at in [at for at in self.at_byte if at <= self.written]:
            self.at_byte.pop(at)()
        if self.unplugged:
            raise SerialException("write failed: [Errno 5] Input/output error")
        if not self.dead:
            self.port.write(self._damage("out", data))

    def read(self, size):
        if self.late["out"]:
            self.port.write(self._damage("out", b""))
        return self._damage("in", self.port.read(size))

    def __getattr__(self, name):
        return getattr(self.port, name)
