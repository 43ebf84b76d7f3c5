"""Known answers, which catch a miscompiled kernel or a wrong network file."""

from array import array

from ..kernels import paper, verdict
from ..kernels.correlation import correlate
from ..layout.memory import ANSWER, PAPER, SORT, WIDE
from ..layout.weights import HEADER
from ..network import header, shared, wide_memory
from ..words import address_of, zeros

_X = (12, -7, 30000, 5, -32768, 912, 12, 44, -300, 7, 2500, -1, 0, 32767, 12, -9000)
_Y = (9, 65535, 41000, 3, 17, 800, 11, 60, 64000, 9, 2100, 5, 0, 39000, 15, 52000)
# The paper's r, r0 and r1 for those samples. A test holds them to the float reference.
_PAPER_ANSWER = (19208, 808180, 1177270)


def folded(digest: int, words: "array[int]") -> int:
    for word in words:
        digest = (31 * digest + (word & 0xFFFFF)) & 0xFFFFFF
    return digest


def short_digest() -> int:
    """The wide network's answers on buffers that are tied, coarse, drifting and plain."""
    x, y = array("h", _X), array("H", _Y)
    memory, size, digest = wide_memory(WIDE.WORDS, 16), shared(16), 0
    memory[SORT.x_flip], memory[WIDE.alpha], memory[WIDE.ordered] = 0x8000, 500_000_000, 1
    for turn in range(8):
        verdict.evaluate(address_of(memory), size, x, y)
        correlate(address_of(memory), size, memory[WIDE.x_record], memory[WIDE.y_record])
        digest = folded(digest, memory[WIDE.answer : WIDE.answer + ANSWER.WORDS])
        x[turn], y[2 * turn] = x[15 - turn] // 3, x[2 * turn] & 0xFFFF
        for i in range(16 if turn > 4 else 0):
            x[i], y[i] = (i + i * i % 3, 2 * i + i % turn) if turn == 5 else (i % 5 // 4, i % 5 > 2)
    return digest


def passes() -> bool:
    memory = zeros(PAPER.WORDS)
    memory[SORT.x_flip] = 0x8000
    paper.evaluate(address_of(memory), 0, array("h", _X), array("H", _Y))
    functionals = tuple(memory[PAPER.r : PAPER.r1 + 1])
    return functionals == _PAPER_ANSWER and short_digest() == header()[HEADER.known_answers]
