"""An output is written whole or not at all, and replaces only an earlier one of its kind."""

import csv
import io
import os
import re
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from indep16.errors import InputError

STANDARD_OUTPUT = Path("-")
# How each output starts, by command and option. Release 0.1.0's tables count too.
_PAGE = rb"<!doctype html>\s<html lang=\"en\">[^\0]{0,400}<title>indep16 "
_OURS = {
    ("check", "csv"): rb"(\xef\xbb\xbf)?person,buffer,verdict,reason,dependent,pvalue,",
    ("screen", "csv"): rb"(\xef\xbb\xbf)?person,(kind,)?first,second,verdict,reason,dependent,",
    ("screen", "features_csv"): rb"(\xef\xbb\xbf)?person,feature,kept,group,depends_on,",
    ("check", "report"): _PAGE + b"check",
    ("screen", "report"): _PAGE + b"screen",
    ("monitor", "report"): _PAGE + b"monitor",
    ("validate", "report"): _PAGE + b"validation",
}
_HEAD_BYTES = 1024


def _inputs(options: Namespace) -> list[os.stat_result]:
    named = (vars(options).get(name) for name in ("file", "base", "replay", "priority"))
    paths = [Path(name) for name in named if name and str(name) != "-"]
    files = [path.stat() for path in paths if os.path.exists(path)]  # noqa: PTH110 (never raises)
    try:
        return files + [os.fstat(sys.stdin.fileno())] * (vars(options).get("file") == "-")
    except (AttributeError, OSError):  # standard input is not a file
        return files


def _is_ours(path: Path, command: str, option: str) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if command == "image":  # MicroPython's own UF2 starts the same way
            return head.startswith(b"UF2\n") and b"indep16_device" in file.read(40 << 20)
    return not head or bool(re.match(_OURS[command, option], head))


def check_outputs(options: Namespace) -> None:
    """Refuse outputs that would fail or do harm before any work is done, not after."""
    given, inputs, taken = vars(options), _inputs(options), set[Path]()
    printed = [
        given.get("json"),
        *(given.get(name) == STANDARD_OUTPUT for name in ("csv", "features_csv")),
    ]
    if sum(map(bool, printed)) > 1:
        raise InputError(
            "--json and a CSV table cannot both be printed: give the table a file name"
        )
    for name in ("csv", "features_csv", "report", "record", "output"):
        path = given.get(name)
        if not path or (path == STANDARD_OUTPUT and name.endswith("csv")):
            continue
        option = f"--{name.replace('_', '-')} {path}"
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{option} must name a file in a folder that exists")
        is_input = path.exists() and any(os.path.samestat(path.stat(), own) for own in inputs)
        if is_input or path.resolve() in taken:
            raise InputError(f"{option} would overwrite a file that this command uses")
        taken.add(path.resolve())
        if name == "record" and path.exists():
            raise InputError(f"{path} exists, and a recording is never overwritten")
        if path.is_file() and not options.force and not _is_ours(path, options.command, name):
            raise InputError(
                f"{option} would overwrite a file that is not an earlier output of this kind: "
                "choose another name, or add --force"
            )


def write_whole(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        path.write_bytes(content)
        return
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".indep16-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path} could not be written, and is as it was: {error.strerror}"
        ) from error


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula; an apostrophe stops it."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = sys.stdout if path == STANDARD_OUTPUT else io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    if path != STANDARD_OUTPUT and isinstance(text, io.StringIO):
        write_whole(path, text.getvalue().encode("utf-8-sig"))
