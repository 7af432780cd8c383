"""Each pair of columns with the segments' ellipses, and each column's histogram.

Plotly takes long over every axis and trace. So all panels lie on one plane, a unit square each.
"""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

import engine

from ..numerals import signed
from . import style
from .analysis import axis_title, label, stacked_bars
from .figure import Figure, Trace
from .mixture import Array, ellipse_lines, point_trace

_POINTS = 4200  # in all panels together
_INSET = 0.06  # of a panel, at each side
_LETTER = 8  # pixels, in a projector's type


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

    ticks = [_ticks(*each, count) for each in zip(low, high, strict=True)]

    def axis(starts: Array, first: int) -> dict[str, Any]:
        marks = [(j, *tick) for j in range(first, count) for tick in ticks[j]]
        return {
            "range": [-0.01, count],
            "tickvals": [(value - low[j]) * scale[j] + starts[j] for j, value, _ in marks],
            "ticktext": [text for *_, text in marks],
            "showgrid": False,
        }

    longest = max((len(text) for each in ticks[1:] for _, text in each), default=0)
    margin = {"l": 52 + _LETTER * longest, "b": 78}
    titles = [_in_lines(axis_title(result.model.features[j])) for j in columns]
    figure = style.figure(
        height=max(490, 122 * count),
        xaxis=axis(left, 0),
        yaxis=axis(bottom, 1),
        annotations=[*_titles(titles, margin["l"]), _key(result)],
        showlegend=False,
        margin=margin,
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


def _ticks(low: float, high: float, panels: int) -> list[tuple[float, str]]:
    """Round values in a range, with their labels. Long labels get fewer."""

    def spaced(parts: float) -> list[tuple[float, str]]:
        power = math.floor(math.log10((high - low) / parts))
        step = next(s for n in (1, 2, 5, 10) if (s := n * 10.0**power) >= (high - low) / parts)
        place = math.floor(math.log10(step) + 1e-9)
        digits = math.floor(math.log10(max(abs(low), abs(high), step))) - place + 1
        spec = f".{max(0, -place)}f" if -5 <= place <= 5 else f".{digits}g"
        values = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
        return [(value, signed(value + 0.0, spec)) for value in values]

    usual = spaced(5)
    return usual if panels * sum(len(text) + 2 for _, text in usual) <= 100 else spaced(2.5)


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


def _in_lines(text: str) -> str:
    """Short enough for a small panel's side, on a phone or in a projector's type."""
    return "<br>".join(map(style.plain, textwrap.wrap(text, 14, max_lines=2, placeholder="…")))


def _titles(titles: Sequence[str], margin: int) -> list[dict[str, Any]]:
    below = {"y": 0, "yref": "paper", "yanchor": "top", "yshift": -30}
    beside = {"x": 0, "xref": "paper", "xshift": 22 - margin, "xanchor": "center", "textangle": -90}
    places = [(j, below | {"x": j + 0.5}) for j in range(len(titles))]
    places += [(j, beside | {"y": len(titles) - j - 0.5}) for j in range(1, len(titles))]
    return [{"text": titles[j], "showarrow": False, **place} for j, place in places]


def _key(result: engine.analysis.Analysis) -> dict[str, Any]:
    text = "<br>".join(
        f'<span style="color:{style.colour(k)}">■</span> {label(title)}'
        for k, title in enumerate(result.model.titles)
    )
    corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "align": "left"}
    return {"text": text, "showarrow": False, **corner}
