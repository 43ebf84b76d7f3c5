"""Answers a host's requests over the serial link. Ctrl-C stops it, as it does any program."""

import struct
import sys
from typing import Any

import micropython
from micropython import const

from ..kernels.paper import evaluate as evaluate_paper
from ..kernels.wide import evaluate as evaluate_wide
from ..layout import protocol
from ..layout.memory import NETWORK, PAPER, SORT, WIDE
from ..layout.outcomes import LARGEST_SEED
from ..network import image, shared, zeros
from ..sampling import stop_timer
from . import selftest, wire
from .jobs import Jobs
from .wire import seal, unseal

_FRAME = const(protocol.REQUEST + protocol.TRAILER)


@micropython.viper
def _answer(
    request: Any,
    reply: Any,
    table: Any,
    x: Any,
    y: Any,
    paper_memory: Any,
    wide_memory: Any,
    network: int,
) -> int:
    """Answer a check and return its frame's size; return 0 for damage, and -1 for a job."""
    if not unseal(request, _FRAME, table):
        return 0
    asked = ptr32(request)
    if (asked[0] & 0xFF) != protocol.CHECK:
        return -1
    answer = ptr32(reply)
    answer[0] = asked[0]
    flags = asked[0] >> 8
    x_flip = 0x8000 if flags & protocol.X_SIGNED else 0
    y_flip = 0x8000 if flags & protocol.Y_SIGNED else 0
    words = 1
    if flags & protocol.PAPER:
        word = ptr32(paper_memory)
        word[SORT.x_flip] = x_flip
        word[SORT.y_flip] = y_flip
        outcome = int(evaluate_paper(paper_memory, 0, x, y))
        answer[1] = word[PAPER.code] | (outcome << 16)
        answer[2] = word[PAPER.r]
        answer[3] = word[PAPER.r0]
        answer[4] = word[PAPER.r1]
        words = 5
    if flags & protocol.WIDE:
        word = ptr32(wide_memory)
        word[SORT.x_flip] = x_flip
        word[SORT.y_flip] = y_flip
        word[WIDE.ordered] = flags & protocol.IN_ORDER
        word[WIDE.alpha] = asked[1]
        word[WIDE.seed] = asked[2] & LARGEST_SEED
        word[WIDE.number] = asked[3] & LARGEST_SEED
        outcome = int(evaluate_wide(wide_memory, network, x, y))
        answer[words] = word[WIDE.score] | (outcome << 16)
        answer[words + 1] = word[WIDE.pvalue]
        words += 2
    return int(seal(reply, 4 * words, table))


class Server:
    """Streams are MicroPython's: `readinto` fills the buffer, and `write` takes a length."""

    def __init__(self, source: "Any", sink: "Any", board: str, window_bytes: int) -> None:
        self._write = sink.write
        self._request, self._byte = bytearray(_FRAME), bytearray(1)
        self._reply = bytearray(protocol.LARGEST_REPLY + protocol.TRAILER)
        self._table = wire.crc_table()
        memories = zeros(PAPER.WORDS), zeros(WIDE.WORDS)
        view = memoryview(self._request)
        # Finding an attribute costs hundreds of cycles, so `serve` unpacks them all at once.
        streams = source.readinto, sink.write, self._request, self._reply
        self._at_hand = (
            streams
            + (self._table, view[16:48], view[48 : protocol.REQUEST])
            + memories
            + (shared(),)
        )
        greeting = struct.pack(
            protocol.GREETING,
            protocol.VERSION,
            window_bytes // _FRAME,
            selftest.passes(*memories),
            image()[NETWORK.known_answer],
        )
        self.jobs = Jobs(self._request, greeting + board.encode())
        # A job changes state, so a repeated request gets the kept reply and is not run again.
        self._job_header, self._job_reply = b"", b""
        self.wanted = _FRAME  # the bytes that the next `serve` will wait for
        self._write(bytes([protocol.END]), 1)  # so that the REPL's last words spoil no frame

    @micropython.native
    def serve(self) -> None:
        """Read and answer one request. A check allocates nothing."""
        read, write, request, reply, table, x, y, paper_memory, wide_memory, network = self._at_hand
        if self.wanted == 1:  # out of step: skip to the end of a frame
            read(self._byte)
            if self._byte[0] == protocol.END:
                self.wanted = _FRAME
            return
        read(request)
        size = _answer(request, reply, table, x, y, paper_memory, wide_memory, network)
        if size > 0:
            write(reply, size)
        elif size:
            self._run_job()
        elif request[_FRAME - 1] != protocol.END:
            self.wanted = 1

    def _run_job(self) -> None:
        header = bytes(self._request[: protocol.HEADER])
        if header != self._job_header:
            try:
                body = header + self.jobs.run()
            except Exception as error:
                body = bytes([protocol.REFUSED]) + header[1:] + str(error).encode()
            self._job_header, self._job_reply = header, body[: protocol.LARGEST_REPLY]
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
