"""A screen's plots, as data URLs."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps, image, patches
from matplotlib.figure import Figure

from indep16.api.screening import ScreenResult
from indep16.auditing.detectors import Floats
from indep16.report.pictures import drawable, plain_text, png_url, short, url

_MOST_LABELS, _MOST_SCATTERS, _MOST_POINTS, _SMALL_SIDE = 80, 6, 2000, 280


def _kept_first(keep: Sequence[int], count: int) -> list[int]:
    return [*keep, *sorted(set(range(count)) - set(keep))]


@plain_text
def correlation_map(correlations: Floats, keep: Sequence[int], names: Sequence[str]) -> str:
    order = _kept_first(keep, len(names))
    side = float(np.clip(0.13 * len(order), 4, 9))
    figure = Figure(figsize=(side + 1, side))
    axes = figure.subplots()
    drawn = axes.imshow(correlations[np.ix_(order, order)], "RdBu_r", vmin=-1, vmax=1)
    figure.colorbar(drawn, label="rank correlation", shrink=0.7)
    axes.add_patch(patches.Rectangle((-0.5, -0.5), len(keep), len(keep), fill=False, linewidth=2))
    if len(order) <= _MOST_LABELS:
        labels = [short(names[column]) for column in order]
        axes.set_xticks(range(len(order)), labels, rotation=90, fontsize=7)
        axes.set_yticks(range(len(order)), labels, fontsize=7)
        for label in axes.get_xticklabels()[: len(keep)] + axes.get_yticklabels()[: len(keep)]:
            label.set_fontweight("bold")
    return url(figure)


def small_map(correlations: Floats, keep: Sequence[int], names: Sequence[str]) -> str:
    """Without labels, which is a hundred times as quick."""
    order = np.array(_kept_first(keep, len(names)))
    zoom = max(1, _SMALL_SIDE // len(order))
    shown = order[:: 1 + len(order) // (2 * _SMALL_SIDE)].repeat(zoom)
    shades = np.round(8 * correlations[np.ix_(shown, shown)]) / 16 + 0.5
    pixels, edge = colormaps["RdBu_r"](shades, bytes=True), int(np.isin(shown, keep).sum())
    pixels[[0, edge - 1], :edge, :3] = pixels[:edge, [0, edge - 1], :3] = 0
    png = io.BytesIO()
    image.imsave(png, pixels, format="png")
    return png_url(png)


@plain_text
def strongest_pairs(result: ScreenResult, values: Floats) -> str:
    findings, values = (
        result.strongest(_MOST_SCATTERS),
        drawable(values[:: 1 + len(values) // _MOST_POINTS]),
    )
    rows = -(-len(findings) // 3)
    figure = Figure(figsize=(10, 2.9 * rows))
    figure.subplots_adjust(wspace=0.4, hspace=0.35)
    for place, found in enumerate(findings, 1):
        axes = figure.add_subplot(rows, 3, place)
        axes.plot(values[:, found.first], values[:, found.second], ".", color="#c2410c")
        axes.set(xlabel=short(result.names[found.first]), ylabel=short(result.names[found.second]))
        axes.locator_params(nbins=4)
    return url(figure)
