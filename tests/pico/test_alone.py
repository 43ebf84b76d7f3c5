"""A Pico on its own: live sensors, sleep, the examples and the manual's programs."""

import json
import re
import time
from pathlib import Path

import numpy as np

from indep16.boards import ports, repl

ROOT = Path(__file__).parents[2]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_it_tells_a_coupled_pair_from_an_unrelated_one_mostly_asleep(pico):
    verdicts = pico.run("""
import micropython
from indep16_device import Monitor
from machine import ADC, Pin
coupled, unrelated = Monitor(Pin(26), ADC(27)), Monitor(26, 28)
micropython.heap_lock()
first = coupled.run()
second = unrelated.run()
micropython.heap_unlock()
print(json.dumps([first, second]))
""")
    assert verdicts == ["dependent", "no monotone dependence as strong as the stated one"]
    nanos, cycles = np.diff(pico.events("adc")[::2], axis=0).T  # each sample reads twice
    assert abs(np.median(nanos) - 10_000_000) < 600_000
    print(f"awake {8 * cycles.sum() / nanos.sum():.2%} of the time")
    assert 0 < 8 * cycles.sum() / nanos.sum() < 0.05  # the emulator's cycles, not a timing


def test_live_samples_are_recorded_for_check_to_read(cli, pico):
    out = cli("monitor", "--board", pico.url, "--record", "live.csv", "--json").out
    last = json.loads(out.splitlines()[-1])
    record = cli("check", "live.csv", "--x", "x", "--y", "y", "--json").json()
    assert last["verdict"] == record["verdict"] == "dependent"
    assert record["rows"] == last["samples"]


def test_the_adc_example_lights_the_led(pico):
    with ports.open_port(pico.url) as port:
        repl.launch(port, (ROOT / "examples/adc_led.py").read_bytes(), 30)
        repl.read_until(port, b"dependent after", 120)
    assert pico.events("led-high")


def test_six_channels_leave_it_mostly_asleep(pico):
    pico.run("""
import random
from indep16_device import Monitor
from machine import ADC
clock = ADC(26)
def fill(reading):
    clock.read_u16()
    for channel in range(6):
        reading[channel] = random.getrandbits(12)
monitor = Monitor(fill, channels=6)
for _ in range(9):
    monitor.step()
print(0)
""")
    nanos, cycles = np.diff(pico.events("adc"), axis=0).sum(axis=0)
    print(f"awake {8 * cycles / nanos:.2%} of the time")
    assert 0 < 8 * cycles / nanos < 0.15


def test_the_asyncio_example_never_blocks_for_10_ms(pico):
    example = (ROOT / "examples/asyncio_watch.py").read_text().replace("(26, 27)", "(26, 28)")
    with ports.open_port(pico.url) as port:
        output, traceback = repl.run(port, example, 30, 200)
    assert (output.startswith("no monotone dependence"), traceback) == (True, "")
    longest = pico.run("""
import time
from indep16_device import Monitor
monitor, longest = Monitor(26, 28), 0
for _ in range(200):
    start = time.ticks_us()
    monitor.sample()
    longest = max(longest, time.ticks_diff(time.ticks_us(), start))
print(longest)
""")
    print(f"{longest / 1000:.1f} ms at most")
    assert longest < 10_000  # by the emulator's count of cycles, not a timing


def test_the_verifier_example_tells_its_user_from_another(pico):
    with ports.open_port(pico.url) as port:
        output, traceback = repl.run(port, (ROOT / "examples/verifier.py").read_text(), 30, 200)
    assert (output.split()[3::4], traceback) == (["True", "False"], "")


def test_the_keystroke_example_finds_the_redundant_timing(pico):
    example = (ROOT / "examples/keystroke_enrolment.py").read_text()
    groups, keep = pico.run(example + "print(json.dumps([screen.groups(), screen.keep()]))")
    assert groups == [[1, 2]]
    assert not {1, 2} <= set(keep)


def test_the_manuals_board_programs_print_what_it_says(pico):
    manual = (ROOT / "docs/board.md").read_text(encoding="utf-8")
    programs = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert len(programs) >= 3
    with ports.open_port(pico.url) as port:
        for program in programs:
            output, traceback = repl.run(port, program, 30, 120)
            promised = re.findall(r"print\(.*\)  # (.*)", program)
            assert (output.splitlines(), traceback) == (promised, "")
