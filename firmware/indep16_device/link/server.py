"""Answers a host's requests over the serial link. Ctrl-C stops it, as it does any program."""

import struct
import sys

import micropython
from micropython import const

from ..kernels import paper, wide
from ..kernels.paper import evaluate as evaluate_paper
from ..kernels.wide import evaluate as evaluate_wide
from ..sampling import stop_timer
from . import selftest, wire
from .jobs import Jobs
from .wire import seal, unseal

if False:  # for mypy: a board has no `typing`
    from typing import Any
    from typing import Any as object  # to viper, an `object` may be any buffer

# Viper folds only a module's own constants, so these repeat others'. A test compares them.
_CHECK = const(2)
_END = const(0x7E)
_PAPER = const(1)
_WIDE = const(2)
_IN_ORDER = const(4)
_X_SIGNED = const(8)
_Y_SIGNED = const(16)
_X_FLIP = const(0)
_Y_FLIP = const(1)
_SEED = const(38)
_NUMBER = const(39)
_ALPHA = const(123)
_ORDERED = const(124)
_PVALUE = const(126)
_SCORE = const(127)
_R = const(39)
_CODE = const(42)
_REQUEST = const(80)
_TRAILER = const(5)

_FRAME = const(_REQUEST + _TRAILER)


@micropython.viper
def _answer(
    request: object,
    reply: object,
    table: object,
    x: object,
    y: object,
    paper_memory: object,
    wide_memory: object,
) -> int:
    """Answer a check and return its frame's size; return 0 for damage, and -1 for a job."""
    if not unseal(request, _FRAME, table):
        return 0
    asked = ptr32(request)
    if (asked[0] & 0xFF) != _CHECK:
        return -1
    answer = ptr32(reply)
    answer[0] = asked[0]
    flags = asked[0] >> 8
    x_flip = 0x8000 if flags & _X_SIGNED else 0
    y_flip = 0x8000 if flags & _Y_SIGNED else 0
    words = 1
    if flags & _PAPER:
        word = ptr32(paper_memory)
        word[_X_FLIP] = x_flip
        word[_Y_FLIP] = y_flip
        outcome = int(evaluate_paper(paper_memory, x, y))
        answer[1] = word[_CODE] | (outcome << 16)
        answer[2] = word[_R]
        answer[3] = word[_R + 1]
        answer[4] = word[_R + 2]
        words = 5
    if flags & _WIDE:
        word = ptr32(wide_memory)
        word[_X_FLIP] = x_flip
        word[_Y_FLIP] = y_flip
        word[_ORDERED] = flags & _IN_ORDER
        word[_ALPHA] = asked[1]
        word[_SEED] = asked[2] & 0x3FFFFFFF
        word[_NUMBER] = asked[3] & 0x3FFFFFFF
        outcome = int(evaluate_wide(wide_memory, x, y))
        answer[words] = word[_SCORE] | (outcome << 16)
        answer[words + 1] = word[_PVALUE]
        words += 2
    return int(seal(reply, 4 * words, table))


class Server:
    """Streams are MicroPython's: `readinto` fills the buffer, and `write` takes a length."""

    def __init__(self, source: "Any", sink: "Any", board: str, window_bytes: int) -> None:
        self._write = sink.write
        self._request, self._byte = bytearray(_FRAME), bytearray(1)
        self._reply = bytearray(wire.LARGEST_REPLY + _TRAILER)
        self._table = wire.crc_table()
        memories = paper.new_memory(), wide.new_memory()
        view = memoryview(self._request)
        # Finding an attribute costs hundreds of cycles, so `serve` unpacks them all at once.
        streams = source.readinto, sink.write, self._request, self._reply
        self._at_hand = streams + (self._table, view[16:48], view[48:_REQUEST]) + memories
        greeting = struct.pack(
            wire.GREETING,
            wire.PROTOCOL,
            window_bytes // _FRAME,
            selftest.passes(*memories),
            memories[1][wide.KNOWN_ANSWER],
        )
        self.jobs = Jobs(self._request, greeting + board.encode())
        # A job changes state, so a repeated request gets the kept reply and is not run again.
        self._job_header, self._job_reply = b"", b""
        self.wanted = _FRAME  # the bytes that the next `serve` will wait for
        self._write(bytes([_END]), 1)  # so that the REPL's last words spoil no frame

    @micropython.native
    def serve(self) -> None:
        """Read and answer one request. A check allocates nothing."""
        read, write, request, reply, table, x, y, paper_memory, wide_memory = self._at_hand
        if self.wanted == 1:  # out of step: skip to the end of a frame
            read(self._byte)
            if self._byte[0] == _END:
                self.wanted = _FRAME
            return
        read(request)
        size = _answer(request, reply, table, x, y, paper_memory, wide_memory)
        if size > 0:
            write(reply, size)
        elif size:
            self._run_job()
        elif request[_FRAME - 1] != _END:
            self.wanted = 1

    def _run_job(self) -> None:
        header = bytes(self._request[: wire.HEADER])
        if header != self._job_header:
            try:
                body = header + self.jobs.run()
            except Exception as error:
                body = bytes([wire.REFUSED]) + header[1:] + str(error).encode()
            self._job_header, self._job_reply = header, body[: wire.LARGEST_REPLY]
        size = len(self._job_reply)
        self._reply[:size] = self._job_reply
        self._write(self._reply, seal(self._reply, size, self._table))


def main() -> None:
    release = ".".join(str(part) for part in sys.implementation.version[:3])
    board = f"{sys.implementation._machine}, MicroPython {release}"
    # The RP2's USB holds 512 bytes. A UART holds about half that, and drops what overflows.
    window_bytes = 512 if sys.platform == "rp2" else 255
    stop_timer()  # one that boot.py started would compete for the processor and the ADC
    server = Server(sys.stdin.buffer, sys.stdout.buffer, board, window_bytes)
    serve = server.serve
    try:
        while True:
            serve()
    finally:
        server.jobs.forget()  # a soft reset frees the last person's samples, but leaves them
