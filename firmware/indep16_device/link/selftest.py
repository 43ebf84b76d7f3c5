"""Known answers, which catch a miscompiled kernel or a wrong network file."""

from array import array

from ..kernels import paper, wide
from ..layout.memory import NETWORK, PAPER, SORT, WIDE
from ..network import image, shared

_X = (12, -7, 30000, 5, -32768, 912, 12, 44, -300, 7, 2500, -1, 0, 32767, 12, -9000)
_Y = (9, 65535, 41000, 3, 17, 800, 11, 60, 64000, 9, 2100, 5, 0, 39000, 15, 52000)
# The paper's r, r0 and r1 for those samples. A test holds them to the float reference.
_PAPER_ANSWER = (19208, 808180, 1177270)


def digest(memory: "array[int]", network: int) -> int:
    """Fold the wide network's answers on a few buffers into one word."""
    x, y = array("h", _X), array("H", _Y)
    memory[SORT.x_flip], memory[SORT.y_flip] = 0x8000, 0
    memory[WIDE.seed] = memory[WIDE.number] = 0
    memory[WIDE.alpha], memory[WIDE.ordered] = 500_000_000, 1
    result = 0
    for turn in range(8):
        outcome = wide.evaluate(memory, network, x, y)
        result = (31 * result + memory[WIDE.score] + memory[WIDE.level] + outcome) & 0xFFFFFF
        x[turn], y[2 * turn] = x[15 - turn] // 3, x[2 * turn] & 0xFFFF
    return result


def passes(paper_memory: "array[int]", wide_memory: "array[int]") -> bool:
    paper_memory[SORT.x_flip], paper_memory[SORT.y_flip] = 0x8000, 0
    paper.evaluate(paper_memory, 0, array("h", _X), array("H", _Y))
    functionals = tuple(paper_memory[PAPER.r : PAPER.r1 + 1])
    return (
        functionals == _PAPER_ANSWER
        and digest(wide_memory, shared()) == image()[NETWORK.known_answer]
    )
