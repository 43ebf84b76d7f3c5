from array import array

import numpy as np
import pytest
from scipy.stats import spearmanr

import indep16
from indep16.model import network_file
from indep16.reference import paper as reference
from indep16_device import CANNOT_TELL, DEPENDENT, Checker, gate, network
from indep16_device.layout.protocol import LONG_PART, WATCH_PART
from indep16_device.link import selftest, signal_selftest

X = array("h", [3, -1, 4, 1, -5, 9, 2, -6, 5, 8, -9, 7, 0, -3, 6, -8])
NETWORKS = ["paper", "wide"]


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (X[:15], ValueError),
        (X + X, ValueError),
        ([*X[:15], 1 << 16], ValueError),
        ([*X[:15], 0.5], TypeError),
        (None, TypeError),
        (bytes(32), TypeError),
        (array("b", X), TypeError),
        (array("i", X), TypeError),
        (array("f", X), TypeError),
    ],
)
def test_a_wrong_length_or_type_is_refused(name, bad, error):
    for pair in ((bad, X), (X, bad)):
        with pytest.raises(error):
            Checker(name).check(*pair)


def test_an_array_that_grows_after_its_first_check_is_refused():
    checker, y = Checker(), X[:]
    checker.check(X, y)
    y.append(0)
    with pytest.raises(ValueError, match="got 17"):
        checker.check(X, y)


def test_signed_and_unsigned_arrays_may_alternate_and_are_left_as_they_were():
    checker, unsigned = Checker("paper"), array("H", [v + 32768 for v in X])
    before = X[:], unsigned[:]
    for pair in ((X, unsigned), (unsigned, X), (X, X), (memoryview(unsigned), unsigned)):
        assert checker.check(*pair) == DEPENDENT
        assert checker.r == pytest.approx(65536, abs=20)
    assert (X, unsigned) == before


@pytest.mark.parametrize("name", NETWORKS)
def test_a_constant_channel_gets_its_own_verdict(name):
    checker = Checker(name)
    assert checker.check(array("h", 16 * [7]), X) == CANNOT_TELL
    assert checker.reason == "constant channel"


def test_drift_withholds_a_finding_unless_the_rows_are_unordered():
    ramp, checker = array("H", range(16)), Checker()
    assert (checker.check(ramp, ramp), checker.reason) == (CANNOT_TELL, "serial correlation")
    assert checker.pvalue == 1
    assert Checker(ordered=False).check(ramp, ramp) == DEPENDENT


def test_tie_breaks_differ_by_buffer_and_repeat_by_number():
    checker, coarse = Checker(), array("H", [v % 2 for v in X])

    def pvalues():
        checker.number = 0
        return [(checker.check(coarse, X), checker.pvalue) for _ in range(30)]

    assert pvalues() == pvalues()
    assert len(set(pvalues())) > 1


@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": 0.05},
        {"alpha": 0},
        {"alpha": 10**9},
        {"seed": -1},
        {"network": "x"},
        {"samples": 4},
        {"samples": 65},
        {"samples": 12, "network": "paper"},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises((TypeError, ValueError), match=next(iter(settings))):
        Checker(**settings)


def test_the_self_tests_answers_are_the_references():
    expected = reference.evaluate(np.array([selftest._X]), np.array([selftest._Y])).functionals[0]
    assert np.array(selftest._PAPER_ANSWER) / 65536 == pytest.approx(expected, rel=1e-3)
    assert selftest.passes()
    assert signal_selftest.passes(LONG_PART)
    assert signal_selftest.passes(WATCH_PART)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:9000], lambda b: b[:99] + b"?" + b[100:], lambda b: b"i16n\1\0\0\0" + b[8:]],
)
def test_a_damaged_network_file_is_refused(tmp_path, monkeypatch, damage):
    path = tmp_path / "wide.net"
    path.write_bytes(damage(network_file.SHIPPED.read_bytes()))
    monkeypatch.setattr(network, "FILE", str(path))
    monkeypatch.setattr(network, "_loaded", {})
    with pytest.raises(ValueError, match="damaged"):
        Checker()
    with pytest.raises(ValueError, match="damaged"):
        network_file.load(path)


def test_the_network_file_is_at_most_96_kib():
    assert network_file.SHIPPED.stat().st_size <= 96 * 1024


@pytest.mark.parametrize("samples", [5, 16, 31, 64])
def test_any_count_answers_as_the_api_does_and_takes_lists(rng, samples):
    checker = Checker(samples=samples)
    x, noise = rng.integers(-20, 20, (2, 50, samples))
    expected = indep16.check(x, x + noise)
    for i in range(50):
        assert checker.check(x[i].tolist(), tuple((x + noise)[i].tolist())) == expected.verdict[i]
        assert checker.pvalue / 1e9 == expected.pvalue[i]
        true = spearmanr(x[i], x[i] + noise[i]).statistic
        assert checker.rank_correlation / 1000 == pytest.approx(true, abs=0.001)


def test_too_few_rows_for_the_alpha_are_named():
    checker = Checker(alpha=10_000_000, samples=5)
    assert checker.check([2, 0, 4, 1, 3], [2, 0, 4, 1, 3]) == CANNOT_TELL
    assert (checker.reason, checker.pvalue) == ("too few rows", 16_666_667)


def test_objects_share_one_copy_of_only_their_own_size(monkeypatch):
    monkeypatch.setattr(network, "_loaded", {})
    assert Checker()._size == Checker()._size
    assert [4 * len(image) < 6000 for image in network._loaded.values()] == [True]


@pytest.mark.parametrize(
    ("identity", "address"),
    [(0x2000_8000, 0x2000_8000), (-0x3F80_0000, 0x4080_0000), (0xC000_0010, 0xC000_0010)],
    ids=["Pico", "ESP32-C6", "SDRAM"],
)
def test_the_gate_finds_its_list_wherever_the_heap_lies(identity, address):
    assert 4 * gate.word_address(identity) == address
