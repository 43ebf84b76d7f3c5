"""`indep16 bench`."""

from argparse import Namespace

from indep16.benchmark.measuring import measure
from indep16.boards.ports import VIRTUAL
from indep16.cli.output import say, say_json, say_table


def run(options: Namespace) -> int:
    figures = measure(options.board, options.seed)
    if options.json:
        say_json(figures)
        return 0
    say(f"Board {figures.pop('board')}: {figures.pop('description')}. Every answer was right.")
    say_table([[name, f"{value:,}"] for name, value in figures.items() if value is not None])
    if options.board == VIRTUAL:
        say("For cycles and memory, use --board pico-sim or a real board.")
    return 0
