"""Rows and a mixture in one picture."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

import engine

from ..text import has, t
from . import style
from .figure import Figure, Trace

Array = NDArray[np.float64]

MOST_POINTS = 4000
_FEW_POINTS = 1500
_SHADES = 24  # of a blended colour's channel; few enough for a colour scale
_TURN = np.linspace(0, 2 * np.pi, 65)
_UNIT = re.compile(r" ?[(（].*[)）]$")


def coverage_radius(coverage: float) -> float:
    """The Mahalanobis radius within which a 2-D Gaussian has this share of its mass."""
    return math.sqrt(-2 * math.log1p(-coverage))


def ellipse(mean: Array, covariance: Array, coverage: float = 0.95) -> Array:
    """A closed outline, of shape (65, 2)."""
    variances, axes = np.linalg.eigh(covariance)
    circle = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
    return mean + coverage_radius(coverage) * (circle * np.sqrt(variances.clip(0))) @ axes.T


def rule(axis: str, at: float, line: Mapping[str, object]) -> dict[str, object]:
    """A grey line across a chart, where "x" or "y" is `at`."""
    across = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{across}0": 0, f"{across}1": 1}
    look = {"type": "line", "line": {"color": style.NEUTRAL, **line}, f"{across}ref": "paper"}
    return {**ends, **look}


def ellipse_lines(
    mixture: engine.Mixture, components: Sequence[int], width: float, coverage: float = 0.95
) -> list[Trace]:
    """These components' ellipses, each in its own colour, for `style.bundle`."""
    outlines, matrices = [], mixture.matrices
    for k in components:
        x, y = ellipse(mixture.means[k], matrices[k], coverage).T
        outlines.append({"x": x, "y": y, "line": {"color": style.colour(k), "width": width}})
    return outlines


def ellipse_traces(
    mixture: engine.Mixture,
    coverage: float = 0.95,
    *,
    numbered: bool = True,
    only: Sequence[int] | None = None,
    width: float = 2,
) -> list[Trace]:
    """A 2-D mixture's ellipses and means, with the coverage named in the legend.

    With `only`, the other components are left out, and these keep their colours and numbers.
    """
    kept = list(range(mixture.n_components) if only is None else only)
    ellipses = style.bundle(ellipse_lines(mixture, kept, width, coverage), hoverinfo="skip")
    ellipses["name"] = t("charts.ellipses", coverage=coverage)
    labels = [t("charts.component_weight", k=k + 1, weight=mixture.weights[k]) for k in kept]
    means = {
        "x": mixture.means[kept, 0],
        "y": mixture.means[kept, 1],
        "mode": "markers+text" if numbered else "markers",
        "text": [str(k + 1) for k in kept],
        "textfont": {"color": "white", "size": 11, "weight": "bold"},
        "marker": {
            "color": "#30343c",
            "size": 18 if numbered else 7,
            "line": {"color": [style.colour(k) for k in kept], "width": 2},
        },
        "hovertext": labels,
        "hoverinfo": "text",
        "showlegend": False,
    }
    return [ellipses, means]


def shown_rows(count: int, most: int = MOST_POINTS) -> NDArray[np.intp]:
    """The rows to draw: all, or always the same random sample."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def point_trace(points: Array, shares: Array | None = None) -> Trace:
    """Points of shape (N, 2), each in the components' colours blended by its `shares` (N, K)."""
    marker: dict[str, object] = {"color": style.NEUTRAL}
    if shares is not None and len(points):
        # As numbers on a scale, by which plot.js groups the points.
        blends = np.round(shares @ style.rgb(shares.shape[1]) / 255 * _SHADES) * 255 // _SHADES
        distinct, index = np.unique(blends @ [1 << 16, 1 << 8, 1], return_inverse=True)
        scale = style.scale([f"#{int(each):06x}" for each in (*distinct, distinct[-1])])
        marker = {"color": index, "colorscale": scale, "cmin": 0, "cmax": len(distinct)}
    return {
        "x": points[:, 0],
        "y": points[:, 1],
        "mode": "markers",
        "marker": {"size": 6 if len(points) <= _FEW_POINTS else 4, "opacity": 0.75, **marker},
        "hovertemplate": "%{x:.4g}, %{y:.4g}<extra></extra>",
        "showlegend": False,
    }


