"""The pictures that an experiment's file can ask for, by name."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

import engine

from ..experiments.measures import Reading
from ..experiments.measures.applications import quota_flags
from ..experiments.measures.studies import picked
from ..text import t
from . import anomalies, density, studies, style, voices
from .figure import Figure, Trace, merged
from .mixture import Array, column_names, dataset_chart, mixture_chart, point_trace

_GRID = 70


class Picture(NamedTuple):
    """Its caption is "experiments.pictures.NAME", which may use the run's facts."""

    draw: Callable[[Reading, int], Figure]
    wide: bool = False  # a curve takes a row to itself; scatter plots share one
    legend: Callable[[], str] | None = None  # Markdown, shown once below its row


def _dataset(reading: Reading) -> engine.datasets.Dataset:
    assert reading.dataset
    return reading.dataset


def _scatter(
    reading: Reading, mixture: engine.Mixture | None, height: int, only: list[int] | None = None
) -> Figure:
    """Framed on the rows and the means, so that neighbouring panels share their axes."""
    dataset = _dataset(reading)
    # In so small a panel, a numbered mean would hide its group.
    figure = dataset_chart(dataset, mixture, only=only, numbered=False, height=height)
    if dataset.rows.shape[1] == 2:
        seen = dataset.rows if mixture is None or only else np.vstack([dataset.rows, mixture.means])
        low, high = seen.min(axis=0), seen.max(axis=0)
        sides = 1.16 * (high - low)
        if dataset.same_units:  # a round ellipse needs room beside a strip
            sides = np.maximum(sides, 0.45 * sides.max())
        spans = (low + high)[:, None] / 2 + np.outer(sides, [-0.5, 0.5])
        # To keep its units equal, Plotly would widen a fixed range at every change of size.
        across, up = ({"range": span, "constrain": "domain"} for span in spans)
        figure.arrange(xaxis=across, yaxis=up)
    return _compact(figure)


def _compact(figure: Figure) -> Figure:
    """No legend, and no room spent on axis titles that say only "x" and "y"."""
    figure.arrange(showlegend=False, yaxis={"constraintoward": "top"})  # stay under the caption
    if all(figure.layout[f"{axis}axis"]["title"]["text"] == axis for axis in "xy"):
        untitled = {"title": {"text": ""}}
        figure.arrange(xaxis=untitled, yaxis=untitled, margin={"l": 40, "r": 8, "t": 10, "b": 30})
    return figure


def _data(reading: Reading, height: int) -> Figure:
    return _scatter(reading, None, height)


def _truth(reading: Reading, height: int) -> Figure:
    return dataset_chart(_dataset(reading), true_labels=True, height=height)


def _fit(reading: Reading, height: int) -> Figure:
    return _scatter(reading, reading.detail.mixture, height)


def _crosses(points: Array, colour: str, size: int) -> Trace:
    marker = {"symbol": "x", "size": size, "color": colour, "line": {"color": "white", "width": 1}}
    return {
        "x": points[:, 0],
        "y": points[:, 1],
        "mode": "markers",
        "marker": marker,
        "hoverinfo": "skip",
    }


def _kmeans(reading: Reading, height: int) -> Figure:
    dataset, centres = _dataset(reading), reading.detail.centres
    figure = _data(reading, height)
    if dataset.rows.shape[1] == 2:
        figure.data = []
        shares = np.eye(len(centres))[reading.facts["kmeans_labels"]]
        figure.add(point_trace(dataset.rows, shares), _crosses(centres, "#30343c", 16))
    return figure


def _centres(reading: Reading, height: int) -> Figure:
    """EM's colours and means, with K-means's centres marked."""
    if _dataset(reading).rows.shape[1] != 2:
        return _fit(reading, height)
    figure = _fit(reading, height)
    points, _, means = figure.data
    figure.data = [points]
    # Where the two agree, the mean shows as a dot on its cross.
    means = merged(means, {"marker": {"size": 9, "line": {"color": "white", "width": 1.5}}})
    return figure.add(_crosses(reading.detail.centres, style.colour(4), 22), means)


