"""The link under faults, against the real server on the virtual board."""

import errno
import time
from contextlib import contextmanager

import numpy as np
import pytest
import serial

from indep16.auditing.audit import Audit
from indep16.boards import ports, virtual
from indep16.boards.board import serving
from indep16.boards.ports import Connection, Patience
from indep16.errors import BoardError
from indep16.jobs.enrolment import enrol
from indep16.jobs.watch import Plan, follow
from indep16.model import batch
from indep16.reading import Table
from indep16_device.layout import protocol
from indep16_device.link import server
from tests.support import FaultyPort, mixed_buffers

SETTINGS = batch.Settings(seed=5)


@pytest.fixture
def port(rng):
    with serving(Connection(virtual.VirtualPort(), "warm-up", ports.VIRTUAL_PATIENCE)):
        pass  # so that no compiling falls within the short patience below
    return FaultyPort(virtual.VirtualPort(), rng)


def connected(port, give_up=10):
    return Connection(port, "the board", Patience(0.002, give_up, 0))


def assert_all_answered(board, rng, count):
    x, y = mixed_buffers(rng, count)
    answers = board.check(["paper", "wide"], x, y, SETTINGS)
    for network in answers:
        assert (answers[network] == batch.run(network, x.view("u2") ^ 0x8000, y, SETTINGS)).all()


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


def test_a_screen_gives_the_same_result_over_a_bad_link(port, rng):
    values = rng.normal(size=(32, 1)) + rng.normal(size=(32, 20))
    table = Table(tuple(map(str, range(20))), values, np.arange(32), None, ())
    with serving(connected(port)) as board:
        clean = enrol(board, table, Audit(), SETTINGS, 3)
        port.one_in, port.at_byte = 500, {port.written + 2000: lambda: port.port.write(b"\3")}
        damaged = enrol(board, table, Audit(), SETTINGS, 3)
        assert board.link.restarts >= 1
    assert (damaged.result.pvalues == clean.result.pvalues).all()
    assert damaged.result.findings == clean.result.findings != []
    assert damaged.least_dependent == clean.least_dependent


def test_a_monitor_starts_its_test_again_after_a_restart(port, rng):
    with serving(connected(port)) as board:
        port.at_byte = {port.written + 4 * 85: lambda: port.port.write(b"\3")}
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
