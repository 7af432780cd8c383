"""What the 3-D views show. Places are shares of the axes' ranges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.colors import hex_to_rgb, sequential

import engine

from ..text import t
from . import style
from .mixture import Array

type Space = dict[str, Any]

COVERAGE = 0.8
_SQUARED_RADIUS = 4.6416  # the 80% point of χ² with three degrees of freedom
_LOW, _HIGH = -15, 270  # ellipsoids reach a little past the cube of colours
_SHADES = 256


def _css(colours: Array) -> list[str]:
    return [f"#{bytes(colour).hex()}" for colour in np.rint(colours).astype(np.uint8)]


def surface(
    axes: Sequence[Array], heights: Array, top: float, columns: Sequence[str], height: int
) -> Space:
    """A density on a square grid, cut off at `top`."""
    stops = np.array([hex_to_rgb(each) for each in sequential.Viridis])
    places = np.linspace(0, len(stops) - 1, _SHADES)
    shades = np.column_stack([np.interp(places, range(len(stops)), each) for each in stops.T])
    ground = [
        {"title": title, "range": axis[[0, -1]], "resolution": axis[1] - axis[0]}
        for title, axis in zip(columns, axes, strict=True)
    ]
    return {
        "kind": "surface",
        "height": height,
        "tall": 0.5,
        "camera": {"turn": 0.55, "tilt": 0.55},
        "axes": [*ground, {"title": t("charts.density"), "range": [0, top]}],
        "walls": {"fill": "none", "lines": style.translucent(style.NEUTRAL, 0.4)},
        "heights": (heights / top).astype(np.float32),
        "colours": np.rint(shades).astype(np.int32) @ [1, 1 << 8, 1 << 16],  # as ImageData has them
    }


def colour_cloud(pixels: Array, clusters: engine.Mixture, height: int) -> Space:
    """Pixels (N, 3) at, and in, their own colours, with one ellipsoid for each cluster.

    An ellipsoid is where xᵀ shape⁻¹ x = 1, and holds `COVERAGE` of its cluster's Gaussian.
    """

    def placed(colours: Array) -> dict[str, Any]:
        return {"points": ((colours - _LOW) / (_HIGH - _LOW)).round(4), "colours": _css(colours)}

    marks = [((level - _LOW) / (_HIGH - _LOW), str(level)) for level in (0, 85, 170, 255)]
    axis = {"range": [_LOW, _HIGH], "marks": marks, "resolution": 1}
    shapes = _SQUARED_RADIUS * clusters.matrices / (_HIGH - _LOW) ** 2
    return {
        "kind": "cloud",
        "height": height,
        "tall": 1,
        "camera": {"turn": 0.6, "tilt": 0.3},
        "axes": [{"title": t(f"images.channel.{channel}"), **axis} for channel in "rgb"],
        # Mid-grey walls show both black and white pixels, in either theme.
        "walls": {"fill": style.NEUTRAL, "lines": "#a9aeb7"},
        "dots": placed(pixels),
        "ellipsoids": placed(clusters.means) | {"shapes": shapes},
    }
