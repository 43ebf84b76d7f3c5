from array import array

import numpy as np
import pytest

from indep16.model import network_file
from indep16.reference import paper as reference
from indep16_device import CANNOT_TELL, DEPENDENT, Checker, network
from indep16_device.layout.memory import PAPER, WIDE
from indep16_device.link import selftest

X = array("h", [3, -1, 4, 1, -5, 9, 2, -6, 5, 8, -9, 7, 0, -3, 6, -8])
NETWORKS = ["paper", "wide"]


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (X[:15], ValueError),
        (X + X, ValueError),
        (list(X), TypeError),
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
    "settings", [{"alpha": 0.05}, {"alpha": 0}, {"alpha": 10**9}, {"seed": -1}, {"network": "x"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises((TypeError, ValueError), match=next(iter(settings))):
        Checker(**settings)


def test_the_self_tests_answers_are_the_references():
    expected = reference.evaluate(np.array([selftest._X]), np.array([selftest._Y])).functionals[0]
    assert np.array(selftest._PAPER_ANSWER) / 65536 == pytest.approx(expected, rel=1e-3)
    assert selftest.passes(network.zeros(PAPER.WORDS), network.zeros(WIDE.WORDS))


@pytest.mark.parametrize("damage", [lambda b: b[:-4], lambda b: b[:99] + b"?" + b[100:]])
def test_a_damaged_network_file_is_refused(tmp_path, monkeypatch, damage):
    path = tmp_path / "wide.net"
    path.write_bytes(damage(network_file.SHIPPED.read_bytes()))
    monkeypatch.setattr(network, "FILE", str(path))
    monkeypatch.setattr(network, "_loaded", [])
    with pytest.raises(ValueError, match="damaged"):
        Checker()
    with pytest.raises(ValueError, match="damaged"):
        network_file.read(path)


def test_the_network_file_is_at_most_16_kib():
    assert network_file.SHIPPED.stat().st_size <= 16 * 1024
