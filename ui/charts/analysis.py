"""Pictures of a table's segments."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

import engine

from ..text import t
from . import style
from .figure import Figure, Trace
from .mixture import ellipse_traces, point_trace

MOST_PROFILED = 30
_LONGEST_LABEL = 28
_BELOW, _ABOVE = style.colour(0), style.colour(1)


def axis_title(feature: engine.analysis.Feature) -> str:
    return feature.name if feature.log_shift is None else f"ln({feature.name})"


def label(text: str) -> str:
    return style.plain(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def segment_map(
    result: engine.analysis.Analysis, view: engine.analysis.View, titles: Sequence[str]
) -> Figure:
    """Rows in their segments' colours, blended where a row is uncertain."""
    figure = style.figure(titles[0], titles[1], height=450, showlegend=False)
    points = point_trace(view.points, result.probabilities[view.rows])
    hover = t("analyze.chart.row", row="%{customdata[0]}", k="%{customdata[1]}")
    points.update(
        customdata=np.column_stack([view.rows, view.labels]) + 1,
        hovertemplate=hover + "<br>%{x:.4g}, %{y:.4g}<extra></extra>",
    )
    outlines, centres = ellipse_traces(view.outlines, numbered=result.k <= 20)
    centres["hovertext"] = [style.plain(title) for title in result.model.titles]
    figure.add(points, outlines, centres)
    note, placed = t("analyze.chart.ellipses"), int(result.sizes.sum())
    if len(view.rows) < placed:
        note += " · " + t("charts.sample", shown=len(view.rows), rows=placed)
    return figure.footnote(note, font={"size": 11}, opacity=0.7)


def stacked_bars(result: engine.analysis.Analysis, view: engine.analysis.View, j: int) -> Trace:
    """A histogram of one column, stacked by segment. One trace is drawn far sooner than K."""
    present = ~np.isnan(view.points[:, j])
    values, labels = view.points[present, j], view.labels[present]
    weights = result.weights[view.rows[present]]
    edges = _edges(values, int(np.clip(1.5 * np.sqrt(weights.sum()), 5, 60)))
    counts = np.histogram2d(labels, values, (np.arange(result.k + 1), edges), weights=weights)[0]
    segments, bins = np.nonzero(counts)
    return {
        "type": "bar",
        "x": (edges[bins] + edges[bins + 1]) / 2,
        "y": counts[segments, bins],
        "base": (counts.cumsum(axis=0) - counts)[segments, bins],
        "width": 0.95 * (edges[1] - edges[0]),
        "marker": {"color": np.array(style.colours(result.k))[segments], "line": {"width": 0}},
        "hovertext": np.array([label(title) for title in result.model.titles])[segments],
        "customdata": counts[segments, bins],
        "hovertemplate": "%{hovertext}: %{customdata:.4g}<extra></extra>",
    }


def _edges(values: np.ndarray, most: int) -> np.ndarray:
    """Bins of a whole number of the values' own steps: any other width would draw false peaks."""
    distinct = np.unique(values)
    if len(distinct) < 2:
        return np.histogram_bin_edges(values, 1)
    span = distinct[-1] - distinct[0]
    step = max(np.diff(distinct).min(), 1e-6 * span)
    width = step * np.ceil(span / step / most)
    return distinct[0] - step / 2 + width * np.arange(int((span + step / 2) / width) + 2)


def histogram(result: engine.analysis.Analysis) -> Figure:
    view = engine.analysis.column_view(result, most=200_000)
    titles = axis_title(result.model.features[0]), t("analyze.chart.rows")
    figure = style.figure(*titles, height=480, showlegend=False)
    return figure.add(stacked_bars(result, view, 0))


def profile_chart(result: engine.analysis.Analysis, table: pd.DataFrame, dark: bool) -> Figure:
    """The worded profile table, tinted by contrast, beside a bar for each column's separation."""
    order, table = result.summary.order[:MOST_PROFILED], table.head(MOST_PROFILED)
    places, cells = np.arange(len(order)), table.iloc[:, 2:].to_numpy()
    figure = style.figure(height=70 + len(order) * (56 if len(order) < 8 else 38), showlegend=False)
    tints = [
        style.translucent(*each) for each in ((_BELOW, 0.7), (style.NEUTRAL, 0.06), (_ABOVE, 0.7))
    ]
    figure.draw(
        "heatmap",
        z=result.summary.contrasts[:, order].T,
        zmin=-2,
        zmax=2,
        colorscale=style.scale(tints),
        showscale=False,
        xgap=3,
        ygap=3,
        text=cells,
        hovertemplate="%{text}<extra></extra>",
    )
    if result.k <= 8:  # a heatmap's own text would ignore the theme
        font = {"color": "#f0f2f6" if dark else "#1d2330", "size": 13 if result.k < 6 else 11}
        # Two lines fit a phone's narrow cells.
        lines = [cell.replace(" ±", "<br>±") for cell in cells.ravel()]
        down, across = np.indices(cells.shape).reshape(2, -1)
        figure.draw(x=across, y=down, text=lines, mode="text", hoverinfo="skip", textfont=font)
    figure.draw(
        "bar",
        x=result.summary.separation[order],
        y=places,
        orientation="h",
        text=table.iloc[:, 1],
        textposition="outside",
        marker={"color": style.NEUTRAL},
        width=0.45,
        xaxis="x2",
        hoverinfo="skip",
    )
    titles = [
        label(title) if name else t("analyze.segment", k=title)
        for title, name in zip(result.model.titles, result.model.names, strict=True)
    ]
    fixed = {"showgrid": False, "zeroline": False, "fixedrange": True}
    top = {"side": "top", "anchor": "y", **fixed}
    return figure.arrange(
        xaxis={
            "domain": [0, 0.8],
            "range": [-0.5, result.k - 0.5],
            "tickvals": np.arange(result.k),
            "ticktext": titles,
            **top,
        },
        xaxis2={
            "domain": [0.82, 1],
            "range": [0, 1.6],
            "tickvals": [0.5],
            "ticktext": [table.columns[1]],
            **top,
        },
        yaxis={
            "range": [len(order) - 0.5, -0.5],
            "tickvals": places,
            "ticktext": [label(name) for name in table.iloc[:, 0]],
            **fixed,
        },
    )
