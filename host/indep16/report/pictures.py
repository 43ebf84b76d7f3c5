"""What all the reports' plots share."""

import base64
import io
import warnings

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from indep16.auditing.detectors import Floats

# A column called "$5 to $6" is a name, not a formula.
plain_text = mpl.rc_context({"text.parse_math": False, "font.size": 9})


def drawable(values: Floats) -> Floats:
    """Near the largest float, an axis cannot be laid out."""
    return np.clip(values, -1e150, 1e150)


def png_url(png: io.BytesIO) -> str:
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def url(figure: Figure) -> str:
    png = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of glyphs that the font lacks
        figure.savefig(png, format="png", dpi=90, bbox_inches="tight")
    return png_url(png)


def short(name: str) -> str:
    return name if len(name) <= 24 else name[:23] + "…"
