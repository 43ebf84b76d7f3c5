"""Answers a host's requests over the serial link. Ctrl-C stops it, as it does any program."""

import struct
import sys
from typing import Any

import micropython
from micropython import const

from .. import __version__
from ..kernels.paper import evaluate as evaluate_paper
from ..kernels.verdict import evaluate as evaluate_wide
from ..layout import protocol
from ..layout.memory import ANSWER, PAPER, SORT, WIDE
from ..layout.outcomes import LARGEST_SEED
from ..layout.protocol import CHECKING, PAPER_REPLY, WIDE_REPLY
from ..layout.weights import HEADER
from ..network import header, shared, wide_memory
from ..words import address_of, zeros
from . import selftest, wire
from .jobs import Jobs, Request
from .wire import seal, unseal

_FRAME = const(protocol.REQUEST + protocol.TRAILER)
_DAMAGED = const(-1)
_JOB = const(-2)


@micropython.viper
def _take(request: Any, table: Any, paper: int, wide: int) -> int:
    """Give both networks a check's settings, and return its flags; or say why it is no check."""
    if not unseal(request, _FRAME, table):
        return _DAMAGED
    if ptr8(request)[CHECKING.command] != protocol.CHECK:
        return _JOB
    asked, flags = ptr32(request), ptr8(request)[CHECKING.flags]
    for network in range(2):
        word = ptr32((wide if network else paper) << 2)
        word[SORT.x_flip] = 0x8000 if flags & protocol.X_SIGNED else 0
        word[SORT.y_flip] = 0x8000 if flags & protocol.Y_SIGNED else 0
    word[WIDE.ordered], word[WIDE.alpha] = flags & protocol.IN_ORDER, asked[CHECKING.alpha]
    word[WIDE.seed] = asked[CHECKING.seed] & LARGEST_SEED
    word[WIDE.number] = asked[CHECKING.number] & LARGEST_SEED
    return flags


@micropython.viper
def _answer(request: ptr8, reply: Any, table: Any, paper: int, wide: int) -> int:
    """Frame the networks' answers, and return the frame's size."""
    answer, flags = ptr32(reply), request[CHECKING.flags]
    answer[0] = ptr32(request)[0]
    answer = ptr32(int(answer) + protocol.HEADER)
    if flags & protocol.PAPER:
        word = ptr32(paper << 2)
        ptr16(answer)[PAPER_REPLY.outcome] = word[PAPER.outcome]
        ptr16(answer)[PAPER_REPLY.code] = word[PAPER.code]
        for i in range(3):
            answer[PAPER_REPLY.functionals + i] = word[PAPER.r + i]
        answer = ptr32(int(answer) + PAPER_REPLY.BYTES)
    if flags & protocol.WIDE:
        word = ptr32(wide << 2)
        ptr16(answer)[WIDE_REPLY.outcome] = word[WIDE.answer + ANSWER.outcome]
        ptr16(answer)[WIDE_REPLY.score] = word[WIDE.answer + ANSWER.score]
        answer[WIDE_REPLY.pvalue] = word[WIDE.answer + ANSWER.pvalue]
        answer = ptr32(int(answer) + WIDE_REPLY.BYTES)
    return int(seal(reply, int(answer) - int(ptr32(reply)), table))


class Server:
    """Streams are MicroPython's: `readinto` fills the buffer, and `write` takes a length."""

    def __init__(self, source: "Any", sink: "Any", board: str, window_bytes: int) -> None:
        self._write = sink.write
        self._request, self._byte = bytearray(_FRAME), bytearray(1)
        self._reply = bytearray(protocol.LARGEST_REPLY + protocol.TRAILER)
        self._table = wire.crc_table()
        self._memories = paper, wide = zeros(PAPER.WORDS), wide_memory(WIDE.WORDS, 16)
        view = memoryview(self._request)
        x, y = view[2 * CHECKING.x : 2 * CHECKING.y], view[2 * CHECKING.y : CHECKING.BYTES]
        # Finding an attribute costs hundreds of cycles, so `serve` unpacks them all at once.
        self._at_hand: list[Any] = [source.readinto, sink.write, self._request, self._reply]
        self._at_hand += self._table, x, y, address_of(paper), address_of(wide), shared(16)
        fields = [
            protocol.VERSION,
            window_bytes // _FRAME,
            selftest.passes(),
            header()[HEADER.digest],
        ]
        fields += map(int, __version__.split("."))  # noqa: RUF048
        greeting = struct.pack(protocol.GREETING.FORMAT, *fields)
        self.jobs = Jobs(Request(self._request, self._end_frame), greeting + board.encode())
        # A job changes state, so a repeated request gets the kept reply and is not run again.
        self._job_header, self._job_reply = b"", b""
        self.wanted = _FRAME  # the bytes that the next `serve` will wait for
        self._end_frame()  # so that the REPL's last words spoil no frame

    def _end_frame(self) -> None:
        self._write(bytes([protocol.END]), 1)

    @micropython.native
    def serve(self) -> None:
        """Read and answer one request. A check allocates nothing."""
        read, write, request, reply, table, x, y, paper, wide, size = self._at_hand
        if self.wanted == 1:  # out of step: skip to the end of a frame
            read(self._byte)
            if self._byte[0] == protocol.END:
                self.wanted = _FRAME
            return
        read(request)
        flags = _take(request, table, paper, wide)
        if flags >= 0:
            # Called from here, they are the very code that a Checker runs, and not copies of it.
            if flags & protocol.PAPER:
                evaluate_paper(paper, 0, x, y)
            if flags & protocol.WIDE:
                evaluate_wide(wide, size, x, y)
            write(reply, _answer(request, reply, table, paper, wide))
        elif flags == _JOB:
            self._run_job()
        elif request[_FRAME - 1] != protocol.END:
            self.wanted = 1

    def _run_job(self) -> None:
        head = bytes(self._request[: protocol.HEADER])
        if head != self._job_header:
            try:
                body = head + self.jobs.run()
            except Exception as error:
                body = bytes([protocol.REFUSED]) + head[1:] + str(error).encode()
            self._job_header, self._job_reply = head, body[: protocol.LARGEST_REPLY]
        size = len(self._job_reply)
        self._reply[:size] = self._job_reply
        self._write(self._reply, seal(self._reply, size, self._table))


def main() -> None:
    release = ".".join(str(part) for part in sys.implementation.version[:3])
    board = f"{sys.implementation._machine}, MicroPython {release}"
    # The RP2's USB holds 512 bytes. A UART holds about half that, and drops what overflows.
    window_bytes = 512 if sys.platform == "rp2" else 255
    # A timer that boot.py started would compete for the processor and the ADC.
    if timer := sys.modules.get(__name__.split(".")[0] + ".timer"):
        timer.stop_timer()
    server = Server(sys.stdin.buffer, sys.stdout.buffer, board, window_bytes)
    serve = server.serve
    try:
        while True:
            serve()
    finally:
        server.jobs.forget()  # a soft reset frees the last person's samples, but leaves them
