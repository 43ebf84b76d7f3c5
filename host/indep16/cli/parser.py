"""Every command's options. Nothing slow is imported here, so that `--help` is quick."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from indep16_device import __version__

Number = TypeVar("Number", int, float)
SENSOR_DEFAULTS = _PINS, _RATE, _LED = (26, 27), 100, "LED"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _within(kind: type[Number], low: float, high: float) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        what = "a whole number" if kind is int else "a number"
        raise ArgumentTypeError(f"{text!r} is not {what} from {low:.10g} to {high:.10g}")

    return parse


def _pins(text: str) -> tuple[int | str, ...]:
    names = [name.strip() for name in text.split(",")]
    pins = tuple(int(name) if name.isdecimal() else name for name in names)
    plain = all(re.fullmatch(r"\w{1,16}", name, re.ASCII) for name in names)
    if not plain or not 2 <= len(pins) <= 8 or len(set(pins)) < len(pins):
        raise ArgumentTypeError(
            "give 2 to 8 different pins, by number or name, such as 26,27 or A0,A1"
        )
    return pins


def _board(parser: ArgumentParser, default: str | None = "virtual") -> None:
    parser.add_argument(
        "--board",
        default=default,
        help="virtual, pico-sim, auto, or a serial port or pyserial URL "
        f"(default: {default or 'auto, or virtual for a FILE'})",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def _seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=_within(int, 0, 2**30 - 1), default=0, help="default: 0")


def _level(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--alpha", type=_within(float, 1e-9, 0.5), default=0.05, help="false alarms (default: 0.05)"
    )
    _seed(parser)


def _file(parser: ArgumentParser, *, people: bool = True, columns: bool = True) -> None:
    group = parser.add_argument_group("reading the file")
    if people:
        group.add_argument("--by", metavar="COLUMN", help="treat each person in this column apart")
    for option in ("--columns", "--exclude") if columns else ():
        group.add_argument(
            option, nargs="+", action="extend", default=[], metavar="A,B", help="names, or 7-22"
        )
    group.add_argument("--delimiter", help="one character, tab or space")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    group.add_argument("--header", type=int, metavar="LINE", help="the names' line; 0 for none")
    group.add_argument("--sheet", help="of a workbook")
    group.add_argument("--encoding", default="utf-8-sig", help="default: UTF-8")


def _table_test(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV, TSV, .data, .xlsx, .npy, or - for stdin")
    _board(parser)
    _level(parser)
    parser.add_argument("--unordered", action="store_true", help="the rows are not in time order")
    _csv(parser, "--csv", "print CSV, or save it")
    _report(parser)


def _csv(parser: ArgumentParser, option: str, text: str) -> None:
    parser.add_argument(option, nargs="?", const=Path("-"), type=Path, metavar="OUT", help=text)


def _force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="let an output replace any other file")


def _report(parser: ArgumentParser) -> None:
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="write a page with plots")
    _force(parser)


def _sensors(parser: ArgumentParser, rate: Callable[[str], float]) -> None:
    parser.add_argument("--pins", type=_pins, default=_PINS, help="ADC pins (default: 26,27)")
    parser.add_argument("--rate", type=rate, default=_RATE, help="samples a second (default: 100)")


def _autostart(parser: ArgumentParser) -> None:
    parser.add_argument("--autostart", action="store_true", help="run a monitor from power-up")
    _sensors(parser, _within(int, 1, 500))
    parser.add_argument("--led", default=_LED, help="the pin that shows 'dependent'")


def _check(parser: ArgumentParser) -> None:
    _table_test(parser)
    for axis in "xy":
        parser.add_argument(f"--{axis}", required=True, metavar="COLUMN")
    parser.add_argument(
        "--resolution",
        nargs="+",
        type=_within(float, 1e-300, 1e300),
        metavar="STEP",
        help="the sensor's step, or x's and y's: marks verdicts that half a step can flip",
    )
    _file(parser, columns=False)


def _screen(parser: ArgumentParser) -> None:
    _table_test(parser)
    parser.add_argument(
        "--keep", type=_within(int, 1, 5000), metavar="K", help="also list the K least dependent"
    )
    parser.add_argument(
        "--priority",
        metavar="FILE",
        help="a number for each feature, higher first; or, with --by, `quality`",
    )
    parser.add_argument(
        "--max-correlation",
        type=_within(float, 0.001, 1),
        metavar="R",
        help="keep pairs apart by this limit, and not by their significance",
    )
    _csv(parser, "--features-csv", "the same for a row on each feature; --csv has the findings")
    _file(parser)


def _validate(parser: ArgumentParser) -> None:
    _board(parser)
    parser.add_argument("--network", choices=["paper", "wide", "both"], default="both")
    parser.add_argument(
        "--samples", type=_within(int, 5, 4096), default=16, help="in a buffer (default: 16)"
    )
    parser.add_argument("--buffers", type=_within(int, 1, 10**9), help="default: to suit the board")
    _level(parser)
    parser.add_argument("--data", dest="file", metavar="FILE", help="also test real feature pairs")
    parser.add_argument("--replay", type=Path, metavar="FAULTS.json", help="resend saved faults")
    _report(parser)
    costs = parser.add_argument_group("give all three to have an alpha recommended")
    for cost in ("--false-alarm-cost", "--miss-cost"):
        costs.add_argument(cost, type=_within(float, 1e-12, 1e12), metavar="COST")
    costs.add_argument("--dependent-share", type=_within(float, 0, 1), metavar="SHARE")
    _file(parser)


def _monitor(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="replay this, not the board's ADC")
    _board(parser, None)
    for axis in "xy":
        parser.add_argument(f"--{axis}", metavar="COLUMN", help="to watch just two of FILE's")
    _sensors(parser, _within(float, 0.005, 5000))
    for error in ("--false-alarm", "--miss"):
        parser.add_argument(
            error, type=_within(float, 1e-6, 0.2), default=0.01, help="default: 0.01"
        )
    parser.add_argument(
        "--weakest",
        type=_within(float, 0.1, 0.999),
        default=0.5,
        help="the weakest correlation that matters (default: 0.5)",
    )
    _seed(parser)
    parser.add_argument("--repeat", action="store_true", help="start again after each decision")
    parser.add_argument("--record", type=Path, metavar="NEW.csv", help="save the live samples")
    _report(parser)
    _file(parser, people=False)


def _flash(parser: ArgumentParser) -> None:
    _board(parser, "auto")
    _autostart(parser)


def _image(parser: ArgumentParser) -> None:
    parser.add_argument("--base", type=Path, metavar="MICROPYTHON.uf2", help="default: download it")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")
    _force(parser)
    _autostart(parser)


def _package(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        dest="folder",
        help="the folder to write to",
    )
    parser.add_argument(
        "--architecture",
        choices=("armv6m", "xtensa", "xtensawin", "rv32imc"),
        default="armv6m",
        help="armv6m for any Cortex-M (the default), xtensawin for an ESP32, rv32imc for RISC-V",
    )
    _force(parser)


def _bench(parser: ArgumentParser) -> None:
    _board(parser)
    _seed(parser)


_COMMANDS = {
    "check": (_check, "test two columns of a file"),
    "screen": (_screen, "find the features that repeat each other, and a subset to keep"),
    "monitor": (_monitor, "watch up to 8 signals until the evidence decides"),
    "validate": (_validate, "check a board against the float reference, and measure error rates"),
    "flash": (_flash, "install the firmware on a board that runs MicroPython"),
    "image": (_image, "write a UF2 with MicroPython and the firmware, for a blank Pico"),
    "package": (_package, "write the firmware as a folder for mip, for Thonny or for freezing"),
    "bench": (_bench, "measure a board's cycles, memory and link rate"),
}


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="indep16",
        description="Tell from a few examples, or from live signals, what depends on what.",
    )
    parser.add_argument("--version", action="version", version=f"indep16 {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (add_options, summary) in _COMMANDS.items():
        add_options(commands.add_parser(name, help=summary, description=summary))
    return parser
