"""Charts that compare runs: of many starts, of the algorithms, and of models on wide data."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from plotly.colors import sequential

import engine

from ..text import t
from . import style
from .figure import Figure
from .mixture import rule

_CURVE_POINTS = 120
_LEAST_SHORTFALL = 1e-3
_LEAST_ROOM = 2e-3  # log-likelihood per row
_BEST = {"dash": "dash", "width": 1}


@lru_cache(maxsize=1024)
def _thinned(length: int) -> np.ndarray:
    """Indexes that are dense early, where curves bend, and include the last."""
    return np.unique(np.geomspace(1, length, _CURVE_POINTS).round().astype(int)) - 1


def _room_for(labels: Iterable[str]) -> dict[str, int]:
    """A left margin for these labels. Plotly draws a chart again when they outgrow it."""
    return {"l": 44 + max(sum(5 if each.isascii() else 13 for each in text) for text in labels)}


def _around_the_best(survey: engine.studies.Survey) -> dict[str, object]:
    """An axis with room around the best end, or else it would magnify differences of rounding."""
    best, room = survey.best.log_likelihood, _LEAST_ROOM * survey.best.n_rows
    return {"autorangeoptions": {"include": [best - room, best + room]}}


def _runs_of(survey: engine.studies.Survey, start: str) -> list[engine.Fit]:
    return [run for run in survey.runs if run.recipe.start == start]


def climbs_chart(
    survey: engine.studies.Survey, starts: Sequence[str], shown: engine.Fit, height: int
) -> Figure:
    """Every run's climb, coloured by its kind of start, with the shown one in bold."""
    # A logarithmic axis has no place for the start, which may be all that there is to show.
    is_brief = max(run.trace.n_iterations for run in survey.runs) <= 1
    logarithmic = {"type": "log", "dtick": "D2", "tickformat": "d", "minorloglabels": "complete"}

    def curves(runs: Sequence[engine.Fit], colour: str, width: float) -> dict[str, object]:
        parts: list[np.ndarray] = []
        for run in runs:
            at = _thinned(len(run.trace.objectives))[0 if is_brief else 1 :]
            parts += [np.column_stack([at, run.trace.objectives[at]]), np.full((1, 2), np.nan)]
        x, y = np.concatenate(parts).T
        return {"x": x, "y": y, "line": {"color": colour, "width": width}}

    traces = [
        curves(_runs_of(survey, start), style.translucent(style.colour(index), 0.6), 1.3)
        for index, start in enumerate(starts)
    ]
    traces.append(curves([shown], style.colour(starts.index(shown.recipe.start)), 4))
    figure = style.figure(
        t("charts.iteration"),
        t("charts.log_likelihood"),
        height=height,
        showlegend=False,
        xaxis={"type": "linear", "dtick": 1, "range": [-0.1, 1.1]} if is_brief else logarithmic,
        yaxis=_around_the_best(survey),
        shapes=[rule("y", survey.best.log_likelihood, _BEST)],
    ).add(style.bundle(traces, hoverinfo="skip"))
    if short := [run for run in survey.runs if run.trace.n_iterations <= 1]:
        figure.draw(
            x=[run.trace.n_iterations for run in short],
            y=[run.trace.objectives[-1] for run in short],
            mode="markers",
            marker={
                "color": [style.colour(starts.index(run.recipe.start)) for run in short],
                "size": [13 if run is shown else 7 for run in short],
            },
            hoverinfo="skip",
        )
    return figure


def ends_chart(survey: engine.studies.Survey, starts: Sequence[str], shown: engine.Fit) -> Figure:
    """A row of dots for each kind of start. Each dot's custom data is its run's number, from 1."""
    names, places, colours, runs = [], [], [], []
    for index, start in enumerate(starts):
        own = _runs_of(survey, start)
        reached = sum(map(survey.reaches_best, own))
        name = t(f"settings.start.{start}")
        names.append(t("starts.reached", start=name, reached=reached, runs=len(own)))
        places += (index + np.linspace(-0.3, 0.3, len(own) + 2)[1:-1]).tolist()
        colours += [style.colour(index)] * len(own)
        runs += own
    is_shown = np.array([run is shown for run in runs])
    dots = {
        "x": [run.log_likelihood for run in runs],
        "y": places,
        "customdata": [[survey.runs.index(run) + 1] for run in runs],
        "mode": "markers",
        "marker": {
            "color": colours,
            "size": np.where(is_shown, 16, 9),
            "symbol": ["x" if run.flaw else "circle" for run in runs],
            "opacity": 0.8,
            "line": {"color": style.NEUTRAL, "width": 3 * is_shown},
        },
        "hovertemplate": "%{x:,.2f}<extra></extra>",
    }
    count = len(starts)
    return style.figure(
        t("starts.final"),
        height=75 + 40 * count,
        margin=_room_for(names),
        showlegend=False,
        xaxis=_around_the_best(survey),
        yaxis={"tickvals": list(range(count)), "ticktext": names, "range": [count - 0.5, -0.5]},
        shapes=[rule("x", survey.best.log_likelihood, _BEST)],
    ).add(dots)


