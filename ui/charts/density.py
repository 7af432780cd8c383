"""Density estimates as contours and curves; their held-out scores; draws from them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import engine

from ..text import t
from . import style
from .figure import Figure
from .mixture import Array, ellipse, ellipse_traces, point_trace, rule, shown_rows

MIXTURE, KERNELS, SINGLE = style.colour(0), style.colour(1), style.colour(3)
_LEVELS = 9
_MOST_POINTS = 300  # more would bury the contours


def grid_frame(axes: Sequence[Array], columns: Sequence[str], equal: bool, height: int) -> Figure:
    """An empty chart that shows just the grid's extent."""
    x, y = ({"range": axis[[0, -1]], "constrain": "domain", "showgrid": False} for axis in axes)
    layout: dict[str, Any] = {"showlegend": False, "xaxis": x, "yaxis": y, "margin": {"b": 58}}
    return style.figure(*columns, height=height, equal=equal, **layout)


def contour_chart(
    axes: Sequence[Array],
    heights: Array,
    rows: Array,
    *,
    top: float,
    colour: str,
    mixture: engine.Mixture | None,
    columns: Sequence[str],
    equal: bool,
    height: int,
) -> Figure:
    """Charts with the same `top` share their levels. `mixture` adds its ellipses."""
    figure = grid_frame(axes, columns, equal, height)
    # Levels are even in the root of the density, so that thin outskirts show too.
    figure.draw(
        "contour",
        x=axes[0],
        y=axes[1],
        z=np.sqrt(heights / top).round(3),
        contours={"start": 1 / _LEVELS, "end": 1, "size": 1 / _LEVELS},
        colorscale=style.scale(
            [style.translucent(colour, opacity) for opacity in (0, 0.16, 0.3, 0.5)]
        ),
        line={"color": style.translucent(colour, 0.6), "width": 0.7, "smoothing": 0},
        showscale=False,
        hoverinfo="skip",
    )
    points = point_trace(rows[shown_rows(len(rows), _MOST_POINTS)])
    points["marker"]["size"] = 3
    outlines = ellipse_traces(mixture, numbered=False, width=1.3) if mixture else []
    return figure.add(points, *outlines)


def curves_chart(
    axis: Array,
    curves: Mapping[str, tuple[Array, str]],
    values: Array,
    column: str,
    logarithmic: bool,
    height: int,
) -> Figure:
    """One column's histogram under each named density, which comes with its colour."""
    edges = np.linspace(axis[0], axis[-1], int(np.clip(2 * np.sqrt(len(values)), 10, 100)))
    unit = 1 / (len(values) * (edges[1] - edges[0]))
    bars = np.histogram(values, edges)[0] * unit
    title = t("density.log_scale" if logarithmic else "charts.density")
    figure = style.figure(column, title, height=height, bargap=0.05, margin={"t": 42})
    style.add_histogram(figure, edges, bars, opacity=0.35)
    for name, (heights, colour) in curves.items():
        figure.draw(x=axis, y=heights, name=name, line={"color": colour, "width": 2})
    if logarithmic:
        figure.arrange(
            yaxis={"type": "log", "dtick": 1, "range": np.log10([unit / 20, 2 * bars.max()])}
        )
    return figure


def scores_chart(
    mixtures: Mapping[int, engine.density.Estimate],
    kernels: engine.density.Estimate,
    chosen: int,
    height: int,
) -> Figure:
    """The log-likelihood per row over K, with the kernel estimate's as a level."""
    counts = sorted(mixtures)
    axis = {"type": "log", "tickvals": counts}
    figure = style.figure(
        t("settings.k.label"), t("density.per_row"), height=height, xaxis=axis, margin={"t": 42}
    )
    hover = "%{y:.3f}<extra></extra>"
    figure.draw(
        x=counts,
        y=[mixtures[k].score for k in counts],
        name=t("density.held_out"),
        line={"color": MIXTURE},
        marker={"size": [14 if k == chosen else 6 for k in counts], "opacity": 1},
        hovertemplate=hover,
    )
    for name, x, y, colour, dash in (
        ("training", counts, [mixtures[k].training for k in counts], style.NEUTRAL, "dot"),
        ("kernels_held_out", [counts[0], counts[-1]], [kernels.score] * 2, KERNELS, "dash"),
    ):
        line = {"color": colour, "dash": dash}
        figure.draw(
            x=x, y=y, name=t(f"density.{name}"), mode="lines", line=line, hovertemplate=hover
        )
    return figure


def picks_chart(mixture: engine.Mixture, labels: NDArray[np.intp], height: int) -> Figure:
    """Stage one: each component's weight, beside its share of the picks so far."""
    count = mixture.n_components
    numbers, rim = np.arange(1, count + 1), {"color": "white", "width": 1.5}
    figure = style.figure(t("density.component"), t("density.share"), height=height)
    figure.draw(
        "bar",
        x=numbers,
        y=np.bincount(labels, minlength=count) / len(labels),
        marker={"color": style.colours(count)},
        name=t("density.picked"),
        hovertemplate="%{y:.1%}<extra></extra>",
    )
    figure.draw(
        x=numbers,
        y=mixture.weights,
        mode="markers",
        marker={"symbol": "diamond", "size": 11, "color": "#30343c", "line": rim},
        name=t("density.weight"),
        hovertemplate="%{y:.1%}<extra></extra>",
    )
    figure.mark(
        rule("x", labels[-1] + 0.5, {"width": 2}) | {"type": "rect", "x1": labels[-1] + 1.5}
    )
    return figure.arrange(xaxis={"dtick": 1 + count // 16}, yaxis={"tickformat": ".0%"})


def draws_chart(
    axes: Sequence[Array],
    mixture: engine.Mixture,
    drawn: tuple[Array, NDArray[np.intp]],
    columns: Sequence[str],
    equal: bool,
    height: int,
) -> Figure:
    """Stage two: the points drawn, with the last one's component picked out."""
    rows, labels = drawn
    last = int(labels[-1])
    if len(axes) == 1:
        # One column has no ellipses, so each component's points get a line of their own.
        rows = np.column_stack([rows, labels + 1.0])
        figure = style.figure(columns[0], t("density.component"), height=height, showlegend=False)
        figure.arrange(
            xaxis={"range": axes[0][[0, -1]]},
            yaxis={"dtick": 1, "range": [0.5, mixture.n_components + 0.5]},
        )
    else:
        figure = grid_frame(axes, columns, equal, height)
        x, y = ellipse(mixture.means[last], mixture.matrices[last]).T
        tint = style.translucent(style.colour(last), 0.25)
        figure.draw(x=x, y=y, fill="toself", fillcolor=tint, mode="none", hoverinfo="skip")
    figure.add(point_trace(rows, np.eye(mixture.n_components)[labels]))
    if len(axes) == 2:
        figure.add(*ellipse_traces(mixture, numbered=mixture.n_components <= 12))
    star = {"symbol": "star", "size": 20, "color": style.colour(last)}
    outline = {"line": {"color": "#30343c", "width": 1.5}}
    return figure.draw(
        x=rows[-1:, 0], y=rows[-1:, 1], mode="markers", marker=star | outline, hoverinfo="skip"
    )
