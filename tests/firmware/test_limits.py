"""The firmware within a board's limits: 32-bit words, buffer bounds, no floats."""

import ast
import math
from array import array

import numpy as np
import pytest

from indep16.boards import compiling
from indep16.model import batch, network_file
from indep16.model.network_file import split_lanes
from indep16.model.sources import board_modules
from indep16_device.kernels import integers
from indep16_device.layout.memory import EVIDENCE, MOST_BUFFERS, PAPER, WIDE
from indep16_device.verdicts import VERDICTS
from tests.firmware import strict
from tests.support import as_array, mixed_buffers

SOURCES = board_modules()


def test_no_intermediate_of_either_network_leaves_32_bits(rng):
    x, y = mixed_buffers(rng, 600)
    paper, wide = strict.load().Checker("paper"), strict.load().Checker(alpha=500_000_000)
    expected = {
        n: batch.run(n, x.view("u2") ^ 0x8000, y, batch.Settings(0.5)) for n in batch.ANSWERS
    }
    for i, pair in enumerate(zip(map(as_array, x), map(as_array, y), strict=True)):
        assert paper.check(*pair) == VERDICTS[expected["paper"]["outcome"][i]]
        assert [paper.r, paper.r0, paper.r1] == expected["paper"]["functionals"][i].tolist()
        assert wide.check(*pair) == VERDICTS[expected["wide"]["outcome"][i]]
        assert wide.pvalue == expected["wide"]["pvalue"][i]


@pytest.mark.parametrize("buffers", [1, 3])
def test_no_intermediate_of_a_screen_leaves_32_bits(rng, buffers):
    table = mixed_buffers(rng, 9 * buffers)[1].reshape(9, -1).T
    table[:, 7] = table[:, 8] = rng.integers(65536, size=len(table))
    screen = strict.load().Screen(9, buffers, alpha=500_000_000)
    for example in table:
        screen.add(as_array(example))
    screen.run()
    assert (7, 8, 1000) in [(p.first, p.second, p.rank_correlation) for p in screen.findings()]


def test_the_longest_run_of_evidence_stays_within_32_bits():
    evidence, network = strict.load("kernels.evidence"), strict.load("network")
    memory, most = network.zeros(EVIDENCE.WORDS), MOST_BUFFERS
    strongest = int(network_file.read()["direction_scores"].max())
    memory[WIDE.ordered] = 1
    memory = array("i", memory)
    memory[EVIDENCE.counted : EVIDENCE.raw_pvalue] = array(
        "i", 2 * [most, -strongest * most, strongest * most] + 6 * [-4096 * most]
    )
    assert evidence.explained(memory) == 1024
    assert evidence._pvalue(memory, network.shared(), EVIDENCE.counted, 0) <= 5


def test_the_strict_loader_catches_an_overflow_and_a_stray_write():
    paper = strict.load("kernels.paper")
    x, y = array("H", range(16)), array("H", [0, 65535] * 8)
    with pytest.raises(SystemExit, match="access at byte"):
        paper.evaluate(array("i", bytes(PAPER.BYTES - 4)), 0, x, y)
    with pytest.raises(OverflowError):
        strict.load("kernels.integers").root(1 << 30)


def test_the_shipped_weights_keep_every_sum_in_its_lane():
    image = network_file.read()
    for scores in (image["first_scores"], split_lanes(image["second_scores"])):
        assert np.linalg.norm(scores, axis=-1).max() <= 181
    steps = np.cumsum(split_lanes(image["classifier"])[:, :0:-1], axis=1)
    assert 0 <= steps.min() <= 127 * steps.max() < 2**15
    hidden, top = split_lanes(image["hidden"]), 2 ** int(image["depth"]) - 1
    assert top * max(hidden.clip(min=0).sum(1).max(), -hidden.clip(max=0).sum(1).min()) < 2**15
    assert image["traits"].max() <= top
    assert np.abs(image["output"]).sum() < 2**10
    tables = np.abs(split_lanes(image["table"])).reshape(2, 15, 31)
    assert (tables.max(axis=2) @ np.arange(15, 0, -1)).max() < 2**14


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
def test_the_firmware_compiles_and_only_cortex_m_gets_assembly(architecture):
    files = compiling.build(architecture)
    assert ("lib/indep16_device/kernels/thumb.mpy" in files) == (architecture == "armv6m")
    assert (
        compiling.ARCHITECTURES[files["lib/indep16_device/kernels/wide.mpy"][2] >> 2]
        == architecture
    )


def test_roots_and_logarithms(rng):
    for square in [0, 1, 2, 3, 4, 2**30 - 1, 2**30, 2**31 - 1, *rng.integers(2**31, size=500)]:
        assert integers.root(int(square)) == math.isqrt(square)
    for ratio in [1, 2, 5, 100, 213, 10**6, 17 * 10**6]:
        assert 0 <= integers.log_ratio(ratio, 1) - 256 * math.log(ratio) + 0.1 <= 1.2
