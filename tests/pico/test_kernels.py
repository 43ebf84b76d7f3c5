"""The compiled firmware, under real MicroPython."""

import numpy as np
import pytest

import indep16
from indep16.boards import compiling
from indep16.boards.board import open_board
from indep16.model.settings import Settings
from indep16.model.sources import FIRMWARE
from indep16.reading import read_table
from tests.support import assert_as_the_model

SETTINGS = Settings(alpha=0.2, seed=2**30 - 1)


def assert_bit_exact(url, rng, count):
    with open_board(url) as board:
        assert_as_the_model(board, rng, count, 16, SETTINGS, 2**30 - 100)
        for samples in (5, 31, 64):
            assert_as_the_model(board, rng, count // 20, samples, SETTINGS)


def test_the_pico_equals_the_host_model_bit_for_bit(pico, rng):
    assert_bit_exact(pico.url, rng, 600)


def test_the_memory_that_each_feature_needs(pico):
    program = """
import gc
def used():
    gc.collect()
    return gc.mem_alloc()
start = used()
from indep16_device import {}
first = {}
middle = used()
second = {}
print(json.dumps([middle - start, used() - middle]))
"""
    wide, second = pico.run(program.format("Checker", *2 * ["Checker()"]))
    assert (wide <= 24_000, second <= 2000) == (True, True)
    assert pico.run(program.format("Checker", "Checker('paper')", 0))[0] <= 11_000
    assert pico.run(program.format("Monitor", "Monitor(26, 27)", 0))[0] <= 52_000
    assert pico.run(program.format("Monitor", "Monitor(print, channels=6)", 0))[0] <= 110_000


LEAVE_FREE = """
import gc
gc.collect()
ballast = bytearray(gc.mem_free() - {})
"""


def test_a_checker_and_the_check_command_start_in_a_small_heap(
    cli, boot, firmware, table_file, rng
):
    pico = boot(firmware | {"boot.py": LEAVE_FREE.format(96_000).encode()})
    assert (
        "Verdict on 16 rows"
        in cli(
            "check", table_file(rng.normal(size=(16, 2))), "--x", 1, "--y", 2, "--board", pico.url
        ).out
    )
    check = (
        "from indep16_device import Checker\nprint(json.dumps(Checker().check(16 * [1], 16 * [1])))"
    )
    assert pico.run(LEAVE_FREE.format(48_000) + check) == "cannot tell"


def test_vipers_own_code_gives_the_same_answers(boot, rng):
    assert_bit_exact(boot(compiling.build("armv6m", llvm=False)).url, rng, 40)


def test_a_compiled_kernel_takes_and_refuses_arguments_as_viper_does(pico):
    assert pico.run("""
from indep16_device.kernels.integers import log
from indep16_device.words import clear
def refused(*arguments):
    try:
        log(*arguments)
    except TypeError:
        return True
words = bytearray(b"12345678")
print(json.dumps([log(True), log(1 << 30), clear(words, 1, 2), list(words[3:5]),
                  refused(), refused(1, 2), refused("1")]))
""") == [0, 5324, None, [52, 0], True, True, True]


def test_nothing_allocates_and_wrong_arrays_are_refused(pico):
    verdicts, refusals, steps, keep = pico.run("""
import micropython, random
from array import array
from indep16_device import Checker, Screen
x = array("h", [random.randint(-32768, 32767) for _ in range(16)])
y, flat = array("H", [v + 32768 for v in x]), array("H", 16 * [5])
checkers, verdicts, steps = (Checker("paper"), Checker()), 4 * [None], 0
screen, example = Screen(7, buffers=2), array("h", range(7))
micropython.heap_lock()
for i in range(4):
    verdicts[i] = checkers[i % 2].check(x, y if i < 2 else flat)
fields = checkers[0].r + checkers[0].hamming + checkers[1].pvalue + len(checkers[1].reason)
for row in range(32):
    for i in range(7):
        example[i] = example[0] if i % 2 else random.getrandbits(15)
    screen.add(example)
while screen.step():
    steps += 1
micropython.heap_unlock()
refusals = []
for bad in (x[:15], memoryview(y)[1:], 16 * [0.5], bytes(32), bytearray(16), None, 16, "x", len,
            array("b", range(16)), array("i", x), array("f", x), memoryview(bytes(16))):
    try:
        checkers[1].check(x, bad)
    except (TypeError, ValueError) as error:
        refusals.append(type(error).__name__)
print(json.dumps([verdicts, refusals, steps, screen.groups()]))
""")
    assert verdicts == 2 * ["dependent"] + 2 * ["cannot tell"]
    assert refusals == 2 * ["ValueError"] + 11 * ["TypeError"]
    assert steps > 20
    assert keep == [[0, 1, 3, 5]]


def test_a_long_screen_and_a_watch_of_eight_channels_allocate_nothing(pico):
    assert (
        pico.run("""
import micropython, random
from array import array
from indep16_device import Judge, Screen
screen, reading, level = Screen(2, examples=70), array("h", range(2)), 0
micropython.heap_lock()
for _ in range(70):
    level += random.randint(-99, 99)
    reading[0], reading[1] = level, level + random.randint(0, 9)
    screen.add(reading)
screen.run()
micropython.heap_unlock()
print(json.dumps(screen.pair(0, 1).signal_pvalue < 50_000_000))
""")
        is True
    )
    assert pico.run("""
import micropython, random
from array import array
from indep16_device import Judge
judge, reading = Judge(channels=8), array("H", range(8))
micropython.heap_lock()
while not judge.decisions:
    for channel in range(7):
        reading[channel] = reading[7] = random.getrandbits(12)
    judge.feed(reading)
lag = judge.lag
micropython.heap_unlock()
print(json.dumps(judge.pairs[0][:2]))
""") == [6, 7]


def test_the_server_allocates_nothing_for_a_check(pico):
    assert pico.run("""
import io, micropython
from indep16_device.link import server, wire
frame = bytearray(range(85))
frame[0], frame[1] = 2, 3
wire.seal(frame, 80, wire.crc_table())
sink = io.BytesIO(bytearray(200))
serve = server.Server(io.BytesIO(3 * bytes(frame)), sink, "", 512).serve
micropython.heap_lock()
for _ in range(3):
    serve()
micropython.heap_unlock()
print(sink.tell())
""") == 1 + 3 * (4 + 24 + 5)


@pytest.mark.slow
def test_416_dependent_features_fit_and_a_larger_table_is_told_what_would(pico):
    tested, message, fitted = pico.run("""
import micropython
from array import array
from indep16_device import Screen
screen = Screen(416)
for row in range(16):
    screen.add(array("H", 416 * [row * row % 31 * 16 + row]))
# No step allocates, however many findings there are, so a table that starts will finish.
micropython.heap_lock()
while not screen.tested:
    screen.step()
micropython.heap_unlock()
tested = list(screen.pvalues[: screen.tested])
screen = None
try:
    Screen(2000)
except MemoryError as error:
    message = str(error)
print(json.dumps([tested, message, Screen(int(message.split()[-3])).features]))
""")
    assert tested == 24 * [1]
    assert message.endswith(f"do not fit this board's memory: {fitted} features would")
    assert 416 < fitted < 2000


def assert_screens_alike(cli, url, path):
    on_pico, on_host = (
        cli("screen", path, "--json", "--board", b).json() for b in (url, "virtual")
    )
    assert on_pico.pop("board") != on_host.pop("board")
    assert on_pico == on_host
    assert on_pico["groups"]
    return on_pico


def test_a_real_enrolment_screens_as_on_the_host(cli, pico, data, table_file):
    table = read_table(str(data / "IIITBh-Big.csv"), columns=["4-"])
    record = assert_screens_alike(cli, pico.url, table_file(table.values[:16], table.names))
    assert len(record["names"]) == 31
    assert record["pvalues"] == indep16.screen(table.values[:16]).pvalues.tolist()


def test_several_drifting_tied_buffers_screen_as_on_the_host(cli, pico, rng, table_file):
    values = np.round(rng.normal(size=(64, 1)) * 2 + rng.normal(size=(64, 6)) * [1, 1, 2, 3, 5, 9])
    values[:, 3:] += np.arange(64)[:, None] % 16
    values[3, 1] = np.nan
    assert_screens_alike(cli, pico.url, table_file(values))


@pytest.mark.usefixtures("base")
def test_real_keystrokes_validate_on_pico_sim(cli, data):
    options = "--by", "subject", "--exclude", "sessionIndex,rep", "--buffers", 60
    out = cli("validate", "--board", "pico-sim", "--data", data / "IIITBh-Big.csv", *options).out
    assert out.startswith("Board pico-sim (emulated)")
    assert "same pairs shuffled" in out
    assert out.endswith("PASSED: no real fault.\n")


def test_a_miscompiled_kernel_fails_the_self_test(cli, boot, firmware, tmp_path):
    source = tmp_path / "indep16_device/kernels/paper.py"
    source.parent.mkdir(parents=True)
    source.write_text(
        (FIRMWARE / "kernels/paper.py").read_text().replace("r = 2 * (xy", "r = 3 * (xy")
    )
    path = f"{compiling.FOLDER}/kernels/paper.mpy"
    wrong = {path: compiling.llvm_module(source, "armv6m")}
    out = cli("validate", "--board", boot(firmware | wrong).url, "--buffers", 20, status=1).out
    assert "FAILED: the self-test failed and" in out


def test_bench_checks_its_answers_and_finds_no_heap_use(cli, pico, monkeypatch):
    for name, value in {"_LINK_SECONDS": 0.01, "_FEATURES": 8, "_BUFFERS": 4}.items():
        monkeypatch.setattr(f"indep16.benchmark.measuring.{name}", value)
    figures = cli("bench", "--board", pico.url, "--json").json()
    assert figures["heap_bytes"] == 0 < figures["float_heap_bytes"]
    assert 0 < figures["paper_cycles"] < figures["wide_cycles"] < figures["float_cycles"]
