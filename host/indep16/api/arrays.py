"""From what callers pass to arrays of numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from indep16.errors import InputError
from indep16.reading import Table


def numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    """An array of real numbers with none masked, or an error that names the argument."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values: leave those samples out")
    try:
        array = np.asarray(values)
        if array.dtype == object:  # as from a DataFrame of nullable or mixed types
            array = np.array(array.tolist())
    except ValueError as error:
        raise InputError(f"{name} is not a rectangular array") from error
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise InputError(f"{name} must hold integers or floats of up to 64 bits, not {array.dtype}")
    return array


def refuse(name: str, array: NDArray[Any], bad: NDArray[np.bool_]) -> None:
    for place in np.argwhere(bad)[:1].tolist() if bad.any() else ():
        raise InputError(f"{name}{place} is {array[tuple(place)]}: every sample must be finite")


def _floats(values: NDArray[Any]) -> NDArray[np.float64]:
    """Along the first axis. Where floats would merge large integers, keep just their order."""
    if values.dtype.kind in "iu" and values.size and max(-int(values.min()), values.max()) >> 53:
        values = (values - values.min(axis=0)).view(f"u{values.itemsize}")
        if values.max() > 2**53:
            values = np.apply_along_axis(lambda v: np.unique(v, return_inverse=True)[1], 0, values)
    return np.asarray(values, np.float64)


def _series(name: str, series: Any) -> NDArray[np.float64]:
    present = series.notna().to_numpy()
    if getattr(series.dtype, "ordered", False):
        series = series.cat.codes
    column = np.full(len(series), np.nan)
    if present.any():
        column[present] = _floats(numbers(f"column {name!r}", series[present]))
    return column


def as_table(table: Any) -> Table:
    """An array or a DataFrame. NaN, None, NA and masked values are gaps."""
    names = [str(name) for name in getattr(table, "columns", [])]
    if names and hasattr(table, "iloc"):  # its columns may each have their own type
        if all(kind == np.float64 for kind in table.dtypes):
            values = table.to_numpy()
        else:
            values = np.column_stack([_series(n, table.iloc[:, i]) for i, n in enumerate(names)])
    else:
        given = numbers("table", np.ma.getdata(table) if np.ma.isMA(table) else table)
        if given.ndim != 2:
            raise InputError(f"table has shape {given.shape}, but must be (rows, features)")
        values, names = _floats(given), names or [str(i) for i in range(given.shape[1])]
        if np.ma.is_masked(table):
            values = np.where(table.mask, np.nan, values)
    refuse("table", values, np.isinf(values))
    return Table(tuple(names), values, np.arange(len(values)), None, ())
