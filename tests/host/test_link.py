"""The link under faults, against the real server on the virtual board."""

import errno
import time
from contextlib import contextmanager

import numpy as np
import pytest
import serial

from indep16.api.arrays import as_table
from indep16.api.local import local_screen
from indep16.api.running import Choice
from indep16.api.screening import ScreenResult
from indep16.auditing.audit import clean
from indep16.boards import ports, repl, virtual
from indep16.boards.board import serving
from indep16.boards.ports import Connection, Patience
from indep16.errors import BoardError
from indep16.jobs.watch import Plan, follow
from indep16.jobs.workplace import on_board
from indep16.model.settings import Settings
from indep16_device.layout import protocol
from indep16_device.link import server
from tests.support import FaultyPort, assert_as_the_model

SETTINGS = Settings(seed=5)


@pytest.fixture
def port(rng):
    with serving(Connection(virtual.VirtualPort(), "warm-up", ports.VIRTUAL_PATIENCE)) as board:
        board.passes_whole_self_test()  # so that no compiling falls within the short patience below
    return FaultyPort(virtual.VirtualPort(), rng)


def connected(port, give_up=10):
    return Connection(port, "the board", Patience(0.002, give_up, 0))


def assert_all_answered(board, rng, count):
    assert_as_the_model(board, rng, count, 16, SETTINGS)


def test_every_buffer_is_answered_once_and_rightly_with_one_byte_in_1000_damaged(port, rng):
    port.one_in, port.ctrl_c = 1000, 0.01
    with serving(connected(port)) as board:
        assert_all_answered(board, rng, 100_000)
        assert board.link.resends > 5000
        assert board.link.restarts > 20


def test_a_reset_with_boot_noise_in_mid_run_is_survived(port, rng):
    def reset():
        port.port = virtual.VirtualPort()
        port.late["in"] = b"ets Jul 29 2019\r\nrst:0x1 ~\xff\x00~MicroPython v1.25\r\n>>> "

    port.at_byte = {0: reset, 50_000: reset}
    with serving(connected(port)) as board:
        assert_all_answered(board, rng, 2000)
        assert board.link.restarts == 1


@pytest.mark.parametrize("rows", [32, 80])
def test_a_screen_gives_the_same_result_over_a_bad_link(port, rng, rows):
    values = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 20))
    values[3], values[5, 2] = values[0], np.nan
    table, choice = clean(as_table(values)), Choice(rng.random(20), 0.6)
    with serving(connected(port)) as board:
        port.one_in, port.at_byte = 500, {port.written + 2000: lambda: port.port.write(b"\3")}
        damaged = on_board(board).screen(table, SETTINGS, choice)
        assert board.link.restarts >= 1
    expected = ScreenResult(local_screen, table, SETTINGS, choice)
    assert (damaged.pvalues == expected.pvalues).all()
    assert (damaged.correlations == expected.correlations).all()
    assert damaged.findings == expected.findings != []
    assert (damaged.keep, damaged.least_dependent(3)) == (
        expected.keep,
        expected.least_dependent(3),
    )
    assert damaged.rows == rows - 1


def test_checks_of_other_sizes_survive_a_bad_link(port, rng):
    port.one_in, port.ctrl_c = 1000, 0.05
    with serving(connected(port)) as board:
        assert_as_the_model(board, rng, 200, 64, SETTINGS)


def test_a_slow_boot_is_waited_for(port):
    read, ready = port.read, []

    def after_boot(size):
        data = read(size)
        if data.count(repl.BANNER) == 2:  # the second follows boot.py
            ready.append(time.monotonic() + 0.3)
            return data[: len(repl.BANNER)]
        return repl.BANNER + data if ready and ready[0] < time.monotonic() and ready.pop() else data

    port.read = after_boot
    with serving(Connection(port, "the board", Patience(0.05, 0.2, 0))) as board:
        assert board.link.greeting.self_test_passed


