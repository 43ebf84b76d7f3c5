"""`indep16 flash`."""

from argparse import Namespace
from dataclasses import asdict

from indep16.boards.flashing import flash
from indep16.boards.ports import PICO_SIM, VIRTUAL
from indep16.cli import inputs
from indep16.cli.output import say, say_json
from indep16.errors import InputError


def run(options: Namespace) -> int:
    if options.board == VIRTUAL:
        raise InputError("the virtual board needs no flashing: name a port, auto or pico-sim")
    done = flash(options.board, inputs.autostart(options))
    if options.json:
        say_json(asdict(done))
        return 0
    say(
        f"Flashed board {done.board}: {done.description}",
        f"{done.files} files for {done.architecture}, {done.bytes:,} bytes. The self-test passed.",
    )
    if done.starter:
        say(f"{done.starter} starts the monitor at power-up.")
    if options.board == PICO_SIM:
        say("That emulator has now ended; other commands start their own, with the firmware in it.")
    return 0
