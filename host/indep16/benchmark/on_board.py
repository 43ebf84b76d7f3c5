"""The half of the benchmark that is sent to the board as text, and runs under MicroPython."""

import gc
import json
import math
import sys
import time
from array import array

import machine

if False:  # for mypy: a board has no `typing`
    from typing import Any

REPEATS = 4


def float_path(pairs: "list[tuple[float, float]]") -> float:
    pairs = sorted(pairs)
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in zip(pairs, pairs[1:])]
    slopes = [abs(dy / dx) for dx, dy in steps if dx]
    ys = [y for _, y in pairs]
    return (
        (pairs[-1][0] - pairs[0][0]) / (max(ys) - min(ys)) * sum(slopes) * 15 / len(slopes) / 1024
    )


def float_paper(x: "array[int]", y: "array[int]") -> "tuple[float, float, float]":
    """The baseline: the paper's functionals as plain MicroPython would have them."""
    mean_x, mean_y = sum(x) / 16, sum(y) / 16
    a, b = [v - mean_x for v in x], [v - mean_y for v in y]
    spread = math.sqrt(sum(v * v for v in a) * sum(v * v for v in b))
    r = sum(u * v for u, v in zip(a, b)) / spread
    return r, float_path(list(zip(a, b))), float_path(list(zip(b, a)))


def cycles(work: "Any", x: "Any", y: "Any", repeats: int = REPEATS) -> float:
    frequency: Any = machine.freq() if hasattr(machine, "freq") else 64_000_000  # an nRF52's
    megahertz = (frequency[0] if isinstance(frequency, tuple) else frequency) / 1e6
    # Only the RP2's clock is known to run on with interrupts off.
    state = machine.disable_irq() if sys.platform == "rp2" else None
    try:
        start = time.ticks_us()
        for _ in range(repeats):
            work(x, y)
        elapsed = time.ticks_diff(time.ticks_us(), start)
    finally:
        if state is not None:
            machine.enable_irq(state)
    return float(elapsed * megahertz / repeats)


def heap(work: "Any", pairs: "Any") -> int:
    gc.collect()
    gc.disable()
    before = gc.mem_alloc()
    for x, y in pairs:
        work(x, y)
    used = gc.mem_alloc() - before
    gc.enable()
    return used


def profile(work: "Any", read: "Any", pairs: "Any") -> "dict[str, Any]":
    """Time `work` on each pair of arrays: first when they are new to it, and then again."""
    idle, first_idle = (cycles(lambda x, y: None, 0, 0, repeats) for repeats in (REPEATS, 1))
    result: dict[str, Any] = {"cycles": [], "new_arrays": [], "answers": []}
    result["heap"] = -(-heap(work, pairs) // len(pairs))
    for number, (x, y) in enumerate(pairs):
        result["new_arrays"].append(cycles(work, x, y, 1) - first_idle)
        result["cycles"].append(cycles(work, x, y) - idle)
        result["answers"].append(read(number, x, y))
    return result


def wide_profile(checker: "Any", buffers: "Any") -> "dict[str, Any]":
    def read(number: int, x: "Any", y: "Any") -> "Any":
        checker.number = number
        checker.check(x, y)
        return checker.pvalue

    return profile(checker.check, read, buffers)


def networks(buffers: "Any") -> "dict[str, Any]":
    from indep16_device import Checker

    paper = Checker("paper")

    def read_paper(number: int, x: "Any", y: "Any") -> "Any":
        paper.check(x, y)
        return paper.r, paper.r0, paper.r1

    return {
        "paper": profile(paper.check, read_paper, buffers),
        "wide": wide_profile(Checker(), buffers),
    }


def screen(examples: "Any") -> "dict[str, Any]":
    from indep16_device import Screen

    table = Screen(len(examples[0]))
    for example in examples:
        table.add(array("H", example))
    pairs = table.features * (table.features - 1) // 2
    return {"cycles": cycles(lambda x, y: table.run(), 0, 0, 1) / pairs, "keep": table.keep()}


def main(buffers: "Any", examples: "Any") -> None:
    buffers = [(array("H", buffer[:16]), array("H", buffer[16:])) for buffer in buffers]
    gc.collect()
    used, start = gc.mem_alloc(), time.ticks_us()
    from indep16_device import Checker

    first = Checker()
    elapsed = time.ticks_diff(time.ticks_us(), start)
    gc.collect()
    figures: dict[str, Any] = {"import_us": elapsed, "import_bytes": gc.mem_alloc() - used}
    del first
    figures["mpy"] = sys.implementation._mpy
    figures["float"] = profile(float_paper, lambda _, x, y: float_paper(x, y), buffers[:4])
    figures["networks"] = networks(buffers)
    pairs = [(a[0] + b[0], a[1] + b[1]) for a, b in zip(buffers[::2], buffers[1::2])]
    figures["twice"] = wide_profile(Checker(samples=32), pairs)
    figures["screen"] = screen(examples)
    print(json.dumps(figures))
