"""From the options that several commands share to what the package takes."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from indep16.boards.autostart import Autostart
from indep16.cli.parser import SENSOR_DEFAULTS
from indep16.errors import InputError
from indep16.reading import ReadOptions, Table, read_priorities, read_table
from indep16_device import __version__

_RECORDED = "by alpha seed unordered keep priority max_correlation false_alarm miss weakest samples"


def table(options: Namespace, columns: list[str] | None = None) -> Table:
    given = vars(options)
    return read_table(
        options.file,
        ReadOptions(**{field.name: given[field.name] for field in fields(ReadOptions)}),
        by=given.get("by"),
        columns=given.get("columns", []) if columns is None else columns,
        exclude=given.get("exclude", []),
    )


def autostart(options: Namespace) -> Autostart | None:
    chosen = Autostart(options.pins, options.rate, options.led)
    if not options.autostart and chosen != Autostart(*SENSOR_DEFAULTS):
        raise InputError("--pins, --rate and --led need --autostart")
    return chosen if options.autostart else None


def priority(options: Namespace, names: Sequence[str]) -> Any:
    if options.priority == "quality" and not options.by:
        raise InputError("--priority quality needs --by, to compare each person with the others")
    if options.priority in (None, "quality"):
        return options.priority
    return read_priorities(options.priority, names)


def provenance(options: Namespace, table: Table | None, board: str) -> dict[str, str]:
    """What a report records of how it was made."""
    given = {name: vars(options).get(name) for name in _RECORDED.split()}
    settings = ", ".join(f"{name} = {value}" for name, value in given.items() if value is not None)
    facts = {"Version": f"indep16 {__version__}", "Board": board, "Settings": settings}
    if table:
        facts |= {"Input": Path(options.file).name, "Its SHA-256": table.checksum}
        facts["Columns"] = ", ".join(table.names)
    return facts


def two_columns(options: Namespace) -> Table:
    pair = table(options, [name for name in (options.x, options.y) if name is not None])
    if len(pair.names) != 2:
        raise InputError(f"--x and --y must name one column each: {len(pair.names)} are selected")
    return pair
