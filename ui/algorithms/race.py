"""Every algorithm from one start, by passes over the data and by seconds."""

import streamlit as st

import engine

from .. import controls, data, feedback, settings, shell
from ..cache import cached
from ..charts import style
from ..charts.mixture import dataset_chart
from ..charts.studies import race_chart
from ..fields import Choice, Choices
from ..numerals import signed
from ..replay import player_link
from ..text import t

RACERS = Choices(
    "racers", engine.studies.RACERS, engine.studies.RACERS, buttons=True, text="settings.algorithm"
)
_SHOWN_ROWS = 300  # the curves are the point here, and more rows would hold them up
_NEAR = 0.5  # of the best log-likelihood


@cached
def run_race(
    dataset: data.Dataset, recipe: engine.Recipe, racers: tuple[str, ...], progress: engine.Progress
) -> engine.studies.Race:
    return engine.studies.race(
        dataset.rows, recipe, racers, weights=dataset.weights, progress=progress
    )


def show() -> None:
    with st.sidebar:
        dataset = data.picker("overlap")
        chosen = controls.control(RACERS)
        fields = (settings.K, settings.COVARIANCE, settings.START, settings.SEED)
        recipe = controls.recipe_controls(
            dataset,
            (*fields, settings.BATCH, settings.RATE),
            advanced=False,
            start="random_from_data",
        )
        with controls.Fold("settings.stop_rules"):
            for field in settings.STOP_RULES:
                controls.control(field)
        dataset = data.view_controls(dataset)
    racers = tuple(name for name in RACERS.options if name in chosen)
    with feedback.progress(t("algorithms.racing")) as report:
        race = run_race(dataset, recipe, racers, progress=report)

    for column, clock in zip(st.columns(2), ("passes", "seconds"), strict=True):
        with column:
            shell.chart(race_chart(race, clock, 290), clock)
    _standings(race)
    feedback.show_notices(race.notices)

    left, right = st.columns(2)
    with left:
        lanes = tuple(race.lanes)
        shown = controls.control(Choice("lane", lanes[0], lanes, text="settings.algorithm"))
        st.markdown(t(f"algorithms.about.{shown}"))
        st.caption(t("algorithms.race_help"))
        player_link(race.lanes[shown].fit.recipe)
    with right:
        mixture = race.lanes[shown].fit.mixture
        shell.chart(dataset_chart(dataset, mixture, height=330, most=_SHOWN_ROWS), "fit")


def _standings(race: engine.studies.Race) -> None:
    """The table, which is also the charts' legend."""
    rows = []
    for algorithm, lane in race.lanes.items():
        trace, near = lane.fit.trace, lane.passes_to(race.best - _NEAR)
        colour = style.colour(RACERS.options.index(algorithm))
        name = t(f"settings.algorithm.{algorithm}")
        objective = t(f"algorithms.objectives.{trace.objective_name}")
        rows.append(
            {
                t("settings.algorithm.label"): f':color[●]{{foreground="{colour}"}} {name}',
                t("charts.log_likelihood"): signed(lane.fit.log_likelihood, ",.2f"),
                t("algorithms.near", near=_NEAR): "—" if near is None else f"{near:,.4g}",
                t("algorithms.milliseconds"): f"{1000 * trace.seconds[-1]:,.1f}",
                t("algorithms.stopped"): t(f"algorithms.stops.{trace.stop}", n=trace.n_iterations),
                t("algorithms.objective"): f"{objective} {signed(trace.objectives[-1], ',.1f')}",
            }
        )
    st.table(rows, border="horizontal", hide_index=True)
