"""Installs the firmware through mpremote, touching none of the user's files."""

import json
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from indep16.boards import compiling, repl
from indep16.boards.autostart import MARK, Autostart
from indep16.boards.board import serving
from indep16.boards.ports import PORT_ERRORS, Connection, locate, open_port, patience_for
from indep16.errors import BoardError, WrongAnswerError
from indep16.model.sources import PACKAGE

_COPY_SECONDS = 1500
_FOLDER_BLOCKS = 16  # for the folders themselves
# Half a file of machine code can crash a board that imports it at power-up, and so can a mixture
# of two releases. So files arrive in a folder apart, and the old ones go before any moves in.
_STAGE = "indep16_incoming"
_HELPERS = """
import json, os, sys
# With an SD card, some boards start there but import from their flash.
root = ([p[:-3] for p in sys.path if p.endswith("/lib")] + [""])[0]
if root:
    os.chdir(root)
def attempt(action, path):
    try:
        return action(path)
    except OSError:
        return []
def walk(folder):
    for entry in list(attempt(os.ilistdir, folder)):
        path = folder + "/" + entry[0]
        yield from walk(path) if entry[1] == 0x4000 else [path]
def empty(folder):
    for path in walk(folder):
        os.remove(path)
"""
_MOVE_IN = f"""{_HELPERS}
paths = {{paths}}
empty("{compiling.FOLDER}")
for path in paths:
    folders = path.split("/")[:-1]
    for depth in range(len(folders)):
        attempt(os.mkdir, "/".join(folders[: depth + 1]))
    attempt(os.remove, path)
for path, name in paths.items():
    os.rename("{_STAGE}/" + name, path)
empty("{_STAGE}")
attempt(os.rmdir, "{_STAGE}")
"""
_MAKE_ROOM = f'{_HELPERS}\nempty("{compiling.FOLDER}")'
_PROBE = f"""{_HELPERS}
mark, names = {MARK.encode()!r}, os.listdir()
starters = [name for name in ("main.py", "boot.py") if name in names]
ours = [name for name in starters if open(name, "rb").read(len(mark)) == mark]
shadows = [name for name in names if name.split(".")[0] == "{PACKAGE}"]
shadows += [path for path in walk("{compiling.FOLDER}") if path.endswith(".py")]
old = [os.stat(path)[6] for path in walk("{compiling.FOLDER}")]
staged = dict((path.split("/")[-1], os.stat(path)[6]) for path in walk("{_STAGE}"))
disk = os.statvfs(root)
mpy = getattr(sys.implementation, "_mpy", 0)
print(json.dumps([mpy, root, starters, ours, shadows, disk[0], disk[3], old, staged]))
"""


class _Found(NamedTuple):
    mpy: int
    root: str
    starters: list[str]
    ours: list[str]
    shadows: list[str]
    block_bytes: int
    free_blocks: int
    old_sizes: list[int]  # of the files that flashing replaces
    staged: dict[str, int]  # the sizes of those that a cut-off attempt brought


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
            except PORT_ERRORS as error:
                raise BoardError(f"{url} was unplugged: run `indep16 flash` again") from error
    raise BoardError(
        f"{url} does not answer as MicroPython does: install MicroPython 1.23 or later on it, "
        "or for a blank Pico use `indep16 image`"
    )


def _probe(url: str, autostart: Autostart | None) -> _Found:
    output, traceback = _ask(url, _PROBE + (autostart.trial if autostart else ""))
    if traceback:
        cure = "check --pins and --led" if output else "it needs a standard MicroPython"
        raise BoardError(f"the board said {traceback.splitlines()[-1]!r}: {cure}")
    return _Found(*json.loads(output))


def _staged_name(path: str, content: bytes) -> str:
    """With its size, this tells whether a file has already arrived."""
    return f"{zlib.crc32(content, zlib.crc32(path.encode())):08x}"


def _make_room(url: str, found: _Found, files: Mapping[str, bytes]) -> None:
    """Remove the old firmware first only if the new one does not fit beside it."""

    def blocks(sizes: Iterable[int]) -> int:
        return sum(-(-size // found.block_bytes) for size in sizes)

    short = blocks(map(len, files.values())) + _FOLDER_BLOCKS - found.free_blocks
    if short > blocks(found.old_sizes):
        kib = (short - blocks(found.old_sizes)) * found.block_bytes // 1024 + 1
        raise BoardError(
            f"the board's file system is {kib} KiB short of room, so nothing was written"
        )
    if short > 0:
        _ask(url, _MAKE_ROOM)


def _copy(url: str, root: str, files: Mapping[str, bytes], finish: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, _STAGE).mkdir()
        for name, content in files.items():
            Path(folder, _STAGE, name).write_bytes(content)
        command = [sys.executable, "-m", "mpremote", "connect", f"port:{url}"]
        command += ["cp", "-rf", _STAGE, f":{root}", "+", "exec", finish]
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
        found = _probe(url, autostart)
        architecture = compiling.architecture_of(found.mpy)
        if shadows := found.shadows:
            raise BoardError(f"your {shadows[0]} on the board would hide the firmware: rename it")
        files, starter = compiling.build(architecture), None
        if autostart:
            starter = _free_starter(found.starters, found.ours, autostart)
            files[starter] = autostart.program(starter)
        names = {path: _staged_name(path, content) for path, content in files.items()}
        missing = {
            name: files[path]
            for path, name in names.items()
            if found.staged.get(name) != len(files[path])
        }
        _make_room(url, found, missing)
        _copy(url, found.root, missing, _MOVE_IN.format(paths=names))
        with open_port(url) as port, serving(Connection(port, label, patience_for(url))) as running:
            if not running.passes_whole_self_test():
                raise WrongAnswerError(f"{label} failed its self-test: run `indep16 validate`")
            description = running.link.greeting.board
    size = sum(map(len, files.values()))
    return Flashed(label, description, architecture, len(files), size, starter)
