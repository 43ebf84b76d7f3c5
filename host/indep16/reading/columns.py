"""Columns' names, and the columns that a command line asks for."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import count

from ..errors import InputError
from .wording import listed, quoted

_NUMBER_OR_RANGE = re.compile(r"(\d{1,9})(-(\d{0,9}))?")


class Columns:
    """A header whose names are made unique. Positions count from 0, and users count from 1."""

    def __init__(self, header: Sequence[str], notes: list[str]) -> None:
        self.names = [" ".join(cell.split()) or str(i) for i, cell in enumerate(header, 1)]
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._positions.setdefault(name, []).append(position)
        for name, positions in list(self._positions.items()):
            suffixed = (f"{name} ({n})" for n in count(2))
            for position in positions[1:]:
                unique = next(new for new in suffixed if new not in self._positions)
                self.names[position], self._positions[unique] = unique, [position]
                notes.append(f"Column {position + 1} repeats a name, so it is {quoted(unique)}.")

    def select(self, items: Sequence[str]) -> list[tuple[int, bool]]:
        """Each position in the order asked for, and whether it was asked for on its own."""
        selected: list[tuple[int, bool]] = []
        for item in items:
            for part in [item] if item.strip() in self._positions else item.split(","):
                positions = self._find(part.strip())
                selected += [(position, len(positions) == 1) for position in positions]
        return selected

    def _find(self, part: str) -> Sequence[int]:
        positions = self._positions.get(part) or [
            position
            for name, same in self._positions.items()
            for position in same
            if name.casefold() == part.casefold()
        ]
        if len(positions) > 1:
            numbers = listed([position + 1 for position in positions])
            raise InputError(f"{quoted(part)} names columns {numbers}; give its number")
        if positions:
            return positions
        if span := _NUMBER_OR_RANGE.fullmatch(part):
            first = int(span[1])
            last = int(span[3] or len(self.names)) if span[2] else first
            if not 1 <= first <= last <= len(self.names):
                raise InputError(f"no columns {part}; they run from 1 to {len(self.names)}")
            return range(first - 1, last)
        folded = {name.casefold(): name for name in self.names}
        nearest = [folded[name] for name in get_close_matches(part.casefold(), folded)]
        advice = "the nearest names are" if nearest else "the names are"
        names = listed([quoted(name) for name in nearest or self.names])
        raise InputError(f"no column {quoted(part)}; {advice} {names}")
