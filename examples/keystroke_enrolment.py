"""Enrol a typist from 16 typings of a password, and choose the timings worth keeping."""

import random
from array import array

from indep16_device import Screen

NAMES = ("hold 1", "gap 1-2", "press to press 1-2", "hold 2", "gap 2-3", "hold 3")


def read_timings(timings: "array[int]") -> None:
    """One typing, in milliseconds. This one is simulated: read your keypad here."""
    for i in range(len(timings)):
        timings[i] = random.randint(60, 110) if "hold" in NAMES[i] else random.randint(50, 900)
    timings[2] = timings[0] + timings[1]


random.seed(1)
screen, timings = Screen(len(NAMES)), array("H", len(NAMES) * [0])
for _ in range(16):
    read_timings(timings)
    screen.add(timings)
while screen.step():
    pass  # feed a watchdog here, or sleep

for pair in screen.findings():
    print(NAMES[pair.first], "repeats", NAMES[pair.second], pair.rank_correlation)
screen.wipe()
print("keep:", [NAMES[i] for i in screen.keep()])
