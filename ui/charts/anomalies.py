"""Boundaries around the normal rows, scores in row order, and ROC and precision–recall curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import engine

from ..numerals import signed
from ..text import t
from . import style
from .density import grid_frame
from .figure import Figure, Trace
from .mixture import Array, rule, shown_rows

Flags = NDArray[np.bool_]

COLOURS = {
    "density": style.colour(0),
    "distance": style.colour(2),
    "responsibility": style.colour(3),
}
_FLAGGED, _MISSED = style.colour(4), style.colour(6)
_KINDS = {  # the colour, Plotly's symbol, and the character that looks like it
    "passed": (style.NEUTRAL, "circle", "●"),
    "found": (_FLAGGED, "x", "✖\ufe0e"),
    "false_alarm": (style.colour(1), "triangle-up", "▲"),
    "missed": (_MISSED, "diamond", "◆"),
}
_MOST_OF_A_KIND = 1200
_CURVE_POINTS = 1000
_PANELS = {  # what is across and up, the axes' number, and the part of the width
    "roc": ("false_alarm_rate", "recall", "", (0, 0.43)),
    "precision": ("recall", "precision", "2", (0.57, 1)),
}


def _add_rows(figure: Figure, points: Array, flags: Flags, truth: Array | None) -> None:
    """The new rows by their fate. Each kind is sampled alone, so that a rare one is never lost."""
    kinds = [("passed", ~flags, style.NEUTRAL, "circle"), ("flagged", flags, _FLAGGED, "x")]
    if truth is not None:
        odd, usual = truth == 1, truth == 0
        fates = ~flags & ~odd, flags & odd, flags & usual, ~flags & odd
        kinds = [(kind, fate, *_KINDS[kind][:2]) for kind, fate in zip(_KINDS, fates, strict=True)]
        kinds += [("flagged", flags & ~odd & ~usual, _FLAGGED, "x-open")]
    for kind, chosen, colour, symbol in kinds:
        if len(rows := np.flatnonzero(chosen)):
            rows, size = rows[shown_rows(len(rows), _MOST_OF_A_KIND)], 4 if kind == "passed" else 7
            trace = {
                "x": points[rows, 0],
                "y": points[rows, 1],
                "mode": "markers",
                "marker": {"color": colour, "symbol": symbol, "size": size, "opacity": 0.75},
                "name": t(f"anomalies.kinds.{kind}"),
                "customdata": rows + 1,
                "hovertemplate": t("anomalies.row") + " %{customdata}<extra></extra>",
            }
            figure.add(trace)


def legend() -> str:
    """As Markdown, for charts too narrow to hold one."""
    return "\u2003".join(
        f':color[{mark}]{{foreground="{colour}"}}\u00a0{t(f"anomalies.kinds.{kind}")}'
        for kind, (colour, _, mark) in _KINDS.items()
    )


def boundary_chart(
    axes: Sequence[Array],
    excess: Array,
    points: Array,
    flags: Flags,
    truth: Array | None,
    *,
    method: str,
    columns: Sequence[str],
    equal: bool,
    height: int,
) -> Figure:
    """The region that passes as normal, where `excess` on the grid is not negative."""
    colour, tint = COLOURS[method], style.translucent(COLOURS[method], 0.16)
    if len(axes) == 1:
        # One column leaves the other axis free for the order of the rows.
        columns, equal = [columns[0], t("anomalies.row")], False
        points = np.column_stack([points, np.arange(1, len(points) + 1)])
        axes = [axes[0], np.array([0, len(points) + 1])]
        excess = np.tile(excess, (2, 1))
    figure, clear = grid_frame(axes, columns, equal, height), style.translucent(colour, 0)
    figure.draw(
        "contour",
        x=axes[0],
        y=axes[1],
        z=(excess.reshape(len(axes[1]), -1).clip(-1e6, 1e6) + 1e-12).astype(np.float32),
        contours={"start": 0, "end": 0.5, "size": 1},
        colorscale=style.scale([clear, tint]),
        line={"color": colour, "width": 2, "smoothing": 0},
        showscale=False,
        hoverinfo="skip",
    )
    _add_rows(figure, points, flags, truth)
    return figure


def order_chart(
    scores: Array, threshold: float, flags: Flags, truth: Array | None, height: int
) -> Figure:
    """Log density by row. Scores far below the threshold rest on the floor of the picture."""
    top = float(np.nanmax(scores, initial=threshold + 1))
    shown = np.maximum(scores, threshold - 4 * (top - threshold))
    axis = {}
    if (scores < shown).any():
        floor = float(np.nanmin(shown))
        middle = round((floor + threshold) / 2)
        ticks = [f"≤ {signed(floor, '.0f')}", signed(middle, "d"), signed(threshold, ".1f")]
        axis = {"tickvals": [floor, middle, threshold], "ticktext": ticks}
    titles = t("anomalies.row"), t("anomalies.log_density")
    figure = style.figure(*titles, height=height, showlegend=True, yaxis=axis, margin={"t": 42})
    _add_rows(figure, np.column_stack([np.arange(1, len(scores) + 1), shown]), flags, truth)
    return figure.mark(rule("y", threshold, {"color": COLOURS["density"], "width": 2}))


def curves_chart(
    curves: Mapping[str, engine.anomalies.Curves],
    outcome: engine.anomalies.Outcome,
    height: int,
) -> Figure:
    """ROC beside precision–recall. A dot marks where the density's threshold stands."""
    flagged = outcome.found + outcome.false_alarms
    now = {
        "false_alarm_rate": outcome.false_alarms / outcome.normal,
        "recall": outcome.found / outcome.anomalies,
        "precision": outcome.found / flagged if flagged else 1.0,
    }
    layout: dict[str, Any] = {"showlegend": False, "margin": {"l": 68, "r": 22, "t": 42, "b": 56}}
    traces, titles = [], []
    for kind, (x, y, n, domain) in _PANELS.items():
        panel = {"xaxis": f"x{n}", "yaxis": f"y{n}"}
        layout[f"xaxis{n}"] = _share_axis(x, f"y{n}") | {"domain": domain}
        layout[f"yaxis{n}"] = _share_axis(y, f"x{n}") | {"showticklabels": not n}
        above = {"xref": f"x{n} domain", "yref": "paper", "x": 0.5, "y": 1, "yanchor": "bottom"}
        titles.append(
            {"text": f"<b>{t(f'anomalies.{kind}_title')}</b>", "showarrow": False} | above
        )
        traces += [_curve(method, curves[method], x, y) | panel for method in reversed([*curves])]
        marker = {"color": COLOURS["density"], "size": 11}
        traces.append({"x": [now[x]], "y": [now[y]], "marker": marker, "hoverinfo": "skip"} | panel)
    return style.figure(height=height, annotations=titles, **layout).add(*traces)


def _share_axis(name: str, anchor: str) -> dict[str, Any]:
    title = {"text": t(f"anomalies.{name}"), "standoff": 6}
    shares = {"range": [-0.03, 1.04], "tickformat": ".0%", "dtick": 0.5, "zeroline": False}
    return {"title": title, "anchor": anchor, **shares}


def _curve(method: str, curve: engine.anomalies.Curves, x: str, y: str) -> Trace:
    # The top ranks are where a curve bends, so they are thinned least.
    kept = np.unique(np.geomspace(1, len(curve.recall), _CURVE_POINTS).round().astype(int)) - 1
    return {
        "x": getattr(curve, x)[kept],
        "y": getattr(curve, y)[kept],
        "mode": "lines",
        "name": t(f"anomalies.methods.{method}"),
        "line": {"color": COLOURS[method], "width": 2.5 if method == "density" else 1.5},
        "hovertemplate": "%{x:.1%}, %{y:.1%}",
    }
