"""Many runs from each kind of start, and the optima in which they end."""

import streamlit as st

import engine
from ui import controls, data, feedback, settings, shell
from ui.cache import cached
from ui.charts.mixture import dataset_chart
from ui.charts.studies import climbs_chart, ends_chart
from ui.fields import Choice, Choices, Whole
from ui.replay import player_link
from ui.text import t

KINDS = Choices("starts", engine.STARTS[:4], engine.STARTS, buttons=True, text="settings.start")
RUNS = Whole("runs", 10, 1, 100, text="starts.runs")


@cached
def surveyed(
    dataset: data.Dataset,
    recipe: engine.Recipe,
    kinds: tuple[str, ...],
    runs: int,
    progress: engine.Progress,
) -> engine.studies.Survey:
    return engine.studies.survey_starts(
        dataset.rows, recipe, kinds, runs, weights=dataset.weights, progress=progress
    )


def run_name(run: engine.Fit) -> str:
    start = t(f"settings.start.{run.recipe.start}")
    return t("starts.run_name", start=start, seed=run.recipe.seed, end=run.log_likelihood)


def optimum_row(optimum: engine.studies.Optimum) -> dict[str, object]:
    starts = [run.recipe.start for run in optimum.runs]
    state = "collapsed" if optimum.collapsed else "optimum" if optimum.converged else "unfinished"
    if survey.never_parted(optimum.runs[0]):
        state = "unparted"
    return {
        t("starts.final"): round(optimum.log_likelihood, 2),
        t("starts.below"): round(survey.best.log_likelihood - optimum.log_likelihood, 2) + 0.0,
        t("starts.state"): t(f"starts.{state}"),
        **{t(f"settings.start.{kind}"): starts.count(kind) for kind in kinds},
    }


shell.page("starts")
with st.sidebar:
    dataset = data.picker("many")
    kinds = controls.control(KINDS, also={"run": None})
    runs = controls.control(RUNS, also={"run": None})
    fields = (settings.K, settings.COVARIANCE, settings.SEED, settings.MAX_ITER)
    recipe = controls.recipe_controls(dataset, fields, advanced=False, max_iter=1000)
    dataset = data.view_controls(dataset)
with feedback.progress(t("starts.working")) as report:
    survey = surveyed(dataset, recipe, kinds, runs, progress=report)

reached = sum(map(survey.reaches_best, survey.runs))
summary = "one_end" if reached == len(survey.runs) > 1 else "several_ends"
words = t(f"starts.{summary}", runs=len(survey.runs), ends=len(survey.optima), best=reached)
if unparted := sum(map(survey.never_parted, survey.runs)):
    words += " " + t("starts.some_unparted", runs=unparted)
st.markdown(words)
left, right = st.columns(2)
with right:
    names = {str(number): run_name(run) for number, run in enumerate(survey.runs, 1)}
    # The runner-up's picture shows what a local optimum is.
    first = survey.runs.index(survey.optima[:2][-1].runs[0]) + 1
    choice = Choice("run", str(first), tuple(names), text="starts.run")
    shown = survey.runs[int(controls.control(choice, labels=names)) - 1]
    shell.chart(dataset_chart(dataset, shown.mixture, height=400), "fit")
    with st.container(horizontal=True, vertical_alignment="center"):
        player_link(shown.recipe)
        gap = survey.best.log_likelihood - shown.log_likelihood
        standing = "is_best" if survey.reaches_best(shown) else "falls"
        st.caption(t(f"starts.{'is_collapsed' if shown.flaw else standing}", gap=gap))
    if survey.never_parted(shown):
        st.info(t("starts.is_unparted"))
    feedback.show_notices(shown.notices)
with left:
    shell.chooser(ends_chart(survey, kinds, shown), "ends", "run")
    shell.chart(climbs_chart(survey, kinds, shown, 290), "climbs")
st.caption(t("starts.help", search=survey.search.log_likelihood))
st.dataframe([optimum_row(optimum) for optimum in survey.optima], hide_index=True)
