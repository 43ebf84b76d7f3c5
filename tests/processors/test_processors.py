"""Real MicroPython on Xtensa, RISC-V and Cortex-M3, against the virtual board."""

import json
import subprocess
import sys

import numpy as np
import pytest

from indep16.boards import compiling, ports, repl
from indep16.boards.board import open_board
from indep16.cli import main
from indep16.model.settings import Settings
from tests.conftest import SHARED
from tests.support import assert_as_the_model
from tools.benchmarks import signal_suite

RUN = SHARED / "other-boards" / "run"
HOLD_OPEN = "import os, sys; print(os.environ['BOARD'], flush=True); sys.stdin.read()"
ARCHITECTURES = {"xtensa": "xtensawin", "rv32": "rv32imc", "m3": "armv6m"}


@pytest.fixture(scope="module", params=ARCHITECTURES)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def board(kind):
    if not SHARED.is_dir():
        pytest.skip("the emulated processors are in ../shared, which is absent")
    command = [sys.executable, RUN, kind, sys.executable, "-c", HOLD_OPEN]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        port = run.stdout.readline().strip()
        assert port, "the emulator did not start"
        assert main(["flash", "--board", port]) == 0
        yield port


def assert_as_on_the_host(cli, board, *arguments):
    def records(name):
        lines = cli(*arguments, "--json", "--board", name).out.splitlines()
        return [json.loads(line) | {"board": None, "description": None} for line in lines]

    expected = records("virtual")
    assert records(board) == expected
    return expected[-1]


def test_validate(cli, board):
    figures = cli("validate", "--board", board, "--buffers", 300, "--json").json()
    assert figures["self_test_passed"]
    assert figures["networks"] == cli("validate", "--buffers", 300, "--json").json()["networks"]


@pytest.mark.parametrize("samples", [5, 16, 31, 64])
def test_it_equals_the_host_model_bit_for_bit(board, rng, samples):
    with open_board(board) as running:
        assert_as_the_model(running, rng, 40, samples, Settings(0.2, 7))


def test_signals(cli, board, table_file, rng):
    path = table_file(np.c_[signal_suite.RELATED["square"](rng, (1, 300))].reshape(2, -1).T)
    assert assert_as_on_the_host(cli, board, "check", path, "--x", 1, "--y", 2)["kind"] == "curved"


def test_check_screen_and_monitor(cli, board, table_file, rng):
    values = np.round(rng.normal(size=(64, 1)) * 2 + rng.normal(size=(64, 6)) * [1, 1, 2, 3, 5, 9])
    values[:, 3:] += np.arange(64)[:, None] % 16
    path, pair = table_file(values), ("--x", "c0", "--y", "c1")
    assert assert_as_on_the_host(cli, board, "check", path, *pair)["dependent"]
    assert assert_as_on_the_host(cli, board, "screen", path, "--keep", 3)["groups"]
    assert assert_as_on_the_host(cli, board, "monitor", path, *pair)["verdict"] == "dependent"


def test_stores_at_far_constant_indices_are_safe(board, kind, tmp_path):
    source = tmp_path / "indep16_device" / "far.py"
    source.parent.mkdir()
    source.write_text("""
@micropython.viper
def store(word: ptr32) -> int:
    word[300] = 7
    word[301] += 2
    ptr16(word)[400] = ptr8(word)[500] = word[300] + word[301]
    return int(sum((word[200], word[125])))
""")
    code = compiling.viper_module(source, ARCHITECTURES[kind])
    program = f"f = open('far.mpy', 'wb'); f.write({code}); f.close(); import far\n"
    with ports.open_port(board) as port:
        assert repl.run(port, program + "print(far.store(bytearray(1600)))", 2, 20) == (
            "18\r\n",
            "",
        )


def test_a_checker_tells_the_arrays_types_and_refuses_the_rest(board):
    program = """
from array import array
from indep16_device import Checker
checker, order = Checker(ordered=False), [7 * i % 16 for i in range(16)]
signed = array("h", [1000 * v - 8000 for v in order])
unsigned = memoryview(array("H", [0] + [4000 * v for v in order]))[1:]
for x in (signed, unsigned, order, signed[1:], array("i", order), bytes(16), None):
    try:
        checker.check(x, signed)
        print(checker.rank_correlation)
    except (TypeError, ValueError) as error:
        print(type(error).__name__)
"""
    with ports.open_port(board) as port:
        answers = repl.run(port, program, 2, 20)[0].split()
    assert answers == [*3 * ["1000"], "ValueError", *3 * ["TypeError"]]
