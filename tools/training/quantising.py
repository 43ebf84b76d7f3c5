"""Rounds the float network to the firmware's integers, within the bounds its kernels rely on."""

import numpy as np
from numpy.typing import NDArray

from indep16.model.network_file import IMAGE, Image, join_lanes
from tools.training import exact, fitting
from tools.training.fitting import SHAPE_CENTRE, Weights

Floats = NDArray[np.float64]
_LANE = 2**15 - 1
_SCORE_LENGTH = 179  # rounding 16 scores lengthens a column by 2 at most, to 181


def _classifier(weights: Weights) -> Floats:
    """A shape is a sum of steps, so round each class's answer to a step, not its weights."""
    templates = np.asarray(weights["classifier"], np.float64).T
    steps = np.cumsum(templates[:, ::-1], axis=1)[:, ::-1]
    bias = np.asarray(weights["class_bias"]) - SHAPE_CENTRE * templates.sum(axis=1)
    steps = steps[:, 1:] + bias[:, None]
    steps -= steps.min(axis=0)  # the same for all classes, and it makes each fit positive
    steps = np.round(steps * (_LANE // 127) / steps.max())
    return np.pad(-np.diff(steps, append=0), ((0, 0), (1, 0)))  # a shape starts at 0


def _table(weights: Weights) -> Floats:
    rising, falling = np.asarray(fitting.tables(weights["tables"]), np.float64)
    table = np.concatenate([falling[:, ::-1], np.zeros((15, 1, 2)), rising], axis=1)
    table = np.round(table * 2048 / fitting.TABLE_LIMIT)
    if (np.arange(15, 0, -1) @ np.abs(table).max(axis=1)).max() >= 2**14:
        raise OverflowError("a table's sum could leave its lane")
    return table.reshape(-1, 2).T


def _corrector(weights: Weights, depth: int) -> tuple[Floats, Floats]:
    hidden = np.asarray(weights["hidden"], np.float64)
    # The firmware's products come word by word of the second channel's scores, lanes innermost.
    products = hidden[:16].reshape(4, 2, 2, -1).swapaxes(0, 1).reshape(16, -1)
    hidden = np.concatenate([products * 2**15 / _SCORE_LENGTH**2, hidden[16:]]).T
    reach = np.maximum(hidden.clip(min=0).sum(axis=1), -hidden.clip(max=0).sum(axis=1))
    gains = (_LANE // (2**depth - 1) - 12) / reach  # 24 roundings add 12 at most
    output = np.asarray(weights["output"]) / gains
    return np.round(hidden * gains[:, None]), np.round(output * 1015 / np.abs(output).sum())


def quantise(weights: Weights, depth: int) -> Image:
    """An image with all but what calibration adds."""
    first, second = (
        np.round(_SCORE_LENGTH * np.asarray(fitting.scores(weights[name]))).swapaxes(1, 2)
        for name in ("first_scores", "second_scores")
    )
    hidden, output = _corrector(weights, depth)
    traits = np.asarray(fitting.traits(weights)).swapaxes(0, 1)
    image = np.zeros((), IMAGE)
    image["depth"] = depth
    image["classifier"] = join_lanes(_classifier(weights))
    image["first_scores"] = first
    image["second_scores"] = join_lanes(second)
    image["table"] = join_lanes(_table(weights))
    image["traits"] = np.minimum(np.round(traits * 2**depth), 2**depth - 1)
    image["hidden"] = join_lanes(hidden)
    image["output"] = output
    exact.fill(image)
    return image
