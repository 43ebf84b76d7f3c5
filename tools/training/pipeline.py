"""Train, quantise and calibrate the wide network for every size."""

import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indep16.model import network_file
from indep16.model.network_file import Network
from indep16_device import network as loader
from indep16_device.layout.weights import FEWEST, LONGER, LONGEST, MOST_SHORT
from indep16_device.link import selftest, signal_selftest
from tools.training import buffers, exact, fitting, report
from tools.training.calibrating import calibrate
from tools.training.fitting import Design
from tools.training.quantising import fill_size, quantise
from tools.training.sizes import Group

# The counts at which each size's thresholds must hold, and the random pairings for each tail.
_CALIBRATIONS: list[tuple[tuple[int, ...], int]] = [
    ((n,), 2_500_000 if n == 16 else 500_000) for n in range(FEWEST, MOST_SHORT + 1)
]
# A long column's ranks fill the 64 levels unevenly, and these counts have the heaviest tails in
# their ranges. By 4,096 the tails have settled.
_CALIBRATIONS += [
    ((MOST_SHORT + 1, 67, 86), 200_000),
    ((LONGER, 114, 161, 250), 200_000),
    ((LONGEST, 292, 4096), 100_000),
]


def _train(seed: int, effort: float, group: Group) -> tuple[NDArray[np.int8], report.Findings]:
    rng = np.random.default_rng([seed, *group.counts])
    more = effort * group.effort
    each = max(2000, int(more * (150_000 if group.is_long else 400_000) / len(group.counts)))
    sets = [buffers.sample(rng, each, count) for count in group.counts]
    weights = fitting.fit(Design(), group, rng, sets, max(300, int(more * 20_000)))
    print(f"trained {group.name}", file=sys.stderr)
    return quantise(weights, group), report.study(weights, group, rng, sets, effort)


def publish(network: Network, path: Path) -> None:
    """Write the file, and have the firmware's loader read it from now on."""
    network_file.write(network, path)
    loader.FILE = str(path)
    loader._loaded.clear()


def seal(network: Network, path: Path) -> None:
    """Write the file with the self-test's answers, which any change to a kernel can outdate."""
    publish(network, path)
    digests = selftest.short_digest, signal_selftest.long_digest, signal_selftest.watch_digest
    network.header["known_answers"] = [digest() for digest in digests]
    publish(network, path)


def train(groups: list[Group], seed: int, effort: float, path: Path) -> list[report.Findings]:
    """Write a network. Sizes outside the groups get the nearest group's weights, and no levels."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        lanes, findings = zip(*pool.map(partial(_train, seed, effort), groups[::-1]), strict=True)
    network, served = network_file.blank(), []
    exact.fill(network.common)
    network.sizes["places"] = network.sizes["monotone"] = 0xFFFF
    for counts, draws in _CALIBRATIONS:
        own = [
            g.counts[0] <= counts[0] and (g.is_long or counts[0] <= g.counts[-1]) for g in groups
        ]
        network.lanes.append(lanes[::-1][int(np.argmax(own))])
        if any(own):
            size, group = network.size(counts[0]), groups[int(np.argmax(own))]
            size["reach"], size["width"] = group.reach, group.width
            fill_size(size, counts[0], group, network.weights(counts[0])["table"])
            served.append((size, counts, max(20_000, int(effort * draws))))
    publish(network, path)

    def calibrated(task: tuple[network_file.Part, tuple[int, ...], int]) -> None:
        size, counts, draws = task
        calibrate(size, counts, np.random.default_rng([seed, 0, *counts]), draws)
        print(f"calibrated {counts[0]}", file=sys.stderr)

    for _, counts, _ in served:
        loader.shared(counts[0])
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(calibrated, served[::-1]))
    seal(network, path)
    return list(findings[::-1])
