"""`make train`, for one range of counts and at a fiftieth of its effort."""

import pytest

import indep16
from indep16.model import network_file
from indep16_device import network
from indep16_device.link import selftest
from tests.support import at_most
from tools.training import report
from tools.training.pipeline import train
from tools.training.sizes import GROUPS


def test_a_short_training_gives_a_calibrated_network_and_its_report(tmp_path, monkeypatch, rng):
    monkeypatch.setattr(network, "FILE", network.FILE)
    monkeypatch.setattr(network, "_loaded", {})
    path = tmp_path / "wide.net"
    findings = train([group for group in GROUPS if 16 in group.counts], 1, 0.02, path)
    assert selftest.passes()
    assert network_file.load(path).common == network_file.shipped().common
    assert report.text(findings, 1).count("\n## ") == 3

    x, noise = rng.normal(size=(2, 50_000, 16))
    assert 0.035 <= (indep16.check(x, noise).pvalue <= 0.05).mean() <= at_most(0.05, len(x))
    assert indep16.check(x, x * x + 0.3 * noise).dependent.mean() == pytest.approx(1, abs=0.3)
