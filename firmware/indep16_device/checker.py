"""Tests one buffer of 16 paired samples at a time."""

from typing import TYPE_CHECKING

import micropython

from .arguments import SampleGate, require_alpha, require_integer
from .layout.memory import PAPER, SORT, WIDE
from .layout.outcomes import LARGEST_SEED
from .network import shared, zeros
from .verdicts import PERCENT, REASONS, VERDICTS

if TYPE_CHECKING:
    from typing import Any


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
        self, network: str = "wide", alpha: int = 5 * PERCENT, seed: int = 0, ordered: bool = True
    ) -> None:
        require_alpha(alpha)
        require_integer("seed", seed, 0, LARGEST_SEED)
        self.network = network
        if network == "wide":
            from .kernels.wide import evaluate

            self._memory, weights = zeros(WIDE.WORDS), shared()
            self._outcome = WIDE.outcome
            self._memory[WIDE.alpha] = alpha
            self._memory[WIDE.ordered] = bool(ordered)
            self._memory[WIDE.seed] = seed
        elif network == "paper":
            from .kernels.paper import evaluate

            self._memory, weights = zeros(PAPER.WORDS), 0
            self._outcome = PAPER.outcome
        else:
            raise ValueError('network must be "wide" or "paper"')
        self._gate = SampleGate(16)
        # Finding a name costs hundreds of cycles, and a built-in's thousands: unpack them at once.
        # The first two are the arrays last admitted, whose type cannot have changed since.
        self._at_hand: list[Any] = [self, self, len, evaluate, self._memory, weights, VERDICTS]

    @micropython.viper
    def check(self, x: Any, y: Any) -> Any:
        """Return the verdict on two arrays of 16 samples, each of type 'h' or 'H'."""
        known_x, known_y, size, evaluate, memory, weights, verdicts = self._at_hand
        if x is not known_x or y is not known_y or int(size(x)) != 16 or int(size(y)) != 16:
            gate, at_hand = self._gate, self._at_hand
            memory[SORT.x_flip], memory[SORT.y_flip] = gate.sign_flip(x), gate.sign_flip(y)
            at_hand[0], at_hand[1] = x, y
        return verdicts[evaluate(memory, weights, x, y)]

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
        return self._word("wide", WIDE.pvalue)

    @property
    def r(self) -> int:
        """Pearson's correlation. This and r0 and r1 are in 65536ths."""
        return self._word("paper", PAPER.r)

    @property
    def r0(self) -> int:
        return self._word("paper", PAPER.r0)

    @property
    def r1(self) -> int:
        return self._word("paper", PAPER.r1)

    @property
    def code(self) -> int:
        """The three neurons' bits: r's is the lowest."""
        return self._word("paper", PAPER.code)

    @property
    def hamming(self) -> int:
        return self._word("paper", PAPER.hamming)
