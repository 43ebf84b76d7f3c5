"""Rows from a NumPy .npy file."""

import io
import math

from numpy.lib import format as npy_format

from ..errors import InputError
from .limits import check_shape
from .model import Rows


def read_npy(data: bytes) -> Rows:
    """Numbers become text, which is exact, so that every format passes the same checks."""
    stream = io.BytesIO(data)
    try:
        # The header comes first, because NumPy allocates whatever shape it claims.
        if npy_format.read_magic(stream) == (1, 0):
            shape, _, dtype = npy_format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = npy_format.read_array_header_2_0(stream)
        if dtype.kind not in "biuf":
            kind = "pickled objects" if dtype.hasobject else dtype
            raise InputError(f"the array holds {kind}; save an array of real numbers")
        if len(shape) not in (1, 2) or 0 in shape:
            raise InputError(f"the array has shape {shape}; save one of (samples, features)")
        check_shape(shape[0], math.prod(shape[1:]))
        array = npy_format.read_array(io.BytesIO(data)).reshape(shape[0], -1)
    except InputError:
        raise
    except Exception as error:  # a damaged header also fails in tokenize and ast
        raise InputError(f"not a readable .npy file ({error}); save it again") from error
    if dtype.kind == "b":
        array = array.astype(int)
    return {line: tuple(map(str, row.tolist())) for line, row in enumerate(array, 1)}
