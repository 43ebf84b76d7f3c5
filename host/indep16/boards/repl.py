"""MicroPython's raw REPL: how the host starts a program on a board, and hands the board back."""

import time

from serial import SerialBase

CTRL_A, CTRL_B, CTRL_C, CTRL_D = b"\x01", b"\x02", b"\x03", b"\x04"
BANNER = b"raw REPL; CTRL-B to exit\r\n>"
START_SERVER = b"from indep16_device.link.server import main;main()"
_POLL_SECONDS = 0.001
_LONGEST_BOOT = 20  # seconds. A soft reset runs boot.py again, which may join a network
_BLOCK = 256  # the smallest boards drop what they cannot buffer


def read_waiting(port: SerialBase) -> bytes:
    """What has arrived, after a short wait if nothing has. The port's own timeout is 0."""
    data: bytes = port.read(65536)
    if not data:
        time.sleep(_POLL_SECONDS)
    return data


def read_until(port: SerialBase, marks: bytes, patience: float, count: int = 1) -> bytes:
    """Read until `marks` has come `count` times. Raise TimeoutError after `patience` seconds."""
    deadline, text = time.monotonic() + patience, b""
    while text.count(marks) < count:
        if time.monotonic() > deadline:
            raise TimeoutError
        text += read_waiting(port)
    return text


def launch(port: SerialBase, program: bytes, patience: float) -> None:
    """Stop whatever runs, free its memory with a soft reset, and start `program`."""
    port.write(b"\r" + 2 * CTRL_C)
    time.sleep(min(0.1, patience / 4))  # Ctrl-C empties the board's input, so let it land first
    port.reset_input_buffer()  # type: ignore[attr-defined]
    port.write(b"\r" + CTRL_A)
    read_until(port, BANNER, patience)
    port.write(CTRL_A + CTRL_D)  # clear the line and reset; from here that does not run main.py
    read_until(port, BANNER, min(_LONGEST_BOOT, 50 * patience), count=2)
    for start in range(0, len(program), _BLOCK):
        port.write(program[start : start + _BLOCK])
        time.sleep(0.01 * (len(program) > _BLOCK))
    port.write(CTRL_D)


def run(port: SerialBase, program: str, patience: float, seconds: float) -> tuple[str, str]:
    """Run a program to its end, and return what it printed and any traceback."""
    launch(port, program.encode(), patience)
    text = read_until(port, CTRL_D, seconds, count=2).decode(errors="replace")
    output, traceback, _ = text.partition("OK")[2].split("\x04", 2)
    return output, traceback


def release(port: SerialBase) -> None:
    """Leave the raw REPL with a soft reset, so that the user's own program runs again."""
    port.write(CTRL_C)
    time.sleep(0.05)
    port.write(b"\r" + CTRL_B + CTRL_D)
    port.flush()
