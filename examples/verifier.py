"""Enrol a person on the board, save the choice of features, and verify later attempts."""

import random

from indep16_device import Result, Screen

FEATURES, EXAMPLES = 6, 12
QUALITY = [3, 6, 1, 5, 4, 2]  # from a study of many people: higher tells them apart better
LIMIT = 200  # the largest mean distance that passes, in hundredths of a deviation


def read_features(pace: int) -> "list[int]":
    """One attempt, in milliseconds. This one is simulated: read your sensor here."""
    timings = [pace + random.randint(0, 40) for _ in range(FEATURES)]
    timings[2] = 2 * timings[1]
    return timings


def enrol(examples: "list[list[int]]") -> "list[tuple[int, int]]":
    """Save the subset, and return each feature's mean and mean absolute deviation."""
    screen = Screen(FEATURES, examples=len(examples), priority=QUALITY)
    for example in examples:
        screen.add(example)
    screen.run()
    screen.save("subset.bin")
    screen.wipe()
    template = []
    for column in zip(*examples):
        mean = sum(column) // len(column)
        template.append((mean, 1 + sum(abs(v - mean) for v in column) // len(column)))
    return template


def verify(template: "list[tuple[int, int]]", attempt: "list[int]") -> bool:
    keep = Result.load("subset.bin").keep()
    distances = [100 * abs(attempt[i] - template[i][0]) // template[i][1] for i in keep]
    return sum(min(400, distance) for distance in distances) <= LIMIT * len(keep)


random.seed(1)
template = enrol([read_features(100) for _ in range(EXAMPLES)])
print("the same person:", verify(template, read_features(100)))
print("a slower typist:", verify(template, read_features(180)))
