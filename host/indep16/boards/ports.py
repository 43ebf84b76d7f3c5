"""Turns what `--board` says into an open serial port."""

import errno
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module

import serial
from serial.tools import list_ports

from indep16.errors import BoardError

VIRTUAL, PICO_SIM, AUTO = "virtual", "pico-sim", "auto"
VIRTUAL_LABEL = f"{VIRTUAL} (on this computer)"
# USB vendors: Raspberry Pi, MicroPython, Espressif, Arduino, Adafruit, SparkFun, Seeed, Pimoroni,
# Pololu and OpenMV; then three makers of bridges.
_BOARD_VENDORS = {0x2E8A, 0xF055, 0x303A, 0x2341, 0x239A, 0x1B4F, 0x2886, 0x16D0, 0x1FFB, 0x37C5}
_BRIDGE_VENDORS = {0x10C4, 0x1A86, 0x0403}
_BAUD = 115_200
_WINDOWS = sys.platform == "win32"
# pyserial lets termios's own error through when a board is unplugged.
PORT_ERRORS: tuple[type[Exception], ...] = (
    (OSError,) if _WINDOWS else (OSError, import_module("termios").error)
)
_OPENING_ERRORS: tuple[type[Exception], ...] = (*PORT_ERRORS, ValueError)


@dataclass(frozen=True)
class Patience:
    """How long to wait, in seconds."""

    resend: float = 0.5  # in silence, before sending again
    give_up: float = 10  # without any answer, before reporting the board lost
    slowdown: float = 1  # how much longer than on a Pico a long job takes


@dataclass(frozen=True)
class Connection:
    port: serial.SerialBase
    label: str  # says which board ran
    patience: Patience = Patience()


# It answers at once or not at all, but its first answer waits for the compiler.
VIRTUAL_PATIENCE = Patience(resend=0.002, give_up=120, slowdown=0)
EMULATED_PATIENCE = Patience(resend=2, give_up=25, slowdown=40)


def find_board() -> str:
    ports = list_ports.comports()
    for vendors in (_BOARD_VENDORS, _BRIDGE_VENDORS):
        found = sorted(port.device for port in ports if port.vid in vendors)
        if len(found) > 1:
            raise BoardError(f"several boards are plugged in: pick --board {' or '.join(found)}")
        if found:
            return found[0]
    raise BoardError(
        "no board found: plug in one that runs MicroPython, name its port with --board, "
        "or try --board pico-sim"
    )


def _open_without_reset(port: serial.SerialBase) -> None:
    """A bridge resets an ESP32 while RTS is set and DTR is not. Windows changes them one by one."""
    port.dtr = port.rts = False
    port.open()  # type: ignore[attr-defined]
    port.dtr = True
    port.rts = True
    close = port.close

    def close_without_reset() -> None:
        with suppress(*PORT_ERRORS):
            port.rts = False
            port.dtr = False
        close()

    port.close = close_without_reset  # type: ignore[method-assign]


def open_port(url: str) -> serial.SerialBase:
    try:
        bridged = _WINDOWS and any(
            p.device == url.upper() and p.vid in _BRIDGE_VENDORS for p in list_ports.comports()
        )
        port = serial.serial_for_url(
            url, _BAUD, timeout=0, write_timeout=5, exclusive=True, do_not_open=bridged
        )
        if bridged:
            _open_without_reset(port)
        return port
    except _OPENING_ERRORS as error:
        number = getattr(error, "errno", None)
        # Windows reports a busy port as a refusal of access, and only in the text.
        if number in (errno.EBUSY, errno.EAGAIN) or "Access is denied" in str(error):
            cure = "is busy: close the program that has it open, such as Thonny or mpremote"
        elif number == errno.EACCES:
            cure = "needs permission: join its group (`sudo usermod -aG dialout $USER`), and log in"
        elif number == errno.ENOENT:
            cure = f"does not exist: --board takes {VIRTUAL}, {PICO_SIM}, {AUTO}, a port or a URL"
        else:
            cure = f"cannot be opened ({error}): check the cable and the name"
        raise BoardError(f"{url} {cure}") from error


def patience_for(url: str) -> Patience:
    """Behind a network address may be an emulator, and in any case a slower link."""
    return EMULATED_PATIENCE if "://" in url else Patience()


@contextmanager
def locate(board: str, *, blank: bool = False) -> Iterator[tuple[str, str]]:
    """The URL and the label of any board but the virtual one. `blank` is for the emulator."""
    if board != PICO_SIM:
        url = find_board() if board == AUTO else board
        yield url, url
        return

    from indep16.boards import compiling, emulator, uf2

    files = {} if blank else compiling.build("armv6m")
    with emulator.running(uf2.combine(emulator.base_image().read_bytes(), files)) as url:
        yield url, f"{PICO_SIM} (emulated)"


@contextmanager
def connect(board: str) -> Iterator[Connection]:
    if board == VIRTUAL:
        from indep16.boards.virtual import VirtualPort

        yield Connection(VirtualPort(), VIRTUAL_LABEL, VIRTUAL_PATIENCE)
        return
    with ExitStack() as stack:
        url, label = stack.enter_context(locate(board))
        yield Connection(stack.enter_context(open_port(url)), label, patience_for(url))
