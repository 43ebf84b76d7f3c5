"""A file with one number for each feature."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from .reader import read_table


def read_priorities(source: str, names: Sequence[str]) -> list[float]:
    """A name and a number on each line; or one row or column of numbers, in the features' order.

    A row may have the features' names above it, in any order.
    """
    table = read_table(source)
    values = table.values
    if len(values) == 1 and set(names) <= set(table.names):
        by_name = dict(zip(table.names, values[0], strict=True))
    elif any(note.startswith("Left out column") for note in table.notes) or min(values.shape) > 1:
        table = read_table(source, by="1")
        by_name = dict(zip(table.labels or (), table.values[:, -1], strict=True))
    elif values.size == len(names):
        by_name = dict(zip(names, values.ravel(), strict=True))
    else:
        raise InputError(f"{source} has {values.size} priorities for {len(names)} features")
    for name in names:
        if np.isnan(by_name.get(name, np.nan)):
            raise InputError(f"{source} has no priority for {name!r}")
    return [float(by_name[name]) for name in names]
