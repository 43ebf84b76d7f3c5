"""The firmware within a board's limits: 32-bit words, buffer bounds, no floats."""

import ast
import math
from array import array

import numpy as np
import pytest

import indep16_device
from indep16.boards import compiling
from indep16.model import batch, network_file
from indep16.model.settings import Settings
from indep16.model.sources import board_modules
from indep16.validation import scenarios
from indep16_device.kernels import coincidence, integers
from indep16_device.layout.memory import PAPER
from indep16_device.verdicts import VERDICTS, thousandths
from tests.firmware import strict
from tests.support import as_array, mixed_buffers

SOURCES = board_modules()


@pytest.mark.parametrize("samples", [5, 16, 64])
def test_no_intermediate_of_either_network_leaves_32_bits(rng, samples):
    x, y = mixed_buffers(rng, 4000 // samples, samples)
    paper = strict.load().Checker("paper")
    wide = strict.load().Checker(alpha=500_000_000, samples=samples)
    networks = batch.ANSWERS if samples == 16 else ["wide"]
    expected = {n: batch.run(n, x.view("u2") ^ 0x8000, y, Settings(0.5)) for n in networks}
    for i, pair in enumerate(zip(map(as_array, x), map(as_array, y), strict=True)):
        if samples == 16:
            assert paper.check(*pair) == VERDICTS[expected["paper"]["outcome"][i]]
            assert [paper.r, paper.r0, paper.r1] == expected["paper"]["functionals"][i].tolist()
        assert wide.check(*pair) == VERDICTS[expected["wide"]["outcome"][i]]
        assert wide.pvalue == expected["wide"]["pvalue"][i]
        assert wide.rank_correlation == thousandths(expected["wide"]["correlation"][i])


@pytest.mark.parametrize(("rows", "features"), [(16, 12), (70, 8), (1100, 3)])
def test_no_intermediate_of_a_screen_leaves_32_bits(rng, rows, features):
    table = mixed_buffers(rng, features, rows)[1].T.copy()
    table[:, -1] = table[:, -2] = rng.integers(65536, size=rows) * (rng.random(rows) < 0.4)
    table[3] = table[1]
    results = []
    for package in (strict.load(), indep16_device):
        screen = package.Screen(features, alpha=500_000_000, examples=rows)
        screen.omit(2, 0)
        for example in table:
            screen.add(as_array(example))
        screen.run()
        results.append(
            (list(map(tuple, screen.findings())), screen.groups(), screen.least_dependent(2))
        )
    assert results[0] == results[1]
    assert (features - 2, features - 1, 1000) in [(*pair[:2], pair[4]) for pair in results[0][0]]


def test_no_intermediate_of_a_watch_leaves_32_bits(rng):
    hostile = scenarios.hostile_channel(rng, (8, 32)).ravel()
    time = np.arange(len(hostile))
    channels = np.array(
        [hostile, 65535 - hostile, 32767 * (1 + np.sin(time / 9)), time % 2 * 65535]
    )
    judges = strict.load().Judge(channels=4), indep16_device.Judge(channels=4)
    for reading in channels.T.astype(int).tolist():
        assert judges[0].feed(reading) == judges[1].feed(reading)
    assert judges[0].words == judges[1].words
    assert judges[0].decisions > 0


def test_the_strict_loader_catches_an_overflow_and_a_stray_write():
    paper, words = strict.load("kernels.paper"), strict.load("words")
    x, y = array("H", range(16)), array("H", [0, 65535] * 8)
    with pytest.raises(SystemExit, match="access at byte"):
        paper.evaluate(words.address_of(words.zeros(PAPER.WORDS - 1)), 0, x, y)
    with pytest.raises(OverflowError):
        strict.load("kernels.integers").root(1 << 30)


@pytest.mark.parametrize("count", [*range(5, 66), 128])
def test_the_shipped_weights_keep_every_sum_in_its_lane(count):
    network = network_file.shipped()
    weights, kept = network.weights(count), min(count, 64)
    bins = network.size(count)["bins"][:kept]
    for name in ("first_scores", "second_scores"):
        assert np.linalg.norm(weights[name][:, :, bins], axis=2).max() <= 127
    assert 127 * np.abs(np.cumsum(weights["classifier"][:, ::-1], axis=1)).max() < 2**15
    assert 127 * np.abs(weights["hidden"]).sum(axis=1).max() < 2**15
    assert weights["biases"].min() >= 0
    neighbours = (kept - 1 - np.arange(len(weights["table"]))).clip(min=0)
    assert (neighbours @ np.abs(weights["table"]).max(axis=1)).max() < 2**15


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_the_firmware_has_no_floats_and_nothing_of_the_hosts(source):
    for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
        assert not isinstance(node, ast.Div)
        assert not isinstance(getattr(node, "value", None), float)
        assert getattr(node, "id", None) != "float"
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not {"math", "numpy", "indep16"} & set(
                ast.unparse(node).replace(".", " ").split()
            )


@pytest.mark.parametrize("architecture", sorted(set(compiling.ARCHITECTURES.values())))
def test_the_firmware_compiles_for_every_processor(architecture):
    code = compiling.build(architecture)["lib/indep16_device/kernels/verdict.mpy"]
    assert compiling.ARCHITECTURES[code[2] >> 2] == architecture


def test_roots_and_logarithms(rng):
    for square in [0, 1, 2, 3, 4, 2**30 - 1, 2**30, 2**31 - 1, *rng.integers(2**31, size=500)]:
        assert integers.root(int(square)) == math.isqrt(square)
    for value in [1, 2, 5, 100, 213, 10**6, 2**30]:
        assert integers.log(value) == pytest.approx(256 * math.log(value), abs=1)
    for surprise in range(0, 4000, 7):
        assert coincidence.chance(surprise) == pytest.approx(
            1e9 * math.exp(-surprise / 256), rel=0.01
        )