def race_chart(race: engine.studies.Race, clock: str, height: int, legend: bool = False) -> Figure:
    """How far each algorithm is below the best likelihood, against "passes" or "seconds"."""
    best, traces = race.best, []
    hover = f"{t('charts.log_likelihood')} %{{customdata:,.3f}}"
    for algorithm, lane in race.lanes.items():
        at, colour = _thinned(len(lane.passes)), engine.studies.RACERS.index(algorithm)
        at = at[lane.passes[at] > 0]  # the start has no place on a logarithmic axis
        traces.append(
            {
                "x": getattr(lane, clock)[at],
                "y": np.maximum(best - lane.log_likelihoods[at], _LEAST_SHORTFALL),
                "customdata": lane.log_likelihoods[at],
                "name": t(f"settings.algorithm.{algorithm}"),
                "mode": "lines" if len(at) > 1 else "markers",
                "line": {"color": style.colour(colour), "width": 2.5},
                "hovertemplate": hover,
            }
        )
    if not legend and all(trace["mode"] == "lines" for trace in traces):
        traces = [style.bundle(traces, hovertemplate=hover + "<extra>%{hovertext}</extra>")]
    decades = {"type": "log", "dtick": 1, "tickformat": "~g"}
    return style.figure(
        t(f"algorithms.{clock}"),
        t("algorithms.shortfall"),
        height=height,
        showlegend=legend,
        xaxis=decades,
        yaxis=decades | {"autorange": "reversed"},
    ).add(*traces)


def weights_chart(weights: np.ndarray, iteration: int, height: int) -> Figure:
    """Weights of shape (T + 1, K), stacked, with a line at one iteration."""
    at = _thinned(len(weights))
    traces = [
        {
            "x": at,
            "y": history,
            "name": t("charts.component", k=k + 1),
            "stackgroup": "weights",
            "mode": "lines",
            "line": {"width": 0, "color": style.colour(k)},
            "fillcolor": style.translucent(style.colour(k), 0.85),
            "hovertemplate": "%{y:.3f}",
        }
        for k, history in enumerate(weights[at].T)
    ]
    return style.figure(
        t("charts.iteration"),
        t("algorithms.weights"),
        height=height,
        showlegend=False,
        yaxis={"range": [0, 1]},
        margin={"t": 18},
        shapes=[rule("x", iteration, {"width": 2})],
    ).add(*traces)


def held_out_chart(trials: Mapping[str, engine.studies.Trial], height: int) -> Figure:
    """Each model's likelihood on the rows that it saw and on the others, joined by a line."""
    names = [t(f"algorithms.models.{name}") for name in trials]
    figure = style.figure(t("algorithms.per_row"), height=height, margin=_room_for(names))
    figure.draw(
        x=[x for trial in trials.values() for x in (trial.training, trial.held_out, None)],
        y=[name for name in names for _ in range(3)],
        mode="lines",
        line={"color": style.NEUTRAL},
        showlegend=False,
        hoverinfo="skip",
    )
    for index, (part, symbol) in enumerate((("training", "circle"), ("held_out", "diamond"))):
        figure.draw(
            x=[getattr(trial, part) for trial in trials.values()],
            y=names,
            name=t(f"algorithms.{part}"),
            mode="markers",
            marker={"color": style.colour(index), "size": 14, "symbol": symbol},
            hovertemplate="%{x:.2f}",
        )
    return figure.arrange(yaxis={"autorange": "reversed"})


def digits_chart(pictures: Mapping[str, np.ndarray]) -> Figure:
    """A labelled row of 8×8 pictures for each array of shape (K, 64)."""
    tiles = np.array(list(pictures.values())).reshape(len(pictures), -1, 8, 8).clip(0)
    tiles = np.pad(tiles, [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=np.nan)
    sheet = tiles.swapaxes(1, 2).reshape(9 * len(pictures), -1)
    height = 20 + 62 * len(pictures)
    figure = style.figure(height=height, equal=True, dragmode=False, margin=_room_for(pictures))
    figure.draw(
        "heatmap",
        z=sheet,
        colorscale=style.scale(sequential.Greys),
        showscale=False,
        hoverinfo="skip",
    )
    return figure.arrange(
        xaxis={"visible": False, "constrain": "domain"},
        yaxis={
            "tickvals": 9 * np.arange(len(pictures)) + 3.5,
            "ticktext": list(pictures),
            "autorange": "reversed",
            "showgrid": False,
            "constrain": "domain",
        },
    )
