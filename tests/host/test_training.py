"""`make train`, at a hundredth of its effort."""

import sys

import numpy as np
import pytest

from indep16.model import batch, network_file
from indep16.model.convert import to_samples
from indep16_device.layout.memory import WIDE
from indep16_device.link import selftest
from indep16_device.network import zeros
from tests.support import at_most
from tools.training.__main__ import main
from tools.training.calibrating import address


def test_a_short_training_gives_a_calibrated_network_and_its_report(tmp_path, monkeypatch, rng):
    network, report = tmp_path / "wide.net", tmp_path / "report.md"
    options = ["--effort", "0.01", "--network", str(network), "--report", str(report)]
    monkeypatch.setattr(sys, "argv", ["training", *options])
    main()
    image, shipped = network_file.read(network), network_file.read()
    assert selftest.digest(zeros(WIDE.WORDS), address(image)) == image["known_answer"]
    for part in ("level_pvalues", "monotone_pvalues", "direction_scores", "normal_tail"):
        assert (image[part] == shipped[part]).all()
    assert report.read_text(encoding="utf-8").count("\n## ") == 3

    x, noise = rng.normal(size=(2, 50_000, 16))

    def flagged(y):
        answers = batch.run(
            "wide", to_samples(x), to_samples(y), batch.Settings(), weights=address(image)
        )
        return np.mean(answers["pvalue"] <= 50_000_000)

    assert 0.04 <= flagged(noise) <= at_most(0.05, len(x))
    assert flagged(x * x + 0.3 * noise) == pytest.approx(1, abs=0.3)
