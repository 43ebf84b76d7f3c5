"""What the build does to the firmware's source."""

import ast
import subprocess
import sys
from itertools import product
from types import SimpleNamespace

import pytest

from indep16.boards.tuning import tune
from indep16.model.preprocessor import is_kernel, preprocess
from indep16.model.sources import board_modules
from indep16_device.layout.memory import RECORD


@pytest.fixture
def built(tmp_path):
    def build(source):
        path = tmp_path / "indep16_device" / "sample.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(source)
        return ast.unparse(preprocess(path))

    return build


def test_layouts_and_constants_become_numbers(built):
    source = (
        "from .layout.memory import RECORD\n_TWICE = const(2 * RECORD.WORDS)\nsize = _TWICE + 1"
    )
    assert built(source) == f"size = {2 * RECORD.WORDS + 1}"


def test_a_misspelt_field_stops_the_build(built):
    with pytest.raises(AttributeError, match="nowhere"):
        built("from .layout.memory import RECORD\nsize = RECORD.nowhere")


def test_a_pasted_helper_keeps_its_own_variables_and_shares_its_arguments(built):
    source = """
@inline
def advance(cursor, step):
    total = cursor + step
    cursor += 1
    return total
def walk(cursor):
    total = 100
    last = advance(cursor, 2 * total)
    return cursor, total, last
"""
    names = {}
    exec(built(source), names)
    assert "advance" not in names
    assert names["walk"](5) == (6, 100, 205)


@pytest.mark.parametrize(
    "source",
    [
        "@inline\ndef f(a):\n if a:\n  return 1\n return 2\nb = f(1)",
        "@inline\ndef f(a):\n c = a\n return c\nb = 1 + f(1)",
    ],
)
def test_a_helper_that_cannot_be_pasted_stops_the_build(built, source):
    with pytest.raises(SyntaxError):
        built(source)


def far_stores(module):
    return [
        ast.unparse(node)
        for kernel in filter(is_kernel, ast.walk(module))
        for node in ast.walk(kernel)
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        if not any(isinstance(part, ast.Name) for part in ast.walk(node.slice))
        if not 0 <= eval(ast.unparse(node.slice)) < 256
    ]


def test_no_store_is_left_at_a_far_constant_index(built):
    source = (
        "@micropython.viper\ndef f(w: ptr32):\n w[300] = 1\n w[1 << 9] += 2\n w[-1], w[3] = 4, 5"
    )
    assert len(far_stores(ast.parse(source))) == 3
    assert far_stores(tune(ast.parse(built(source)))) == []
    assert [store for path in board_modules() for store in far_stores(tune(preprocess(path)))] == []


def test_tuning_changes_a_kernels_text_and_none_of_its_answers():
    source = """
@micropython.viper
def walk(start: int, step: int) -> int:
    total, last = start, step
    for i in range(5):
        total, last = last, total + (i - step)
        if total < 0 and last != start:
            total += 3 * i
    spare = 0
    for j in range(4):
        spare += j if total == j or last >= 0 else -step
    return total + 100 * spare + 10_000 * start
"""

    def run(module):
        names = {"micropython": SimpleNamespace(viper=lambda kernel: kernel)}
        exec(ast.unparse(module), names)
        return [names["walk"](*pair) for pair in product(range(-6, 7), repeat=2)]

    tuned = tune(ast.parse(source))
    assert [argument.arg for argument in tuned.body[0].args.args] == ["_r0", "_r1"]
    assert not any(isinstance(node, ast.Compare) for node in ast.walk(tuned))
    assert run(tuned) == run(ast.parse(source))


def test_the_device_package_works_by_itself_on_a_pc():
    program = """
import random
from indep16_device import Monitor
from indep16_device.verdicts import DEPENDENT
level = [0]
def x():
    level[0] = random.randrange(4000)
    return level[0]
assert Monitor(x, lambda: level[0] + random.randrange(99), rate=2000).run() == DEPENDENT
"""
    subprocess.run([sys.executable, "-c", program], check=True)
