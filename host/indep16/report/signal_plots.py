"""Plots of signals and of the evidence about them, as data URLs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from indep16.api.checking import check
from indep16.auditing.detectors import Floats
from indep16.model.convert import to_samples
from indep16.model.settings import Settings
from indep16.report.pictures import drawable, plain_text, short, url
from indep16_device.layout.signals import BUFFER
from indep16_device.layout.weights import FEWEST

if TYPE_CHECKING:
    from indep16.jobs.watch import Progress

_MOST_SAMPLES, _LONGEST_LAG, _LOOKS, _MOST_PAIRS = 4096, 96, 24, 6


@plain_text
def signals(values: Floats, names: Sequence[str]) -> str:
    figure = Figure(figsize=(10, 0.6 + 1.2 * len(names)))
    for axes, name, samples in zip(
        figure.subplots(len(names), sharex=True), names, values.T, strict=True
    ):
        axes.plot(drawable(samples[:_MOST_SAMPLES]), linewidth=0.7, color="#c2410c")
        axes.set(ylabel=short(name))
    axes.set(xlabel="sample" + f", the first {_MOST_SAMPLES:,}" * (len(values) > _MOST_SAMPLES))
    return url(figure)


@plain_text
def lags(values: Floats, names: Sequence[str], pairs: Sequence[tuple[int, int]]) -> str:
    figure = Figure(figsize=(10, 2.8))
    axes = figure.subplots()
    centred = to_samples(values.T).astype(float)
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-9)
    reach = min(_LONGEST_LAG, len(values) // 3)
    for first, second in pairs[:_MOST_PAIRS]:
        sums = np.correlate(np.pad(centred[second], reach), centred[first])
        axes.plot(
            range(-reach, reach + 1),
            sums,
            label=f"{short(names[second])} after {short(names[first])}",
        )
    axes.axhline(0, color="#94a3b8", linewidth=0.7)
    axes.set(xlabel="lag, in samples", ylabel="correlation")
    axes.legend()
    return url(figure)


@plain_text
def growing_evidence(values: Floats, settings: Settings) -> str:
    counts = np.unique(np.geomspace(FEWEST, len(values), _LOOKS).round().astype(int))
    results = [
        check(values[:n, 0], values[:n, 1], "wide", settings.alpha, settings.seed, settings.ordered)
        for n in counts
    ]
    pvalues = [r.pvalue if np.isnan(r.signal_pvalue) else r.signal_pvalue for r in results]
    strength, found = -np.log10(pvalues), np.array([r.dependent for r in results])
    figure = Figure(figsize=(10, 2.8))
    axes = figure.subplots()
    axes.plot(counts, strength, ".-", color="#94a3b8")
    axes.plot(counts[found], strength[found], "o", color="#c2410c", label="dependent")
    axes.axhline(-np.log10(settings.alpha), color="black", linestyle=":", label="alpha")
    axes.set(xlabel="rows so far", ylabel="-log10 p")
    axes.legend()
    return url(figure)


@plain_text
def watch_evidence(steps: Sequence["Progress"]) -> str:
    figure = Figure(figsize=(10, 3))
    axes = figure.subplots()
    samples = BUFFER * np.arange(1, len(steps) + 1)
    labels = {
        "monotone": "monotone",
        "shape": "any shape",
        "signal": "signal test",
        "clearance": "ruling out",
    }
    for name, label in labels.items():
        axes.plot(
            samples, np.clip([getattr(step, name) for step in steps], -1, 1.5), ".-", label=label
        )
    axes.axhline(1, color="black", linestyle=":")
    axes.set(xlabel="sample", ylabel="share of the way to a decision")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return url(figure)
