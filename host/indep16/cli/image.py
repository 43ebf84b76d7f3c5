"""`indep16 image`."""

from argparse import Namespace

from indep16.boards import compiling, emulator, uf2
from indep16.cli import inputs
from indep16.cli.output import say
from indep16.cli.saving import write_whole
from indep16.errors import InputError

_LARGEST_BASE = 8 << 20  # no MicroPython image is near it


def run(options: Namespace) -> int:
    with (options.base or emulator.base_image()).open("rb") as file:
        base = file.read(_LARGEST_BASE)
    files = compiling.build(uf2.read(base).architecture)
    if autostart := inputs.autostart(options):
        if not autostart.fits_a_pico():
            raise InputError("a Pico's --pins are from 26 to 29, and its --led is LED or 0 to 29")
        files["main.py"] = autostart.program("main.py")
    write_whole(options.output, uf2.combine(base, files))
    say(
        f"Wrote {options.output}. Hold BOOTSEL, plug in the board, and copy the file to its drive.",
        "It replaces every file on the board: to keep them, use `indep16 flash` instead.",
    )
    return 0