def _underflow(reading: Reading, height: int) -> Figure:
    rows, mixture = _dataset(reading).rows, reading.detail.mixture
    lost = engine.lessons.underflowed(mixture, rows)
    figure = _fit(reading, height)
    if rows.shape[1] == 2:
        marker = {"color": style.colour(4), "symbol": "x-thin-open", "size": 6}
        outlines, figure.data = figure.data[1:], []
        crosses = merged(point_trace(rows[lost]), {"marker": marker})
        figure.add(point_trace(rows[~lost]), crosses, *outlines)
    return figure


def climbs_chart(readings: Mapping[str, Reading], height: int) -> Figure:
    """The climb of each run, by its label, with a dot where it stopped."""
    figure = style.figure(t("charts.iteration"), t("charts.log_likelihood"), height=height)
    curves = {label: reading.detail.objectives for label, reading in readings.items()}
    # Runs from one start share a curve, so the shortest goes on top.
    for index, (label, curve) in sorted(enumerate(curves.items()), key=lambda c: -len(c[1][1])):
        figure.draw(
            y=curve,
            name=style.plain(label),
            legendrank=index,
            mode="lines+markers",
            line={"color": style.colour(index), "width": 2.5},
            marker={"size": 12 * (np.arange(len(curve)) == len(curve) - 1), "opacity": 1},
            hovertemplate="%{y:,.2f}",
        )
    if min(map(len, curves.values())) > 3:
        # The first leap would flatten everything after it.
        low = min(each[2:].min() for each in curves.values())
        high = max(each.max() for each in curves.values())
        figure.arrange(
            yaxis={"range": [low - 0.15 * (high - low) - 0.1, high + 0.1 * (high - low) + 0.1]}
        )
    return figure.arrange(showlegend=True)


def _survey(reading: Reading) -> tuple[engine.studies.Survey, list[str], engine.Fit]:
    survey = reading.detail
    kinds = list(dict.fromkeys(run.recipe.start for run in survey.runs))
    return survey, kinds, survey.optima[0].runs[0]


def _best(reading: Reading, height: int) -> Figure:
    return _scatter(reading, reading.detail.optima[0].runs[0].mixture, height)


def _worst(reading: Reading, height: int) -> Figure:
    worst = min(reading.detail.runs, key=lambda run: run.log_likelihood)
    return _scatter(reading, worst.mixture, height)


def _criteria(reading: Reading, height: int) -> Figure:
    selection = reading.detail
    titles = t("settings.k.label"), t("experiments.excess")
    # The curves come down from the top left.
    figure = style.figure(*titles, height=height, legend={"x": 1, "xanchor": "right"})
    for index, criterion in enumerate(("bic", "aic")):
        best = picked(selection, criterion)
        rivals = (e for e in selection.entries if e.covariance_type == best.covariance_type)
        entries = sorted((e for e in rivals if e.flaw is None), key=lambda e: e.n_components)
        figure.draw(
            x=[entry.n_components for entry in entries],
            y=[getattr(entry, criterion) - getattr(best, criterion) for entry in entries],
            name=criterion.upper(),
            mode="lines+markers",
            line={"color": style.colour(index)},
            marker={"size": [16 if entry is best else 7 for entry in entries], "opacity": 1},
            hovertemplate="%{y:.1f}",
        )
    return figure.arrange(xaxis={"dtick": 1}, yaxis={"range": [-12, 130]})


def _picked(criterion: str, reading: Reading, height: int) -> Figure:
    return _scatter(reading, picked(reading.detail, criterion).mixture, height)


def _race(reading: Reading, height: int) -> Figure:
    figure = studies.race_chart(reading.detail, "passes", height, legend=True)
    # The full race's colours are too alike in pairs.
    for index, lane in enumerate(figure.data):
        lane["line"]["color"] = style.colour(index)
    return figure


def _survivors(run: str, reading: Reading, height: int) -> Figure:
    mixture = getattr(reading.detail, run).mixture
    return _scatter(reading, mixture, height, reading.detail.alive(mixture).tolist())


