"""What the wide network needs to know beside the samples."""

from dataclasses import dataclass

import numpy as np

from indep16.errors import InputError
from indep16_device.layout.outcomes import CERTAIN, LARGEST_SEED


@dataclass(frozen=True)
class Settings:
    alpha: float = 0.05
    seed: int = 0
    ordered: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.alpha, float | np.floating) or not 1e-9 <= self.alpha <= 0.5:
            raise InputError(f"alpha must be from 1e-9 to 0.5, not {self.alpha!r}")
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed <= LARGEST_SEED:
            raise InputError(f"seed must be an integer from 0 to {LARGEST_SEED}, not {self.seed}")

    @property
    def alpha_ppb(self) -> int:
        # Rounded down, but not for the float error that leaves a product just short of whole.
        return int(float(self.alpha) * CERTAIN + 1e-3)
