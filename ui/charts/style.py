"""Colours and layout for every chart.

One palette serves both themes, so a change of theme needs no redraw. shell.css gives text of the
colour `_INK` the theme's own.
"""

import colorsys
import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .figure import Figure, Trace, merged

# After Okabe and Ito's colour-blind-safe set, with middling lightness to show on white and black.
PALETTE = (
    *("#1f83cc", "#e69f00", "#009e73", "#cc79a7", "#d55e00"),
    *("#6cc3f0", "#6a45ab", "#cfc52a", "#9c5a4a", "#7fcdb0"),
)
NEUTRAL = "#858b96"
_INK = "#808080"
_GOLDEN = 0.381966


def colour(k: int) -> str:
    """Component k's colour, from 0. Past the palette, neighbours differ in hue and lightness."""
    if k < len(PALETTE):
        return PALETTE[k]
    channels = colorsys.hls_to_rgb(k * _GOLDEN % 1, (0.42, 0.56, 0.68)[k % 3], 0.62)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def colours(count: int) -> list[str]:
    return [colour(k) for k in range(count)]


def rgb(count: int) -> NDArray[np.uint8]:
    """The first colours, of shape (count, 3)."""
    packed = bytes.fromhex("".join(each[1:] for each in colours(count)))
    return np.frombuffer(packed, dtype=np.uint8).reshape(count, 3)


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def scale(evenly_spaced: Sequence[str]) -> list[tuple[float, str]]:
    """A colour scale, from two colours or more."""
    return [(n / (len(evenly_spaced) - 1), each) for n, each in enumerate(evenly_spaced)]


def plain(text: object) -> str:
    """A user's text, such that Plotly reads neither tags nor hover fields in it."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def figure(
    x: str = "", y: str = "", *, height: int = 420, equal: bool = False, **layout: Any
) -> Figure:
    """An empty chart with these axis titles; with `equal`, a unit is as long on both axes."""
    # Ticks are written out from millionths to millions.
    axis = {"exponentformat": "power", "minexponent": 6}
    ratio = {"scaleanchor": "x", "scaleratio": 1} if equal else {}
    usual = {
        "height": height,
        # Room for the usual labels: Plotly draws a chart again when they outgrow its margins.
        "margin": {"l": 72 if y else 8, "r": 16, "t": 10, "b": 57 if x else 8, "pad": 7},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "font": {"family": '"Source Sans", sans-serif', "size": 12, "color": _INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#262730", "bordercolor": NEUTRAL, "font": {"color": "white"}},
        "xaxis": {"title": {"text": plain(x), "standoff": 6}, **axis},
        "yaxis": {"title": {"text": plain(y), "standoff": 12}, **axis, **ratio},
    }
    return Figure(merged(usual, layout))


def bundle(lines: Sequence[Trace], **shared: Any) -> Trace:
    """Plain lines as one trace, which is far quicker than many. plot.js gives each its own look.

    Each has "x", "y" and a "line" with colour and width, and may have "customdata" and a "name".
    """
    first, sizes = lines[0], [len(line["x"]) + 1 for line in lines]
    joined: dict[str, Any] = {
        key: np.concatenate([np.append(line[key], np.nan) for line in lines])
        for key in ("x", "y", "customdata")
        if key in first
    }
    if "name" in first:
        joined["hovertext"] = np.repeat([line["name"] for line in lines], sizes)
    strokes = [line["line"] | {"size": size} for line, size in zip(lines, sizes, strict=True)]
    return {
        "mode": "lines",
        "line": first["line"],
        "meta": {"strokes": strokes},
        **joined,
        **shared,
    }


def add_histogram(made: Figure, edges: np.ndarray, heights: np.ndarray, opacity: float) -> None:
    """Grey bars, as a backdrop for curves."""
    made.draw(
        "bar",
        x=(edges[1:] + edges[:-1]) / 2,
        y=heights,
        marker={"color": translucent(NEUTRAL, opacity)},
        hoverinfo="skip",
        showlegend=False,
    )