def test_a_board_that_is_unplugged_while_it_starts_is_named(port):
    def unplugged():
        raise ports.PORT_ERRORS[-1](5, "Input/output error")

    port.reset_input_buffer = unplugged
    with pytest.raises(BoardError, match="unplugged"):
        serving(connected(port)).__enter__()


def test_another_releases_firmware_is_told_to_be_flashed(port, monkeypatch):
    monkeypatch.setattr(server, "__version__", "0.1.9")
    with pytest.raises(BoardError, match=r"firmware 0\.1\.9.*indep16 flash"):
        serving(connected(port)).__enter__()


def test_a_monitor_starts_its_test_again_after_a_restart(port, rng):
    with serving(connected(port)) as board:
        board.require(protocol.WATCH_PART)
        port.at_byte = {port.written + 8 * 85: lambda: port.port.write(b"\3")}
        steps = list(follow(board, Plan(weakest=0.1), rng.normal(size=(80, 2))))
    assert [step.samples for step in steps] == [16, 32, 16, 32, 48]


def test_a_silent_board_is_given_up_within_the_stated_time(port, rng):
    with serving(connected(port, give_up=0.5)) as board:
        port.dead, start = True, time.monotonic()
        with pytest.raises(BoardError, match=r"no answer for 0\.5 s"):
            assert_all_answered(board, rng, 10)
    assert time.monotonic() - start < 5


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(("event", "status"), [("unplugged", 2), ("interrupted", 130)])
def test_validate_reports_what_it_had_before_it_was_stopped(cli, port, monkeypatch, event, status):
    monkeypatch.setattr(
        "indep16.boards.board.connect", contextmanager(lambda _: iter([connected(port)]))
    )
    unplug = lambda: setattr(port, "unplugged", True)  # noqa: E731
    port.at_byte = {85 * 10_000: unplug if event == "unplugged" else interrupt}
    result = cli("validate", "--json", status=status)
    assert 4000 <= result.json()["buffers"] < 10_000
    assert event in result.json()["stopped_early"]
    assert event in result.err


def test_an_older_firmware_gets_its_cure(port, monkeypatch):
    greeting = server.struct.pack
    monkeypatch.setattr(
        server, "struct", type("Old", (), {"pack": lambda form, _, *rest: greeting(form, 0, *rest)})
    )
    with pytest.raises(BoardError, match=f"older firmware .*not {protocol.VERSION}.*indep16 flash"):
        serving(connected(port)).__enter__()


@pytest.mark.parametrize(
    ("number", "cure"),
    [
        (errno.EBUSY, "is busy: close"),
        (errno.EACCES, "needs permission"),
        (errno.ENOENT, "not exist"),
    ],
)
def test_a_port_that_will_not_open_gets_its_cure(cli, monkeypatch, number, cure):
    def refuse(*_, **__):
        raise serial.SerialException(number, "could not open port")

    monkeypatch.setattr(serial, "serial_for_url", refuse)
    assert cure in cli("validate", "--board", "/dev/ttyACM0", status=2).err


@pytest.mark.parametrize("command", [["flash"], ["monitor"], ["bench", "--board", "auto"]])
def test_auto_never_falls_back_to_a_stand_in(cli, monkeypatch, command):
    monkeypatch.setattr(ports.list_ports, "comports", list)
    assert "no board found" in cli(*command, status=2).err


def test_auto_prefers_a_board_to_a_bridge_and_will_not_guess_between_boards(monkeypatch):
    def plug(*vendors):
        found = [type("Port", (), {"vid": v, "device": f"COM{i}"}) for i, v in enumerate(vendors)]
        monkeypatch.setattr(ports.list_ports, "comports", lambda: found)

    plug(None, 0x0403, 0x2E8A)
    assert ports.find_board() == "COM2"
    plug(0x2E8A, 0x303A)
    with pytest.raises(BoardError, match="--board COM0 or COM1"):
        ports.find_board()


def test_something_that_is_not_micropython_is_named():
    with (
        serial.serial_for_url("loop://", timeout=0) as echo,
        pytest.raises(BoardError, match="runs MicroPython"),
    ):
        serving(connected(echo, give_up=0.2)).__enter__()
