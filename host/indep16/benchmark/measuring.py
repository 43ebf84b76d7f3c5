"""Runs the benchmark's two halves: the board's own timings, and the link's rate."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from indep16.api import running
from indep16.api.local import local_screen
from indep16.boards import compiling, repl
from indep16.boards.board import Board, serving
from indep16.boards.ports import VIRTUAL, Connection, connect
from indep16.errors import BoardError, WrongAnswerError
from indep16.model import batch
from indep16.model.convert import Samples, to_samples
from indep16.model.settings import Settings
from indep16.reference import paper
from indep16_device.layout import protocol

Figures = dict[str, Any]
_BUFFERS, _FEATURES = 24, 96
_LINK_SECONDS = 3
_REQUEST = protocol.REQUEST + protocol.TRAILER
_REPLY = protocol.HEADER + batch.ANSWERS["paper"].itemsize + protocol.TRAILER
_ECHO = f"""
import sys
def echo(read, write, request=bytearray({_REQUEST}), reply=bytes({_REPLY})):
    write(b"ready")
    while True:
        read(request)
        write(reply)
echo(sys.stdin.buffer.readinto, sys.stdout.buffer.write)
"""


def _buffers(rng: np.random.Generator, count: int) -> tuple[Samples, Samples]:
    """Half independent and half correlated; every third has ties."""
    x, noise = rng.normal(size=(2, count, 16))
    turn = np.arange(count)[:, None]
    y = turn % 2 * x + noise
    x, y = (np.where(turn % 3 == 0, np.round(4 * v), v) for v in (x, y))
    return to_samples(x), to_samples(y)


def _require(same: object, what: str) -> None:
    if not same:
        raise WrongAnswerError(f"the board's answer for {what} is wrong: run `indep16 validate`")


def _network_figures(measured: Figures, x: Samples, y: Samples) -> Figures:
    figures = {}
    for network, field in (("paper", "functionals"), ("wide", "pvalue")):
        own = measured[network]
        _require(
            np.array_equal(own["answers"], batch.run(network, x, y, Settings())[field]), network
        )
        figures[f"{network}_cycles"] = round(np.mean(own["cycles"]))
        figures[f"{network}_cycles_most"] = round(max(own["cycles"]))
        figures[f"{network}_cycles_new_arrays"] = round(np.mean(own["new_arrays"]))
    return figures


def _on_board(connection: Connection, rng: np.random.Generator) -> Figures:
    x, y = _buffers(rng, _BUFFERS)
    table = to_samples(rng.normal(size=(_FEATURES, 16))).T
    program = Path(__file__).with_name("on_board.py").read_text(encoding="utf-8")
    program += f"\nmain({np.hstack([x, y]).tolist()}, {table.tolist()})\n"
    patience = connection.patience
    try:
        output, traceback = repl.run(
            connection.port, program, 4 * patience.resend, 20 * patience.give_up
        )
        repl.release(connection.port)
    except OSError as error:
        raise BoardError(f"{connection.label} stopped answering during the benchmark") from error
    if traceback:
        raise BoardError(f"the benchmark stopped on the board: {traceback.splitlines()[-1]}")
    measured = json.loads(output)

    baseline = measured["float"]
    expected = paper.evaluate(x, y).functionals[: len(baseline["answers"])]
    _require(np.allclose(baseline["answers"], expected, rtol=0.01, atol=1e-4), "the baseline")
    doubled = batch.run("wide", x.reshape(-1, 32), y.reshape(-1, 32), Settings())["pvalue"]
    _require(np.array_equal(measured["twice"]["answers"], doubled), "32 samples")
    screen = running.run(local_screen, table.astype(float), Settings()).screen
    _require(measured["screen"]["keep"] == screen.keep(), "the screen")
    files = compiling.build(compiling.architecture_of(measured["mpy"]))
    return {
        **_network_figures(measured["networks"], x, y),
        "wide_cycles_32_samples": round(np.mean(measured["twice"]["cycles"])),
        "screen_pair_cycles": round(measured["screen"]["cycles"]),
        "heap_bytes": max(network["heap"] for network in measured["networks"].values()),
        "float_cycles": round(np.mean(baseline["cycles"])),
        "float_heap_bytes": baseline["heap"],
        "flash_bytes": sum(map(len, files.values())),
        "import_ram_bytes": measured["import_bytes"],
        "import_ms": round(measured["import_us"] / 1000),
    }


def _rate(send: Callable[[], int]) -> float:
    """Buffers a second, given a function that sends some and returns how many."""
    send()
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < _LINK_SECONDS:
        count += send()
    return round(count / elapsed, 1)


def _link_rate(board: Board, network: str, x: Samples, y: Samples) -> float:
    expected = batch.run(network, x, y, Settings())

    def send() -> int:
        answers = board.check([network], x, y, Settings())[network]
        same = all(
            np.array_equal(answers[name], expected[name]) for name in answers.dtype.names or ()
        )
        _require(same, f"{network} over the link")
        return len(x)

    return _rate(send)


def _echo_rate(connection: Connection, count: int, window: int) -> float:
    """The rate of a loop that only reads and writes as many bytes as `paper` takes."""
    port, patience = connection.port, connection.patience
    repl.launch(port, _ECHO.encode(), 4 * patience.resend)
    repl.read_until(port, b"ready", patience.give_up)

    def send() -> int:
        sent = received = 0
        deadline = time.monotonic() + patience.give_up
        while received < count * _REPLY:
            room = min(count, received // _REPLY + window) - sent
            port.write(bytes(room * _REQUEST))
            sent += room
            received += len(repl.read_waiting(port))
            if time.monotonic() > deadline:
                raise BoardError(f"{connection.label} lost bytes in the echo loop")
        return count

    return _rate(send)


def measure(name: str, seed: int) -> Figures:
    rng = np.random.default_rng(seed)
    with connect(name) as connection:
        with serving(connection) as board:
            greeting = board.link.greeting
            x, y = _buffers(rng, 16 * greeting.window)
            figures: Figures = {"board": connection.label, "description": greeting.board}
            for network in batch.ANSWERS:
                figures[f"{network}_buffers_per_second"] = _link_rate(board, network, x, y)
        if name == VIRTUAL:  # it has no clock cycles or heap of its own
            unknown = "paper_cycles", "wide_cycles", "screen_pair_cycles", "heap_bytes"
            return figures | dict.fromkeys(unknown)
        figures["echo_buffers_per_second"] = _echo_rate(connection, len(x), greeting.window)
        return figures | _on_board(connection, rng)
