"""Installs the firmware through mpremote, touching none of the user's files."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from indep16.boards import compiling, repl
from indep16.boards.autostart import MARK, Autostart
from indep16.boards.board import serving
from indep16.boards.ports import Connection, locate, open_port, patience_for
from indep16.errors import BoardError
from indep16.model.sources import PACKAGE

_COPY_SECONDS = 600
# Half a file of machine code can crash a board that imports it at power-up, and so can a mixture
# of two releases. So files arrive in a folder apart, and the old ones go before any moves in.
_STAGE = "indep16_incoming"
_MOVE_IN = f"""
import os
def attempt(action, path):
    try:
        action(path)
    except OSError:
        pass
def empty(folder):
    for name, kind in [entry[:2] for entry in os.ilistdir(folder)]:
        (empty if kind == 0x4000 else os.remove)(folder + "/" + name)
paths = {{paths}}
attempt(empty, "{compiling.FOLDER}")
for path in paths:
    folders = path.split("/")[:-1]
    for depth in range(len(folders)):
        attempt(os.mkdir, "/".join(folders[: depth + 1]))
    attempt(os.remove, path)
for path in paths:
    os.rename("{_STAGE}/" + path.replace("/", "-"), path)
attempt(os.rmdir, "{_STAGE}")
"""
_PROBE = f"""
import json, os, sys
def names(folder):
    try:
        return os.listdir(folder)
    except OSError:
        return []
mark = {MARK.encode()!r}
starters = [name for name in ("main.py", "boot.py") if name in names("")]
ours = [name for name in starters if open(name, "rb").read(len(mark)) == mark]
shadows = [name for name in names("") if name.split(".")[0] == "{PACKAGE}"]
shadows += ["{compiling.FOLDER}/" + n for n in names("{compiling.FOLDER}") if n.endswith(".py")]
print(json.dumps([getattr(sys.implementation, "_mpy", 0), starters, ours, shadows]))
"""


@dataclass(frozen=True)
class Flashed:
    board: str
    description: str
    architecture: str
    files: int
    bytes: int
    starter: str | None  # the file that starts the monitor at power-up


def _ask(url: str, program: str) -> tuple[str, str]:
    """What a program printed on the board, and any traceback."""
    patience = patience_for(url)
    deadline = time.monotonic() + patience.give_up
    with open_port(url) as port:
        while time.monotonic() < deadline:
            try:
                return repl.run(port, program, patience.resend, patience.give_up)
            except TimeoutError:
                continue
            except OSError as error:
                raise BoardError(f"{url} was unplugged: run `indep16 flash` again") from error
    raise BoardError(
        f"{url} does not answer as MicroPython does: install MicroPython 1.23 or later on it, "
        "or for a blank Pico use `indep16 image`"
    )


def _probe(url: str, autostart: Autostart | None) -> tuple[int, list[str], list[str], list[str]]:
    output, traceback = _ask(url, _PROBE + (autostart.trial if autostart else ""))
    if traceback:
        cure = "check --pins and --led" if output else "it needs a standard MicroPython"
        raise BoardError(f"the board said {traceback.splitlines()[-1]!r}: {cure}")
    return tuple(json.loads(output))


def _copy(url: str, files: Mapping[str, bytes]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, _STAGE).mkdir()
        for path, content in files.items():
            Path(folder, _STAGE, path.replace("/", "-")).write_bytes(content)
        command = [sys.executable, "-m", "mpremote", "connect", f"port:{url}"]
        command += ["cp", "-r", "-f", _STAGE, ":", "+", "exec", _MOVE_IN.format(paths=list(files))]
        try:
            subprocess.run(
                command, cwd=folder, check=True, capture_output=True, timeout=_COPY_SECONDS
            )
        except subprocess.TimeoutExpired as error:
            raise BoardError("copying took too long: run `indep16 flash` again") from error
        except subprocess.CalledProcessError as error:
            words = (error.stdout + error.stderr).decode(errors="replace").strip().split("\n")[-1]
            raise BoardError(f"copying stopped ({words}): run `indep16 flash` again") from error


def _free_starter(present: list[str], ours: list[str], autostart: Autostart) -> str:
    for name in [*ours, "main.py", "boot.py"]:
        if name in ours or name not in present:
            return name
    raise BoardError(
        "main.py and boot.py are both yours, so nothing was written: flash without --autostart, "
        f"and add this to one of them: {autostart.background_line}"
    )


def flash(board: str, autostart: Autostart | None = None) -> Flashed:
    with locate(board, blank=True) as (url, label):
        mpy, present, ours, shadows = _probe(url, autostart)
        architecture = compiling.architecture_of(mpy)
        if shadows:
            raise BoardError(f"your {shadows[0]} on the board would hide the firmware: rename it")
        files, starter = compiling.build(architecture), None
        if autostart:
            starter = _free_starter(present, ours, autostart)
            files[starter] = autostart.program(starter)
        _copy(url, files)
        with open_port(url) as port, serving(Connection(port, label, patience_for(url))) as running:
            description = running.link.greeting.board
    size = sum(map(len, files.values()))
    return Flashed(label, description, architecture, len(files), size, starter)
