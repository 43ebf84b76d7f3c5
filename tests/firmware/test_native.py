"""LLVM's code for a kernel, against CPython running the same text."""

import runpy
from array import array
from itertools import product

import pytest

from indep16.model.viper import BUILT_INS, Compiled
from indep16.native import for_board
from indep16.native.kernels import find

NUMBERS = (-40_000, -64, -7, -1, 0, 1, 2, 7, 64, 40_000)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr("indep16.model.caching.kept", lambda _, make: make())

    def run(source):
        path = tmp_path / "sample.py"
        path.write_text(source)
        return runpy.run_path(path, BUILT_INS | {"viper": lambda kernel: kernel})["kernel"]

    return run


@pytest.mark.parametrize(
    "expression",
    [
        "a + 3 * b - (a & b) + (a | 5) - (a ^ b) + ~a + -b",
        "(a << 3) + (a >> (b & 7))",
        "a // b + 1000 * (a % b) if b else 0",
        "a // 8 + a % 8 + a // 7 + a % 7 + a // -2",
        "int(a < b) + 2 * int(a >= b) + 4 * int(-7 < a <= b) + 8 * int(not a)",
        "(a or b) + 3 * (a and b) + int(a > 0 and b > 0 or a == b)",
        "b and a // b",
    ],
)
def test_expressions(load, expression):
    kernel = load(f"@viper\ndef kernel(a: int, b: int) -> int:\n return {expression}")
    compiled, pairs = Compiled(kernel), list(product(NUMBERS, repeat=2))
    assert [compiled(*pair) for pair in pairs] == [kernel(*pair) for pair in pairs]


def test_loops_calls_and_memory(load):
    kernel = load("""
@viper
def twice(value: int) -> int:
    return 2 * value
@viper
def kernel(memory: object, end: int) -> int:
    word, byte, total, last = ptr32(memory), ptr8(memory), 0, 1
    for i in range(1, end, 2):
        end -= 1
        if i == 3:
            continue
        while last < 50:
            total, last = last, total + last + ptr16(memory)[i]
            if total & 1:
                break
        word[i] += twice(byte[i]) - word[i - 1]
        i += 100
    return total + end
""")
    for end in range(9):
        ours, theirs = (array("i", [-1, 9, -300, 4, 0, 70_000, -2, 1]) for _ in range(2))
        assert (Compiled(kernel)(ours, end), ours) == (kernel(theirs, end), theirs)


@pytest.mark.parametrize("line", ["return len(a)", "return a[0]", "a.b = 1", "return nowhere"])
def test_what_a_kernel_cannot_have_is_named(load, line):
    kernel = load(f"@viper\ndef kernel(a: int) -> int:\n {line}")
    with pytest.raises(SyntaxError, match="sample"):
        Compiled(kernel)(1)


def test_code_that_would_need_a_linker_stops_a_boards_build(load, tmp_path):
    load("@viper\ndef kernel(a: int) -> int:\n return int(a * 0.3)")
    with pytest.raises(SyntaxError, match="linker"):
        for_board.compile_kernel(find(tmp_path / "sample.py", "kernel"), "armv6m", 0)


def test_wrong_arguments_raise_and_do_not_run(load):
    kernel = Compiled(load("@viper\ndef kernel(a: ptr8, b: int) -> int:\n return a[b]"))
    assert kernel(b"xyz", True) == ord("y")
    for arguments in ((), (b"xyz",), (b"xyz", 0.5), (None, 0), (b"xyz", b"0"), (b"xyz", 0, 0)):
        with pytest.raises(TypeError):
            kernel(*arguments)
    with pytest.raises(BufferError):
        kernel(memoryview(b"xyz")[::2], 0)
