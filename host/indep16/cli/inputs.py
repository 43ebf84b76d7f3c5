"""From the options that several commands share to what the package takes."""

from argparse import Namespace
from dataclasses import fields

from indep16.boards.autostart import Autostart
from indep16.cli.parser import SENSOR_DEFAULTS
from indep16.errors import InputError
from indep16.reading import ReadOptions, Table, read_table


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


def two_columns(options: Namespace) -> Table:
    pair = table(options, [name for name in (options.x, options.y) if name is not None])
    if len(pair.names) != 2:
        raise InputError(f"--x and --y must name one column each: {len(pair.names)} are selected")
    return pair
