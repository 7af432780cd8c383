"""What each palette size buys."""

import math
from collections.abc import Sequence

import engine

from ..text import t
from . import style
from .figure import Figure

_METHOD_LINES = {"gmm": ("solid", "circle"), "kmeans": ("solid", "square"), "best": ("dot", "x")}


def rate_distortion(
    points: Sequence[engine.pictures.CurvePoint], shown: tuple[float, float], height: int
) -> Figure:
    """PSNR against bits a pixel, a line for each method, and a ring at the `shown` pair."""
    figure = style.figure(t("images.bits_per_pixel"), t("images.psnr_axis"), height=height)
    for number, (method, (dash, symbol)) in enumerate(_METHOD_LINES.items()):
        own = [point for point in points if point.method == method and math.isfinite(point.psnr)]
        figure.draw(
            x=[point.bits_per_pixel for point in own],
            y=[point.psnr for point in own],
            text=[f"K={point.n_colors}" for point in own],
            textposition="top left",
            cliponaxis=False,
            mode="lines+markers+text" if method == "best" else "lines+markers",
            name=t(f"images.method.{method}"),
            line={"color": style.colour(number), "dash": dash},
            marker={"symbol": symbol, "size": 8},
            hovertemplate="%{text}: %{y:.2f} dB",
        )
    if math.isfinite(shown[1]):
        ring = {"symbol": "circle-open", "size": 18, "color": style.colour(4), "line": {"width": 2}}
        figure.draw(
            x=shown[:1], y=shown[1:], mode="markers", marker=ring, name=t("images.this_result")
        )
    return figure
