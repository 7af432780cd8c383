"""Variational Bayes emptying the components that it does not need."""

import streamlit as st

import engine

from .. import controls, data, feedback, settings, shell
from ..cache import cached
from ..charts.mixture import dataset_chart
from ..charts.studies import weights_chart
from ..fields import Whole
from ..replay import player_link
from ..text import t

_HEIGHT = 370


@cached
def run_pruning(
    dataset: data.Dataset, recipe: engine.Recipe, progress: engine.Progress
) -> engine.studies.Pruning:
    return engine.studies.prune(dataset.rows, recipe, weights=dataset.weights, progress=progress)


def show() -> None:
    with st.sidebar:
        dataset = data.picker("three_gaussians")
        fields = (settings.K, settings.CONCENTRATION, settings.COVARIANCE, settings.START)
        recipe = controls.recipe_controls(
            dataset,
            (*fields, settings.SEED, settings.MAX_ITER),
            advanced=False,
            k=min(max(10, dataset.n_components + 5), settings.K.high),
            start="kmeans",
        )
        dataset = data.view_controls(dataset)
    with feedback.progress(t("shell.fitting")) as report:
        pruning = run_pruning(dataset, recipe, progress=report)
    variational, last = pruning.variational, pruning.variational.trace.n_iterations

    row = st.container(horizontal=True)
    row.metric(t("algorithms.offered"), recipe.n_components)
    row.metric(t("algorithms.variational_keeps"), len(pruning.alive(variational.mixture)))
    row.metric(t("algorithms.em_keeps"), len(pruning.alive(pruning.plain.mixture)))
    iteration = controls.control(Whole("iteration", last, 0, last, text="algorithms.iteration"))
    mixture = variational.trace.steps[iteration].mixture
    left, right = st.columns(2)
    with left:
        shell.chart(weights_chart(pruning.weights, iteration, _HEIGHT), "weights")
    with right:
        alive = pruning.alive(mixture).tolist()
        shell.chart(dataset_chart(dataset, mixture, only=alive, height=_HEIGHT), "fit")
    st.caption(t("algorithms.pruning_help"))
    player_link(variational.recipe)
