"""The array in a NumPy .npy file."""

import io
import math

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from ..errors import InputError
from .limits import check_shape


def read_npy(data: bytes) -> NDArray[np.generic]:
    stream = io.BytesIO(data)
    try:
        if npy_format.read_magic(stream) == (1, 0):
            shape, fortran, dtype = npy_format.read_array_header_1_0(stream)
        else:
            shape, fortran, dtype = npy_format.read_array_header_2_0(stream)
        if dtype.kind not in "biuf":
            kind = "pickled objects" if dtype.hasobject else dtype
            raise InputError(f"the array holds {kind}; save an array of real numbers")
        if len(shape) not in (1, 2) or 0 in shape:
            raise InputError(f"the array has shape {shape}; save one of (samples, features)")
        check_shape(shape[0], math.prod(shape[1:]))
        array = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        array = array.reshape(shape[0], -1, order="F" if fortran else "C")
    except InputError:
        raise
    except Exception as error:  # a damaged header also fails in tokenize and ast
        raise InputError(f"not a readable .npy file ({error}); save it again") from error
    return array.view(np.uint8) if dtype.kind == "b" else array