def _emptying(reading: Reading, height: int) -> Figure:
    return studies.weights_chart(reading.detail.weights, reading.facts["iterations"], height)


def _contours(kernels: bool, reading: Reading, height: int) -> Figure:
    training, mixture, estimate = reading.detail
    axes = engine.density.grid_axes(training, _GRID)
    both = [engine.density.on_grid(each, axes) for each in (mixture, estimate)]
    figure = density.contour_chart(
        axes,
        both[kernels],
        training,
        top=float(min(both[0].max(), 3 * both[1].max())),
        colour=density.KERNELS if kernels else density.MIXTURE,
        mixture=None if kernels else mixture,
        columns=column_names(_dataset(reading)),
        equal=_dataset(reading).same_units,
        height=height,
    )
    return _compact(figure)


def _flagged(method: str, quota: bool, reading: Reading, height: int) -> Figure:
    findings, rate = reading.detail, reading.facts["rate"]
    scores, rows = findings.scores[method], findings.pairing.new
    threshold = np.quantile(scores, rate) if quota else findings.detector.threshold(rate, method)
    axes = engine.density.grid_axes(rows, _GRID)
    grid = findings.on_plane((0, 1), engine.density.grid_points(axes), method)
    figure = anomalies.boundary_chart(
        axes,
        grid - threshold,
        rows,
        quota_flags(scores, rate) if quota else findings.flags(rate, method),
        findings.pairing.truth,
        method=method,
        columns=findings.pairing.columns,
        equal=True,
        height=height,
    )
    return _compact(figure)


def _speakers(reading: Reading) -> list[str]:
    return [t(f"voices.names.{name}") for name in reading.detail.trial.names]


def _frames(reading: Reading, height: int) -> Figure:
    return mixture_chart(
        reading.detail.clean,
        columns=("MFCC 1", "MFCC 2"),
        labels=reading.detail.speakers,
        label_names=_speakers(reading),
        equal=False,
        height=height,
    )


def _confusion(reading: Reading, height: int) -> Figure:
    counts = reading.detail.trial.confusions[reading.detail.level]
    return voices.confusion_chart(counts, _speakers(reading), height)


def _hiss(reading: Reading, height: int) -> Figure:
    return voices.noise_chart(reading.detail.trial, reading.detail.level, height)


PICTURES = {
    "data": Picture(_data),
    "truth": Picture(_truth),
    **dict.fromkeys(("fit", "purity", "weights", "iterations", "mixture"), Picture(_fit)),
    "underflow": Picture(_underflow),
    "kmeans": Picture(_kmeans),
    "centres": Picture(_centres),
    "ends": Picture(lambda r, _: studies.ends_chart(*_survey(r)), wide=True),
    "climbs": Picture(lambda r, height: studies.climbs_chart(*_survey(r), height), wide=True),
    "best": Picture(_best),
    "worst": Picture(_worst),
    "criteria": Picture(_criteria, wide=True),
    "bic": Picture(partial(_picked, "bic")),
    "aic": Picture(partial(_picked, "aic")),
    "race": Picture(_race, wide=True),
    "pruned": Picture(partial(_survivors, "variational")),
    "unpruned": Picture(partial(_survivors, "plain")),
    "emptying": Picture(_emptying, wide=True),
    "held_out": Picture(lambda r, height: studies.held_out_chart(r.detail, height), wide=True),
    "contours": Picture(partial(_contours, False)),
    "kernels": Picture(partial(_contours, True)),
    "by_density": Picture(partial(_flagged, "density", False), legend=anomalies.legend),
    "by_responsibility": Picture(
        partial(_flagged, "responsibility", False), legend=anomalies.legend
    ),
    "by_quota": Picture(partial(_flagged, "density", True), legend=anomalies.legend),
    "frames": Picture(_frames),
    "confusion": Picture(_confusion, wide=True),
    "hiss": Picture(_hiss, wide=True),
}
