"""The scale on which correlations add up evenly."""

import micropython

from ..kernels.integers import log
from ..layout.outcomes import UNIT


@micropython.viper
def fisher(correlation: int) -> int:
    """Fisher's z, in 256ths, of a correlation in 4096ths."""
    correlation = correlation if correlation < UNIT else UNIT - 1
    return (int(log(UNIT + correlation)) - int(log(UNIT - correlation))) >> 1
