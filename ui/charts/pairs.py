"""Each pair of columns with the segments' ellipses, and each column's histogram.

Plotly takes long over every axis and trace. So all panels lie on one plane, a unit square each.
The layout's `meta` tells panels.js, which labels them, what values lie between which places.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

import engine

from . import style
from .analysis import axis_title, label, stacked_bars
from .figure import Figure, Trace
from .mixture import Array, ellipse_lines, point_trace

_POINTS = 4200  # in all panels together
_INSET = 0.06  # of a panel, at each side


def pair_plot(result: engine.analysis.Analysis, columns: Sequence[int]) -> Figure:
    count = len(columns)
    view = engine.analysis.column_view(result, columns)
    low, high = _ranges(view)
    scale = (1 - 2 * _INSET) / (high - low)
    # A value's place across is (value - low) * scale + left, and its place up likewise with bottom.
    left = np.arange(count, dtype=np.float64) + _INSET
    bottom = left[::-1]
    pairs = [[across, down] for down in range(count) for across in range(down)]

    def placed(values: Array, pair: list[int]) -> Array:
        return (values - low[pair]) * scale[pair] + [left[pair[0]], bottom[pair[1]]]

    titles = [axis_title(result.model.features[j]) for j in columns]

    def panels(starts: Array) -> list[dict[str, Any]]:
        ends = zip(titles, starts, starts + 1 - 2 * _INSET, low, high, strict=True)
        return [{"title": title, "places": [a, b], "values": [c, d]} for title, a, b, c, d in ends]

    plane = {"range": [-0.01, count], "visible": False}
    figure = style.figure(
        height=max(490, 122 * count),
        xaxis=plane,
        yaxis=plane,
        meta={"across": panels(left), "up": panels(bottom)[1:]},
        annotations=[_key(result)],
        showlegend=False,
    )
    histograms = [stacked_bars(result, view, j) for j in range(count)]
    for j, bars in enumerate(histograms):
        unit = (1 - 2 * _INSET) / ((bars["y"] + bars["base"]).max(initial=0) or 1)
        bars["x"] = (bars["x"] - low[j]) * scale[j] + left[j]
        bars["y"], bars["base"] = bars["y"] * unit, bars["base"] * unit + bottom[j]
        bars["width"] = np.full(len(bars["x"]), bars["width"] * scale[j])
    figure.add(_joined(histograms))
    lines = _frames(count)
    if pairs:
        shown = slice(None, None, 1 + len(view.rows) * max(len(pairs), 3) // _POINTS)
        points = np.vstack([placed(view.points[shown][:, pair], pair) for pair in pairs])
        shares = np.tile(result.probabilities[view.rows[shown]], (len(pairs), 1))
        dots = point_trace(points.round(4), shares)
        marker = dots["marker"] | {"size": 4}
        figure.draw(x=dots["x"], y=dots["y"], mode="markers", marker=marker, hoverinfo="skip")
    for pair in pairs:
        for line in ellipse_lines(view.outlines.marginal(pair), range(result.k), 1.5):
            x, y = placed(np.column_stack([line["x"], line["y"]]), pair).round(4).T
            lines.append(line | {"x": x, "y": y})
    return figure.add(style.bundle(lines, hoverinfo="skip"))


def _ranges(view: engine.analysis.View) -> tuple[Array, Array]:
    """Room for each column's values and its ellipses."""
    means, reach = view.outlines.means, 2.5 * np.sqrt(view.outlines.variances)
    ends = np.vstack([view.points, means - reach, means + reach])
    low, high = np.nanmin(ends, axis=0), np.nanmax(ends, axis=0)
    slack = 1e-14 * np.abs(low)  # a narrower range would round to nothing
    return low - slack, high + slack


def _joined(histograms: Sequence[Trace]) -> Trace:
    first = histograms[0]
    keys = ("x", "y", "base", "width", "hovertext", "customdata")
    colours = np.concatenate([each["marker"]["color"] for each in histograms])
    joined = {key: np.concatenate([each[key] for each in histograms]) for key in keys}
    return first | joined | {"marker": first["marker"] | {"color": colours}}


def _frames(count: int) -> list[Trace]:
    """The left and lower edge of each panel."""
    look = {"color": style.translucent(style.NEUTRAL, 0.5), "width": 1}
    corners = [(x, y) for x in range(count) for y in range(count - x)]
    return [{"x": [x, x, x + 0.97], "y": [y + 0.97, y, y], "line": look} for x, y in corners]


def _key(result: engine.analysis.Analysis) -> dict[str, Any]:
    text = "<br>".join(
        f'<span style="color:{style.colour(k)}">■</span> {label(title)}'
        for k, title in enumerate(result.model.titles)
    )
    corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "align": "left"}
    return {"text": text, "showarrow": False, **corner}
