"""The largest input. Unless all are plain numbers, each cell is held as a Python string."""

from ..errors import InputError

LIMITS = {
    "bytes": 100_000_000,
    "unpacked bytes": 200_000_000,
    "rows": 2_000_000,
    "columns": 16_384,
    "cells": 10_000_000,
}


def check_limit(unit: str, count: int) -> None:
    if count > LIMITS[unit]:
        raise InputError(f"over the limit of {LIMITS[unit]:,} {unit}; split it into smaller files")


def check_shape(rows: int, columns: int) -> None:
    check_limit("rows", rows)
    check_limit("columns", columns)
    check_limit("cells", rows * columns)
