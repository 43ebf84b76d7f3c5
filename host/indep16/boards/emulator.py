"""Real MicroPython on an emulated Pico. All that the project knows about rp2040py is here."""

import logging
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from indep16.boards import uf2
from indep16.errors import BoardError

BUILT_IMAGE = user_cache_path("indep16") / "pico.uf2"  # where `make test` leaves one
_RELEASE = "1.25.0"
_START_SECONDS = 60


def base_image() -> Path:
    """MicroPython for the Pico: the one INDEP16_UF2 names, one built here, or the official one."""
    if named := os.environ.get("INDEP16_UF2"):
        if not Path(named).is_file():
            raise BoardError(f"INDEP16_UF2 names {named}, which is not a file")
        return Path(named)
    if BUILT_IMAGE.is_file() and uf2.is_whole(BUILT_IMAGE.read_bytes()):
        return BUILT_IMAGE

    from rp2040py.utils import firmware_retrieve

    logging.getLogger(firmware_retrieve.__name__).disabled = True  # the message below says more
    try:
        downloaded = firmware_retrieve.retrieve(firmware_retrieve.MICROPYTHON, _RELEASE)
    except OSError:
        downloaded = None
    if downloaded and not uf2.is_whole(downloaded.read_bytes()):
        downloaded.unlink()
        raise BoardError("the download of MicroPython was cut short, and is deleted: try again")
    if not downloaded:
        raise BoardError(
            "MicroPython for the Pico could not be downloaded: fetch a UF2 from "
            "micropython.org/download/RPI_PICO and name it in INDEP16_UF2"
        )
    return downloaded


@contextmanager
def running(image: bytes, options: Sequence[str] = ()) -> Iterator[str]:
    """Boot a UF2 in a process of its own, and give its console's pyserial URL."""
    with tempfile.TemporaryDirectory() as folder:
        file, log = Path(folder, "pico.uf2"), Path(folder, "log")
        file.write_bytes(image)
        command = [sys.executable, "-m", __name__, "micropython", "--image", str(file)]
        with (
            log.open("w") as output,  # a file: a pipe that nobody reads would stall the emulator
            subprocess.Popen(
                [*command, "--tcp-port", "0", *options],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,  # the user's Ctrl-C is for the host alone
            ) as process,
        ):
            try:
                deadline = time.monotonic() + _START_SECONDS
                while not (url := re.search(r"socket://[\d.:]+(?=`)", log.read_text())):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise BoardError(f"the emulator did not start: {log.read_text()[-300:]!r}")
                    time.sleep(0.05)
                yield url[0]
            finally:
                process.kill()


def _exit_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    from rp2040py.cli import main

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    main()
