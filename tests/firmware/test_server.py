"""The frame format, and the server under random input, with bounds checked."""

import io
from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from indep16_device.layout import protocol
from indep16_device.link import wire
from tests.firmware import strict

TABLE = wire.crc_table()


def sealed(body):
    frame = bytearray(body) + bytes(protocol.TRAILER)
    assert wire.seal(frame, len(body), TABLE) == len(frame)
    return frame


@settings(derandomize=True, deadline=None)
@given(st.binary(min_size=protocol.HEADER, max_size=protocol.LARGEST_REPLY))
def test_a_frame_hides_end_and_ctrl_c_and_opens_again(body):
    frame = sealed(body)
    assert not {3, protocol.END} & set(frame[:-1])
    assert frame[: wire.unseal(frame, len(frame), TABLE)] == body


def test_the_crc_table_is_openpgps():
    crc = 0xB704CE
    for byte in b"123456789":
        crc = TABLE[crc >> 16 ^ byte] ^ (crc & 0xFFFF) << 8
    assert crc == 0x21CF02


def test_any_dropped_or_repeated_byte_is_noticed(rng):
    for _ in range(600):  # enough for some CRCs to end in 0, the hardest case
        frame = sealed(rng.bytes(12))
        for at in range(len(frame) - 1):
            for damaged in (frame[:at] + frame[at + 1 :], frame[: at + 1] + frame[at:]):
                assert wire.unseal(damaged, len(damaged), TABLE) == 0


def test_any_change_to_one_byte_is_noticed(rng):
    frame = sealed(rng.bytes(protocol.REQUEST))
    for at in range(len(frame)):
        for change in range(1, 256):
            damaged = frame[:]
            damaged[at] ^= change
            assert wire.unseal(damaged, len(damaged), TABLE) == 0


def serve(stream):
    """The bodies that the strictly checked server sends back."""
    source, sent = io.BytesIO(stream), bytearray()
    sink = SimpleNamespace(write=lambda data, size: sent.extend(data[:size]))
    server = strict.load("link.server").Server(source, sink, "test", 512)
    while len(stream) - source.tell() >= server.wanted:
        server.serve()
    frames = [
        frame + bytes([protocol.END]) for frame in sent.split(bytes([protocol.END]))[1:-1] if frame
    ]
    return [frame[: wire.unseal(frame, len(frame), TABLE)] for frame in frames]


def request(command, sequence, payload=b"", flags=0):
    header = bytes([command, flags]) + sequence.to_bytes(2, "little")
    return sealed((header + payload).ljust(protocol.REQUEST, b"\0"))


def test_random_bytes_get_no_answer_and_the_server_recovers(rng):
    replies = serve(rng.bytes(60_000) + request(protocol.HELLO, 1) + request(protocol.HELLO, 2))
    assert {reply[0] for reply in replies} == {protocol.HELLO}
    assert replies[-1][2] == 2


def test_random_requests_with_a_right_crc_are_each_answered(rng):
    requests = []
    for sequence in range(500):
        # Small words make many requests valid, so that jobs really begin and go on.
        small = rng.choice(
            [0, 1, 2, 3, 37, 500, 5000, 2**32 - 1], 19, p=[0.1, 0.3, 0.3, 0.2] + 4 * [0.025]
        )
        payload = rng.bytes(76) if sequence % 3 == 0 else small.astype("<u4").tobytes()
        command = int(rng.choice([*range(13), *6 * [protocol.SCREEN_ADD]]))
        if command == protocol.SCREEN_BEGIN and sequence % 3:
            payload = (small[:5].clip(max=3) + np.array([0, 4, 0, 0, 0])).astype("<u4").tobytes()
        requests.append(request(command, sequence, payload, int(rng.integers(256))))
    replies = serve(b"".join(requests))
    assert [reply[2] + 256 * reply[3] for reply in replies] == list(range(500))
    assert {protocol.CHECK, protocol.SCREEN_BEGIN, protocol.SCREEN_ADD, protocol.REFUSED} <= {
        r[0] for r in replies
    }


def test_a_repeated_job_is_answered_again_but_not_run_again():
    settings = b"".join(n.to_bytes(4, "little") for n in (2, 0, 0, 10**7, 10**7, 500, 0))
    begin = request(protocol.MONITOR_BEGIN, 0, settings, protocol.REPLAY)
    first, second = request(protocol.MONITOR_STEP, 1), request(protocol.MONITOR_STEP, 2)
    replies = serve(begin + first + first + second)
    assert [reply[12] for reply in replies[1:]] == [1, 1, 2]  # buffers so far
