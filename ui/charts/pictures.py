"""A picture's colours in the RGB cube, and what each palette size buys."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import engine

from ..text import t
from . import style
from .figure import Figure, Trace

Array = NDArray[np.float64]

COVERAGE = 0.8
_RADIUS = math.sqrt(4.6416)  # the 80% point of χ² with three degrees of freedom
_RINGS, _MERIDIANS = 9, 16
_METHOD_LINES = {"gmm": ("solid", "circle"), "kmeans": ("solid", "square"), "best": ("dot", "x")}


def _unit_sphere() -> tuple[Array, NDArray[np.intp]]:
    """Vertices (V, 3) and triangles (T, 3)."""
    ring, meridian = np.indices((_RINGS, _MERIDIANS))
    polar, turn = np.pi * ring / (_RINGS - 1), 2 * np.pi * meridian / _MERIDIANS
    vertices = np.dstack(
        [np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)]
    )
    here = ring * _MERIDIANS + meridian
    east = np.roll(here, -1, axis=1)
    corners = ((here[:-1], here[1:], east[1:]), (here[:-1], east[1:], east[:-1]))
    return vertices.reshape(-1, 3), np.vstack([np.dstack(each) for each in corners]).reshape(-1, 3)


def ellipsoids(mixture: engine.Mixture) -> Array:
    """(K, V, 3) vertices of the surfaces that hold `COVERAGE` of each component."""
    variances, axes = np.linalg.eigh(mixture.matrices)
    stretched = _unit_sphere()[0] * _RADIUS * np.sqrt(variances.clip(0))[:, None]
    return mixture.means[:, None] + stretched @ axes.swapaxes(1, 2)


def _css(colours: Array) -> list[str]:
    return [f"#{bytes(colour).hex()}" for colour in np.rint(colours).astype(np.uint8)]


def colour_cloud(pixels: Array, clusters: engine.Mixture, height: int) -> Figure:
    """Pixels (N, 3) at, and in, their own colours, with one ellipsoid for each cluster."""
    surfaces, triangles = ellipsoids(clusters), _unit_sphere()[1]
    size, corners = surfaces.shape[:2]
    faces = (triangles + corners * np.arange(size)[:, None, None]).reshape(-1, 3)
    names = [t(f"images.channel.{channel}") for channel in "rgb"]
    hover = "<br>".join(f"{name} %{{{axis}:.0f}}" for name, axis in zip(names, "xyz", strict=True))
    means = _css(clusters.means)

    def at(points: Array) -> dict[str, NDArray[np.float32]]:
        return dict(zip("xyz", points.reshape(-1, 3).astype(np.float32).T, strict=True))

    def dots(points: Array, **marker: object) -> Trace:
        return {
            "type": "scatter3d",
            "mode": "markers",
            "marker": marker,
            "hovertemplate": f"{hover}<extra></extra>",
            **at(points),
        }

    shells = {
        "type": "mesh3d",
        **at(surfaces),
        **dict(zip("ijk", faces.T, strict=True)),
        "intensity": np.repeat(np.arange(size), corners),
        "colorscale": style.scale([*means, means[-1]]),
        "cmin": 0,
        "cmax": size,
        "showscale": False,
        "opacity": 0.45,
        "hoverinfo": "skip",
    }
    centres = dots(clusters.means, color=means, size=5, line={"color": "white", "width": 1})
    # Mid-grey walls show both black and white pixels, in either theme.
    wall = {"showbackground": True, "backgroundcolor": style.NEUTRAL, "gridcolor": "#a9aeb7"}
    scene = {
        f"{axis}axis": {"title": {"text": name}, "range": [-15, 270], "dtick": 85, **wall}
        for axis, name in zip("xyz", names, strict=True)
    }
    camera = {"eye": {"x": 1.25, "y": -1.4, "z": 0.45}, "center": {"z": -0.17}}
    figure = style.figure(
        height=height,
        showlegend=False,
        scene={**scene, "aspectmode": "cube", "camera": camera},
    )
    return figure.add(dots(pixels, color=_css(pixels), size=2), shells, centres)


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
