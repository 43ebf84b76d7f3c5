"""Pieces of messages that stay short and on one line, whatever the file holds."""

from collections.abc import Sequence


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Sequence[object], most: int = 6) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest


def skipped(lines: Sequence[int], reason: str) -> list[str]:
    """The note for these lines, or no note if there are none."""
    return [f"Skipped line{'s' * (len(lines) > 1)} {listed(lines)}: {reason}."] if lines else []
