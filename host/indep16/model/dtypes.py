"""NumPy's view of the firmware's layouts."""

from typing import Any

import numpy as np

from indep16_device.layout.notation import Block


def dtype_of(block: type[Block]) -> np.dtype[Any]:
    fields = [(name, f"<{code}", shape) for name, (code, shape) in block.FIELDS.items()]
    return np.dtype(fields, align=True)
