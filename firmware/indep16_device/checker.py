"""Tests one buffer of 5 to 64 paired samples at a time."""

from typing import TYPE_CHECKING

import micropython

from .arguments import as_samples, require_alpha, require_integer
from .gate import SampleGate
from .layout.memory import ANSWER, PAPER, SORT, WIDE
from .layout.outcomes import LARGEST_SEED
from .layout.weights import FEWEST, MOST_SHORT
from .verdicts import PERCENT, REASONS, VERDICTS, thousandths
from .words import address_of, zeros

if TYPE_CHECKING:
    from typing import Any

_PAPER_FIELDS = ("r", "r0", "r1", "code", "hamming")


class Checker:
    """Holds all the memory that a test needs, so that `check` allocates nothing.

    >>> from array import array
    >>> checker = Checker()
    >>> x = array("h", [3, -1, 4, 1, -5, 9, 2, -6, 5, 8, -9, 7, 0, -3, 6, -8])
    >>> checker.check(x, array("h", [v * v for v in x]))
    'dependent'

    `alpha` is the false-alarm rate in parts per billion. Pass `ordered=False` when the samples
    are not in time order. The paper's network has no use for `alpha`, `seed` or `ordered`.
    """

    def __init__(
        self,
        network: str = "wide",
        alpha: int = 5 * PERCENT,
        seed: int = 0,
        ordered: bool = True,
        samples: int = 16,
    ) -> None:
        require_alpha(alpha)
        require_integer("seed", seed, 0, LARGEST_SEED)
        self.samples = require_integer("samples", samples, FEWEST, MOST_SHORT)
        self.network = network
        if network == "wide":
            from .network import shared, wide_memory

            self._size = shared(samples)  # before the code, while the heap is in one piece
            from .kernels.correlation import correlate
            from .kernels.verdict import evaluate

            self._correlate = correlate
            self._memory = memory = wide_memory(WIDE.WORDS, samples)
            self._outcome = WIDE.answer + ANSWER.outcome
            memory[WIDE.alpha], memory[WIDE.ordered], memory[WIDE.seed] = alpha, bool(ordered), seed
        elif network == "paper":
            if samples != 16:
                raise ValueError("the paper's network is a test of exactly 16 samples")
            from .kernels.paper import evaluate

            self._memory = memory = zeros(PAPER.WORDS)
            self._size, self._outcome = 0, PAPER.outcome
        else:
            raise ValueError('network must be "wide" or "paper"')
        self._gate = gate = SampleGate(samples)
        # Finding a name costs hundreds of cycles, so `check` unpacks them all at once.
        # The first is the signs for which the memory's flips are set.
        self._at_hand: list[Any] = [0, gate.held, gate.signs, gate.handle, samples, VERDICTS]
        self._at_hand += evaluate, address_of(memory), self._size

    @micropython.viper
    def check(self, x: Any, y: Any) -> Any:
        """Return the verdict on two arrays of `samples` samples, each of type 'h' or 'H'.

        Lists and tuples will do too, but they allocate.
        """
        known, held, signs, handle, count, verdicts, evaluate, address, size = self._at_hand
        held[0] = x
        held[1] = y
        if signs(handle, count) is not known:
            self._admit(x, y)
            x, y = held[0], held[1]
        return verdicts[evaluate(address, size, x, y)]

    def _admit(self, x: "Any", y: "Any") -> None:
        gate, memory = self._gate, self._memory
        x, y = as_samples(x), as_samples(y)
        memory[SORT.x_flip], memory[SORT.y_flip] = gate.sign_flip(x), gate.sign_flip(y)
        self._at_hand[0] = memory[SORT.x_flip] >> 15 | memory[SORT.y_flip] >> 14
        gate.held[0], gate.held[1] = x, y

    def _word(self, network: str, at: int) -> int:
        if network != self.network:
            raise AttributeError(f"only the {network} network has this field")
        return self._memory[at]

    @property
    def reason(self) -> str:
        """Why the last verdict was "cannot tell", or else the empty string."""
        return REASONS[self._memory[self._outcome]]

    @property
    def number(self) -> int:
        """The next buffer's number, which with the seed decides how its ties are broken."""
        return self._word("wide", WIDE.number)

    @number.setter
    def number(self, value: int) -> None:
        self._word("wide", WIDE.number)
        self._memory[WIDE.number] = require_integer("number", value, 0, LARGEST_SEED)

    @property
    def pvalue(self) -> int:
        """An upper bound on the last p-value, in parts per billion."""
        return self._word("wide", WIDE.answer + ANSWER.pvalue)

    @property
    def rank_correlation(self) -> int:
        """Spearman's, in thousandths; 0 for a constant channel."""
        first, second = self._word("wide", WIDE.x_record), self._memory[WIDE.y_record]
        return thousandths(self._correlate(address_of(self._memory), self._size, first, second))

    def __getattr__(self, name: str) -> int:
        """The paper's `r`, `r0` and `r1` in 65536ths, their bits' `code`, and its `hamming`."""
        if name not in _PAPER_FIELDS:
            raise AttributeError(name)
        return self._word("paper", PAPER.r + _PAPER_FIELDS.index(name))
