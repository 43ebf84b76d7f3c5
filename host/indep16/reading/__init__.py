"""The one file reader: bytes → rows of text → a header and a body → chosen columns → numbers."""

from .model import ReadOptions, Table
from .priorities import read_priorities
from .reader import read_table

__all__ = ["ReadOptions", "Table", "read_priorities", "read_table"]
