import json
import os
import textwrap
import warnings
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from indep16.boards import compiling, emulator, ports, repl, uf2
from indep16.errors import BoardError

WIRING = "--board-spec", f"{Path(__file__).with_name('wired_board.py')}:BOARD"
PATIENCE = ports.Patience(resend=4, give_up=120, slowdown=80)  # other tests share the processor


@pytest.fixture(scope="session")
def base():
    try:
        return emulator.base_image()
    except BoardError as error:
        if os.environ.get("CI"):
            raise
        warnings.warn(f"THE EMULATED PICO WAS NOT TESTED: {error}", stacklevel=1)
        pytest.skip(f"THE EMULATED PICO WAS NOT TESTED: {error}")


@pytest.fixture(scope="session")
def firmware():
    return compiling.build("armv6m")


@pytest.fixture
def boot(base, tmp_path, monkeypatch):
    """Boots a wired Pico, from the files for its file system or from a whole UF2."""
    log = tmp_path / "wired.log"
    log.touch()
    monkeypatch.setenv("WIRED_LOG", str(log))
    monkeypatch.setattr(ports, "EMULATED_PATIENCE", PATIENCE)

    def events(name):
        lines = [line.split() for line in log.read_text().split("\n")[:-1]]
        return [(int(nanos), int(cycles)) for event, nanos, cycles in lines if event == name]

    with ExitStack() as stack:

        def start(content):
            image = (
                content if isinstance(content, bytes) else uf2.combine(base.read_bytes(), content)
            )
            url = stack.enter_context(emulator.running(image, WIRING))

            def run(program):
                """What the program printed last, as JSON. In a function, names cost no heap."""
                program = f"def main():\n{textwrap.indent(program, ' ')}\nimport json\nmain()"
                with ports.open_port(url) as port:
                    output, traceback = repl.run(port, program, 30, 900)
                assert not traceback
                return json.loads(output.splitlines()[-1])

            return SimpleNamespace(url=url, run=run, events=events)

        yield start


@pytest.fixture
def pico(boot, firmware):
    return boot(firmware)
