"""The firmware's own server, run on the host behind a pyserial port."""

from typing import Any

from serial import SerialBase

from indep16.boards import repl
from indep16_device.link.server import Server

_WINDOW_BYTES = 128 * 85


class _Pipe:
    """Bytes in one direction, with the stream calls that the server expects of a board."""

    def __init__(self) -> None:
        self.data = bytearray()

    def readinto(self, buffer: bytearray) -> None:
        size = len(buffer)
        buffer[:] = self.data[:size]
        del self.data[:size]

    def write(self, buffer: bytearray, size: int) -> None:
        self.data += buffer[:size]


class VirtualPort(SerialBase):
    """Answers as it is written to. Its REPL can do one thing: start the server."""

    def __init__(self) -> None:
        super().__init__()
        self._inbox, self._outbox = _Pipe(), _Pipe()
        self._server: Server | None = None
        self._line = b""

    def open(self) -> None:
        pass

    def reset_input_buffer(self) -> None:
        self._outbox.data.clear()

    def read(self, size: int | None = 1) -> bytes:
        data = bytes(self._outbox.data[:size])
        del self._outbox.data[:size]
        return data

    def write(self, data: Any) -> int:
        first, *after_interrupts = bytes(data).split(repl.CTRL_C)
        self._receive(first)
        for part in after_interrupts:
            if self._server:
                self._outbox.data += b"\x04Traceback:\r\nKeyboardInterrupt: \r\n\x04>"
            self._server, self._line = None, b""
            self._inbox.data.clear()
            self._receive(part)
        return len(data)

    def _receive(self, data: bytes) -> None:
        inbox = self._inbox.data
        inbox += data
        while inbox and not self._server:
            self._type(bytes([inbox.pop(0)]))
        if server := self._server:
            while len(inbox) >= server.wanted:
                server.serve()

    def _type(self, key: bytes) -> None:
        if key not in (repl.CTRL_A, repl.CTRL_D):
            self._line += key
            return
        line, self._line = self._line, b""
        if key == repl.CTRL_A or not line:
            self._outbox.data += repl.BANNER
        elif line == repl.START_SERVER:
            self._server = Server(self._inbox, self._outbox, "virtual board", _WINDOW_BYTES)
        else:
            self._outbox.data += b"OK\x04Traceback:\r\nSyntaxError: invalid syntax\r\n\x04>"
