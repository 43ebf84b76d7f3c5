"""The reports' plots, as data URLs."""

import base64
import io
import warnings

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from indep16.jobs.enrolment import Enrolment
from indep16.validation.scenarios import CORRELATIONS, DEPENDENT, KINDS
from indep16.validation.summary import FUNCTIONALS, Figures
from indep16.validation.tally import ERROR_EDGES, LEVELS, Tally

# A column called "$5 to $6" is a name, not a formula.
_plain_text = mpl.rc_context({"text.parse_math": False, "font.size": 9})
_MOST_LABELS, _MOST_SCATTERS, _MOST_POINTS = 80, 6, 2000


def _url(figure: Figure) -> str:
    image = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of glyphs that the font lacks
        figure.savefig(image, format="png", dpi=90, bbox_inches="tight")
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def _short(name: str) -> str:
    return name if len(name) <= 24 else name[:23] + "…"


@_plain_text
def dependence_matrix(enrolment: Enrolment) -> str:
    result = enrolment.result
    grouped = [column for group in result.groups for column in group]
    order = grouped + sorted(set(range(len(result.names))) - set(grouped))
    side = float(np.clip(0.14 * len(order), 4, 10))
    figure = Figure(figsize=(side + 1, side))
    axes = figure.subplots()
    strength = -np.log10(result.pvalues[np.ix_(order, order)].clip(min=1e-9))
    np.fill_diagonal(strength, np.nan)
    figure.colorbar(axes.imshow(strength, "Oranges", vmin=0, vmax=9), label="-log10 p", shrink=0.7)
    corner = -0.5
    for group in result.groups:
        axes.add_patch(mpl.patches.Rectangle((corner, corner), len(group), len(group), fill=False))
        corner += len(group)
    if len(order) <= _MOST_LABELS:
        labels = [_short(result.names[column]) for column in order]
        axes.set_xticks(range(len(order)), labels, rotation=90, fontsize=7)
        axes.set_yticks(range(len(order)), labels, fontsize=7)
    return _url(figure)


@_plain_text
def strongest_pairs(enrolment: Enrolment) -> str:
    result, values = enrolment.result, enrolment.table.values[:_MOST_POINTS]
    findings = result.findings[:_MOST_SCATTERS]
    rows = -(-len(findings) // 3)
    figure = Figure(figsize=(10, 2.9 * rows))
    figure.subplots_adjust(wspace=0.4, hspace=0.35)
    for place, finding in enumerate(findings, 1):
        axes = figure.add_subplot(rows, 3, place)
        axes.plot(values[:, finding.first], values[:, finding.second], ".", color="#c2410c")
        axes.set(
            xlabel=_short(result.names[finding.first]), ylabel=_short(result.names[finding.second])
        )
        axes.locator_params(nbins=4)
    return _url(figure)


@_plain_text
def spectrum(paper: Figures) -> str:
    figure = Figure(figsize=(5, 3))
    axes = figure.subplots()
    axes.bar(np.arange(4) - 0.2, paper["spectrum"], 0.4, label="board", color="#c2410c")
    axes.bar(np.arange(4) + 0.2, paper["published_spectrum"], 0.4, label="paper", color="#94a3b8")
    axes.set(xticks=range(4), xlabel="Hamming distance", ylabel="share of independent buffers")
    axes.legend()
    return _url(figure)


@_plain_text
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
    return _url(figure)


@_plain_text
def error_histograms(tally: Tally) -> str:
    figure = Figure(figsize=(10, 2.6))
    for axes, name, counts in zip(
        figure.subplots(1, 3, sharey=True), FUNCTIONALS, tally.errors, strict=True
    ):
        axes.bar(np.log10(ERROR_EDGES), counts, -0.125, align="edge", color="#c2410c")
        axes.set(xlabel=f"error of {name}, as a power of ten")
    return _url(figure)
