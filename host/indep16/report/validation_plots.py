"""A validation's plots, as data URLs."""

import numpy as np
from matplotlib.figure import Figure

from indep16.report.pictures import plain_text, url
from indep16.validation.scenarios import CORRELATIONS, DEPENDENT, KINDS
from indep16.validation.summary import FUNCTIONALS, Figures
from indep16.validation.tally import ERROR_EDGES, LEVELS, Tally


@plain_text
def spectrum(paper: Figures) -> str:
    figure = Figure(figsize=(5, 3))
    axes = figure.subplots()
    axes.bar(np.arange(4) - 0.2, paper["spectrum"], 0.4, label="board", color="#c2410c")
    axes.bar(np.arange(4) + 0.2, paper["published_spectrum"], 0.4, label="paper", color="#94a3b8")
    axes.set(xticks=range(4), xlabel="Hamming distance", ylabel="share of independent buffers")
    axes.legend()
    return url(figure)


@plain_text
def power_curves(networks: Figures, tally: Tally) -> str:
    figure = Figure(figsize=(10, 3.4))
    axes = figure.add_subplot(1, 2, 1, xlabel="correlation of normal pairs", ylabel="share caught")
    for colour, (name, network) in enumerate(networks.items()):
        for who, label, style in (
            ("network", name, "o-"),
            ("pearson", f"Pearson at {name}'s rate", ":"),
        ):
            misses = [network["misses"][kind][who] for kind in CORRELATIONS]
            caught = [1 - miss["rate"] if miss else np.nan for miss in misses]
            axes.plot([*CORRELATIONS.values()], caught, style, color=f"C{colour}", label=label)
    axes.legend()
    if "wide" in networks:
        axes = figure.add_subplot(
            1, 2, 2, xlabel="wide's alpha, as a power of ten", xlim=(-5, -0.3)
        )
        for kind in DEPENDENT:
            at = KINDS.index(kind)
            caught_by_level = np.cumsum(tally.by_level[at]) / max(1, tally.buffers[at])
            axes.plot(np.log10(LEVELS), caught_by_level, label=kind)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return url(figure)


@plain_text
def error_histograms(tally: Tally) -> str:
    figure = Figure(figsize=(10, 2.6))
    for axes, name, counts in zip(
        figure.subplots(1, 3, sharey=True), FUNCTIONALS, tally.errors, strict=True
    ):
        axes.bar(np.log10(ERROR_EDGES), counts, -0.125, align="edge", color="#c2410c")
        axes.set(xlabel=f"error of {name}, as a power of ten")
    return url(figure)