def mixture_chart(
    rows: Array,
    mixture: engine.Mixture | None = None,
    *,
    columns: Sequence[str] = ("x", "y"),
    view: Sequence[int] | None = (0, 1),
    labels: NDArray[np.intp] | None = None,
    label_names: Sequence[str] = (),
    coverage: float = 0.95,
    only: Sequence[int] | None = None,
    numbered: bool = True,
    equal: bool = True,
    height: int = 420,
    most: int = MOST_POINTS,
) -> Figure:
    """Rows (N, D) in two columns, or with `view=None` on their principal axes; 1-D as a histogram.

    Points take their colour from `labels` if given, else from their responsibilities. Turn `equal`
    off where the two columns have different units.
    """
    shown = shown_rows(len(rows), most)
    sample = rows[shown]
    if rows.shape[1] == 1:
        return _histogram(rows[:, 0], mixture, columns[0], height)
    if view is None:
        principal = engine.principal_axes(engine.open_source(sample), 2)
        points, titles = principal.transform(sample), [t("charts.principal", n=n) for n in (1, 2)]
        flat = mixture and mixture.project(principal.axes, principal.origin)
    else:
        points, titles = sample[:, list(view)], [columns[index] for index in view]
        flat = mixture and mixture.marginal(view)
    figure = style.figure(titles[0], titles[1], height=height, equal=equal, showlegend=True)
    if labels is not None:
        for label in np.unique(labels[shown]):
            trace = point_trace(points[labels[shown] == label])
            trace["marker"]["color"] = style.colour(label) if label >= 0 else style.NEUTRAL
            if 0 <= label < len(label_names):
                trace.update(name=style.plain(label_names[label]), showlegend=True)
            figure.add(trace)
    else:
        shares = engine.evaluate(mixture, sample, True).probabilities if mixture else None
        figure.add(point_trace(points, shares))
    if flat:
        numbered = numbered and flat.n_components <= 12
        figure.add(*ellipse_traces(flat, coverage, numbered=numbered, only=only))
    if len(shown) < len(rows):
        figure.footnote(t("charts.sample", shown=len(shown), rows=len(rows)))
    return figure


def dataset_chart(
    dataset: engine.datasets.Dataset,
    mixture: engine.Mixture | None = None,
    *,
    true_labels: bool = False,
    only: Sequence[int] | None = None,
    numbered: bool = True,
    height: int = 420,
    most: int = MOST_POINTS,
) -> Figure:
    """`mixture_chart`, from the side that suits the data set."""
    return mixture_chart(
        dataset.rows,
        mixture,
        columns=column_names(dataset),
        view=dataset.view,
        labels=dataset.labels if true_labels else None,
        label_names=label_names(dataset),
        only=only,
        numbered=numbered,
        equal=dataset.same_units,
        height=height,
        most=most,
    )


def column_names(dataset: engine.datasets.Dataset) -> list[str]:
    """In the visitor's language, for a built-in data set, and in the rows' present units."""
    names = _translated(dataset, dataset.columns)
    built_in = dataset.name in engine.datasets.CATALOGUE
    for index, column in enumerate(dataset.columns):
        if built_in and not has(f"charts.names.{column}"):
            continue  # a generated column has no unit
        if dataset.standardized:
            bare = _UNIT.sub("", names[index]) if built_in else column
            names[index] = t("charts.standardised", name=bare)
        if dataset.scale != 1:
            names[index] += f" × {dataset.scale:g}"
    return names


def label_names(dataset: engine.datasets.Dataset) -> list[str]:
    return _translated(dataset, dataset.label_names)


def _translated(dataset: engine.datasets.Dataset, names: Sequence[str]) -> list[str]:
    built_in = dataset.name in engine.datasets.CATALOGUE
    return [t(key) if built_in and has(key := f"charts.names.{name}") else name for name in names]


def _histogram(values: Array, mixture: engine.Mixture | None, title: str, height: int) -> Figure:
    values = values[~np.isnan(values)]
    bins = int(np.clip(2 * np.sqrt(len(values)), 10, 120))
    span = float(np.ptp(values)) or max(abs(float(values[0])), 1.0)
    edges = np.linspace(values.min() - 0.05 * span, values.max() + 0.05 * span, bins + 1)
    heights = np.histogram(values, edges, density=True)[0]
    figure = style.figure(title, t("charts.density"), height=height, bargap=0.05)
    style.add_histogram(figure, edges, heights, opacity=0.45)
    if mixture:
        grid = np.linspace(edges[0], edges[-1], 400)
        parts = np.exp(engine.log_joint(mixture, grid[:, None]))
        for k, part in enumerate(parts.T):
            name = t("charts.component", k=k + 1)
            figure.draw(x=grid, y=part, name=name, line={"color": style.colour(k)})
        line = {"color": style.NEUTRAL, "dash": "dash"}
        figure.draw(x=grid, y=parts.sum(axis=1), name=t("charts.mixture"), line=line)
        figure.arrange(yaxis={"range": [0, 1.3 * heights.max()]})
    return figure
