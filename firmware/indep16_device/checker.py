"""Tests one buffer of 16 paired samples at a time."""

import micropython
from micropython import const

from .arguments import LARGEST_SEED, SampleGate, require_alpha, require_integer
from .kernels import channel, paper, wide
from .verdicts import PERCENT, REASONS, VERDICTS

if False:  # for mypy: a board has no `typing`
    from typing import Any

# Both networks' memories start with these words.
_X_FLIP = const(0)
_Y_FLIP = const(1)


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
            self._memory, evaluate = wide.new_memory(), wide.evaluate
            self._outcome = wide.OUTCOME
            self._memory[wide.ALPHA] = alpha
            self._memory[wide.ORDERED] = bool(ordered)
            self._memory[channel.SEED] = seed
        elif network == "paper":
            self._memory, evaluate = paper.new_memory(), paper.evaluate
            self._outcome = paper.OUTCOME
        else:
            raise ValueError('network must be "wide" or "paper"')
        self._gate = SampleGate(16)
        # Finding a name costs hundreds of cycles, and a built-in's thousands: unpack them at once.
        # The first two are the arrays last admitted, whose type cannot have changed since.
        self._at_hand: list[Any] = [self, self, len, evaluate, self._memory, VERDICTS]

    @micropython.viper
    def check(self, x: object, y: object) -> object:
        """Return the verdict on two arrays of 16 samples, each of type 'h' or 'H'."""
        known_x, known_y, size, evaluate, memory, verdicts = self._at_hand
        if x is not known_x or y is not known_y or int(size(x)) != 16 or int(size(y)) != 16:
            gate, at_hand = self._gate, self._at_hand
            memory[_X_FLIP], memory[_Y_FLIP] = gate.sign_flip(x), gate.sign_flip(y)
            at_hand[0], at_hand[1] = x, y
        return verdicts[evaluate(memory, x, y)]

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
        return self._word("wide", channel.NUMBER)

    @number.setter
    def number(self, value: int) -> None:
        self._word("wide", channel.NUMBER)
        self._memory[channel.NUMBER] = require_integer("number", value, 0, LARGEST_SEED)

    @property
    def pvalue(self) -> int:
        """An upper bound on the last p-value, in parts per billion."""
        return self._word("wide", wide.PVALUE)

    @property
    def r(self) -> int:
        """Pearson's correlation. This and r0 and r1 are in 65536ths."""
        return self._word("paper", paper.R)

    @property
    def r0(self) -> int:
        return self._word("paper", paper.R0)

    @property
    def r1(self) -> int:
        return self._word("paper", paper.R1)

    @property
    def code(self) -> int:
        """The three neurons' bits: r's is the lowest."""
        return self._word("paper", paper.CODE)

    @property
    def hamming(self) -> int:
        return self._word("paper", paper.HAMMING)
